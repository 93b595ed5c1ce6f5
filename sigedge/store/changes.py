"""Every way to change the case base. Each logs an event, and only `apply` turns events into state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from sigedge.results import Identification, Status
from sigedge.store import events


@dataclass(frozen=True)
class Changes:
    """The changes that one actor makes inside one write transaction. `person` is a person's key."""

    db: Database
    actor: str

    def add_person(self, person_id: str, name: str | None) -> str:
        person = events.new_key()
        self._record("person.added", person, personal={"person_id": person_id, "name": name})
        return person

    def edit_person(self, person: str, **fields: object) -> None:
        self._record("person.edited", person, personal=fields)

    def erase_person(self, person: str) -> None:
        self._record("person.erased", person)

    def add_specimen(self, person: str, specimen: str, status: Status, digest: str, file: bytes) -> None:
        self._record("specimen.added", person, {"specimen": specimen, "status": status}, {"digest": digest})
        # Written in place, because SQLite would hold a bound file in memory twice more.
        [number] = self.db.execute("SELECT number FROM specimens WHERE key = ?", [specimen]).fetchone()
        self.db.execute("INSERT INTO images VALUES (?, zeroblob(?))", [number, len(file)])
        with self.db.conn.blobopen("images", "file", number) as blob:
            blob.write(file)

    def set_status(self, person: str, specimen: str, status: Status) -> None:
        self._record("specimen.status", person, {"specimen": specimen, "status": status})

    def set_setting(self, name: str, value: str) -> None:
        self._record("setting.changed", name, {"value": value})

    def set_layout(self, name: str, areas: Sequence[Sequence[float]], digest: str, blank: bytes) -> None:
        self._record("layout.set", name, {"areas": areas, "digest": digest})
        self.db.execute("UPDATE layouts SET blank = ? WHERE name = ?", [blank, name])

    def remove_layout(self, name: str) -> None:
        self._record("layout.removed", name)

    def record_check(self, found: Identification, person: str | None) -> None:
        """`person` is the first candidate's key, where the check concerns them."""
        personal = {"score": found.candidates[0].score, "reason": found.reason} if person else None
        self._record("check.made", person or events.new_key(), {"decision": found.decision}, personal)

    def _record(
        self,
        kind: str,
        subject: str,
        detail: Mapping[str, Any] | None = None,
        personal: Mapping[str, Any] | None = None,
    ) -> None:
        apply(self.db, events.append(self.db, self.actor, kind, subject, detail or {}, personal or {}))


def apply(db: Database, event: events.Event) -> None:
    """Bring the tables up to date with one event."""
    values = {"subject": event.subject, "time": event.time, **event.detail, **event.personal}
    match event.kind:
        case "person.added":
            db.execute(
                "INSERT INTO people (key, person_id, name) VALUES (:subject, :person_id, :name)", values
            )
        case "person.edited":
            db.table("people").update(event.subject, dict(event.personal))
        case "person.erased":
            db.execute("DELETE FROM people WHERE key = :subject", values)
            events.forget(db, event.subject)
        case "specimen.added":
            db.execute(
                "INSERT INTO specimens (key, person, status, digest, added_at)"
                " VALUES (:specimen, :subject, :status, :digest, :time)",
                values,
            )
        case "specimen.status":
            db.execute("UPDATE specimens SET status = :status WHERE key = :specimen", values)
        case "setting.changed":
            db.execute("INSERT OR REPLACE INTO settings VALUES (:subject, :value)", values)
        case "layout.set":
            db.table("layouts").insert({"name": event.subject, **event.detail}, replace=True)
        case "layout.removed":
            db.execute("DELETE FROM layouts WHERE name = :subject", values)
        case "check.made":
            pass  # the event is the whole record
        case _:
            raise ValueError(f"no rule applies an event of kind {event.kind!r}")
