"""The stick that unlocks a box with nobody there."""

import secrets
from pathlib import Path

from sigedge import files
from sigedge.appliance import luks

_KEY_BYTES = 64


def key_file(stick: Path, volume: Path) -> Path:
    return stick / f"sigedge-{luks.identifier(volume)}.key"


def read_key(stick: Path, volume: Path) -> bytes | None:
    if not (file := key_file(stick, volume)).is_file():
        return None
    with file.open("rb") as stream:
        return stream.read(_KEY_BYTES)


def replace(volume: Path, passphrase: str, stick: Path | None) -> None:
    """The earlier key stick stops working. It still works if the new one cannot be written."""
    luks.check(volume, passphrase)
    key = secrets.token_bytes(_KEY_BYTES)
    if stick:
        files.write(key_file(stick, volume), key)
    luks.remove_key(volume)
    if stick:
        luks.add_key(volume, passphrase, key)
