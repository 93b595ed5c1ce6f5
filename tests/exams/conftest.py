import json
import shutil

import pytest
from click.testing import CliRunner

import sigedge
from sigedge.audit.chain import faults
from sigedge.cli import main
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


@pytest.fixture
def exam(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def exam(*arguments, status=0):
        result = CliRunner().invoke(main, ["--home", str(home), "exam", *arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return (
            [json.loads(each) for each in result.stdout.splitlines()]
            if "--json" in arguments
            else result.output
        )

    return exam
