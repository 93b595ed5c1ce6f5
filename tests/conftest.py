import json
import os
import sqlite3
import threading
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from sqlite_utils import Database

import sigedge
from sigedge import encryption
from sigedge.cli import main
from sigedge.store import database
from sigedge.sync import service as fleet
from sigedge.synthetic import Writer
from support.fleet import ADMIN, admit

pytest_plugins = ["support.damage_fixtures", "support.web_fixtures"]

# The product's own variables would change results. These three steer the tests themselves.
_KEPT = {"SIGEDGE_DATA", "SIGEDGE_SCREENSHOTS", "SIGEDGE_TRIALS"}
for name in {name for name in os.environ if name.startswith("SIGEDGE_")} - _KEPT:
    del os.environ[name]

# Every run tries the same examples, and none fails for being slow.
settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--small", action="store_true", help="Run the long trials at their smallest size.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Chromium is slow, so the quick run drives it only through the kiosk's common pages."""
    for item in items:
        if "chromium" in item.fixturenames and item.path.parent.name != "web":
            item.add_marker("slow")


@pytest.fixture(scope="session")
def size(request):
    """`size(10, 1000)` is how large a long trial is: 10 with --small."""
    return lambda small, full: small if request.config.getoption("small") else full


@pytest.fixture(scope="session")
def real_data():
    """A folder of public sets, laid out as SET/WRITER/{genuine,forged}/*."""
    if not (folder := os.environ.get("SIGEDGE_DATA")):
        pytest.skip("SIGEDGE_DATA does not name a folder of real signatures")
    return Path(folder).resolve(strict=True)


@pytest.fixture(scope="session", autouse=True)
def migrated_once():
    """A new case base is copied from one that has been migrated, since most tests make one."""
    migrate, lock = database.migrate, threading.Lock()

    @cache
    def template(migrations):
        migrate(db := Database(sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)), 0)
        return db

    def copy_or_migrate(db, found):
        if found:
            migrate(db, found)
        else:
            with lock:
                template(tuple(database.MIGRATIONS)).conn.backup(db.conn)

    with mock.patch.object(database, "migrate", copy_or_migrate):
        yield


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def base(home):
    with sigedge.CaseBase(home) as base:
        yield base


@pytest.fixture
def quick_passphrases(monkeypatch):
    """Each use of a passphrase takes a second on purpose. A few tests pay that."""
    monkeypatch.setattr(encryption, "WORK_FACTOR", 4)


@pytest.fixture
def run(home):
    """Runs `sigedge` on a new home. An exception that would print a traceback fails the test."""

    def run(*arguments, status=0, typed=None):
        arguments = ["--home", str(home), *map(str, arguments)]
        result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def run_json(run):
    def run_json(*arguments, status=0):
        return [json.loads(line) for line in run(*arguments, "--json", status=status).stdout.splitlines()]

    return run_json


@pytest.fixture
def enrol(base):
    """Enrol synthetic writers under their seeds as IDs."""

    def enrol(*seeds, specimens=3):
        for seed in seeds:
            base.enrol(str(seed), map(Writer(seed).sign, range(specimens)), name=f"Synthetic writer {seed}")

    return enrol


@pytest.fixture
def stick(tmp_path):
    (tmp_path / "stick").mkdir()
    return tmp_path / "stick"


@pytest.fixture
def device(tmp_path):
    with ExitStack() as opened:
        yield lambda name: opened.enter_context(sigedge.CaseBase(tmp_path / name))


@pytest.fixture
def trio(device, stick):
    """The admin's device and two more, all of which have heard from each other."""
    admin, *others = devices = [device(name) for name in "abc"]
    fleet.create(admin, ADMIN, "Office")
    admit(admin, others, stick)
    return devices


@pytest.fixture
def zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda name: (patch.setenv("TZ", name), time.tzset())
    time.tzset()
