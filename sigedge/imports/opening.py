"""From what a user brings to a plan: a folder or a zip, with the roster beside it or in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path, PurePath

from sigedge import folders
from sigedge.errors import InvalidInputError, UnreadableImageError
from sigedge.imports.planning import Plan, plan_import
from sigedge.imports.sources import Item, OnDisk
from sigedge.imports.zips import is_zip, opened_zip
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import Roster, read_roster

_ROSTERS = (".csv", ".tsv", ".xlsx")


@contextmanager
def planned(
    pictures: Item | Path | File, roster: Path | File | None, *, finds_roster: bool = False
) -> Iterator[Plan]:
    """`pictures` is a folder, or else a zip. With no roster, a zip's own serves, and if asked a folder's."""
    if not isinstance(pictures, Path | File):
        roster = roster or (_roster_in(pictures) if finds_roster else None)
        yield plan_import(pictures, read_roster(roster) if roster else None)
        return
    with opened_zip(pictures) as top:
        levels = list(_wrappings(top))
        roster = roster or next(filter(None, map(_roster_in, levels)), None)
        listed = read_roster(roster) if roster else None
        yield _plan_within(levels, listed)


def on_disk(path: Path, shown_from: Path | None = None) -> Item | Path:
    """A folder or a zip, as `planned` takes it."""
    folder = OnDisk(path, shown_from)
    return path if is_zip(path.name) and not folder.is_folder else folder


def _roster_in(folder: Item) -> File | None:
    """The spreadsheet that lies directly in a folder."""
    found = [item for item in folder.entries() if item.name.lower().endswith(_ROSTERS) and not item.is_folder]
    if len(found) > 1:
        raise InvalidInputError(f"{found[0].place} and {found[1].place} could each be the roster: choose one")
    try:
        return File(found[0].place, found[0].read()) if found else None
    except UnreadableImageError as error:
        raise InvalidInputError(f"cannot use the roster {found[0].place}: {error}") from error


def _wrappings(folder: Item) -> Iterator[Item]:
    """The folder, then each that is the only one in the last, with no pictures beside it."""
    yield folder
    inside = [item for item in folder.entries() if item.is_folder or folders.is_picture(PurePath(item.name))]
    if len(inside) == 1 and inside[0].is_folder:
        yield from _wrappings(inside[0])


def _plan_within(levels: list[Item], roster: Roster | None) -> Plan:
    """People zip the folder as often as its contents, but a zip's only folder may also be one person's."""
    for outer, inner in pairwise(levels):
        if roster and roster.nearly(inner.name):
            return plan_import(outer, roster)
    innermost = levels[-1]
    plan = plan_import(innermost, roster)
    is_flat = not any(item.is_folder for item in innermost.entries())
    if len(levels) > 1 and is_flat and not any(entry.row for entry in plan.entries):
        raise InvalidInputError(
            f"{innermost.place} could hold one person's pictures, or one picture for each person: "
            "give a roster that lists them"
        )
    return plan
