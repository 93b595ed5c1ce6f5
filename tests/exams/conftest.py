import shutil

import pytest

import sigedge
from sigedge.audit.chain import faults
from sigedge.jobs import Job
from sigedge.store.settings import JOB
from support.hall import ENROLLED, HERE, USUAL, id_of, import_rows, open_door, signed


@pytest.fixture(scope="session")
def enrolled_home(tmp_path_factory):
    with sigedge.CaseBase(home := tmp_path_factory.mktemp("hall") / "home") as base:
        for writer in ENROLLED:
            base.enrol(id_of(writer), [signed(writer, number) for number in range(4)])
        with base.changing() as changes:
            changes.set_setting(JOB, Job.EXAMS)
    return home


@pytest.fixture
def home(enrolled_home, tmp_path):
    return shutil.copytree(enrolled_home, tmp_path / "home")


@pytest.fixture
def hall(base):
    """With the door open. Afterwards, the tables must still be what the log says."""
    import_rows(base, *USUAL)
    open_door(base, HERE)
    yield base
    assert list(faults(base.store)) == []
