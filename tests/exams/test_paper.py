import cv2
import numpy as np
import pytest

from sigedge import NoSignatureError
from sigedge.checks import service as check_service
from sigedge.exams import service
from sigedge.exams.own_sheets import OwnSheet, OwnSheetReader
from sigedge.exams.printing import missing_sheets
from sigedge.exams.scanning import read_row
from sigedge.exams.sittings import Sitting
from sigedge.exports import ToBrowser
from sigedge.forms.attendance import SheetLayout
from sigedge.imaging.absent_words import is_written_in, means_absent
from sigedge.imaging.ink import find_ink
from sigedge.imaging.tables import split_rows
from sigedge.spreadsheets.formats import File
from sigedge.synthetic import Writer
from support import paper
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    START,
    USUAL,
    attendance,
    id_of,
    imitated,
    import_rows,
    line,
    register_of,
    row,
    signed,
)
from support.inks import agreement, loops


def rng():
    return np.random.default_rng(0)


def filled(base, rows, layout=SheetLayout.TWO_BOXES):
    """The first page."""
    return next(
        paper.signed(
            service.print_sheets(base, OPERATOR, HERE.key, ToBrowser(), layout).content,
            [each.boxes for each in layout.rows],
            rows,
            rng(),
        )
    )


def scan(page):
    return cv2.cvtColor(cv2.convertScaleAbs(page, alpha=245), cv2.COLOR_RGB2GRAY)


def results(page):
    return [(who.seat, result) for who, result in page.rows]


def test_a_photographed_sheet_gives_each_row_a_decision_or_leaves_it_unsigned(hall):
    import_rows(hall, *USUAL, *(row(writer) for writer in (6, 7, 8)))
    rows = [
        [imitated(1, 1), signed(1)],
        [signed(2)],
        [signed(5)],
        [paper.dash()],
        [paper.word("absent", rng())],
        [],
        [signed(8)],
    ]
    [page] = service.sheet_reader(hall, OPERATOR, HERE.key).read(
        paper.photographed(filled(hall, rows), rng())
    )
    expected = ["match", "match", "no_match", "unsigned", "marked_absent", "unsigned", "review"]
    assert [result for _, result in page.rows] == expected
    assert attendance(hall) == ["present", "present", "flagged", "absent", "absent", "absent", "flagged"]
    assert (line(hall, 3).resembles, check_service.calls(hall).waiting) == ([id_of(5)], 2)


def test_a_page_read_again_adds_only_new_signatures_and_a_missing_one_is_reported(hall):
    import_rows(hall, *USUAL, *(row(writer) for writer in range(10, 28)))
    stack = service.sheet_reader(hall, OPERATOR, HERE.key)
    [first] = stack.read(scan(filled(hall, [[signed(1)]], SheetLayout.COMPACT)))
    [again] = stack.read(np.rot90(scan(filled(hall, [[signed(1)], [signed(2)]], SheetLayout.COMPACT)), 2))
    assert (first.number, first.is_repeat, len(first.rows), again.is_repeat) == (1, False, 20, True)
    assert results(again)[:3] == [("A1", "read_before"), ("A2", "match"), ("A3", "unsigned")]
    with hall.reading() as db:
        gap = missing_sheets(db, HERE.key)
    assert (gap.pages, [who.seat for who in gap.candidates]) == ([2], ["A26", "A27"])


def test_a_sheet_printed_before_the_list_was_corrected_is_read_right(hall):
    page = scan(filled(hall, [[signed(1)], [signed(2)], [signed(3)], []]))
    gym = Sitting.of("Maths", "Gym", START)
    import_rows(
        hall,
        *(row(writer, f"G{seat}", gym) for seat, writer in enumerate((6, 4, 3, 2, 1))),
        others="keep",
    )
    hall.erase(id_of(2))
    [elsewhere] = service.sheet_reader(hall, OPERATOR, NEXT_DOOR.key).read(page)
    assert "belongs to another sitting" in elsewhere.error
    [read] = service.sheet_reader(hall, OPERATOR, gym.key).read(page)
    assert [(who.person_id, result) for who, result in read.rows] == [
        (id_of(1), "match"),
        (id_of(3), "match"),
        (id_of(4), "unsigned"),
    ]
    with hall.reading() as db:
        assert [who.seat for who in missing_sheets(db, gym.key).candidates] == ["G0"]


def test_a_page_in_doubt_enters_nobody(hall):
    page = scan(filled(hall, [[signed(1)], [signed(2)]]))
    covered, smeared = page.copy(), page.copy()
    covered[66 * paper.SCALE : 92 * paper.SCALE, 55 * paper.SCALE : 135 * paper.SCALE] = 245
    smeared[15 * paper.SCALE : 35 * paper.SCALE, 155 * paper.SCALE : 175 * paper.SCALE] = 0
    for picture, cause in (
        (covered, "is hidden"),
        (smeared, "code cannot be read"),
        (page[:900], "No corner marks"),
        (b"", "empty"),
    ):
        [refused] = service.sheet_reader(hall, OPERATOR, HERE.key).read(picture)
        assert cause in refused.error
    assert attendance(hall) == ["absent"] * 4


