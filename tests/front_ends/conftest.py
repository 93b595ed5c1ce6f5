import pytest

from sigedge.exams import service as exams
from sigedge.roles import Role
from sigedge.staff import service as staff_service
from sigedge.synthetic import Writer
from sigedge_web.demo.jobs import CONTENT
from support.client import PASSWORD
from support.crawling import Admin
from support.fleet import ADMIN
from support.leads import enrol_twice, searched


@pytest.fixture
def site(base, stick, sticks, monkeypatch, quick_passphrases):
    """People, sittings and accounts, with a stick plugged in."""
    monkeypatch.setenv("SIGEDGE_STICKS", str(stick.parent))
    sticks.append(stick)
    for seed in (1, 2):
        base.enrol(f"{seed:04}", map(Writer(seed).sign, range(2)), f"Synthetic writer {seed}")
    for content in CONTENT.values():
        content.prepare(base)


@pytest.fixture
def admin(site, accounts, app, base):
    staff_service.add(base, ADMIN, "admin2", Role.ADMIN, PASSWORD)
    exams.check_in(base, Writer(9).sign(1), "0001")
    enrol_twice(base, 30, "0030", "0031")
    searched(base)
    return Admin(app)


@pytest.fixture
def stick(tmp_path):
    (folder := tmp_path / "sticks" / "stick").mkdir(parents=True)
    return folder
