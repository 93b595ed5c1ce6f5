"""The life of the encrypted volume: made at the first start, then unlocked and mounted at each."""

import shutil
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

from sigedge import files
from sigedge.appliance import clock, disk, luks, paths
from sigedge.appliance.programs import run
from sigedge.errors import ApplianceError


class VolumeState(StrEnum):
    NEW = "new"
    LOCKED = "locked"
    OPENING = "opening"
    DAMAGED = "damaged"


def state() -> VolumeState:
    if not (found := disk.find_volume()):
        return VolumeState.NEW
    return VolumeState.LOCKED if luks.is_readable(found) else VolumeState.DAMAGED


def existing() -> Path:
    if not (found := disk.find_volume()):
        raise ApplianceError("this box has not been set up")
    return found


def set_up(passphrase: str, zone: str, stick: Path | None) -> None:
    with files.locked(paths.KEY_STICKS):
        if disk.find_volume():
            raise ApplianceError("this box has been set up already")
        clock.checked_zone(zone)
        with disk.new_volume() as made:
            luks.format_volume(made, passphrase)
            if stick:
                luks.replace_key_stick(made, passphrase, stick)
            luks.open_with_passphrase(made, passphrase)
            try:
                _make_file_system(zone)
            finally:
                luks.close()
    unlock(passphrase)


def unlock(passphrase: str) -> None:
    with files.locked(paths.KEY_STICKS):
        if not luks.OPENED.exists():
            disk.allow_writing(found := existing())
            luks.open_with_passphrase(found, passphrase)
            _start_services()


def unlock_with_key(found: Path, key: bytes) -> bool:
    """Whether this is the key, which an earlier key stick's is not."""
    if not luks.accepts_key(found, key):
        return False
    with files.locked(paths.KEY_STICKS):
        if not luks.OPENED.exists():
            disk.allow_writing(found)
            luks.open_with_key(found, key)
            _start_services()
    return True


def mount() -> None:
    try:
        run("e2fsck", "-p", luks.OPENED, fine=(0, 1))  # 1: it mended what a power cut had left
        run("mount", "--options", "nodev,nosuid,noatime,errors=remount-ro", luks.OPENED, paths.VOLUME)
        clock.apply_zone(paths.TIME_ZONE.read_text())
    except (ApplianceError, OSError):
        paths.VOLUME_STATE.write_text(VolumeState.DAMAGED)
        raise


def _make_file_system(zone: str) -> None:
    with TemporaryDirectory(dir=paths.RUNTIME) as scratch:
        root = Path(scratch)
        root.chmod(0o755)
        (root / paths.TIME_ZONE.name).write_text(zone)
        (root / paths.RELEASES.name).mkdir()
        (root / paths.HOME.name).mkdir(mode=0o700)
        shutil.chown(root / paths.HOME.name, paths.USER, paths.USER)
        run("mkfs.ext4", "-q", "-F", "-m", "1", "-d", root, luks.OPENED)


def _start_services() -> None:
    paths.VOLUME_STATE.write_text(VolumeState.OPENING)
    run("systemctl", "start", "--no-block", "sigedge-open.target")
