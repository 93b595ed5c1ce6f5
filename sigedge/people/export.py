"""All that is held on one ID, as a zip to hand to the person.

It is read from the log, so whatever a job records about people comes along.
"""

import base64
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from sqlite_utils import Database

from sigedge.checks import pictures, reuse
from sigedge.people import statement
from sigedge.people.specimens import additions
from sigedge.results import Origin, Status
from sigedge.store import aliases, clock, events, log, records, remarks
from sigedge.store.log import Entry
from sigedge.store.spellings import is_same
from sigedge.text import folded

_KEY = re.compile("[0-9a-f]{32}")
# A file's name is not kept, so its ending is told from its first bytes.
_ENDINGS = {
    ".png": rb"\x89PNG",
    ".jpg": rb"\xff\xd8",
    ".tif": rb"II|MM",
    ".bmp": rb"BM",
    ".gif": rb"GIF8",
    ".webp": rb"RIFF",
    ".pnm": rb"P[1-6f]",
    ".heic": rb"....ftyp",
    ".pdf": rb"\s*%PDF-",
}


def contents(db: Database, person_id: str, subjects: list[str]) -> dict[str, bytes]:
    """The files of the export, by name. Refuses a disputed ID, which may be two people."""
    person = records.find_key(db, person_id) and records.undisputed_key_of(db, person_id)
    entries = _entries(db, person_id, subjects)
    doubted = _doubted(db, person, list(entries.values())) if person else set()
    theirs = [at for at, entry in entries.items() if entry.fields().get("specimen") not in doubted]
    files = {position: file for position in theirs if (file := log.file_of(db, position))}
    names = {position: f"files/{n:03}{_ending(file)}" for n, (position, file) in enumerate(files.items(), 1)}
    kept = dict(_kept(db, subjects))
    own = {check: f"checks/{check}.png" for check in kept if _is_own(db, check, subjects)}
    imprints = reuse.imprints_of(db, person) if person else {}
    described = [_entry(db, entry, names.get(position)) for position, entry in entries.items()]
    context = [_entry(db, entry, None) for entry in _context(db, entries.values())]
    record = {
        "person_id": person_id,
        "exported_at": clock.now().isoformat(timespec="seconds"),
        "enrolled": [asdict(records.person(db, person))] if person else [],
        "entries": described,
        "context": context,
        "pictures": [{"file": name, "time": kept[check]} for check, name in own.items()],
        "imprints": {check: base64.b64encode(each).decode() for check, each in imprints.items()},
        # Others' checks, kept for resembling this person. That ink may be anybody's.
        "resembling_checks": sorted(time for check, time in kept.items() if check not in own),
        "withheld_specimens": sorted(doubted),
    }
    return {
        "Read me.html": statement.page(record, names.values()),
        "record.json": json.dumps(record, indent=2, ensure_ascii=False).encode(),
        "record.xlsx": statement.spreadsheet(record),
        **{names[position]: file for position, file in files.items()},
        **{name: pictures.drawn(pictures.ink_of(db, check)) for check, name in own.items()},
    }


def zipped(files: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def _entries(db: Database, person_id: str, subjects: list[str]) -> dict[int, Entry]:
    """By their positions in the log. A listing may name several people, and the others' entries stay out."""
    found = [
        (position, entry)
        for subject in subjects
        for position, entry in log.about(db, subject)
        if not log.is_listing(entry.event.kind, fields := entry.fields())
        or (is_same(fields["person_id"], person_id) and not _is_a_former_holders(db, fields, subjects))
    ]
    return dict(sorted(found, key=lambda each: (each[1].event.rank, each[1].event.device)))


def _is_a_former_holders(db: Database, fields: dict[str, Any], subjects: list[str]) -> bool:
    """A seat in the name of somebody who has since been given another ID."""
    holder = aliases.resolve(db, fields.get("holder", ""))
    if not fields.get("name") or holder in subjects or not records.exists(db, holder):
        return False
    return folded(fields["name"]) == folded(records.person(db, holder).name or "")


def _doubted(db: Database, person: str, entries: list[Entry]) -> set[str]:
    """Specimens that may be somebody else's: never active, or taken back with their addition or check."""
    changes = (entry.fields() for entry in entries if "status" in entry.fields())
    once_active = {fields["specimen"] for fields in changes if fields["status"] == Status.ACTIVE}
    undone = {key for addition in additions(db, person, undone=True) for key in addition.specimens}
    undone |= {each.key for each in records.specimens(db, person) if each.origin == Origin.FIRST_SITTING}
    unused = {each.key for each in records.specimens(db, person) if each.status != Status.ACTIVE}
    return unused - (once_active - undone)


def _context(db: Database, entries: Iterable[Entry]) -> Iterator[Entry]:
    """The first entry of each thing that these point at, such as a sitting, unless it names somebody."""
    keys = dict.fromkeys(
        value for entry in entries for value in entry.fields().values() if isinstance(value, str)
    )
    for key in filter(_KEY.fullmatch, keys):
        for _, first in islice(log.about(db, key), 1):
            if not first.is_blanked and not _names_anybody(db, first):
                yield first


def _names_anybody(db: Database, first: Entry) -> bool:
    query = "SELECT 1 FROM events JOIN listings ON event = position WHERE subject = ?"
    return first.event.kind.startswith("person.") or bool(db.execute(query, [first.event.subject]).fetchone())


def _kept(db: Database, subjects: list[str]) -> Iterator[tuple[str, str]]:
    for subject in subjects:
        yield from db.execute(
            "SELECT check_key, time FROM pictured JOIN pictures USING (check_key) WHERE subject = ?",
            [subject],
        )


def _is_own(db: Database, check: str, subjects: list[str]) -> bool:
    """Not where two people shared the ID at the time, and the signature did not say whose it was."""
    query = "SELECT checks.subject, detail FROM checks JOIN events ON event = position WHERE key = ?"
    subject, detail = db.execute(query, [check]).fetchone() or (None, "{}")
    if subject not in subjects:
        return False
    writers = {each for (each,) in db.execute("SELECT subject FROM pictured WHERE check_key = ?", [check])}
    return json.loads(detail).get("told_apart") or not any(
        writers.intersection(entry.fields()["apart"])
        for writer in writers
        for key in aliases.group(db, writer)
        for _, entry in log.accepted_about(db, key, events.PersonRenumbered.kind)
    )


def _entry(db: Database, entry: Entry, file: str | None) -> dict[str, Any]:
    event, fields = entry.event, {name: remarks.text(db, value) for name, value in entry.fields().items()}
    return {
        "time": event.time,
        "clock_in_doubt": bool(event.clock_in_doubt),
        "kind": event.kind,
        "by": event.actor,
        "device": event.device,
        "subject": event.subject,
        "fields": {**fields, "file": file} if file else fields,
    }


def _ending(file: bytes) -> str:
    return next((ending for ending, start in _ENDINGS.items() if re.match(start, file, re.DOTALL)), "")
