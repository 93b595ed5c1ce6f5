"""Trials of upgrading a box, and of installing on one again."""

from system.trials import operating
from system.trials.guest import Guest
from system.trials.operating import AS_THE_SERVICE, PASSPHRASE, inside, wait_until_active

STICK = "/run/sigedge/sticks/MY*"
UPGRADE = f"sigedge appliance upgrade {STICK}/next.deb"


def strangers_upgrade(guest: Guest) -> None:
    """An upgrade that the trusted key did not sign is refused."""
    operating.power_cycle(guest)
    operating.plug_in(guest, "data", "MY STICK")
    guest.run(f"sigedge appliance trust {STICK}/stranger.pub")
    guest.expect(UPGRADE, "not signed with the trusted key")
    key = guest.run(f"tail -n 1 {STICK}/admin.pub")
    guest.expect(inside("admin", f"/staff/box/trust_key|key={key}|passphrase={PASSPHRASE}"), "now accepts")


def failed_upgrades(guest: Guest) -> None:
    """A release that migrates the records and then fails, will not start, or loses power is rolled back."""
    erased = min(operating.enrolled(guest))
    guest.run(f"{AS_THE_SERVICE} sigedge erase {erased} --yes")
    people, version = operating.enrolled(guest), guest.run("sigedge --version")
    for fault, cause in (
        ("fail", "as the trial asked"),
        ("no-start", "did not start"),
        ("hang", "interrupted"),
    ):
        guest.run(f"echo {fault} >/run/trial-fault; rm -f /dev/shm/migrated")
        if fault == "hang":
            guest.run(f"{UPGRADE} >/dev/null 2>&1 &")
            guest.wait_for("[ -e /dev/shm/migrated ]")
            operating.power_cycle(guest)
        else:
            assert guest.attempt(UPGRADE)[0] == 1
            wait_until_active(guest)
        guest.expect("cat /var/lib/sigedge/last-upgrade.txt", cause)
        assert (operating.enrolled(guest), guest.run("sigedge --version")) == (people, version)
    operating.require_sound_records(guest)


def good_upgrade(guest: Guest) -> None:
    """An admin upgrades at the kiosk, and the new version outlives a power cut."""
    people, stick = operating.enrolled(guest), operating.plug_in(guest, "data", "MY STICK")
    steps = f"/staff/box/upgrade|package_on_stick={stick}/next.deb", "/staff/box/now/start_upgrade"
    guest.expect(inside("admin", *steps), "Upgrading to 99.0")
    guest.wait_for("grep -e Upgraded -e failed /var/lib/sigedge/last-upgrade.txt")
    wait_until_active(guest)
    operating.power_cycle(guest)
    web = operating.property_of(guest, "sigedge-web", "MainPID")
    guest.run(f"grep -q releases/99.0 /proc/{web}/environ")
    assert operating.enrolled(guest) == people


def card_with_no_spare_room(guest: Guest) -> None:
    """There the volume is a file. It outlives a power cut, installing again, and removal."""
    guest.cut_power()
    guest.card = guest.work / "full-card.img"
    guest.switch_on()
    operating.set_up(guest)
    guest.send(inside("enrol_for_ever", "kept"))
    guest.read_until(r"enrolled kept-0\.")
    operating.power_cycle(guest)
    operating.plug_in(guest, "data", "MY STICK")
    guest.run(f"bash {STICK}/sigedge-*/install --remove")
    guest.run("test ! -e /media/root-ro/opt/sigedge && ! grep sigedge /boot/firmware/config.txt")
    guest.run(f"bash {STICK}/sigedge-*/install")
    operating.power_cycle(guest)
    assert "kept-0" in operating.enrolled(guest)
