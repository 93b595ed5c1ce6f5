"""Spoil a device's files at random, as a worn card does. Whatever is lost, the user is told."""

import random
import shutil
from collections import Counter
from unittest import mock

import pytest
from click.testing import CliRunner

from sigedge import CaseBase
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.cli import main
from sigedge.doctor import self_test
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.store.database import FILE_NAME, local_backups
from support.backups import work_around_a_backup
from support.fleet import bytes_in
from support.writers import picture

pytestmark = pytest.mark.system

_PAGE = 4096
_FACTS = (
    "SELECT person_id, name, note, suspended FROM people",
    "SELECT person, specimen, status FROM specimens",
    "SELECT slip, outcome FROM slip_outcomes",
    "SELECT name, role FROM staff",
    "SELECT * FROM settings",
)


def test_after_any_damage_a_recovery_loses_nothing_or_says_so(tmp_path, size):
    work_around_a_backup(sound := tmp_path / "sound")
    local.take(sound)
    with CaseBase(sound) as base:
        base.rename("LATER", "Renamed after both backups")
    expected, outcomes = _facts(sound), Counter()
    with mock.patch.object(
        self_test, "run", return_value=Diagnosis(DevicePart.SELF_TEST, Severity.OK, "Skipped.")
    ):
        for seed in range(size(10, 300)):
            shutil.rmtree(home := tmp_path / "home", ignore_errors=True)
            shutil.copytree(sound, home)
            print(seed, outcome := _trial(home, random.Random(seed), expected))
            outcomes[outcome] += 1
    print(dict(outcomes))


def _trial(home, chance, expected):
    """The daily round runs twice before anybody notices."""
    _spoil(home / FILE_NAME, chance)
    if chance.random() < 0.3:
        _spoil(chance.choice(local_backups(home)), chance)
    for _ in range(2):
        _run(home, "maintain")
    is_found, said = _run(home, "doctor").exit_code != 0, ""
    if is_found:
        recovery = _run(home, "recover", "--yes")
        assert recovery.exit_code == 0, recovery.output
        said = recovery.stderr
    with CaseBase(home) as base:
        assert list(chain.faults(base.store)) == [] or "A picture is damaged" in said
        base.enrol("AFTERWARDS", [picture(5, 0)])
        base.erase("AFTERWARDS")
    assert b"ERASED-SINCE" not in bytes_in(home)
    if _facts(home) != expected:
        assert "may be missing" in said or "could not be read" in said
        return "lost and said"
    return "recovered whole" if is_found else "harmless or mended"


def _spoil(file, chance):
    """A bit near something that is stored, or a whole page."""
    content = bytearray(file.read_bytes())
    place = chance.choice([place for place, byte in enumerate(content) if byte])
    if chance.random() < 0.7:
        content[place] ^= 1 << chance.randrange(8)
    else:
        start = place // _PAGE * _PAGE
        content[start : start + _PAGE] = chance.choice([bytes, chance.randbytes])(_PAGE)
    file.write_bytes(content)


def _run(home, *arguments):
    return CliRunner().invoke(main, ["--home", str(home), *arguments], catch_exceptions=False)


def _facts(home):
    with CaseBase(home) as base, base.reading() as db:
        return [sorted(db.execute(query), key=repr) for query in _FACTS]
