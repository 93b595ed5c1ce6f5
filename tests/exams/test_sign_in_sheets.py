"""A site's own sheet, read by its printed IDs."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import SheetError, StaleError
from sigedge.exams import service
from sigedge.exams.pairing import paired
from sigedge.exams.scanning import PageDraft, read_own_row
from sigedge.forms.sign_in_sheet import PrintedId, SignInRow
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.page import rectangle
from sigedge.imaging.rows import RowWriting, Written, part_rows
from support import scenes, sign_in
from support.hall import (
    HERE,
    OPERATOR,
    arrive,
    attendance,
    close,
    id_of,
    imitated,
    import_rows,
    line,
    register_of,
    row,
    signed,
)

SITTING = f"/staff/sittings/{HERE.key}"
ROOMY = replace(sign_in.USUAL, row_height=16, tallest=0.9)
USUAL_RESULTS = ["match", "match", "marked_absent", "unsigned"]


def sheet(rows, style=ROOMY):
    """Each row is its writer's number, and who signed there, "ab" or None."""
    rng = np.random.default_rng(0)
    marks = [
        (id_of(whose), sign_in.absence(rng) if by == "ab" else by and signed(by), by != "ab")
        for whose, by in rows
    ]
    return sign_in.sheet(marks, style, rng, signed(5))


def scan(page):
    return cv2.cvtColor(cv2.convertScaleAbs(page[:1500], alpha=245), cv2.COLOR_RGB2GRAY)


@cache
def usual():
    return scan(sheet([(2, 2), (1, 1), (3, "ab"), (4, None)]))


def read(base, picture):
    [page] = service.sheet_reader(base, OPERATOR, HERE.key).read(picture)
    return page


def results(page):
    return [result for _, result in page.rows]


def test_a_photograph_is_read_with_no_options_and_nobody_enrolled(hall):
    writers = range(21, 29)
    import_rows(hall, *(row(writer) for writer in writers), others="keep")
    page = sheet(zip(writers, [1, 2, "ab", 3, 4, None, 6, 7], strict=True), sign_in.USUAL)
    found = read(hall, sign_in.photographed(page, np.random.default_rng(1), 2400))
    assert [who.person_id for who, _ in found.rows] == list(map(id_of, writers))
    absent = {who.seat: result for who, result in found.rows if result in ("unsigned", "marked_absent")}
    assert absent == {"A23": "marked_absent", "A26": "unsigned"}


def test_a_signed_row_that_is_not_on_the_list_is_left_out_and_told_of(hall):
    page = read(hall, scan(sheet([(1, 1), (77, 6), (2, 2)])))
    assert [who.seat for who, _ in page.rows] == ["A1", "A2"]
    assert page.left_out == ["Row 2 was left out. It is signed, but the ID C-0077 is not on the list."]


def test_two_columns_of_handwriting_without_a_heading_are_not_chosen_between(hall):
    columns = {"id": 30, "sign": 60, "Other": 60}
    page = scan(sheet([(n, n) for n in (1, 2, 3, 4)], replace(ROOMY, columns=columns, heading=None)))
    page[:, 105 * 9 : 165 * 9] = page[:, 45 * 9 : 105 * 9]
    assert "which column is signed" in read(hall, page).error
    assert attendance(hall) == ["absent"] * 4


def test_a_covered_row_does_not_pass_for_unsigned(hall):
    page = usual().copy()
    page[69 * 9 : 89 * 9, 143 * 9 : 180 * 9] = 245
    assert "Row 2 is hidden" in read(hall, page).error


def test_a_table_is_followed_into_a_shadow_as_dark_as_a_desk(hall):
    page = usual().copy()
    page[:, 120 * 9 :] //= 3
    assert results(read(hall, page)) == USUAL_RESULTS


def test_a_crease_and_a_tinted_row_change_nothing(hall):
    page = usual().copy()
    page[115 * 9 : 115 * 9 + 3] = 190
    page[87 * 9 : 103 * 9, 15 * 9 : 184 * 9] //= 2
    assert results(read(hall, page)) == USUAL_RESULTS


