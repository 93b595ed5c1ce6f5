import numpy as np
import pytest

import sigedge
from sigedge.forms.layout import Area, Layout
from sigedge.imaging import ocr
from sigedge.imaging.ink import find_ink
from sigedge.imaging.tone import grey_of
from sigedge.reasons import Reason
from sigedge.synthetic import Writer
from support import cards, scenes
from support.inks import agreement

FORM = scenes.form(np.random.default_rng(0))
BLANK = (FORM * 255).astype(np.uint8)
BOX, LEFT, RIGHT = Area(21, 28, 79, 72), Area(21, 28, 50, 72), Area(50, 28, 79, 72)
FIRST, SECOND, SCRAWL = (Writer(seed).sign(0) for seed in (3, 5, 7))


def written(paper, signature, centre, width):
    return scenes.inked(paper, scenes.cover_of(signature, width, 280), scenes.BLUE, centre)


@pytest.fixture(scope="module")
def layout():
    return Layout.of(BLANK, [BOX])


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_photograph_is_aligned_and_loses_its_print_and_other_writing(layout, rng, turns):
    filled_in = written(written(FORM, FIRST, (650, 510), 600), SCRAWL, (130, 650), 220)
    picture = layout.signature(np.rot90(scenes.photographed(filled_in, rng), turns))
    assert agreement(find_ink(picture), find_ink(FIRST)) > 0.95


def test_an_unsigned_form_and_another_form_say_so(layout, rng):
    other = scenes.inked(
        scenes.blank(), scenes.text("\n".join([scenes.PROSE] * 9), (650, 300), rng), scenes.BLACK
    )
    for paper, advice in (
        (FORM, Reason.NO_SIGNATURE),
        (other, Reason.ANOTHER_FORM),
        (scenes.blank(), Reason.ANOTHER_FORM),
    ):
        with pytest.raises(sigedge.NoSignatureError, match=advice.sentence):
            layout.signature(scenes.scanned(paper, rng))


def test_each_area_gives_its_own_signature_alone(rng):
    layout = Layout.of(BLANK, [LEFT, RIGHT])
    both = scenes.scanned(written(written(FORM, FIRST, (490, 320), 400), SECOND, (850, 490), 340), rng)
    for picture, signature in zip(layout.cut(both), (FIRST, SECOND), strict=True):
        assert agreement(find_ink(picture), find_ink(signature)) > 0.9
    with pytest.raises(sigedge.NoSignatureError, match=Reason.SEVERAL_SIGNATURES.sentence):
        layout.signature(both)


@pytest.mark.parametrize(
    ("blank", "areas", "cause"),
    [
        (BLANK, [], "from 1 to"),
        (BLANK, ["10,10,50"], "four numbers"),
        (BLANK, ["300,200,900,500"], "percent"),
        (BLANK, ["nan,10,50,50"], "percent"),
        (BLANK, ["2:10,10,50,50"], "holder 1 has no area"),
        (BLANK, ["0:10,10,50,50"], "numbered from 1"),
        (BLANK, ["10,10,50,11"], "area 1 is under 20 pixels"),
        (BLANK, ["10,10,50,50", "40,40,80,80"], "area 2 overlaps"),
        (np.full((400, 600), 255, np.uint8), ["10,10,50,50"], "too little print"),
    ],
)
def test_a_bad_layout_is_explained(blank, areas, cause):
    with pytest.raises(sigedge.InvalidInputError, match=cause):
        Layout.of(blank, [Area.parse(area) for area in areas])


def test_another_process_sees_a_layout_replaced_and_removed(base, home):
    with sigedge.CaseBase(home) as other:
        base.layouts.add("slip", BLANK, [BOX])
        assert other.layouts.get("slip").areas == (BOX,)
        base.layouts.add("slip", BLANK, [LEFT, RIGHT], replace=True)
        assert other.layouts.get("slip").areas == (LEFT, RIGHT)
        base.layouts.remove("slip")
        with pytest.raises(sigedge.InvalidInputError, match="no layout named"):
            other.identify(FIRST, layout="slip")


def test_nothing_of_a_filled_in_sample_is_kept(base):
    design, sample = cards.design(cards.PRINTED), cards.sample_of(cards.PRINTED)
    assert cards.SAMPLES_NUMBER in [word.text for word in ocr.read_page(grey_of(sample))]
    base.layouts.add("card", sample, design.areas)
    kept = base.layouts.get("card")
    assert [
        word.text for word in ocr.read_page(kept.blank) if word.confidence > 50 and len(word.text) > 3
    ] == []
    above_the_lines = [(left, top, right, bottom - 6) for left, top, right, bottom in design.places]
    face = np.add(design.photo, (4, 4, -4, -4))
    for box in (*above_the_lines, face):
        (left, top), _, (right, bottom), _ = kept.corners(design.area(box)).astype(int)
        assert kept.blank[top:bottom, left:right].min() == 255


@pytest.mark.parametrize("is_filled_in", [False, True])
def test_the_layout_that_fits_is_used_without_being_named(base, rng, is_filled_in):
    cheque = written(FORM, SCRAWL, (130, 650), 220)
    sample = scenes.scanned(written(cheque, SECOND, (650, 400), 600) if is_filled_in else FORM, rng)
    base.layouts.add("card", cards.layout_of(cards.PRINTED))
    assert base.layouts.add("cheque", sample, [BOX]).is_redacted == is_filled_in
    base.enrol("1", [Writer(3).sign(number) for number in range(1, 4)])
    assert base.verify("1", scenes.photographed(cheque, rng)).reason_code == Reason.NO_SIGNATURE
    signed = np.rot90(scenes.photographed(written(cheque, FIRST, (650, 400), 600), rng))
    assert [base.verify("1", paper).decision for paper in (signed, scenes.desk(FIRST, rng))] == ["match"] * 2
