"""The demo's two sittings, and an attendance sheet that its synthetic writers have signed."""

from datetime import datetime, timedelta

import cv2
import numpy as np

from sigedge import CaseBase
from sigedge.arrays import Pixels
from sigedge.capture.sources.files import MAT
from sigedge.exams import service
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToBrowser
from sigedge.forms import markers
from sigedge.forms.attendance import SheetCell, SheetLayout
from sigedge.imaging.decoding import read_grey
from sigedge.imports.candidates import CandidateImport
from sigedge.imports.service import import_at_once
from sigedge.language import N_
from sigedge.spreadsheets.formats import File
from sigedge.synthetic import Writer
from sigedge_web.demo.content import Content, Paper
from sigedge_web.demo.paper import DEMO
from sigedge_web.state import case_base

_PAPER = "Mathematics 1"
_HALL_A, _HALL_B = (1, 2, 3, 4, 5, 7), (6,)  # writer 7 is not enrolled
_IMITATED, _ABSENT = 4, 5
_PIXELS_A_MILLIMETRE = 8


def _prepare(base: CaseBase) -> None:
    start = (datetime.now() + timedelta(hours=2)).replace(minute=0, second=0, microsecond=0)
    here, next_door = Sitting.of(_PAPER, "Hall A", start), Sitting.of("History 2", "Hall B", start)
    rows = ["ID,Name,Seat,Paper,Room,Date", *_rows(here, _HALL_A, "A"), *_rows(next_door, _HALL_B, "B")]
    work = CandidateImport(File("list.csv", "\n".join(rows).encode()))
    import_at_once(base, DEMO, work)
    service.start_check_in(base, DEMO, [here.key])


def _rows(sitting: Sitting, seeds: tuple[int, ...], block: str) -> list[str]:
    return [
        f"{seed:04},Synthetic writer {seed},{block}{seat},{sitting.paper},{sitting.room},{sitting.when}"
        for seat, seed in enumerate(seeds, 1)
    ]


def _signed_sheet(number: int) -> Pixels:
    base = case_base()
    key = next((each.key for each in service.list_sittings(base) if each.paper == _PAPER), "")
    printed = read_grey(service.print_sheets(base, DEMO, key, ToBrowser()).content or b"")
    page = cv2.resize(
        printed, [side * _PIXELS_A_MILLIMETRE for side in markers.PAGE], interpolation=cv2.INTER_AREA
    )
    for seed, row in zip(_HALL_A, SheetLayout.TWO_BOXES.rows, strict=False):
        write = Writer(seed).imitate if seed == _IMITATED else Writer(seed).sign
        for place, box in enumerate(row.boxes if seed != _ABSENT else ()):
            _sign(page, box, write(2 * number + place))
    sheet = cv2.cvtColor(np.ascontiguousarray(np.rot90(page)), cv2.COLOR_GRAY2RGB)
    return cv2.copyMakeBorder(sheet, 60, 60, 400, 400, cv2.BORDER_CONSTANT, value=MAT[0, 0].tolist())


def _sign(page: Pixels, box: SheetCell, signature: Pixels) -> None:
    (left, top), size = (
        np.multiply(pair, _PIXELS_A_MILLIMETRE).astype(int) for pair in (box.place, box.size)
    )
    scale = min(size / signature.shape[::-1])
    ink = cv2.resize(signature, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    paper = page[top : top + ink.shape[0], left : left + ink.shape[1]]
    np.minimum(paper, ink, out=paper)


CONTENT = Content(_prepare, [Paper(N_("Signed attendance sheet"), _signed_sheet, ["exams.reading"])])
