"""Start a whole box under QEMU, and kill, freeze, unplug and upgrade it. It needs root and about 30 GB.

The tests of one suite share a box, in this order, and each leaves it running.
"""

import random
import re
import subprocess
import time
from pathlib import Path

import pytest

from system.box.guest import Guest
from system.box.steps import (
    AS_THE_SERVICE,
    PASSPHRASE,
    SERVICES,
    enrolled,
    inside,
    plug_in,
    power_cycle,
    property_of,
    require_adiantum,
    require_sound_records,
    set_up,
    wait_until_active,
)

pytestmark = [pytest.mark.system, pytest.mark.emulated]

POWER_CUTS = 5
STICK = "/run/sigedge/sticks/MY*"
UPGRADE = f"sigedge appliance upgrade {STICK}/next.deb"


@pytest.fixture(scope="module", params=["trixie", "bookworm"])
def guest(request, kept):
    """Logs and screenshots go to its folder."""
    (work := kept / f"box-{request.param}").mkdir(parents=True, exist_ok=True)
    with (work / "build.log").open("w") as log:
        build = ["nice", Path(__file__).with_name("box-disks"), request.param, work]
        subprocess.run(build, stdout=log, stderr=log, check=True)
    yield (guest := Guest(work, "spare-card"))
    try:
        if request.session.testsfailed:
            (work / "journal.log").write_text(guest.attempt("journalctl --boot")[1])
    finally:
        guest.cut_power()


def test_first_start(guest):
    """The set-up makes an encrypted volume, and every unit starts."""
    guest.switch_on()
    set_up(guest)
    guest.expect("systemctl list-units --failed --no-legend", "^$")
    require_adiantum(guest)
    guest.run(inside("admin"))
    guest.expect("date +%z", "^[+]0330$")
    guest.expect("systemd-analyze verify --recursive-errors=no /usr/lib/systemd/system/sigedge*[!d]", "^$")
    guest.run("systemctl start sigedge-maintain && ls /var/lib/sigedge/home/backups/*.sqlite")


def test_locked_down(guest):
    """The system is read-only, only loopback listens, and sticks are noexec."""
    guest.expect("findmnt -no FSTYPE /", "^overlay$")
    for folder in ("/media/root-ro", "/boot/firmware"):
        guest.expect(f"findmnt -no OPTIONS {folder}", "^ro,")
    guest.expect("cat /proc/net/tcp* | grep ' 0A ' | awk '{print $2}'", "^0100007F:1F40$")
    stick = plug_in(guest, "data", "MY STICK")
    guest.expect(f"findmnt -no OPTIONS '/run/sigedge/sticks/{stick}'", "noexec")
    assert guest.run("ls /run/sigedge/sticks") == stick, "the key stick is on offer"
    in_sandbox = f"nsenter -m -t {property_of(guest, 'sigedge-web', 'MainPID')} {AS_THE_SERVICE}"
    guest.run(f"{in_sandbox} touch '/run/sigedge/sticks/{stick}/written'")
    guest.pull_out("data")
    guest.wait_for('[ -z "$(ls /run/sigedge/sticks)" ]')


def test_clock(guest):
    """The service user can set the clock."""
    guest.run(inside("set_clock", "2040-02-03T04:05:06+00:00"))
    guest.expect("date -u +%F", "^2040-02-03$")
    guest.run(inside("set_clock", time.strftime("%Y-%m-%dT%H:%M:%S%z")))


def test_camera(guest):
    """From inside its sandbox, capture opens a camera that appears later: the kernel's test driver."""
    guest.run("modprobe vivid node_types=0x1 && udevadm settle && mkdir -p /dev/v4l/by-id")
    guest.run("ln -s /dev/video0 /dev/v4l/by-id/usb-vivid-video-index0")
    guest.wait_for("journalctl -u sigedge-capture | grep 'camera is ready'")
    guest.run("rm /dev/v4l/by-id/usb-vivid-video-index0 && systemctl restart sigedge-capture")


def test_killed_and_frozen(guest):
    """Capture and web come back after kill -9, and the watchdog ends them when they freeze."""
    for signal in ("KILL", "STOP"):
        before = {unit: property_of(guest, unit, "MainPID") for unit in SERVICES.split()}
        guest.run(f"kill -{signal} {' '.join(before.values())}")
        for unit, process in before.items():
            guest.wait_for(f"[ ! -e /proc/{process} ] && systemctl is-active {unit}")
    guest.expect("journalctl -u 'sigedge*' | grep -c 'Watchdog timeout'", "^2$")


def test_power_cuts(guest):
    """With its key stick in, it comes back from power cuts in mid-write, and has lost nothing."""
    acknowledged = set()
    for cut in range(POWER_CUTS):
        guest.send(inside("enrol_for_ever", f"cut{cut}"))
        heard = guest.read_until(r"enrolled \w+-2\.")
        time.sleep(random.Random(cut).uniform(0, 3))
        acknowledged.update(re.findall(r"enrolled (\S+)\.", heard + guest.cut_power()))
        power_cycle(guest)
        assert acknowledged <= enrolled(guest)
    require_sound_records(guest)
    print(f"  {len(acknowledged)} enrolments acknowledged before {POWER_CUTS} cuts, and all kept")


def test_card_shows_nothing(guest):
    """Neither a name nor the key is anywhere on the card."""
    key = bytes.fromhex(guest.run("od -An -tx1 -v /run/sigedge/key-sticks/*/sigedge-*.key"))
    guest.run("sync")
    piece = max(key.split(b"\n"), key=len)  # grep takes a line break for the end of a pattern
    for secret, count in ((b"cut0-1", "0"), (piece, "0"), (b"ConditionKernelCommandLine=trial.screen", "1")):
        search = ["env", "LC_ALL=C", "grep", "-acFm1", "-f", "-", str(guest.card)]
        assert subprocess.run(search, input=secret, capture_output=True).stdout.decode().strip() == count


