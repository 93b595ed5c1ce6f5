"""A picture with a flipped bit is mended or named, and no good copy gives way to a worse one."""

import os

import pytest

from sigedge import InvalidInputError
from sigedge.audit import chain
from sigedge.backup import archive, local
from sigedge.store.database import FILE_NAME, local_backups
from support.backups import back_up, spoil_picture
from support.fleet import PASSPHRASE, decision, enrol, ids, sync
from support.writers import picture


@pytest.fixture
def spoil(base, home):
    enrol(base, "0042", 1, [0, 1])
    return lambda: spoil_picture(home / FILE_NAME, picture(1, 0))


def test_the_daily_round_mends_a_picture_from_a_local_backup(base, run, spoil):
    run("maintain")
    spoil()
    assert "0042, Synthetic writer 0042" in run("doctor", status=1).stdout
    assert "mended 1" in run("maintain").stdout
    assert list(chain.faults(base.store)) == []
    assert "Repaired a damaged picture" in run("audit").stdout


def test_a_backup_file_or_the_scan_mends_it_and_nothing_else_does(base, run, spoil, file, tmp_path):
    run("backup", file)
    (scan := tmp_path / "scan.png").write_bytes(picture(1, 0))
    (other := tmp_path / "other.png").write_bytes(picture(1, 1))
    for source in (file, scan):
        spoil()
        assert "still damaged: 0042" in run("mend", other, status=1).stderr
        assert "Mended 1 picture" in run("mend", other, source).stdout
        assert list(chain.faults(base.store)) == []


@pytest.mark.parametrize(("table", "column"), [("cases", "features"), ("outlines", "vectors")])
def test_damaged_measurements_are_found_and_made_again(base, run, tamper, table, column):
    enrol(base, "1", 1)
    tamper(f"UPDATE {table} SET {column} = zeroblob(length({column}))")
    assert "measurements are damaged: 1" in run("doctor", status=1).stdout
    assert "backed up to" in run("maintain").stdout
    assert base.identify(picture(1, 10)).candidates[0].person_id == "1"
    assert decision(base, "1", 1) == "match"


def test_a_good_file_is_not_overwritten_from_damaged_records(run, spoil, file):
    run("backup", file)
    good = file.read_bytes()
    spoil()
    assert "was left alone" in run("backup", file, status=1).stderr
    assert "keep your earlier backups" in run("backup", file.with_name("new"), status=1).stderr
    assert file.read_bytes() == good


def test_a_picture_beyond_mending_stops_no_backup_and_can_be_retired(base, home, run, spoil):
    spoil()
    assert "backed up to" in run("maintain", status=1).stdout
    base.retire("0042", base.specimens("0042")[0].key)
    assert "warning" in run("doctor", "--only", "audit").stdout


def test_altered_records_never_push_a_good_backup_out(base, home, run, tamper):
    enrol(base, "1", 1, [0])
    run("maintain")
    good = {file: file.read_bytes() for file in local_backups(home)}
    tamper("UPDATE events SET actor = 'other' WHERE position = 1")
    for _ in range(3):
        assert "made no backup" in run("maintain", status=1).stdout
    assert {file: file.read_bytes() for file in local_backups(home)} == good


def test_a_file_is_replaced_only_by_a_later_backup_of_the_same_records(base, run, device, file):
    enrol(base, "1", 1, [0])
    run("backup", file)
    enrol(base, "2", 2, [0])
    run("backup", file)
    enrol(other := device("other"), "3", 3, [0])
    back_up(other, theirs := file.with_name("theirs"), PASSPHRASE)
    assert "holds records that this device does not have" in run("backup", theirs, status=1).stderr
    base.erase("2")
    run("backup", file)
    run("restore", file, "--yes")
    assert ids(base) == ["1"]


def test_another_devices_file_is_left_alone_even_after_a_sync_with_it(trio, stick, file):
    here, other, _ = trio
    back_up(other, file, PASSPHRASE)
    sync(stick, other, here)
    with pytest.raises(InvalidInputError, match="holds records that this device does not have"):
        back_up(here, file, PASSPHRASE)


def test_a_file_that_does_not_read_back_takes_nobodys_place(base, run, file, monkeypatch):
    run("backup", file)
    good, write = file.read_bytes(), archive.ArchiveWriter.write

    def on_a_worn_stick(writer, output):
        write(writer, output)
        output.flush()
        os.pwrite(output.fileno(), b"????", 5000)

    monkeypatch.setattr(archive.ArchiveWriter, "write", on_a_worn_stick)
    assert "did not read back" in run("backup", file, status=1).stderr
    assert (file.read_bytes(), run("audit").stdout.count("Wrote an encrypted backup")) == (good, 1)


def test_a_damaged_backup_goes_before_an_older_good_one(base, home):
    good, damaged = local.take(home), local.take(home)
    damaged.write_bytes(b"?" * 9999)
    assert local_backups(home)[::-1] == [good, damaged]
    latest = local.take(home)
    assert local_backups(home) == [latest, good]
