"""The event log: a signed hash chain for each device, with what is personal kept in erasable rows."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

_HASHED = (
    "device",
    "counter",
    "kind",
    "subject",
    "actor",
    "time",
    "detail",
    "personal_hash",
    "previous_hash",
)


@dataclass(frozen=True)
class Event:
    """`subject` is a person's random key, never their ID; `detail` holds nothing personal."""

    kind: str
    subject: str
    time: str
    detail: Mapping[str, Any]
    personal: Mapping[str, Any]


def new_key() -> str:
    return secrets.token_hex(16)


def append(
    db: Database, actor: str, kind: str, subject: str, detail: Mapping[str, Any], personal: Mapping[str, Any]
) -> Event:
    """Add an event to this device's chain."""
    device, private_key = _identity(db)
    last = db.execute(
        "SELECT counter, hash FROM events WHERE device = ? ORDER BY counter DESC LIMIT 1", [device]
    ).fetchone()
    counter, previous_hash = last or (0, None)
    event = Event(kind, subject, datetime.now(UTC).isoformat(timespec="seconds"), detail, personal)
    salt, content = secrets.token_bytes(16), _canonical(personal)
    personal_hash = hashlib.sha256(salt + content.encode()).hexdigest() if personal else None
    fields = [
        device,
        counter + 1,
        kind,
        subject,
        actor,
        event.time,
        _canonical(detail),
        personal_hash,
        previous_hash,
    ]
    digest = hashlib.sha256(_canonical(fields).encode())
    position = db.execute(
        f"INSERT INTO events ({', '.join(_HASHED)}, hash, signature) VALUES ({'?, ' * len(_HASHED)}?, ?)",
        [*fields, digest.hexdigest(), private_key.sign(digest.digest())],
    ).lastrowid
    if personal:
        db.execute("INSERT INTO personal VALUES (?, ?, ?)", [position, salt, content])
    return event


def forget(db: Database, subject: str) -> None:
    """Delete what is personal about a subject. With the salts gone, the hashes reveal nothing."""
    db.execute(
        "DELETE FROM personal WHERE event IN (SELECT position FROM events WHERE subject = ?)", [subject]
    )


def _identity(db: Database) -> tuple[str, Ed25519PrivateKey]:
    """This device's public key, which is its ID, and its private key. The first event makes them."""
    if row := db.execute("SELECT id, private_key FROM device").fetchone():
        return row[0], Ed25519PrivateKey.from_private_bytes(row[1])
    key = Ed25519PrivateKey.generate()
    device = key.public_key().public_bytes_raw().hex()
    db.table("device").insert({"id": device, "private_key": key.private_bytes_raw()})
    return device, key


def _canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
