"""Which device this is. Its ID is the public half of the key that signs its events."""

import base64
import hashlib
from functools import cache, lru_cache
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

_SERIAL_NUMBERS = (Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id"))
_LOOK_ALIKE = frozenset("OIBZ2S5G6")  # Base32 lacks 0, 1 and 8, but a reader does not know that


def current(db: Database) -> tuple[str, Ed25519PrivateKey]:
    """The first call makes an identity, and so does the first on another board: a clone must not fork."""
    if row := db.execute("SELECT device, private_key FROM identities WHERE board = ?", [board()]).fetchone():
        return row[0], _private_key(row[1])
    key = new_key()
    return take(db, key), key


def new_key() -> Ed25519PrivateKey:
    """One whose code has no character that is easily misread.

    Every release must work out the same code from a key, so the key is chosen and the code is left alone.
    About one key in fifty will do. Matching a given code is as hard as before.
    """
    while True:
        key = Ed25519PrivateKey.generate()
        if _LOOK_ALIKE.isdisjoint(code_letters(public_hex(key))):
            return key


def code_letters(*keys: str) -> str:
    """Their 60 bits are too many to match with a key made to fit."""
    return base64.b32encode(hashlib.sha256(" ".join(keys).encode()).digest()).decode()[:12]


def take(db: Database, key: Ed25519PrivateKey) -> str:
    device = public_hex(key)
    give_up(db)
    db.execute("INSERT INTO identities VALUES (NULL, ?, ?, ?)", [device, key.private_bytes_raw(), board()])
    return device


@lru_cache(maxsize=1)  # loading a key takes as long as signing with it
def _private_key(raw: bytes) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(raw)


def peek(db: Database) -> str | None:
    """The device's ID, if it has one yet."""
    row = db.execute("SELECT device FROM identities WHERE board = ?", [board()]).fetchone()
    return row[0] if row else None


def give_up(db: Database) -> None:
    """Never sign as any identity so far again, since another copy of the case base may."""
    db.execute("UPDATE identities SET board = NULL, private_key = x''")


def public_hex(key: Ed25519PrivateKey) -> str:
    return key.public_key().public_bytes_raw().hex()


@cache
def board() -> str:
    serial = next((path.read_bytes() for path in _SERIAL_NUMBERS if path.is_file()), b"")
    return hashlib.sha256(serial).hexdigest()
