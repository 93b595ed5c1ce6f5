"""Mount USB sticks as they are plugged in. The key stick unlocks the box, and is then kept out of sight."""

import pwd
import re
from contextlib import suppress
from pathlib import Path

from sigedge.appliance import disk, luks, paths, volume
from sigedge.appliance.programs import run
from sigedge.errors import ApplianceError
from sigedge.language import _

_SAFE = "nodev,noexec,nosuid,noatime"
_FILE_SYSTEMS = {"vfat": "flush,utf8", "exfat": "iocharset=utf8"}


def attach(name: str) -> None:
    """`name` is the kernel's, such as sda1."""
    device = Path("/dev", name)
    if (parent := disk.disk_of(device.stat().st_rdev)) and parent == disk.system_disk():
        return  # a Pi that starts from USB has its boot partition here
    kind = run("blkid", "--probe", "--match-tag=TYPE", "--output=value", device)
    if kind not in _FILE_SYSTEMS:
        raise ApplianceError(_("%(device)s is not formatted as FAT or exFAT", device=device))
    hidden = paths.KEY_STICKS / name
    _mount(device, kind, hidden, "ro,umask=077")
    if _is_key_stick(hidden):
        return
    detach(name)
    label = run("blkid", "--probe", "--match-tag=LABEL", "--output=value", device)
    user = pwd.getpwnam(paths.USER)
    owners = f"uid={user.pw_uid},gid={user.pw_gid},dmask=077,fmask=177"
    _mount(device, kind, paths.STICKS / folder_name(label, name), owners)


def detach(name: str) -> None:
    for folder in [*paths.KEY_STICKS.glob(name), *paths.STICKS.glob(f"* ({name})")]:
        run("umount", "--lazy", folder, fine=(0, 32))  # 32: it was not mounted
        folder.rmdir()


def attach_again(stick: Path) -> None:
    """After it has become the key stick."""
    name = stick.name.rpartition("(")[2].removesuffix(")")
    run("systemctl", "restart", "--no-block", f"sigedge-stick@{name}.service")


def folder_name(label: str, name: str) -> str:
    """Whoever made the stick chose its label."""
    words = " ".join(re.findall(r"[\w-]+", label))
    return f"{words or 'Stick'} ({name})"


def _is_key_stick(stick: Path) -> bool:
    with suppress(ApplianceError):  # a damaged volume has no key stick
        if (found := disk.find_volume()) and (key := luks.read_key(stick, found)):
            return volume.unlock_with_key(found, key)
    return False


def _mount(device: Path, kind: str, folder: Path, options: str) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    run("mount", "--types", kind, "--options", f"{_SAFE},{_FILE_SYSTEMS[kind]},{options}", device, folder)
