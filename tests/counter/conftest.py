import shutil
from datetime import timedelta

import pytest

import sigedge
from sigedge import tasks
from sigedge.jobs import Job
from sigedge.matching.fitted import Fitted
from sigedge.store import clock
from sigedge.store.settings import JOB
from support.bank import IDS, MANDATES, load, signature


@pytest.fixture(scope="session")
def branch(tmp_path_factory):
    home = tmp_path_factory.mktemp("branch")
    with sigedge.CaseBase(home) as base:
        for person_id in IDS:
            base.enrol(
                person_id, [signature(person_id, n) for n in range(4)], f"Synthetic writer {person_id[-1]}"
            )
        load(base, *MANDATES)
        with base.changing() as changes:
            changes.set_setting(JOB, Job.COUNTER)
    return home


@pytest.fixture
def home(branch, tmp_path):
    """Three people, and the accounts 100, 200 and 300."""
    return shutil.copytree(branch, tmp_path / "home")


@pytest.fixture
def days_later(monkeypatch):
    real = clock.now
    return lambda days: monkeypatch.setattr(clock, "now", lambda: real() + timedelta(days=days))


@pytest.fixture
def nothing_is_strict(monkeypatch):
    """Every match is then one that the strict threshold would doubt."""
    real = Fitted.threshold
    monkeypatch.setattr(
        Fitted, "threshold", lambda self, name, size: real(self, name, size) + 1000 * (name == "strict")
    )


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE_SECONDS", 60)
