"""A file for whoever maintains the device. It holds no ID, name, note, picture, staff name or key."""

import json
import platform
import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from sigedge.doctor.diagnosis import Diagnosis
from sigedge.errors import StorageError
from sigedge.store import clock
from sigedge.store.database import LEDGER, Store

_BOARD = Path("/sys/firmware/devicetree/base/model")


def report(home: Path, findings: Iterable[Diagnosis]) -> bytes:
    """Indented JSON, so that an admin can read all of it before passing it on."""
    facts = {
        "made": clock.now().astimezone().isoformat(timespec="seconds"),
        "findings": [_without_folder(finding, home).as_json() for finding in findings],
        "system": _system(),
        "packages": _packages(),
        "case_base": _counts(home),
    }
    return json.dumps(facts, indent=2).encode() + b"\n"


def _without_folder(finding: Diagnosis, home: Path) -> Diagnosis:
    """A folder's path may hold its owner's name."""
    details = (line.replace(str(home), "HOME").replace(str(Path.home()), "~") for line in finding.details)
    return replace(finding, details=tuple(details))


def _system() -> dict[str, str | None]:
    return {
        "board": _BOARD.read_text().rstrip("\0") if _BOARD.exists() else None,
        "platform": platform.platform(),
        "python": platform.python_version(),
        "sqlite": sqlite3.sqlite_version,
    }


def _packages() -> dict[str, str | None]:
    needed = [
        re.split(r"[^\w.-]", line)[0] for line in metadata.requires("sigedge") or () if "extra" not in line
    ]
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in ("sigedge", *needed)}
    return {name: package.version if package else None for name, package in found.items()}


def _counts(home: Path) -> dict[str, object] | None:
    if not (home / LEDGER).exists():
        return None
    try:
        with closing(Store(home)) as store, store.reading() as db:
            return {
                "format": db.execute("PRAGMA user_version").fetchone()[0],
                "rows": {table.name: table.count for table in db.tables},
            }
    except StorageError:  # the findings say why
        return None
