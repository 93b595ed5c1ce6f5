"""Find room for the volume on the disk that the system started from, and find the volume again.

A card with unused space, as the image leaves it, gets a partition. Any other disk gets a file.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sigedge import files
from sigedge.appliance.programs import run
from sigedge.errors import ApplianceError

_GIB = 1 << 30
_SMALLEST, _LARGEST_FILE, _LEFT_FOR_THE_SYSTEM = 2 * _GIB, 64 * _GIB, _GIB
_ALIGNMENT = 8 << 20  # a card's erase block
_LUKS_TYPE = "e8"
_UNDER_THE_OVERLAY = Path("/media/root-ro")


def system_disk() -> str | None:
    """Its kernel name, such as mmcblk0. None where the system lies on LVM or the like."""
    return disk_of(_real_root().stat().st_dev)


def disk_of(device_number: int) -> str | None:
    device = Path(f"/sys/dev/block/{os.major(device_number)}:{os.minor(device_number)}").resolve()
    return device.parent.name if (device / "partition").exists() else None


def is_overlaid() -> bool:
    return _UNDER_THE_OVERLAY.is_mount()


def find_volume() -> Path | None:
    if _volume_file().exists():
        return _volume_file()
    partitions = _card_table().get("partitions", [])
    return next((Path(found["node"]) for found in partitions if found["type"] == _LUKS_TYPE), None)


@contextmanager
def new_volume() -> Iterator[Path]:
    """It can be found only once the block has ended, so one that is found but unreadable is damaged."""
    table = _card_table()
    spare = spare_sectors(table, int(run("blockdev", "--getsize64", table["device"]))) if table else None
    with _new_partition(table, spare) if spare else _new_file() as volume:
        yield volume


def spare_sectors(table: dict[str, Any], disk_bytes: int) -> range | None:
    """The unused end of a disk with an MBR table, if it is large enough and an entry is free."""
    partitions, sector = table["partitions"], table["sectorsize"]
    step = _ALIGNMENT // sector
    used = max(partition["start"] + partition["size"] for partition in partitions)
    spare = range(-(-used // step) * step, min(disk_bytes // sector, 2**32 - 1) // step * step)
    is_plain = [partition["node"][-1] for partition in partitions] == list("123"[: len(partitions)])
    return spare if is_plain and len(spare) * sector >= _SMALLEST else None


def allow_writing(volume: Path) -> None:
    """The system's own writes still go to the overlay. The file's blocks were all allotted at the start."""
    if volume.is_relative_to(_UNDER_THE_OVERLAY):
        run("mount", "--options", "remount,rw,noatime", _UNDER_THE_OVERLAY)


@contextmanager
def _new_partition(table: dict[str, Any], spare: range) -> Iterator[Path]:
    disk, sector = table["device"], table["sectorsize"]
    extent = f"--offset={spare.start * sector}", f"--sizelimit={len(spare) * sector}"
    window = Path(run("losetup", "--find", "--show", *extent, disk))
    try:
        yield window
        run("sync", window)
    finally:
        run("losetup", "--detach", window)
    entry = f"{spare.start},{len(spare)},{_LUKS_TYPE}"
    run("sfdisk", "--append", "--no-reread", "--no-tell-kernel", "--wipe-partitions=never", disk, given=entry)
    run("partx", "--update", disk)


@contextmanager
def _new_file() -> Iterator[Path]:
    unfinished = _volume_file().with_suffix(".new")
    allow_writing(unfinished)
    unfinished.unlink(missing_ok=True)
    size = min(shutil.disk_usage(unfinished.parent).free - _LEFT_FOR_THE_SYSTEM, _LARGEST_FILE)
    if size < _SMALLEST:
        raise ApplianceError("the card needs 3 GB of free space for the records")
    unfinished.touch(mode=0o600)
    with unfinished.open("r+b") as file:
        os.posix_fallocate(file.fileno(), 0, size // _ALIGNMENT * _ALIGNMENT)
    yield unfinished
    files.put_in_place(unfinished, _volume_file())


def _card_table() -> dict[str, Any]:
    """Empty unless it is an MBR table, as on every Pi."""
    if not (disk := system_disk()):
        return {}
    table: dict[str, Any] = json.loads(run("sfdisk", "--json", f"/dev/{disk}"))["partitiontable"]
    return table if table["label"] == "dos" else {}


def _real_root() -> Path:
    return _UNDER_THE_OVERLAY if is_overlaid() else Path("/")


def _volume_file() -> Path:
    return _real_root() / "var/lib/sigedge.luks"
