"""A zip of all that is held on one person, to hand to them. It holds their specimens."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.people.holdings import Holdings, holdings
from sigedge.reports.spreadsheet import workbook
from sigedge.store import clock, events, log, records
from sigedge.store.log import Entry
from sigedge.text import clean_id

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


def export_person(base: CaseBase, person_id: str) -> bytes:
    """The export is on the record before any of it is returned. The ID may be only on a list."""
    person_id = clean_id(person_id)
    with base.changing() as changes:
        db = changes.db
        held = holdings(db, person_id)
        enrolled = [asdict(records.person(db, key)) for key in records.keys_of(db, person_id)]
        theirs = [at for at, entry in held.entries if entry.fields().get("specimen") not in held.doubted]
        files = {position: file for position in theirs if (file := log.file_of(db, position))}
        inks = {check: pictures.ink_of(db, check) for check in held.pictures}
        changes.record(held.subjects[0], events.PersonExported())

    names = {position: f"files/{n:03}{_ending(file)}" for n, (position, file) in enumerate(files.items(), 1)}
    record = {"person_id": person_id, "exported_at": _now(), "enrolled": enrolled, **_described(held, names)}
    return _zipped(
        {
            "record.json": json.dumps(record, indent=2, ensure_ascii=False).encode(),
            "record.xlsx": workbook(
                {"Entries": _rows(record["entries"]), "Context": _rows(record["context"])}
            ),
            **{names[position]: file for position, file in files.items()},
            **{_picture_name(check): pictures.drawn(ink) for check, ink in inks.items()},
        }
    )


def _described(held: Holdings, names: dict[int, str]) -> dict[str, Any]:
    return {
        "entries": [_entry(entry, names.get(position)) for position, entry in held.entries],
        "context": [_entry(entry, None) for entry in held.context],
        "pictures": [{"file": _picture_name(check), "time": time} for check, time in held.pictures.items()],
        "resembling_checks": held.resembling,
        "withheld_specimens": sorted(held.doubted),
    }


def _entry(entry: Entry, file: str | None) -> dict[str, Any]:
    event, fields = entry.event, entry.fields()
    return {
        "time": event.time,
        "clock_in_doubt": bool(event.clock_in_doubt),
        "kind": event.kind,
        "by": event.actor,
        "device": event.device,
        "subject": event.subject,
        "fields": {**fields, "file": file} if file else fields,
    }


def _rows(entries: list[dict[str, Any]]) -> Iterator[list[object]]:
    yield ["Time", "Kind", "By", "Subject", "Details"]
    for entry in entries:
        details = "; ".join(
            f"{name}: {value}" for name, value in entry["fields"].items() if value is not None
        )
        yield [datetime.fromisoformat(entry["time"]), entry["kind"], entry["by"], entry["subject"], details]


def _ending(file: bytes) -> str:
    return next((ending for ending, start in _ENDINGS.items() if re.match(start, file, re.DOTALL)), "")


def _now() -> str:
    return clock.now().isoformat(timespec="seconds")


def _picture_name(check: str) -> str:
    return f"checks/{check}.png"


def _zipped(contents: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file.getvalue()
