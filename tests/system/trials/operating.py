"""What the box's trials do to a guest over and over."""

import json
import shlex

from system.trials.guest import Guest

PASSPHRASE = "trialpassphrase"
SERVICES = "sigedge-web sigedge-capture"
AS_THE_SERVICE = (
    "setpriv --reuid=sigedge --regid=sigedge --init-groups "
    "env SIGEDGE_HOME=/var/lib/sigedge/home SIGEDGE_KEEPER=/run/sigedge/keeper"
)


def inside(*arguments: str) -> str:
    """The command that runs a job of inside.py."""
    return (
        f"{AS_THE_SERVICE} PYTHONPATH=$(echo /opt/sigedge/*) python3 /opt/inside.py {shlex.join(arguments)}"
    )


def wait_until_active(guest: Guest, units: str = SERVICES) -> None:
    guest.wait_for(" && ".join(f"systemctl is-active {unit}" for unit in units.split()))


def plug_in(guest: Guest, stick: str, label: str) -> str:
    """Returns the name of its folder."""
    guest.plug_in(stick)
    guest.wait_for(f"mountpoint /run/sigedge/sticks/'{label}'*")
    return guest.run(f"basename /run/sigedge/sticks/'{label}'*")


def set_up(guest: Guest) -> None:
    wait_until_active(guest, "sigedge-gate")
    fields = [f"new={PASSPHRASE}", f"again={PASSPHRASE}", "zone=Asia/Tehran"]
    guest.expect(inside("gate", "set-up", *fields, f"stick={plug_in(guest, 'key', 'KEY')}"), "^{}$")
    wait_until_active(guest)


def power_cycle(guest: Guest) -> None:
    guest.cut_power()
    guest.switch_on("key")
    wait_until_active(guest)


def enrolled(guest: Guest) -> set[str]:
    lines = guest.run(f"{AS_THE_SERVICE} sigedge people --json 2>/dev/null").splitlines()
    return {json.loads(line)["person_id"] for line in lines}


def require_sound_records(guest: Guest) -> None:
    guest.run(f"{AS_THE_SERVICE} sigedge doctor --only=database --only=audit")


def property_of(guest: Guest, unit: str, name: str) -> str:
    return guest.run(f"systemctl show --value --property={name} {unit}")
