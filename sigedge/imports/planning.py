"""Work out whose pictures a folder holds, from the names of its files alone."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from sigedge import folders
from sigedge.cases.measuring import MOST_IMAGES
from sigedge.errors import InvalidInputError
from sigedge.imaging.limits import MAX_BYTES
from sigedge.imports.sources import Item
from sigedge.language import N_
from sigedge.spreadsheets import formats
from sigedge.spreadsheets.remarks import Remark
from sigedge.spreadsheets.roster import Roster
from sigedge.text import clean_id

MOST_BYTES_EACH = 5 * MAX_BYTES  # one person's pictures are in memory together
_NUMBERED = re.compile(r"(?P<id>.+)_\d+")


@dataclass(frozen=True, slots=True)
class Entry:
    person_id: str
    name: str | None
    files: list[Item]
    row: str | None = None  # of the roster


@dataclass(frozen=True)
class Plan:
    entries: list[Entry]
    remarks: list[Remark]
    roster: str | None  # the name of its file


def plan_import(folder: Item, roster: Roster | None = None) -> Plan:
    """From `FOLDER/ID/*` and `FOLDER/ID.png`, and `FOLDER/ID_1.png` where the roster settles the ID."""
    roster = roster or Roster({})
    pictures, remarks = _sorted_by_owner(folder, roster)
    if not pictures:
        errors = (remark for remark in remarks if remark.is_error)
        cause = next(errors, "it holds no pictures laid out as ID/* or ID.png")
        raise InvalidInputError(f"there is nothing to import from {folder.place}: {cause}")
    entries = []
    for person_id, files in pictures.items():
        if excess := _excess(files):
            remarks.append(Remark(person_id, excess, roster.rows.get(person_id), is_error=True))
        else:
            entries.append(Entry(person_id, roster.names.get(person_id), files, roster.rows.get(person_id)))
    return Plan(entries, [*remarks, *_surprises(pictures, roster)], roster.file)


def _sorted_by_owner(folder: Item, roster: Roster) -> tuple[dict[str, list[Item]], list[Remark]]:
    pictures: dict[str, list[Item]] = defaultdict(list)
    errors, others = [], []
    for item in folder.entries():
        try:
            if item.is_folder:
                person_id, inside = _unless_misspelt(clean_id(item.name), roster), item.entries()
                if not any(map(_is_picture, inside)):
                    raise InvalidInputError(N_("there is no picture directly inside this folder"))
                pictures[person_id] += filter(_is_picture, inside)
                others += [other for other in inside if not _is_picture(other)]
            elif _is_picture(item):
                person_id = _owner_of_file(item, roster)
                pictures[person_id].append(item)
            elif not item.name.lower().endswith(formats.SUFFIXES):  # the roster often lies here
                others.append(item)
        except InvalidInputError as error:
            errors.append(Remark(item.place, str(error), is_error=True))
    return pictures, errors + [Remark(other.place, N_("not a picture, and left out")) for other in others]


def _is_picture(item: Item) -> bool:
    return folders.is_picture(PurePath(item.name))


def _owner_of_file(file: Item, roster: Roster) -> str:
    whole = _unless_misspelt(clean_id(PurePath(file.name).stem), roster)
    numbered = _NUMBERED.fullmatch(whole)
    if not numbered or not roster.names:
        return whole
    listed = [person_id for person_id in (whole, numbered["id"]) if person_id in roster.names]
    if len(listed) == 1:
        return listed[0]
    if listed:
        raise InvalidInputError(
            f"the roster has both {whole!r} and {numbered['id']!r}: put the file in its owner's folder"
        )
    _unless_misspelt(numbered["id"], roster)
    raise InvalidInputError(f"the roster has neither {whole!r} nor {numbered['id']!r}")


def _unless_misspelt(person_id: str, roster: Roster) -> str:
    if person_id not in roster.names and (twin := roster.nearly(person_id)):
        raise InvalidInputError(
            f"the roster has {twin!r}, not {person_id!r}: leading zeros and letter case are part of an ID"
        )
    return person_id


def _excess(files: list[Item]) -> str | None:
    if len(files) > MOST_IMAGES:
        return f"one person can have {MOST_IMAGES} pictures, not {len(files)}"
    if sum(file.size for file in files) > MOST_BYTES_EACH:
        return f"one person's pictures can come to {MOST_BYTES_EACH // 10**6} MB at most"
    return None


def _surprises(pictures: dict[str, list[Item]], roster: Roster) -> Iterator[Remark]:
    for row in roster.rows_without_id:
        yield Remark("", N_("it has no ID, and is left out"), row)
    for person_id in roster.names:
        if person_id not in pictures:
            yield Remark(person_id, N_("on the roster, but without pictures"), roster.rows.get(person_id))
    for person_id, (first, *_) in pictures.items():
        if roster.names and person_id not in roster.names:
            yield Remark(person_id, N_("not on the roster, so without a name"))
        elif not roster.names and _NUMBERED.fullmatch(person_id) and PurePath(first.name).stem == person_id:
            yield Remark(
                person_id, N_("taken as a whole ID, since no roster says that the number counts pictures")
            )
