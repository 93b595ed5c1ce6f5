"""What staff do to the box itself, what its locked screen does, and what its units run as root.

Root does each change first, outside any transaction, because trying a passphrase or unpacking an upgrade
takes long enough to hold up checks. The entry follows once the change has been made.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TextIO

from sigedge.appliance import clock, disk, luks, paths, root_helper, sticks, upgrade, volume
from sigedge.appliance.programs import ProgramError, run, run_as_service_user
from sigedge.appliance.root_helper import ask_root
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import ApplianceError, InvalidInputError
from sigedge.language import N_
from sigedge.roles import Permission, Staff
from sigedge.store import events

if TYPE_CHECKING:  # root's short commands do not wait for numpy
    from sigedge.casebase import CaseBase

SHORTEST_PASSPHRASE = luks.SHORTEST_PASSPHRASE
_MOST_KEYS = 5
_KEY, _ZONE, _VERSION = N_("upgrade key"), N_("time zone"), N_("version of the upgrade")
_ROTATION = N_("rotation of the screen")


@dataclass(frozen=True)
class BoxStatus:
    version: str
    last_upgrade: str | None
    trusted_key: str | None
    new_keys: list[str]  # on the sticks that are plugged in
    zone: str
    rotation: str | None  # none where the screen cannot be turned
    is_read_only: bool

    @property
    def shown(self) -> Shown:
        return {_KEY: self.trusted_key or "", _ZONE: self.zone, _ROTATION: self.rotation or ""}


def is_appliance() -> bool:
    return root_helper.is_appliance()


def time_zones() -> list[str]:
    return clock.zones()


def time_zone() -> str:
    return clock.current_zone()


# The Box page


def status(by: Staff, plugged_in: Iterable[Path]) -> BoxStatus:
    by.require(Permission.MANAGE_BOX)
    trusted = upgrade.trusted_key()
    return BoxStatus(
        upgrade.running_version(),
        upgrade.last_outcome(),
        trusted,
        sorted(_keys_on(plugged_in) - {trusted})[:_MOST_KEYS],
        time_zone(),
        _rotation() if paths.DISPLAY_CHOOSER.exists() else None,
        disk.is_overlaid(),
    )


def _keys_on(plugged_in: Iterable[Path]) -> set[str]:
    with suppress(OSError):  # a stick that is being pulled out
        found = [file for stick in plugged_in for file in stick.glob("*.pub") if file.is_file()]
        return {key for file in found if (key := upgrade.key_in(file))}
    return set()


def trust_key(base: "CaseBase", by: Staff, key: str, passphrase: str, shown: Shown | None = None) -> None:
    by.require(Permission.MANAGE_BOX)
    require_unchanged(shown, {_KEY: upgrade.trusted_key() or ""})
    ask_root("trust_key", passphrase=passphrase, key=key)
    record_change(base, by, "trust_key")


def replace_key_stick(base: "CaseBase", by: Staff, stick: str, passphrase: str) -> None:
    """With an empty name for the stick, no key stick works afterwards."""
    by.require(Permission.MANAGE_BOX)
    ask_root("replace_key_stick", passphrase=passphrase, stick=stick)
    record_change(base, by, "key_stick")


def change_passphrase(base: "CaseBase", by: Staff, passphrase: str, new: str, again: str) -> None:
    by.require(Permission.MANAGE_BOX)
    ask_root("change_passphrase", passphrase=passphrase, new=_typed_twice(new, again))
    record_change(base, by, "passphrase")


def set_time_zone(base: "CaseBase", by: Staff, zone: str, shown: Shown | None = None) -> None:
    by.require(Permission.MANAGE_BOX)
    require_unchanged(shown, {_ZONE: time_zone()})
    ask_root("set_time_zone", zone=zone)
    time.tzset()
    record_change(base, by, "time_zone")


def set_rotation(base: "CaseBase", by: Staff, rotation: str, shown: Shown | None = None) -> None:
    """The screen's session notices, and starts again."""
    by.require(Permission.MANAGE_BOX)
    require_unchanged(shown, {_ROTATION: _rotation()})
    ask_root("set_rotation", rotation=rotation)
    record_change(base, by, "rotation")


def _rotation() -> str:
    return paths.SCREEN_ROTATION.read_text() if paths.SCREEN_ROTATION.exists() else "auto"


