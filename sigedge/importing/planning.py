"""Work out whose pictures a folder holds, from the names of its files alone."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from sigedge import folders
from sigedge.errors import InvalidInputError
from sigedge.importing import spreadsheets
from sigedge.importing.roster import Roster
from sigedge.reasoning.offers import MOST_IMAGES
from sigedge.text import clean_id

_NUMBERED = re.compile(r"(?P<id>.+)_\d+")
_EXAMPLES = 5


@dataclass(frozen=True)
class Entry:
    person_id: str
    name: str | None
    files: list[Path]


@dataclass(frozen=True)
class Plan:
    """Each error stands for pictures that are left out."""

    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def plan_import(folder: Path, roster: Roster | None = None) -> Plan:
    """From `FOLDER/ID/*` and `FOLDER/ID.png`, and `FOLDER/ID_1.png` where the roster settles the ID."""
    roster = roster or Roster({})
    plan, ids = Plan(warnings=list(roster.warnings)), _Ids(roster.names)
    pictures: dict[str, list[Path]] = defaultdict(list)
    others: list[Path] = []
    for path in folders.entries(folder):
        try:
            if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is denied)
                person_id, inside = ids.of_folder(path), folders.entries(path)
                if not any(map(folders.is_picture, inside)):
                    raise InvalidInputError("there is no picture directly inside this folder")
                pictures[person_id] += filter(folders.is_picture, inside)
                others += [other for other in inside if not folders.is_picture(other)]
            elif folders.is_picture(path):
                person_id = ids.of_file(path)
                pictures[person_id].append(path)
            elif path.suffix.lower() not in spreadsheets.SUFFIXES:  # the roster often lies here
                others.append(path)
        except InvalidInputError as error:
            plan.errors.append(f"{path}: {error}")
    if not pictures:
        cause = plan.errors[0] if plan.errors else "it holds no pictures laid out as ID/* or ID.png"
        raise InvalidInputError(f"there is nothing to import from {folder}: {cause}")

    for person_id, files in pictures.items():
        if len(files) > MOST_IMAGES:
            plan.errors.append(f"{person_id}: one person can have {MOST_IMAGES} pictures, not {len(files)}")
        else:
            plan.entries.append(Entry(person_id, roster.names.get(person_id), files))
    plan.warnings.extend(_remarks(pictures, roster.names, others))
    return plan


class _Ids:
    """Reads an ID from the name of a file or folder, with the roster's help where there is one."""

    def __init__(self, listed: Collection[str]) -> None:
        self._listed = listed
        self._by_loose_spelling = {_loosely(person_id): person_id for person_id in listed}

    def of_folder(self, path: Path) -> str:
        return self._unless_misspelt(clean_id(path.name))

    def of_file(self, path: Path) -> str:
        whole = self._unless_misspelt(clean_id(path.stem))
        numbered = _NUMBERED.fullmatch(whole)
        if not numbered or not self._listed:
            return whole
        listed = [person_id for person_id in (whole, numbered["id"]) if person_id in self._listed]
        if len(listed) == 1:
            return listed[0]
        if listed:
            raise InvalidInputError(
                f"the roster has both {whole!r} and {numbered['id']!r}: put the file in its owner's folder"
            )
        self._unless_misspelt(numbered["id"])
        raise InvalidInputError(f"the roster has neither {whole!r} nor {numbered['id']!r}")

    def _unless_misspelt(self, person_id: str) -> str:
        twin = self._by_loose_spelling.get(_loosely(person_id))
        if twin and person_id not in self._listed:
            raise InvalidInputError(
                f"the roster has {twin!r}, not {person_id!r}: leading zeros and letter case are part of an ID"
            )
        return person_id


def _loosely(person_id: str) -> str:
    return person_id.casefold().lstrip("0")


def _remarks(pictures: dict[str, list[Path]], listed: Collection[str], others: list[Path]) -> list[str]:
    """One line for each kind of surprise, however many there are of it."""
    unlisted = [person_id for person_id in pictures if person_id not in listed]
    numbered = [person_id for person_id in unlisted if _NUMBERED.fullmatch(person_id)]
    surprises = {
        "not pictures, and left out": [str(path) for path in others],
        "on the roster, but without pictures": [
            person_id for person_id in listed if person_id not in pictures
        ],
        "not on the roster, so without a name": unlisted if listed else [],
        "each taken as a whole ID, since no roster says that the number counts one person's pictures": [
            person_id for person_id in numbered if pictures[person_id][0].stem == person_id
        ],
    }
    return [f"{kind}: {_some_of(cases)}" for kind, cases in surprises.items() if cases]


def _some_of(cases: list[str]) -> str:
    more = f" and {len(cases) - _EXAMPLES} more" if len(cases) > _EXAMPLES else ""
    return ", ".join(cases[:_EXAMPLES]) + more
