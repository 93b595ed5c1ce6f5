"""What the import form brings. An upload is taken into memory, since the import outlasts its request."""

from contextlib import AbstractContextManager
from pathlib import Path

from sigedge import InvalidInputError
from sigedge.imports.opening import on_disk, planned
from sigedge.imports.planning import Plan
from sigedge.imports.sources import Item, uploaded_folder
from sigedge.language import _
from sigedge.spreadsheets.formats import File
from sigedge_web import files


def chosen_plan() -> AbstractContextManager[Plan]:
    return planned(_pictures(), _roster(), finds_roster=True)


def _pictures() -> Item | Path | File:
    match files.chosen("pictures"), files.chosen("folder"):
        case [], inside if inside:
            return uploaded_folder((file.name, file.read()) for file in inside)
        case [files.Chosen(source=Path() as path)], []:
            return on_disk(path, shown_from=path.parent)
        case [archive], []:
            return File(archive.name, archive.read())
    raise InvalidInputError(_("Choose one folder, or one zip."))


def _roster() -> File | None:
    if not files.chosen("roster"):
        return None
    roster = files.one_chosen("roster")
    return File(roster.name, roster.read())
