"""Fixtures that give a case base with a day's work in it, and ways to harm it."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

import sigedge
from sigedge.checks import service as check_service
from sigedge.checks.findings import examine
from sigedge.checks.records import Ruling
from sigedge.roles import Role, Staff
from sigedge.store import identity
from sigedge.synthetic import Writer

SUPERVISOR = Staff("supervisor1", Role.SUPERVISOR)


@pytest.fixture(scope="session")
def days_work(tmp_path_factory):
    """A home with two chains, three people of whom one is erased, and checks of each kind."""
    home = tmp_path_factory.mktemp("work") / "home"
    with sigedge.CaseBase(home, actor="operator1") as base:
        for seed in (1, 2, 3):
            base.enrol(f"ID-00{seed}", map(Writer(seed).sign, range(3)), f"Synthetic writer {seed}")
        with base.changing() as changes:
            identity.give_up(changes.db)
        for seed in (1, 3):
            check_service.record(base, examine(base, Writer(seed).sign(10)))
        mistaken = check_service.record(base, examine(base, Writer(1).sign(11), "ID-002"))
        check_service.rule(base, SUPERVISOR, mistaken.key, Ruling.ACCEPTED, "Passport seen")
        check_service.by_other_means(base, SUPERVISOR, "ID-404", "Student card")
        base.set_note("ID-001", "Broken wrist")
        base.erase("ID-003")
        base.set_strictness("strict")
    return home


@pytest.fixture
def worked(days_work, home):
    shutil.copytree(days_work, home, dirs_exist_ok=True)
    return home


@pytest.fixture
def tamper(home):
    def tamper(script):
        with closing(sqlite3.connect(home / "casebase.sqlite")) as connection:
            connection.executescript(script)

    return tamper


@pytest.fixture
def damage(home, tamper):
    """Harms the database as cards and people do. Nothing may have it open."""
    file = home / "casebase.sqlite"

    def overwrite(offset):
        with file.open("r+b") as opened:
            opened.seek(offset)
            opened.write(b"\xa5" * 4096)

    def misspell(offset, word):
        content = file.read_bytes()
        file.write_bytes(content[:offset] + content[offset:].replace(word, word.upper(), 1))

    def first_page_of(table):
        with closing(sqlite3.connect(file)) as connection:
            return connection.execute(
                "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
            ).fetchone()[0]

    harms = {
        "gone": file.unlink,
        "emptied": lambda: os.truncate(file, 0),
        "cut": lambda: os.truncate(file, file.stat().st_size // 2),
        "header": lambda: overwrite(0),
        "schema": lambda: file.write_bytes(file.read_bytes().replace(b"TABLE people", b"TABL\xff people")),
        "page": lambda: overwrite(4096 * (first_page_of("events") - 1)),
        "definition": lambda: tamper("DROP INDEX events_by_actor"),
        "index": lambda: misspell(4096 * (first_page_of("events_by_actor") - 1), b"operator1"),
    }
    return lambda harm: harms[harm]()
