import shutil
import subprocess
import zipfile

import pytest
from click.testing import CliRunner

import sigedge
from sigedge.audit import chain
from sigedge.backup import local
from sigedge.backup import service as backups
from sigedge.cli import main
from sigedge.errors import DamagedError
from sigedge.store import cache
from sigedge.store.database import FILE_NAME
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from support.backups import ADMIN, back_up
from support.fleet import PASSPHRASE, admit, agree, bytes_in, code_of, decision, enrol, ids, sync
from support.writers import picture


def restore(file, name, **options):
    backups.restore(file.with_name(name), ADMIN, file, PASSPHRASE, **options)


def command(home, *arguments, answers=None):
    runner = CliRunner(env={"SIGEDGE_PASSPHRASE": PASSPHRASE})
    return runner.invoke(
        main, ["--home", str(home), *map(str, arguments)], input=answers, catch_exceptions=False
    )


def test_the_stock_age_tool_opens_a_backup_as_the_docs_say(base, home, tmp_path):
    enrol(base, "SECRET", 2)
    assert command(home, "backup", tmp_path / "device.backup").exit_code == 0
    assert b"SECRET" not in (tmp_path / "device.backup").read_bytes()
    zipfile.ZipFile(tmp_path / "device.backup").extractall(opened := tmp_path / "opened")
    at_a_terminal = ["script", "-qec", f"age -d -i key.age -o {FILE_NAME} casebase.sqlite.age", "/dev/null"]
    subprocess.run(
        at_a_terminal,
        input=f"{PASSPHRASE}\n".encode(),
        cwd=opened,
        check=True,
        capture_output=True,
        timeout=120,
    )
    with sigedge.CaseBase(opened) as copy:
        assert decision(copy, "SECRET", 2) == "match"


def test_a_case_base_is_replaced_only_when_asked_and_open_programs_follow(base, home, file):
    enrol(base, "1", 1)
    command(home, "backup", file)
    enrol(base, "2", 2)
    assert base.identify(picture(2, 10)).candidates[0].person_id == "2"
    assert (command(home, "restore", file, answers="n\n").exit_code, ids(base)) == (1, ["1", "2"])
    assert "Restored 1 person" in command(home, "restore", file, "--yes").output
    assert [each.person_id for each in base.identify(picture(2, 10)).candidates] == ["1"]
    assert (enrol(base, "3", 3).added, list(chain.faults(base.store))) == (3, [])


def test_a_bad_backup_is_explained_and_changes_nothing(base, home, file):
    enrol(base, "1", 1)
    back_up(base, file, PASSPHRASE)
    with pytest.raises(sigedge.InvalidInputError, match="passphrase does not open"):
        backups.restore(home, ADMIN, file, "wrong", replace=True)
    enrol(base, "2", 2)
    whole = file.read_bytes()
    for spoiled in (
        whole[:-100],
        whole[:5000] + b"?" + whole[5001:],
        whole[:-2000] + b"??" + whole[-1998:],
        b"",
    ):
        file.write_bytes(spoiled)
        with pytest.raises(sigedge.InvalidInputError, match="damaged or incomplete"):
            restore(file, "home", replace=True)
    with zipfile.ZipFile(file, "w") as newer:
        newer.writestr("format", "sigedge backup 2\n")
    with pytest.raises(sigedge.InvalidInputError, match="newer release"):
        restore(file, "home", replace=True)
    assert ids(base) == ["1", "2"]


def test_a_backup_takes_no_weak_passphrase_and_overwrites_no_other_file(base, file):
    with pytest.raises(sigedge.InvalidInputError, match="12 characters"):
        back_up(base, file, "short")
    file.write_text("a roster")
    with pytest.raises(sigedge.InvalidInputError, match="is not a backup"):
        back_up(base, file, PASSPHRASE)


def test_a_restored_device_is_approved_again_and_brings_what_it_never_synced(trio, stick, device, file):
    a, b, c = trio
    enrol(b, "unsynced", 2)
    back_up(b, file, PASSPHRASE)
    restore(file, "replacement")
    with pytest.raises(FleetError, match="new identity"):
        sync(stick, replacement := device("replacement"))
    admit(a, [replacement], stick)
    sync(stick, a, c, replacement)
    assert (ids(c), agree(a, c, replacement)) == (["unsynced"], True)


def test_the_admins_backup_carries_the_authority(trio, stick, device, file):
    a, b, _ = trio
    back_up(a, file, PASSPHRASE)
    restore(file, "replacement")
    fleet.revoke(replacement := device("replacement"), ADMIN, code_of(a), last=2)
    enrol(b, "1", 1)
    admit(replacement, [newcomer := device("d")], stick)
    assert (sync(stick, b, newcomer).refused, ids(newcomer)) == ({}, ["1"])
    with pytest.raises(FleetError, match="revoked"):
        sync(stick, a)
    with pytest.raises(FleetError, match="new identity"):
        sync(stick, a)


def test_no_backup_brings_back_somebody_whom_the_device_has_erased(base, home, file):
    enrol(base, "TO-ERASE", 2)
    back_up(base, file, PASSPHRASE)
    local.take(home)
    base.erase("TO-ERASE")
    assert b"TO-ERASE" not in bytes_in(home)
    local.recover(home)
    assert (ids(base), list(chain.faults(base.store))) == ([], [])
    restore(file, "home", replace=True)
    assert (ids(base), b"TO-ERASE" in bytes_in(home), list(chain.faults(base.store))) == ([], False, [])


@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"?" * 9999),
    ],
)
def test_a_lost_case_base_is_never_begun_afresh_and_the_local_backup_brings_it_back(home, harm):
    with sigedge.CaseBase(home) as base:
        enrol(base, "2", 2)
    local.take(home)
    harm(home / FILE_NAME)
    with pytest.raises(DamagedError, match="go back to a local backup"):
        sigedge.CaseBase(home)
    with pytest.raises(sigedge.StorageError):
        local.take(home)
    assert "Recovered 1 person" in command(home, "recover", "--yes").output
    with sigedge.CaseBase(home) as base:
        assert decision(base, "2", 2) == "match"


def test_maintenance_keeps_the_two_latest_backups(base, home):
    local.take(home)
    local.take(home)
    shutil.copy(local.latest(home), home / "backups" / "0123456789abcdef.part")
    assert command(home, "maintain").exit_code == 0
    assert sorted(path.name for path in (home / "backups").iterdir()) == ["2.sqlite", "3.sqlite"]


def test_a_backup_is_not_kept_where_an_erasure_could_not_reach_it(base, home, quick_passphrases):
    with pytest.raises(sigedge.InvalidInputError, match="outside"):
        back_up(base, home / "device.backup", PASSPHRASE)


def test_an_erasure_stops_a_backup_that_is_under_way_and_says_so(base, file, monkeypatch):
    enrol(base, "1", 1, [0])
    copy = local.copy
    monkeypatch.setattr(local, "copy", lambda *files: (copy(*files), base.erase("1")))
    with pytest.raises(sigedge.StorageError, match=r"an erasure .* try again"):
        back_up(base, file, PASSPHRASE)


def test_fences_are_learned_again_after_going_back_to_a_backup_that_an_erasure_reached(base, home):
    for writer in (1, 2):
        enrol(base, str(writer), writer, [0])
    local.take(home)
    base.erase("1")
    command(home, "recover", "--yes")
    with base.reading() as db:
        assert cache.statistics(db).learned_at_case > 0