def test_two_rows_with_no_rule_between_them_are_not_taken_for_one(hall):
    page = usual().copy()
    page[71 * 9 - 2 : 71 * 9 + 5, 16 * 9 : 183 * 9] = 245
    assert "The line below row 1 is too faint" in read(hall, page).error


def test_a_table_that_runs_out_of_the_picture_is_told_of(hall):
    page = read(hall, usual()[: 107 * 9])
    assert results(page) == USUAL_RESULTS[:3]
    assert page.left_out == [
        "The table is cut off at row 3. Any rows beyond it were left out, so scan those too."
    ]


def test_a_signature_in_a_very_tall_row_is_not_taken_for_a_remark(base):
    writers, rng = range(1, 6), np.random.default_rng(0)
    import_rows(base, *map(row, (*writers, 6)))
    rows = [(id_of(each), None if each == 4 else signed(each, 0), True) for each in writers]
    style = replace(sign_in.USUAL, row_height=18, tallest=1, has_small_table=False)
    page = sign_in.sheet([*rows, (id_of(6), sign_in.absence(rng), False)], style, rng, signed(5))
    found = results(read(base, scenes.scanned(page, rng)))
    assert found == ["review", "review", "review", "unsigned", "review", "marked_absent"]


def parted(*strokes):
    """What is written in two rows, each 72 pixels high, from y = 100."""
    darkness = np.zeros((360, 1700), np.uint8)
    cv2.polylines(darkness, [np.array(stroke, np.int32) for stroke in strokes], False, 200, 3)
    boxes = [np.add(rectangle(400, 72), (100, top)) for top in (100, 172)]
    darkness[169:175] = 0  # where the rule was
    return [each.written for each in part_rows(darkness, boxes, [np.add(rectangle(900, 72), (700, 100))])]


def zigzag(left, right, top, bottom):
    return [(x, (top, bottom)[at % 2]) for at, x in enumerate(range(left, right, 14))]


def test_the_tail_of_a_tall_signature_is_not_the_next_rows():
    tail = [(314, 160), (300, 220), (270, 200), (350, 195)]
    assert parted(zigzag(160, 340, 110, 160), tail) == [Written.SIGNATURE, Written.ENTANGLED]


def test_a_wide_loop_over_a_signature_does_not_sign_the_row_above():
    loop = [(300, 230), (150, 130), (420, 130), (420, 165), (300, 230)]
    assert parted(loop, zigzag(200, 400, 185, 235)) == [Written.ENTANGLED, Written.SIGNATURE]


def test_only_dashes_that_stand_apart_make_an_absence():
    word = zigzag(270, 320, 120, 150)
    assert parted([(190, 140), (250, 142)], word, [(335, 140), (400, 134)])[0] == Written.ABSENCE
    assert parted([(190, 138), (270, 138), *word, (312, 138), (400, 138)])[0] == Written.REMARK


def rows_reading(*texts, listed):
    """A text with a question mark was not read clearly."""
    printed = (
        PrintedId(text if text in listed else None, text, "?" not in text, frozenset()) for text in texts
    )
    return [SignInRow(at, each, None) for at, each in enumerate(printed, 1)]


def test_the_neighbours_expose_a_misread_id_and_bear_out_a_smudged_one():
    ids = [f"2023{number:04}" for number in range(1, 40)]
    assert paired(rows_reading(*ids[:2], "2023000?", *ids[3:6], listed=ids), [ids]) == ids[:6]
    for doubtful in ([*ids[:2], ids[7], *ids[3:6]], [ids[0], "2023000?", ids[9]], [*ids[:4], ids[0]]):
        with pytest.raises(SheetError):
            paired(rows_reading(*doubtful, listed=ids), [ids])


def test_an_id_under_a_signature_is_borne_out_by_any_look_at_it_between_its_neighbours():
    ids = [f"2023{number:04}" for number in range(1, 7)]
    rows = rows_reading(*ids[:2], "Looset?", *ids[3:], listed=ids)
    with pytest.raises(SheetError):
        paired(rows, [ids])
    for look in ("}o23oo 03", "Come 03"):
        rows[2] = replace(rows[2], printed=rows[2].printed._replace(looks=("Looset", look)))
        assert paired(rows, [ids]) == ids


