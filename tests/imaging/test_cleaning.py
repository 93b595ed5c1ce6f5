import numpy as np
import pytest

from sigedge import NoSignatureError
from sigedge.imaging.decoding import read_grey
from sigedge.imaging.ink import INK_LEVEL, find_ink
from sigedge.synthetic import Writer
from support import scenes
from support.inks import agreement, loops

SIGNATURE = Writer(3).sign(0)


@pytest.mark.parametrize("scene", scenes.SCENES, ids=lambda scene: scene.__name__)
def test_the_signature_and_nothing_else_is_lifted(scene):
    assert agreement(find_ink(scene(SIGNATURE, np.random.default_rng(0))), find_ink(SIGNATURE)) > 0.9


@pytest.mark.parametrize("writer", [3, 4])
def test_print_that_shows_through_does_not_blur_a_small_signature(writer):
    small = np.pad(own := Writer(writer).sign(0), [(len(own) // 2,) * 2, (own.shape[1] // 2,) * 2], "maximum")
    on_both_sides, on_one = (
        find_ink(scene(small, np.random.default_rng(0))) for scene in (scenes.show_through, scenes.plain)
    )
    assert on_both_sides.pen_width < 1.2 * on_one.pen_width


@pytest.mark.parametrize("rule_tone", [0, 70, 170])
def test_strokes_survive_where_a_rule_crosses_them(rule_tone):
    ruled = loops()
    ruled[199:202] = np.minimum(ruled[199:202], rule_tone)
    ink, clean = find_ink(ruled), find_ink(loops())
    assert ink.pixels.shape == clean.pixels.shape
    assert (ink.pixels[clean.pixels > INK_LEVEL] > INK_LEVEL / 2).mean() > 0.995
    assert ink.line_length == pytest.approx(clean.line_length, rel=0.03)


def test_a_long_straight_stroke_of_the_pen_is_kept():
    underlined = loops()
    for x in range(120, 800):  # dead straight, but fading as a pen does
        underlined[318:322, x] = 20 + (x - 120) // 5
    assert find_ink(underlined).pixels.shape[1] == pytest.approx(680, abs=3)


def test_the_pens_pressure_is_kept():
    picture = loops()
    picture[:, 450:] = 255 - (255 - picture[:, 450:]) * 0.7
    pixels = find_ink(picture).pixels
    assert pixels[:, :150].max() > INK_LEVEL > pixels[:, -150:].max() > INK_LEVEL / 2


def test_a_signature_in_two_pens_keeps_both():
    rng, cover = np.random.default_rng(0), scenes.cover_of(loops(), 900, 400)
    first_half = cover * (np.arange(900) < 450)
    paper = scenes.inked(
        scenes.inked(scenes.blank(), first_half, scenes.BLUE), cover - first_half, scenes.RED
    )
    assert agreement(find_ink(scenes.scanned(paper, rng)), find_ink(loops())) > 0.97


def test_a_speck_far_away_is_left_out():
    dusty = np.pad(SIGNATURE, 300, constant_values=255)
    dusty[20:26, 30:36] = 0
    assert find_ink(dusty).pixels.shape == pytest.approx(find_ink(SIGNATURE).pixels.shape, abs=2)


def test_clean_real_signatures_are_almost_never_turned_away(real_data):
    paths, refused = sorted(real_data.glob("*/*/genuine/*.[jp][pn]g"))[::5], []
    for path in paths:
        try:
            find_ink(read_grey(path))
        except NoSignatureError as advice:
            refused.append((path, advice))
    assert len(refused) < len(paths) / 1000
