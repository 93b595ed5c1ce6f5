"""Real FAT32 and exFAT images as sticks, through FUSE: sound, full, read-only, and pulled out in mid-write.

It needs root, for a loop device. Killing the driver is the pulling out: what it had not written is lost.
"""

import os
import subprocess
from contextlib import suppress

import pytest

import sigedge
from sigedge import exports
from sigedge.appliance.programs import run as system
from sigedge.jobs import Job
from sigedge.roles import Role, Staff
from sigedge.store import events
from sigedge.sync import service as fleet
from sigedge.sync.sticks import StickError
from sigedge.synthetic import Writer
from support.fleet import ADMIN, PASSPHRASE, admit, enrol, ids, share_account, sync
from support.rig import until

pytestmark = [pytest.mark.system, pytest.mark.emulated]

FORMATTERS = {"fat": ["mkfs.vfat", "-F", "32", "-s", "1"], "exfat": ["mkfs.exfat"]}


class StickImage:
    def __init__(self, kind, scratch):
        self.kind, self.image, self.folder = kind, scratch / "stick.img", scratch / "sticks/STICK (sda1)"
        self.folder.mkdir(parents=True)
        self.image.touch()
        os.truncate(self.image, 36 << 20)
        system(*FORMATTERS[kind], self.image)

    def plug_in(self, writable=True):
        self._device = system("losetup", "--find", "--show", self.image)
        command = {
            "fat": ["fusefat", "-f", "-s", "-o", "rw+" if writable else "ro", self.image],
            "exfat": ["mount.exfat-fuse", "-d", "-o", "rw" if writable else "ro", self._device],
        }[self.kind]
        self._driver = subprocess.Popen(
            [*command, self.folder], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        until(self.folder.is_mount)

    def pull_out(self):
        self._driver.kill()
        self._driver.wait()
        system("umount", "--lazy", self.folder)
        system("losetup", "--detach", self._device)

    def plug_in_again(self, writable=True):
        self.pull_out()
        self.plug_in(writable)

    def fill(self):
        with suppress(OSError), (self.folder / "filler").open("wb", buffering=0) as filler:
            while filler.write(bytes(1 << 14)):
                pass

    def names(self):
        return sorted(file.name for file in self.folder.iterdir())


@pytest.fixture(params=list(FORMATTERS))
def stick(request, tmp_path, monkeypatch, base):
    base.enrol("0042", [Writer(1).sign(0)])
    (stick := StickImage(request.param, tmp_path)).plug_in()
    monkeypatch.setenv("SIGEDGE_STICKS", str(stick.folder.parent))
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "a long enough passphrase")
    yield stick
    stick.pull_out()


@pytest.mark.parametrize("stick", ["exfat"], indirect=True)  # fusefat cannot write a zip: see test_image.py
def test_a_backup_is_whole_though_the_stick_is_pulled_the_moment_it_is_done(stick, run, tmp_path):
    run("backup", stick.folder / "all.backup")
    stick.plug_in_again(writable=False)
    run("--home", tmp_path / "new", "restore", stick.folder / "all.backup")
    with sigedge.CaseBase(tmp_path / "new") as restored:
        assert [person.person_id for person in restored.people()] == ["0042"]


def test_a_full_stick_is_refused_at_the_kiosk_until_there_is_room(stick, sticks, staff):
    stick.fill()
    sticks.append(stick.folder)
    admin = staff("admin")
    refusal = admin.post("/staff/status/aiming-card", stick=stick.folder.name).text
    assert ("it is full" if stick.kind == "exfat" else "annot write") in refusal  # fusefat has no ENOSPC
    assert stick.names() == ["filler"]
    assert "Saved the aiming card" not in admin.get("/staff/audit").text
    (stick.folder / "filler").unlink()
    assert "Saved as" in admin.post("/staff/status/aiming-card", stick=stick.folder.name).text


