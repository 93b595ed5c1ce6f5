"""Work out whose pictures a folder or a zip holds, from the names of its files and from its roster."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePath

from sigedge import folders
from sigedge.cases.measuring import MOST_IMAGES
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.imaging.limits import MAX_BYTES
from sigedge.imports.sources import FolderItem, OnDisk
from sigedge.imports.zips import is_zip, opened_zip
from sigedge.language import N_, _
from sigedge.spreadsheets import formats
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.roster import Roster, read_roster
from sigedge.spreadsheets.tables import Remark
from sigedge.store.spellings import is_same
from sigedge.text import clean_id

MOST_BYTES_EACH = 5 * MAX_BYTES  # one person's pictures are in memory together
_ROSTERS = tuple(set(formats.SUFFIXES) - {".txt"})  # that is more often a note
_NUMBERED = re.compile(r"(?P<id>.+)_\d+")


@dataclass(frozen=True, slots=True)
class Owner:
    person_id: str
    name: str | None
    files: list[FolderItem]
    row: str | None = None  # of the roster


@dataclass(frozen=True)
class Intake:
    entries: list[Owner]
    remarks: list[Remark]
    roster: str | None  # the name of its file


@contextmanager
def planned(
    pictures: FolderItem | Path | File,
    roster: Path | File | None,
    answers: Answers | None = None,
    *,
    finds_roster: bool = False,
) -> Iterator[Intake]:
    """`pictures` is a folder, or else a zip. With no roster, a zip's own serves, and if asked a folder's."""
    if not isinstance(pictures, Path | File):
        roster = roster or (roster_in(pictures) if finds_roster else None)
        yield plan_import(pictures, read_roster(roster, answers) if roster else None)
        return
    with opened_zip(pictures) as top:
        levels = list(wrappings(top))
        roster = roster or next(filter(None, map(roster_in, levels)), None)
        listed = read_roster(roster, answers) if roster else None
        yield _plan_within(levels, listed)


def on_disk(path: Path, shown_from: Path | None = None) -> FolderItem | Path:
    """A folder or a zip, as `planned` takes it."""
    folder = OnDisk(path, shown_from)
    return path if is_zip(path.name) and not folder.is_folder else folder


def plan_import(folder: FolderItem, roster: Roster | None = None) -> Intake:
    """From `FOLDER/ID/*` and `FOLDER/ID.png`, and `FOLDER/ID_1.png` where the roster settles the ID."""
    roster = roster or Roster({})
    pictures, remarks = _sorted_by_owner(folder, roster)
    if not pictures:
        errors = (remark for remark in remarks if remark.is_error)
        cause = next(errors, _("it holds no pictures laid out as ID/* or ID.png"))
        raise InvalidInputError(
            _("there is nothing to import from %(place)s: %(cause)s", place=folder.place, cause=cause)
        )
    entries = []
    for person_id, files in pictures.items():
        if excess := _excess(files):
            remarks.append(Remark(person_id, excess, roster.rows.get(person_id), is_error=True))
        else:
            entries.append(Owner(person_id, roster.names.get(person_id), files, roster.rows.get(person_id)))
    return Intake(entries, [*remarks, *_surprises(pictures, roster)], roster.file)


def roster_in(folder: FolderItem) -> File | None:
    """The spreadsheet that lies directly in a folder."""
    found = [item for item in folder.entries() if item.name.lower().endswith(_ROSTERS) and not item.is_folder]
    if len(found) > 1:
        raise InvalidInputError(
            _(
                "%(place)s and %(place2)s could each be the list of names: choose one",
                place=found[0].place,
                place2=found[1].place,
            )
        )
    try:
        return File(found[0].place, found[0].read()) if found else None
    except UnreadableImageError as error:
        raise InvalidInputError(
            _("cannot use the list of names %(place)s: %(error)s", place=found[0].place, error=error)
        ) from error


def wrappings(folder: FolderItem) -> Iterator[FolderItem]:
    """The folder, then each that is the only one in the last, with no pictures beside it."""
    yield folder
    inside = [item for item in folder.entries() if item.is_folder or folders.is_picture(PurePath(item.name))]
    if len(inside) == 1 and inside[0].is_folder:
        yield from wrappings(inside[0])


def _plan_within(levels: list[FolderItem], roster: Roster | None) -> Intake:
    """People zip the folder as often as its contents, but a zip's only folder may also be one person's."""
    for outer, inner in pairwise(levels):
        if roster and roster.nearly(inner.name):
            return plan_import(outer, roster)
    innermost = levels[-1]
    plan = plan_import(innermost, roster)
    is_flat = not any(item.is_folder for item in innermost.entries())
    if len(levels) > 1 and is_flat and not any(entry.row for entry in plan.entries):
        raise InvalidInputError(
            _(
                "%(place)s could hold one person's pictures, or one picture for each person: add a list of "
                "names",
                place=innermost.place,
            )
        )
    return plan


def _sorted_by_owner(folder: FolderItem, roster: Roster) -> tuple[dict[str, list[FolderItem]], list[Remark]]:
    pictures: dict[str, list[FolderItem]] = defaultdict(list)
    errors, others, items = [], [], folder.entries()
    folders_named = Counter(item.name.casefold() for item in items if item.is_folder)
    for item in items:
        try:
            if item.is_folder:
                person_id, inside = _as_listed(clean_id(item.name), roster), item.entries()
                if person_id != clean_id(item.name) and folders_named[item.name.casefold()] > 1:
                    raise InvalidInputError(
                        _(
                            "the list of names spells this ID %(id)r, and another folder has that name",
                            id=person_id,
                        )
                    )
                if not any(map(_is_picture, inside)):
                    raise InvalidInputError(N_("there is no picture directly inside this folder"))
                pictures[person_id] += filter(_is_picture, inside)
                others += [other for other in inside if not _is_picture(other)]
            elif _is_picture(item):
                person_id = id_in_name(PurePath(item.name).stem, roster)
                pictures[person_id].append(item)
            elif not item.name.lower().endswith(formats.SUFFIXES):  # the roster often lies here
                others.append(item)
        except InvalidInputError as error:
            errors.append(Remark(item.place, str(error), is_error=True))
    return pictures, errors + [Remark(other.place, N_("not a picture, and left out")) for other in others]


def _is_picture(item: FolderItem) -> bool:
    return folders.is_picture(PurePath(item.name))


def id_in_name(name: str, roster: Roster) -> str:
    """Of a file, without its ending."""
    whole = _as_listed(clean_id(name), roster)
    numbered = _NUMBERED.fullmatch(whole)
    if not numbered or not roster.names:
        return whole
    listed = [person_id for person_id in (whole, roster.meant(numbered["id"])) if person_id in roster.names]
    if len(listed) == 1:
        return listed[0]
    if listed:
        raise InvalidInputError(
            _(
                "the list of names has both %(whole)r and %(numbered)r: put the file in its owner's folder",
                whole=whole,
                numbered=numbered["id"],
            )
        )
    _as_listed(numbered["id"], roster)
    raise InvalidInputError(
        _("the list of names has neither %(whole)r nor %(numbered)r", whole=whole, numbered=numbered["id"])
    )


def _as_listed(person_id: str, roster: Roster) -> str:
    if (meant := roster.meant(person_id)) not in roster.names and (twin := roster.nearly(person_id)):
        cause = (
            _("more than one row could be theirs")
            if is_same(twin, person_id)
            else _("leading zeros are part of an ID")
        )
        raise InvalidInputError(
            _("the list of names has %(twin)r, not %(id)r: %(cause)s", twin=twin, id=person_id, cause=cause)
        )
    return meant


def _excess(files: list[FolderItem]) -> str | None:
    if len(files) > MOST_IMAGES:
        return _("one person can have %(most)s pictures, not %(count)s", most=MOST_IMAGES, count=len(files))
    if sum(file.size for file in files) > MOST_BYTES_EACH:
        return _("one person's pictures can come to %(most)s MB at most", most=MOST_BYTES_EACH // 10**6)
    return None


def _surprises(pictures: dict[str, list[FolderItem]], roster: Roster) -> Iterator[Remark]:
    yield from roster.left_out
    for person_id in roster.names:
        if person_id not in pictures:
            yield Remark(
                person_id, N_("on the list of names, but without pictures"), roster.rows.get(person_id)
            )
    for person_id, (first, *_owner) in pictures.items():
        if roster.names and person_id not in roster.names:
            yield Remark(person_id, N_("not on the list of names, so without a name"))
        elif not roster.names and _NUMBERED.fullmatch(person_id) and PurePath(first.name).stem == person_id:
            yield Remark(
                person_id, N_("the whole file name is used as the ID, because there is no list of names")
            )