def test_screens(guest):
    """With no key stick, the passphrase typed at the screen unlocks it. A frozen browser is replaced."""
    guest.cut_power()
    guest.switch_on(with_screen=True)
    wait_until_active(guest, "sigedge-kiosk")
    guest.expect(inside("gate", "unlock", "passphrase=a wrong guess"), "not this box's")
    guest.photograph("locked")
    guest.press(*PASSPHRASE, "ret")
    wait_until_active(guest)
    time.sleep(30)
    guest.photograph("public")
    session = property_of(guest, "sigedge-kiosk", "MainPID")
    renderers = "grep -ls -e '--type=rendere[r]' /proc/[0-9]*/cmdline | cut -d/ -f3"
    guest.run(f"kill -STOP $({renderers})")
    guest.wait_for(f"[ ! -e /proc/{session} ] && systemctl is-active sigedge-kiosk")


def test_second_display(guest):
    """A display that is plugged in later gets a browser of its own, for staff."""
    guest.run("echo on >$(ls /sys/class/drm/*Virtual-2/status)")
    guest.wait_for(
        "curl -s localhost:8000/pulse | grep beating && curl -s 127.0.0.1:8000/pulse | grep beating"
    )
    time.sleep(30)
    guest.photograph("first-display")
    guest.photograph("second-display", 1)


def test_strangers_upgrade(guest):
    """An upgrade that the trusted key did not sign is refused."""
    power_cycle(guest)
    plug_in(guest, "data", "MY STICK")
    guest.run(f"sigedge appliance trust {STICK}/stranger.pub")
    guest.expect(UPGRADE, "not signed with the trusted key")
    key = guest.run(f"tail -n 1 {STICK}/admin.pub")
    guest.expect(inside("admin", f"/staff/box/trust_key|key={key}|passphrase={PASSPHRASE}"), "now accepts")


def test_failed_upgrades(guest):
    """A release that migrates the records and then fails, will not start, or loses power is rolled back."""
    erased = min(enrolled(guest))
    guest.run(f"{AS_THE_SERVICE} sigedge erase {erased} --yes")
    people, version = enrolled(guest), guest.run("sigedge --version")
    for fault, cause in (
        ("fail", "as the trial asked"),
        ("no-start", "did not start"),
        ("hang", "interrupted"),
    ):
        guest.run(f"echo {fault} >/run/trial-fault; rm -f /dev/shm/migrated")
        if fault == "hang":
            guest.run(f"{UPGRADE} >/dev/null 2>&1 &")
            guest.wait_for("[ -e /dev/shm/migrated ]")
            power_cycle(guest)
        else:
            assert guest.attempt(UPGRADE)[0] == 1
            wait_until_active(guest)
        guest.expect("cat /var/lib/sigedge/last-upgrade.txt", cause)
        assert (enrolled(guest), guest.run("sigedge --version")) == (people, version)
    require_sound_records(guest)


def test_good_upgrade(guest):
    """An admin upgrades at the kiosk, and the new version outlives a power cut."""
    people, stick = enrolled(guest), plug_in(guest, "data", "MY STICK")
    upgrade_at_the_kiosk(guest, stick)
    assert enrolled(guest) == people


def test_card_with_no_spare_room(guest):
    """There the volume is a file. It outlives a power cut, installing again, and removal."""
    guest.cut_power()
    guest.card = guest.work / "full-card.img"
    guest.switch_on()
    set_up(guest)
    guest.send(inside("enrol_for_ever", "kept"))
    guest.read_until(r"enrolled kept-0\.")
    power_cycle(guest)
    plug_in(guest, "data", "MY STICK")
    guest.run(f"bash {STICK}/sigedge-*/install --remove")
    guest.run("test ! -e /media/root-ro/opt/sigedge && ! grep sigedge /boot/firmware/config.txt")
    guest.run(f"bash {STICK}/sigedge-*/install")
    power_cycle(guest)
    assert "kept-0" in enrolled(guest)


def test_upgrade_from_the_released_package(guest):
    """A released box takes today's code from a stick, and its old units run that code."""
    guest.cut_power()
    guest.card = guest.work / "released-card.img"
    guest.switch_on()
    set_up(guest)
    guest.run(inside("admin"))  # once it holds records, the release takes no first admin at the kiosk
    guest.send(inside("enrol_for_ever", "released"))
    guest.read_until(r"enrolled released-1\.")
    power_cycle(guest)
    people, stick = enrolled(guest), plug_in(guest, "data", "MY STICK")
    guest.run(f"sigedge appliance trust {STICK}/admin.pub")
    upgrade_at_the_kiosk(guest, stick)
    assert enrolled(guest) == people
    require_sound_records(guest)
    change = (
        f"/staff/box/passphrase|passphrase={PASSPHRASE}|new=the next passphrase|again=the next passphrase"
    )
    guest.expect(inside("admin", change), "The passphrase is changed")


def upgrade_at_the_kiosk(guest, stick):
    steps = f"/staff/box/upgrade|package_on_stick={stick}/next.deb", "/staff/box/now/start_upgrade"
    guest.expect(inside("admin", *steps), "Upgrading to 99.0")
    guest.wait_for("grep -e Upgraded -e failed /var/lib/sigedge/last-upgrade.txt")
    wait_until_active(guest)
    power_cycle(guest)
    web = property_of(guest, "sigedge-web", "MainPID")
    guest.run(f"grep -q releases/99.0 /proc/{web}/environ")