def test_a_page_is_taken_back_and_can_be_read_afresh(hall, exam):
    arrive(hall, signed(2, 11), 2)
    read(hall, usual())
    assert attendance(hall) == ["present", "present", "absent", "absent"]
    [page] = service.entered_pages(hall, HERE.key)
    with pytest.raises(StaleError):
        service.take_back_page(hall, OPERATOR, HERE.key, page.key, "Wrong day", {})
    assert "Took back 4 rows" in exam("take-back", HERE.key, id_of(3), "--reason", "Wrong day")
    assert attendance(hall) == ["absent", "present", "absent", "absent"]
    assert service.entered_pages(hall, HERE.key) == []
    assert not read(hall, usual()).is_repeat
    assert attendance(hall) == ["present", "present", "absent", "absent"]


def test_a_better_scan_replaces_a_poor_one_but_not_the_reverse(hall):
    poor = scan(sheet([(2, 2), (1, 77), (3, "ab"), (4, None)]))  # as unlike the specimens as a blurred one
    cv2.polylines(poor, [np.array(zigzag(145 * 9, 160 * 9, 90 * 9, 100 * 9))], False, 60, 3)  # a smear
    read(hall, poor)
    assert attendance(hall) == ["flagged", "present", "unclear", "absent"]
    read(hall, usual())
    assert attendance(hall) == ["present", "present", "absent", "absent"]
    assert check_service.calls(hall).waiting == 0
    assert [result for _, result in read(hall, poor).rows][:2] == ["read_before"] * 2


def test_an_unclear_row_counts_as_neither_present_nor_absent_until_staff_have_looked(hall, exam):
    """The first is near its specimens, and the second has only a piece of a neighbour's signature."""
    reader, listed = (
        service.sheet_reader(hall, OPERATOR, HERE.key),
        [line(hall, n).candidate for n in (1, 2, 3, 4)],
    )
    writings = [
        RowWriting(each, Written.ENTANGLED) for each in (imitated(1), signed(3), signed(3, 12), signed(6))
    ]
    rows = [
        (who, read_own_row(hall, who.person_id, each)) for who, each in zip(listed, writings, strict=True)
    ]
    assert results(reader.enter(PageDraft(1, rows))) == ["retry", "retry", "match", "retry"]
    assert "1 present, 0 flagged and 0 absent; 3 unclear" in exam("register", HERE.key)
    check_service.rule(hall, OPERATOR, line(hall, 1).checks[0].key, Ruling.ACCEPTED, "It is theirs")
    exam("correct", HERE.key, id_of(2), "absent", "--reason", "The row is empty")
    assert attendance(hall) == ["present", "absent", "present", "unclear"]
    close(hall)
    assert register_of(hall).sitting.closing.counts["unclear"] == 1


def test_the_kiosk_shows_the_page_before_saving_and_takes_it_back(hall, accounts, one_browser, tmp_path):
    browser = one_browser
    browser.sign_in("operator1")
    browser.open(f"{SITTING}/reading")
    (file := tmp_path / "sheet.png").write_bytes(encode_png(usual()))
    browser.press("Use files")
    browser.upload("[type=file]", file)
    browser.press("Send")
    browser.see("1 page is not saved yet")
    browser.press("Look and save")
    browser.see("Absent Synthetic writer 3")
    browser.audit("exams-draft")
    assert attendance(hall) == ["absent"] * 4
    browser.press("Save this page")
    browser.see("The page is saved")
    assert attendance(hall) == ["present", "present", "absent", "absent"]
    browser.open(f"{SITTING}/sheets")
    browser.press("A1 to A4: 2 of 4 signed")
    browser.type("Why do you want to undo this page?", "Wrong day")
    browser.audit("exams-take-back")
    browser.press("Undo this page")
    browser.see("The page is undone")
    assert attendance(hall) == ["absent"] * 4
