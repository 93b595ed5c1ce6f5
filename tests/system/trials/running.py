"""Trials of a box in daily use. Each leaves it running, and its docstring says what it shows."""

import random
import re
import subprocess
import time

from system.trials import operating
from system.trials.guest import Guest
from system.trials.operating import PASSPHRASE, SERVICES, inside, property_of, wait_until_active

POWER_CUTS = 5


def first_start(guest: Guest) -> None:
    """The set-up makes an encrypted volume, and every unit starts."""
    guest.switch_on()
    operating.set_up(guest)
    guest.expect("systemctl list-units --failed --no-legend", "^$")
    guest.expect("cryptsetup status sigedge", "LUKS2")
    guest.run(inside("admin"))
    guest.expect("date +%z", "^[+]0330$")
    guest.expect("systemd-analyze verify --recursive-errors=no /usr/lib/systemd/system/sigedge*[!d]", "^$")
    guest.run("systemctl start sigedge-maintain && ls /var/lib/sigedge/home/backups/*.sqlite")


def locked_down(guest: Guest) -> None:
    """The system is read-only, only loopback listens, and sticks are noexec."""
    guest.expect("findmnt -no FSTYPE /", "^overlay$")
    for folder in ("/media/root-ro", "/boot/firmware"):
        guest.expect(f"findmnt -no OPTIONS {folder}", "^ro,")
    guest.expect("cat /proc/net/tcp* | grep ' 0A ' | awk '{print $2}'", "^0100007F:1F40$")
    stick = operating.plug_in(guest, "data", "MY STICK")
    guest.expect(f"findmnt -no OPTIONS '/run/sigedge/sticks/{stick}'", "noexec")
    assert guest.run("ls /run/sigedge/sticks") == stick, "the key stick is on offer"
    in_sandbox = f"nsenter -m -t {property_of(guest, 'sigedge-web', 'MainPID')} {operating.AS_THE_SERVICE}"
    guest.run(f"{in_sandbox} touch '/run/sigedge/sticks/{stick}/written'")
    guest.pull_out("data")
    guest.wait_for('[ -z "$(ls /run/sigedge/sticks)" ]')


def clock(guest: Guest) -> None:
    """The service user can set the clock."""
    guest.run(inside("set_clock", "2040-02-03T04:05:06+00:00"))
    guest.expect("date -u +%F", "^2040-02-03$")
    guest.run(inside("set_clock", time.strftime("%Y-%m-%dT%H:%M:%S%z")))


def camera(guest: Guest) -> None:
    """From inside its sandbox, capture opens a camera that appears later: the kernel's test driver."""
    guest.run("modprobe vivid node_types=0x1 && udevadm settle && mkdir -p /dev/v4l/by-id")
    guest.run("ln -s /dev/video0 /dev/v4l/by-id/usb-vivid-video-index0")
    guest.wait_for("journalctl -u sigedge-capture | grep 'camera is ready'")
    guest.run("rm /dev/v4l/by-id/usb-vivid-video-index0 && systemctl restart sigedge-capture")


def killed_and_frozen(guest: Guest) -> None:
    """Capture and web come back after kill -9, and the watchdog ends them when they freeze."""
    for signal in ("KILL", "STOP"):
        before = {unit: property_of(guest, unit, "MainPID") for unit in SERVICES.split()}
        guest.run(f"kill -{signal} {' '.join(before.values())}")
        for unit, process in before.items():
            guest.wait_for(f"[ ! -e /proc/{process} ] && systemctl is-active {unit}")
    guest.expect("journalctl -u 'sigedge*' | grep -c 'Watchdog timeout'", "^2$")


def power_cuts(guest: Guest) -> None:
    """With its key stick in, it comes back from power cuts in mid-write, and has lost nothing."""
    acknowledged: set[str] = set()
    for cut in range(POWER_CUTS):
        guest.send(inside("enrol_for_ever", f"cut{cut}"))
        heard = guest.read_until(r"enrolled \w+-2\.")
        time.sleep(random.Random(cut).uniform(0, 3))
        acknowledged.update(re.findall(r"enrolled (\S+)\.", heard + guest.cut_power()))
        operating.power_cycle(guest)
        assert acknowledged <= operating.enrolled(guest)
    operating.require_sound_records(guest)
    print(f"  {len(acknowledged)} enrolments acknowledged before {POWER_CUTS} cuts, and all kept")


def card_shows_nothing(guest: Guest) -> None:
    """Neither a name nor the key is anywhere on the card."""
    key = bytes.fromhex(guest.run("od -An -tx1 -v /run/sigedge/key-sticks/*/sigedge-*.key"))
    guest.run("sync")
    piece = max(key.split(b"\n"), key=len)  # grep takes a line break for the end of a pattern
    for secret, count in ((b"cut0-1", "0"), (piece, "0"), (b"ConditionKernelCommandLine=trial.screen", "1")):
        search = ["env", "LC_ALL=C", "grep", "-acFm1", "-f", "-", str(guest.card)]
        assert subprocess.run(search, input=secret, capture_output=True).stdout.decode().strip() == count


def screens(guest: Guest) -> None:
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


def second_display(guest: Guest) -> None:
    """A display that is plugged in later gets a browser of its own, for staff."""
    guest.run("echo on >$(ls /sys/class/drm/*Virtual-2/status)")
    guest.wait_for(
        "curl -s localhost:8000/pulse | grep beating && curl -s 127.0.0.1:8000/pulse | grep beating"
    )
    time.sleep(30)
    guest.photograph("first-display")
    guest.photograph("second-display", 1)
