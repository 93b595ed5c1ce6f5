"""The event log: a signed hash chain for each device, with what is personal kept in erasable rows."""

import hashlib
import json
import secrets
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from sqlite_utils import Database

from sigedge.store import clock, events, identity

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


class Event(NamedTuple):
    """What a device signs. None of it is personal: a subject is a random key, never an ID."""

    device: str
    counter: int
    rank: int  # above that of every event the device had seen, so that a later edit wins without a clock
    kind: str
    subject: str
    actor: str
    time: str
    clock_in_doubt: int
    detail: str  # JSON
    personal_hash: str | None
    previous_hash: str | None

    def hash(self) -> str:
        return hashlib.sha256(canonical(self).encode()).hexdigest()


class Entry(NamedTuple):
    """An event as it is kept. An erasure takes the salt and the personal content away."""

    event: Event
    signature: bytes
    salt: bytes | None
    personal: str | None  # JSON

    @property
    def is_blanked(self) -> bool:
        return self.event.personal_hash is not None and self.personal is None

    def fields(self) -> dict[str, Any]:
        return {**json.loads(self.event.detail), **(json.loads(self.personal) if self.personal else {})}

    def fault(self, *, is_verified: bool = False) -> str | None:
        """Why this is not what its device signed, if it is not. `is_verified` spares the signature."""
        if not is_verified and not is_signed(
            self.event.device, self.signature, bytes.fromhex(self.event.hash())
        ):
            return "it is not as it was signed"
        if self.personal is not None and salted(self.salt or b"", self.personal) != self.event.personal_hash:
            return "its personal content is not as it was signed"
        return None

    @property
    def picture_digest(self) -> str | None:
        """Of the picture that it was signed with, if any."""
        digest: str | None = json.loads(self.personal or "{}").get("file")
        return digest


Placed: TypeAlias = Iterator[tuple[int, Entry]]


def new_key() -> str:
    return secrets.token_hex(16)


def canonical(value: object) -> str:
    return _CANONICAL.encode(value)


def is_signed(public_key: str, signature: bytes, message: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key)).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def compose(
    db: Database, actor: str, kind: str, subject: str, detail: Mapping[str, Any], personal: Mapping[str, Any]
) -> Entry:
    """The next entry of this device's chain."""
    device, private_key = identity.current(db)
    counter, previous_hash = head(db, device)
    [rank] = db.execute("SELECT coalesce(max(rank), 0) FROM chains").fetchone()
    salt, content = (secrets.token_bytes(16), canonical(personal)) if personal else (None, None)
    event = Event(
        device,
        counter + 1,
        rank + 1,
        kind,
        subject,
        actor,
        clock.now().isoformat(timespec="seconds"),
        int(kind != events.ClockConfirmed.kind and clock.doubt(db) is not None),
        canonical(detail),
        salted(salt, content) if salt and content else None,
        previous_hash,
    )
    return Entry(event, private_key.sign(bytes.fromhex(event.hash())), salt, content)


def insert(db: Database, entry: Entry, file: bytes | None) -> int:
    """Put an entry at the end of its chain, and return its position in this device's copy of the log."""
    event, digest = entry.event, entry.event.hash()
    position = db.execute(
        f"INSERT INTO events VALUES (NULL, {'?, ' * len(event)}?, ?)", [*event, digest, entry.signature]
    ).lastrowid
    assert position is not None
    db.execute(
        "INSERT INTO chains (device, counter, rank, hash, checksum) VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT DO UPDATE SET counter = ?2, rank = ?3, hash = ?4, checksum = checksum + ?5",
        [event.device, event.counter, event.rank, digest, checksum(event.counter, entry.signature)],
    )
    if entry.personal is None:
        return position
    db.execute("INSERT INTO personal VALUES (?, ?, ?)", [position, entry.salt, entry.personal])
    if is_listing(event.kind, fields := entry.fields()):
        db.execute(
            "INSERT INTO listings VALUES (?, ?, ?)", [position, fields["person_id"], fields.get("holder")]
        )
    if file:  # written in place, because SQLite would hold a bound file in memory twice more
        db.execute("INSERT INTO files VALUES (?, zeroblob(?))", [position, len(file)])
        with db.conn.blobopen("files", "file", position) as blob:
            blob.write(file)
    return position


def checksum(counter: int, signature: bytes) -> int:
    return zlib.crc32(signature, counter)


def is_listing(kind: str, fields: Mapping[str, Any]) -> bool:
    is_a_persons = kind.startswith("person.") or kind in (
        events.SignatureStored.kind,
        events.CheckPictured.kind,
    )
    return not is_a_persons and bool(fields.get("person_id"))


def head(db: Database, device: str) -> tuple[int, str | None]:
    """The counter and the hash of a device's last event."""
    return db.execute("SELECT counter, hash FROM chains WHERE device = ?", [device]).fetchone() or (0, None)


def about(db: Database, subject: str) -> Placed:
    """In the order of their ranks. These and the next give each entry with its position."""
    return _select(db, "WHERE subject = ? ORDER BY rank, device", [subject])


def accepted_about(db: Database, subject: str, kind: str) -> Placed:
    return _select(db, "WHERE subject = ? AND +kind = ?", [subject, kind], source="accepted_events")


def of_chain(db: Database, device: str, after: int, until: int = 2**63 - 1, most: int = -1) -> Placed:
    clause = "WHERE device = ? AND counter > ? AND counter <= ? ORDER BY counter LIMIT ?"
    return _select(db, clause, [device, after, until, most])


def projected_between(db: Database, first: object, beyond: object) -> Placed:
    """What writes the rows of a span of subjects, their aliases' events included."""
    clause = """
        WHERE position IN (
            SELECT position FROM events
            WHERE subject >= ?1 AND subject < ?2 AND subject NOT IN (SELECT alias FROM aliases)
            UNION ALL SELECT position FROM aliases JOIN events ON subject = alias
            WHERE person >= ?1 AND person < ?2
        ) AND +kind IN (SELECT kind FROM kinds) ORDER BY rank, device
    """
    return _select(db, clause, [first, beyond], source="accepted_events")


def projected_about(db: Database, subjects: Sequence[str]) -> Placed:
    among = ", ".join("?" * len(subjects))
    clause = f"WHERE subject IN ({among}) AND +kind IN (SELECT kind FROM kinds) ORDER BY rank, device"
    return _select(db, clause, subjects, source="accepted_events")


def latest_time(db: Database, subject: str, kind: str, actor: str) -> str | None:
    query = "SELECT time FROM events WHERE subject = ? AND +kind = ? AND +actor = ? ORDER BY position DESC"
    row = db.execute(f"{query} LIMIT 1", [subject, kind, actor]).fetchone()
    return row[0] if row else None


def _select(db: Database, clause: str, parameters: Sequence[object], *, source: str = "events") -> Placed:
    rows = db.execute(
        f"SELECT position, {', '.join(Event._fields)}, signature, salt, content"
        f" FROM {source} LEFT JOIN personal ON event = position {clause}",
        parameters,
    )
    for row in rows:
        yield row[0], Entry(Event._make(row[1:-3]), *row[-3:])


def file_of(db: Database, position: int) -> bytes | None:
    row = db.execute("SELECT file FROM files WHERE event = ?", [position]).fetchone()
    return row[0] if row else None


def salted(salt: bytes, content: str) -> str:
    return hashlib.sha256(salt + content.encode()).hexdigest()
