"""What the trials do to a running box."""

import json
import shlex

from system.box.inside import PASSPHRASE

SERVICES = "sigedge-web sigedge-capture"
AS_THE_SERVICE = (
    "setpriv --reuid=sigedge --regid=sigedge --init-groups "
    "env SIGEDGE_HOME=/var/lib/sigedge/home SIGEDGE_KEEPER=/run/sigedge/keeper"
)


def inside(*arguments):
    """The command that runs a job of inside.py."""
    return (
        f"{AS_THE_SERVICE} PYTHONPATH=$(echo /opt/sigedge/*) python3 /opt/inside.py {shlex.join(arguments)}"
    )


def wait_until_active(guest, units=SERVICES):
    guest.wait_for(" && ".join(f"systemctl is-active {unit}" for unit in units.split()))


def plug_in(guest, stick, label):
    """Returns the name of its folder."""
    guest.plug_in(stick)
    guest.wait_for(f"mountpoint /run/sigedge/sticks/'{label}'*")
    return guest.run(f"basename /run/sigedge/sticks/'{label}'*")


def set_up(guest):
    wait_until_active(guest, "sigedge-gate")
    fields = [f"new={PASSPHRASE}", f"again={PASSPHRASE}", "zone=Asia/Tehran"]
    stick = plug_in(guest, "key", "KEY")
    guest.expect(inside("gate", "set-up", *fields, f"stick={stick}"), "^{}$")
    wait_until_active(guest)


def require_adiantum(guest):
    """The guest's processor has no AES instructions, like a Pi 4's."""
    guest.expect("cryptsetup status sigedge", r"(?s)LUKS2.*cipher: +xchacha12,aes-adiantum-plain64")


def power_cycle(guest):
    guest.cut_power()
    guest.switch_on("key")
    wait_until_active(guest)


def enrolled(guest):
    lines = guest.run(f"{AS_THE_SERVICE} sigedge people --json 2>/dev/null").splitlines()
    return {json.loads(line)["person_id"] for line in lines}


def require_sound_records(guest):
    guest.run(f"{AS_THE_SERVICE} sigedge doctor --only=database --only=audit")


def property_of(guest, unit, name):
    return guest.run(f"systemctl show --value --property={name} {unit}")