def test_a_read_only_stick_is_named_as_such_at_the_kiosk(stick, sticks, staff):
    stick.plug_in_again(writable=False)
    sticks.append(stick.folder)
    admin = staff("admin")
    assert "it is read-only" in admin.post("/staff/status/support-file", stick=stick.folder.name).text
    assert "Saved the support file" not in admin.get("/staff/audit").text


def test_a_stick_pulled_in_mid_write_gets_no_half_file_and_no_entry(stick, base, run):
    def interrupted(output):
        output.write(bytes(1 << 20))
        stick.pull_out()
        output.write(bytes(1 << 20))

    def deliver(content):
        document = exports.Document("support.json", content, [("support file", events.SupportFileExported())])
        exports.deliver(base, Staff("admin1", Role.ADMIN), exports.ToFolder(stick.folder, str), document)

    with pytest.raises(sigedge.InvalidInputError, match="the stick was removed"):
        deliver(interrupted)
    assert stick.names() == [], "it was written to the bare folder"
    stick.plug_in()
    assert "support.json" not in stick.names()
    assert "Saved the support file" not in run("audit").stdout
    deliver(b"whole")
    stick.plug_in_again()
    assert (stick.names(), (stick.folder / "support.json").read_bytes()) == (["support.json"], b"whole")


@pytest.fixture
def hall(stick, base, device, tmp_path):
    """A second device of the fleet, which has yet to hear of the first's latest person."""
    (earlier := tmp_path / "earlier").mkdir()
    fleet.create(base, ADMIN)
    admit(base, [hall := device("hall")], earlier)
    enrol(base, "7", 2, [0])
    return hall


def test_a_sync_with_a_full_or_read_only_stick_loses_nothing(stick, base, hall):
    (stick.folder / "sigedge").mkdir()  # fusefat spoils a folder that it makes with no room
    stick.fill()
    with pytest.raises(fleet.UnwrittenError, match="it is full" if stick.kind == "exfat" else None):
        sync(stick.folder, base)
    (stick.folder / "filler").unlink()
    sync(stick.folder, base)
    stick.plug_in_again(writable=False)
    with pytest.raises(fleet.UnwrittenError, match="it is read-only"):
        sync(stick.folder, hall)
    assert ids(hall) == ["0042", "7"]


def test_a_sync_that_is_pulled_in_mid_write_is_finished_by_the_next(stick, base, hall, monkeypatch):
    def pull_out(descriptor):
        monkeypatch.undo()
        stick.pull_out()
        os.fsync(descriptor)

    (stick.folder / "sigedge").mkdir()
    monkeypatch.setattr(os, "fsync", pull_out)
    with pytest.raises(StickError, match="it was removed"):
        sync(stick.folder, base)
    assert stick.names() == [], "it was written to the bare folder"
    stick.plug_in()
    sync(stick.folder, base)
    stick.plug_in_again()
    assert (sync(stick.folder, hall).is_whole, ids(hall)) == (True, ["0042", "7"])
    assert {file.suffix for file in (stick.folder / "sigedge").iterdir()} == {".bundle"}


def test_a_set_up_stick_is_used_once_and_not_while_it_is_read_only(
    stick, base, hall, device, quick_passphrases
):
    share_account(base, "chief", Role.ADMIN)
    fleet.prepare_setup(base, ADMIN, stick.folder, "Hall B", Job.EXAMS, PASSPHRASE)
    sync(stick.folder, base)
    stick.plug_in_again(writable=False)
    with pytest.raises(StickError, match="it is read-only"):
        fleet.take_setup(new := device("new"), ADMIN, fleet.open_setup(stick.folder, "Hall B", PASSPHRASE))
    stick.plug_in_again()
    fleet.take_setup(new, ADMIN, fleet.open_setup(stick.folder, "Hall B", PASSPHRASE))
    assert (sync(stick.folder, new).is_whole, ids(new)) == (True, ["0042", "7"])
    stick.plug_in_again()
    assert fleet.setups_on(stick.folder) == []
