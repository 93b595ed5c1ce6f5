from datetime import timedelta

import numpy as np
import pytest

from sigedge.exams import service
from sigedge.exams.scanning import read_row
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToBrowser
from sigedge.forms.attendance import SheetLayout
from sigedge.store import clock
from support import paper
from support.hall import OPERATOR, START, arrive, id_of, import_rows, line, open_door, row, signed
from support.purging import purge_as_confirmed

NEXT_PAPER = Sitting.of("Physics", "Hall A", START + timedelta(hours=4))


@pytest.fixture(autouse=True)
def first_paper_is_over(hall):
    import_rows(hall, *(row(writer, sitting=NEXT_PAPER) for writer in (1, 2)))
    assert [arrive(hall, signed(writer)).outcome for writer in (1, 2)] == ["seated", "seated"]
    open_door(hall, NEXT_PAPER)


@pytest.mark.parametrize("days", [0, 31])
def test_the_file_accepted_for_one_paper_is_flagged_at_the_next(hall, monkeypatch, days):
    later = clock.now() + timedelta(days=days)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert purge_as_confirmed(hall) == (2 if days else 0)
    outcomes = [arrive(hall, signed(1), claiming).outcome for claiming in (None, 1, 1)]
    assert outcomes == ["give_id", "once_more", "once_more"]
    flagged = line(hall, 1, NEXT_PAPER)
    assert (flagged.attendance, flagged.signings[0].check.reason_code) == ("flagged", "reused")
    assert arrive(hall, signed(1, 11), 1).outcome == "seated"


def test_a_signature_from_the_door_is_flagged_on_the_next_papers_sheet(hall):
    layout = SheetLayout.TWO_BOXES
    blank = service.print_sheets(hall, OPERATOR, NEXT_PAPER.key, ToBrowser(), layout).content
    boxes, rows = [each.boxes for each in layout.rows], [[signed(1)], [signed(2, 11)]]
    sheet = next(paper.signed(blank, boxes, rows, np.random.default_rng(0)))
    [page] = service.sheet_reader(hall, OPERATOR, NEXT_PAPER.key).read(sheet)
    assert [result for _, result in page.rows] == ["review", "match"]
    assert line(hall, 1, NEXT_PAPER).signings[0].check.reason_code == "reused"


@pytest.mark.parametrize(("second", "tries"), [(20, 1), (21, 2)])
def test_a_second_box_is_another_try_only_if_it_is_a_new_signing(hall, second, tries):
    hall.suspend(id_of(1))
    assert len(read_row(hall, id_of(1), [signed(1, 20), signed(1, second)]).findings) == tries


@pytest.mark.parametrize(
    ("writers", "decision"), [((1, 1), "match"), ((1, 40), "review"), ((40, 1), "review")]
)
def test_two_boxes_are_weighed_together_whichever_is_the_better(hall, writers, decision):
    boxes = [signed(writer, 10 + box) for box, writer in enumerate(writers)]
    assert read_row(hall, id_of(1), boxes).findings[-1].decision == decision
