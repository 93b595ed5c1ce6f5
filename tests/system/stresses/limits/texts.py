"""What is typed."""

from pathlib import Path

from sigedge import CaseBase
from sigedge.counter.amounts import parse_amount
from sigedge.forms.layout import Area, Layout
from sigedge.forms.sheets import enrolment_sheets
from sigedge.people.export import export_person
from sigedge.synthetic import Writer
from system.stresses.limits.limit import Limit, written


def _letters(folder: Path, count: int) -> Path:
    return written(folder / "text", "書" * count)


def _keep(file: Path, person_id: str = "1", name: str = "", note: str = "") -> None:
    """And print it."""
    with CaseBase(file.parent / "home") as base:
        base.enrol(person_id, [Writer(1).sign(0)], name)
        base.set_note(person_id, note)
        export_person(base, person_id)
    enrolment_sheets([(person_id, name)])


def _mark_areas(file: Path) -> None:
    areas = [Area(10, row, 90, row + 1) for row in range(len(file.read_text()))]
    Layout.of(enrolment_sheets([("1", "Synthetic writer 1")]), areas)


LIMITS = {
    "id": Limit(64, _letters, lambda file: _keep(file, file.read_text()), "64 characters"),
    "name": Limit(200, _letters, lambda file: _keep(file, name=file.read_text()), "200 characters"),
    "note": Limit(1000, _letters, lambda file: _keep(file, note=file.read_text()), "1000 characters"),
    "amount": Limit(
        15, _letters, lambda file: parse_amount("9" * len(file.read_text()) + ".9990"), "15 figures"
    ),
    "areas": Limit(50, _letters, _mark_areas, "1 to 50"),
}
