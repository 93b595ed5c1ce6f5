"""The readable part of a person's export: a page and a spreadsheet, in words that the person can follow."""

from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sigedge.language import N_, _, catalogue
from sigedge.reports.spreadsheet import workbook
from sigedge.store import registry
from sigedge.text import written_minute

_SHOWN_BY_BROWSERS = (".png", ".jpg", ".gif", ".webp", ".bmp")
_DETAILS = {
    "name": N_("Name"),
    "note": N_("Note"),
    "paper": N_("Exam paper"),
    "room": N_("Room"),
    "start": N_("Start"),
    "seat": N_("Seat"),
    "account": N_("Account"),
    "reference": N_("Reference"),
    "amount": N_("Amount"),
    "reason": N_("Reason"),
}


class StatementLine(NamedTuple):
    time: datetime
    words: str
    details: str
    by: str


def page(record: Mapping[str, Any], files: Collection[str]) -> bytes:
    """Of the same `record` that programs get as JSON. It links to the `files` beside it."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # slow to load

    templates = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
    )
    templates.install_gettext_translations(catalogue.get()(), newstyle=True)  # type: ignore[attr-defined]
    templates.filters["minute"] = lambda time: written_minute(datetime.fromisoformat(str(time)))
    templates.tests["displayable"] = lambda file: file.endswith(_SHOWN_BY_BROWSERS)
    return (
        templates.get_template("statement.html")
        .render(
            record,
            headings=_headings(),
            lines=_lines(record),
            specimens=[each for each in record["entries"] if each["fields"].get("file") in files],
        )
        .encode()
    )


def spreadsheet(record: Mapping[str, Any]) -> bytes:
    return workbook({"Entries": [_headings(), *_lines(record)]})


def _headings() -> list[str]:
    return [_("When"), _("What happened"), _("Details"), _("Done by")]


def _lines(record: Mapping[str, Any]) -> Iterator[StatementLine]:
    """In order of time. An entry's details include those of the sitting or slip that it belongs to."""
    context = {entry["subject"]: entry["fields"] for entry in record["context"]}
    for entry in sorted(record["entries"], key=lambda entry: entry["time"]):
        fields = entry["fields"]
        known: dict[str, object] = {}
        for value in fields.values():
            known |= context.get(str(value), {})
        known |= fields
        yield StatementLine(
            datetime.fromisoformat(entry["time"]).astimezone(),
            registry.describe(entry["kind"], entry["subject"], fields),
            "; ".join(f"{_(label)}: {known[name]}" for name, label in _DETAILS.items() if known.get(name)),
            entry["by"],
        )
