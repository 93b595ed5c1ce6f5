import cv2
import numpy as np
import pytest

from sigedge.cli.home import at_the_terminal
from sigedge.forms.sheets import BOX_PLACES, enrolment_sheets, read_sheet
from sigedge.imaging.decoding import read_grey, read_picture
from sigedge.imaging.ink import find_ink, read_ink
from sigedge.people.service import enrol_sheets
from sigedge.synthetic import Writer
from support import scenes
from support.inks import agreement

WRITER = Writer(3)
SCALE = 6  # pixels to a millimetre


def signed_sheet(person_id, name=None, boxes=(0, 3, 4)):
    page = cv2.resize(
        read_grey(enrolment_sheets([(person_id, name)])),
        (210 * SCALE, 297 * SCALE),
        interpolation=cv2.INTER_AREA,
    )
    paper = cv2.cvtColor(page, cv2.COLOR_GRAY2RGB) / np.float32(255)
    for box in boxes:
        centre = SCALE * (np.array(BOX_PLACES[box]) + np.array([43, 27]))
        paper = scenes.inked(paper, scenes.cover_of(WRITER.sign(box), 460, 280), scenes.BLUE, tuple(centre))
    return paper


def scan(paper):
    return scenes.scanned(paper, np.random.default_rng(0))


def test_a_photographed_sheet_enrols_each_signed_box_once(base):
    photograph = np.rot90(scenes.photographed(signed_sheet("0042", "नमूना"), np.random.default_rng(0)))
    [first], [again] = (
        enrol_sheets(base, at_the_terminal(), photograph),
        enrol_sheets(base, at_the_terminal(), photograph),
    )
    assert (first.person_id, first.added, first.error, again.added) == ("0042", 3, None, 0)
    assert base.person("0042").name == "नमूना"
    for specimen, box in zip(base.specimens("0042"), (0, 3, 4), strict=True):
        assert agreement(read_ink(base.specimen_image(specimen.key)), find_ink(WRITER.sign(box))) > 0.95


def test_the_longest_id_is_read_back():
    person_id = "क" * 64
    sheet = read_sheet(read_picture(enrolment_sheets([(person_id, "n" * 200)])))
    assert (sheet.person_id, sheet.name, len(sheet.boxes), sheet.specimens) == (person_id, None, 6, [])


def test_a_sheet_in_doubt_enrols_nobody(base):
    smeared = signed_sheet("7")
    smeared[20 * SCALE : 50 * SCALE, 135 * SCALE : 175 * SCALE] = 0
    for paper, given_id, cause in (
        (signed_sheet("7"), "8", "says 7, not 8"),
        (smeared, None, "code cannot be read"),
        (scenes.blank(), "8", "No boxes"),
    ):
        [outcome] = enrol_sheets(base, at_the_terminal(), scan(paper), given_id)
        assert cause in outcome.error
    assert base.people() == []


def test_any_ruled_sheet_gives_each_box_its_own_signature_even_where_it_spills():
    def table(pen):
        for left, top in np.ndindex(2, 2):
            pen.rectangle(
                (100 + 550 * left, 100 + 300 * top, 652 + 550 * left, 402 + 300 * top), None, 255, 3
            )

    paper = scenes.inked(scenes.blank(), scenes.printed(table), scenes.BLACK)
    places = {0: (460, 250), 2: (370, 560), 3: (930, 560)}
    for box, centre in places.items():
        paper = scenes.inked(paper, scenes.cover_of(WRITER.sign(box), 500, 240), scenes.BLACK, centre)
    sheet = read_sheet(scan(scenes.askew(paper, np.random.default_rng(2), curl=3)))
    assert [box.is_empty for box in sheet.boxes] == [False, True, False, False]
    for box in places:
        assert agreement(find_ink(sheet.boxes[box].picture), find_ink(WRITER.sign(box))) > 0.9


@pytest.mark.parametrize(("name", "signed"), [("forged/data/015_F1", 4), ("genuine/data/019_G1", 8)])
def test_real_sheets_with_a_streak_and_with_creases(real_data, name, signed):
    sheet = read_sheet(read_picture(real_data / f"extra/ssbi/signatures/{name}.jpg"))
    assert (len(sheet.boxes), len(sheet.specimens)) == (8, signed)