def test_an_own_sheet_without_ids_is_placed_and_turned_by_its_signatures(hall):
    import_rows(hall, *USUAL, *(row(writer) for writer in range(10, 30)))
    ids = [id_of(writer) for writer in (*range(10, 30), 4, 3, 2, 1)]
    rows = [[signed(4)], [], [signed(2)], [signed(1)]]
    [page] = paper.signed(paper.own_sheets([""] * 4), paper.OWN_BOXES, rows, rng())
    order = File("order.csv", "\n".join(["ID", *ids]).encode())
    [misordered] = service.sheet_reader(hall, OPERATOR, HERE.key, OwnSheet(paper.OWN_COLUMN)).read(scan(page))
    assert "do not show which page" in misordered.error
    [read] = service.sheet_reader(hall, OPERATOR, HERE.key, OwnSheet(paper.OWN_COLUMN, order)).read(
        np.rot90(scan(page))
    )
    assert [seat for seat, _ in results(read)] == ["A4", "A3", "A2", "A1"]
    assert [each == "absent" for each in attendance(hall)[:4]] == [False, False, True, False]
    with hall.reading() as db:
        assert len(missing_sheets(db, HERE.key).candidates) == 20


def test_an_own_sheet_with_one_signature_needs_its_first_id_which_serves_that_page_alone(hall):
    [page] = paper.signed(paper.own_sheets(["", ""]), paper.OWN_BOXES, [[signed(3)]], rng())
    stack = service.sheet_reader(hall, OPERATOR, HERE.key, OwnSheet(paper.OWN_COLUMN, first_id=id_of(3)))
    [first], [second] = stack.read(scan(page)), stack.read(scan(page))
    assert ([seat for seat, _ in results(first)], second.rows) == (["A3", "A4"], [])
    assert [each == "absent" for each in attendance(hall)] == [True, True, False, True]


def test_an_own_sheet_that_is_out_of_step_with_the_list_enters_nobody(hall):
    reader = OwnSheetReader(
        hall, OwnSheet(1), {each.candidate.person_id: each.candidate for each in register_of(hall).listed}
    )
    listed = [each.candidate for each in register_of(hall).listed]
    readings = [
        (who, read_row(hall, who.person_id, [signed(writer)]).findings[0])
        for who, writer in zip(listed[1:], (1, 2, 3), strict=True)
    ]
    reader.require_in_step(readings[:2])
    with pytest.raises(NoSignatureError, match="neighbouring rows"):
        reader.require_in_step(readings)


def test_a_row_that_is_scribbled_out_is_not_taken_for_unsigned(hall):
    zigzag = np.column_stack([np.linspace(100, 400, 120), np.tile([60, 240], 60)]).astype(np.int32)
    scribble = cv2.polylines(np.full((300, 500), 255, np.uint8), [zigzag], False, 40, 1)
    assert read_row(hall, id_of(1), [scribble]).advice


def test_writing_too_neat_for_a_signature_is_still_writing():
    neat = cv2.putText(np.full((120, 900), 255, np.uint8), "u  c  u  c  u  c  u", (20, 70), 0, 1.5, 30, 2)
    assert (is_written_in(neat), is_written_in(paper.dash())) == (True, False)


def rows_of(*placed):
    """Three rows 200 pixels high, with these pictures' middles at these heights."""
    darkness = np.zeros((900, 1000), np.uint8)
    for picture, middle in placed:
        part = darkness[middle - len(picture) // 2 :, 50:][: len(picture), : picture.shape[1]]
        np.maximum(part, 255 - picture, out=part)
    cells = [
        np.array([[0, top], [1000, top], [1000, top + 200], [0, top + 200]], float) for top in (200, 400, 600)
    ]
    return split_rows(darkness, cells, [0, 1, 2])


def test_a_signature_that_spills_keeps_its_loose_strokes_and_leaves_the_next_row_empty():
    underlined = cv2.line(loops(), (200, 315), (600, 320), 70, 3)
    own, below, _ = rows_of((underlined, 325))
    assert agreement(find_ink(own), find_ink(underlined)) > 0.99
    assert below.min() == 255


def test_two_signatures_that_touch_are_parted():
    for picture in rows_of((loops(), 315), (loops(), 490))[:2]:
        assert agreement(find_ink(picture), find_ink(loops())) > 0.9


@pytest.mark.parametrize("text", ["absent", "Absent", "ABS", "X"])
def test_words_for_an_absence_are_known(text):
    assert means_absent(find_ink(paper.word(text, rng())))


def test_signatures_are_not_taken_for_them():
    assert not any(means_absent(find_ink(Writer(seed).sign(0))) for seed in range(12))