def prepare_upgrade(by: Staff, package: Path) -> tuple[str, Shown]:
    """Check and unpack a package, which changes nothing yet. Returns its version, and facts to confirm."""
    by.require(Permission.MANAGE_BOX)
    version = ask_root("prepare_upgrade", package=str(package))
    return version, {_VERSION: version}


def start_upgrade(base: "CaseBase", by: Staff, shown: Shown | None = None) -> None:
    """It stops the kiosk, so its entry comes first."""
    by.require(Permission.MANAGE_BOX)
    if not (release := upgrade.unpacked_release()):
        raise ApplianceError("no upgrade has been unpacked")
    require_unchanged(shown, {_VERSION: release.name})
    record_change(base, by, "upgrade", release.name)
    ask_root("start_upgrade")


def shut_down(base: "CaseBase", by: Staff, how: Literal["restart", "switch_off"]) -> None:
    record_change(base, by, how)
    ask_root(how)


def restart_camera(base: "CaseBase", by: Staff) -> None:
    """Any member of staff may, since a queue is waiting and nothing is lost."""
    by.require(Permission.RESTART_CAMERA)
    ask_root("restart_camera")
    with base.changing(by) as changes:
        changes.record("box", events.BoxChanged(what="restart_camera"))


def record_change(base: "CaseBase", by: Staff, what: str, version: str | None = None) -> None:
    with base.changing(by, Permission.MANAGE_BOX) as changes:
        changes.record("box", events.BoxChanged(what=what, version=version))


def _typed_twice(new: str, again: str) -> str:
    if new != again:
        raise InvalidInputError("the two passphrases are not the same")
    return new


# For other services and pages, which decide who may and write any entry.


def set_system_clock(moment: datetime) -> None:
    """A moment without a time zone is local time. Raises ApplianceError anywhere but on a box."""
    ask_root("set_clock", moment=moment.astimezone().isoformat())


def check_passphrase(passphrase: str) -> None:
    ask_root("check_passphrase", passphrase=passphrase)


# From root's shell, which needs no passphrase.


def trust_key_as_root(by: Staff, key_file: Path) -> str:
    _require_root_on_open_box(by)
    upgrade.trust(key := upgrade.key_in(key_file) or "")
    run_as_service_user("appliance", "record-change", by.name, "trust_key")
    return key


def prepare_upgrade_as_root(by: Staff, package: Path) -> str:
    _require_root_on_open_box(by)
    return upgrade.prepare(package)


def upgrade_as_root(by: Staff, version: str) -> str:
    """Try the prepared version, wait for the end, and say how it went."""
    _require_root_on_open_box(by)
    run_as_service_user("appliance", "record-change", by.name, "upgrade", version)
    try:
        run("systemctl", "start", upgrade.UNIT)
    except ProgramError as error:
        raise ApplianceError(upgrade.last_outcome() or str(error)) from error
    return upgrade.last_outcome() or ""


def _require_root_on_open_box(by: Staff) -> None:
    by.require(Permission.MANAGE_BOX)
    if not paths.VOLUME.is_mount():
        raise ApplianceError("this is not a sigedge box, or it is still locked")
    if os.geteuid():
        raise ApplianceError("only root can do this: use sudo, or the kiosk's Box page")
    os.umask(0o022)  # the services must be able to read what is unpacked


# The locked screen. There are no accounts to check and no trail to write until the volume is open.


def volume_state() -> str:
    """This starts a process as root, so ask once and then follow `volume_progress`."""
    return ask_root("volume_state")


def volume_progress() -> str | None:
    """The state since somebody unlocked the volume, if anybody has."""
    return paths.VOLUME_STATE.read_text() if paths.VOLUME_STATE.exists() else None


def set_up(passphrase: str, again: str, zone: str, stick: str) -> None:
    ask_root("set_up", passphrase=_typed_twice(passphrase, again), zone=zone, stick=stick)


def unlock(passphrase: str) -> None:
    ask_root("unlock", passphrase=passphrase)


# What systemd's units run, as root.


def answer_request(requests: TextIO, answers: TextIO) -> None:
    root_helper.answer(requests, answers)


def attach_stick(name: str) -> None:
    sticks.attach(name)


def detach_stick(name: str) -> None:
    sticks.detach(name)


def mount_volume() -> None:
    volume.mount()


def try_upgrade() -> None:
    upgrade.try_unpacked()


def settle_upgrade() -> None:
    upgrade.settle()
