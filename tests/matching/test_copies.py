from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from sigedge import StorageError
from sigedge.features.query import Query
from sigedge.imaging.ink import Ink, find_ink
from sigedge.matching.copies import imprint_of, originals
from sigedge.synthetic import Writer
from sigedge.synthetic.pen import draw

WRITERS = [1, 2, 3, 4]
KEPT = Path(__file__).parent / "imprint-1"  # .png and .bin, never to be made again


@cache
def page(writer, number):
    return np.pad(Writer(writer).sign(number), 60, constant_values=255)


def query(picture):
    return Query(find_ink(picture))


@cache
def imprint(writer, number):
    return imprint_of(query(page(writer, number)))


def moved(picture, shift):
    """`shift` takes x and y, in widths from the middle, and gives how far each pixel moves, in widths."""
    height, width = picture.shape
    y, x = np.indices(picture.shape)
    across, down = shift(x / width - 0.5, (y - height / 2) / width)
    source = np.float32(x + across * width), np.float32(y + down * width)
    return cv2.remap(picture, *source, cv2.INTER_LINEAR, borderValue=255)


def turned(picture):
    square = np.pad(picture, ((250, 250), (0, 0)), constant_values=255)
    turn = cv2.getRotationMatrix2D((square.shape[1] / 2, square.shape[0] / 2), 140, 0.7)
    return cv2.warpAffine(square, turn, square.shape[::-1], borderValue=255)


def trimmed(picture):
    cut = picture.copy()
    cut[:, : int(np.quantile(np.nonzero(picture < 160)[1], 0.2))] = 255
    return cut


def stretched(picture):
    return cv2.resize(picture, None, fx=1.15, fy=1)


def folded(picture):
    return moved(picture, lambda x, y: (0, 0.15 * np.maximum(x, 0)))


def crumpled(picture):
    return moved(picture, lambda x, y: (0.006 * np.sin(15 * y), 0.008 * np.cos(11 * x)))


def traced(picture):
    even = cv2.erode(cv2.threshold(picture, 0, 255, cv2.THRESH_OTSU)[1], np.ones((2, 2), np.uint8))
    return moved(even, lambda x, y: (0.003 * np.sin(50 * y + 20 * x), 0.003 * np.cos(45 * x)))


COPIES = [np.copy, turned, trimmed, stretched, folded, crumpled, traced]


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("writer", WRITERS)
def test_a_copy_is_led_back_to_its_original(writer, copy):
    kept = [imprint(writer, number) for number in range(3)]
    assert originals(query(copy(page(writer, 1))), kept) == [1]


@pytest.mark.parametrize("writer", WRITERS)
def test_an_original_is_known_by_the_imprint_of_its_trimmed_copy(writer):
    assert originals(query(page(writer, 1)), [imprint_of(query(trimmed(page(writer, 1))))]) == [0]


@pytest.mark.parametrize("writer", range(1, 13))
def test_new_signings_and_imitations_are_not_copies(writer):
    kept = [imprint(writer, number) for number in range(3)]
    for picture in (page(writer, 3), page(writer, 4), Writer(writer).imitate(0)):
        assert originals(query(picture), kept) == []


def test_the_same_movement_with_another_pen_is_a_copy():
    again = draw(Writer(1).signing(1), np.random.default_rng(0))[0]
    assert originals(query(again), [imprint(1, 1)]) == [0]


@pytest.mark.parametrize("copy", [trimmed, folded, traced])
def test_a_bent_copy_of_a_specimen_is_never_a_match(base, copy):
    for writer in WRITERS[:2]:
        base.enrol(str(writer), [page(writer, number) for number in range(3)])
    picture = copy(page(2, 1))
    found = base.identify(picture)
    assert found.candidates[0].person_id == "2"
    for result in (found, base.verify("2", picture)):
        assert (result.decision, "copy" in result.reason) == ("review", True)


def test_every_original_is_found_among_thousands():
    kept = [imprint(writer, number) for writer in WRITERS for number in (0, 2)] * 250
    kept[77], kept[-1] = imprint(2, 1), imprint_of(query(stretched(page(2, 1))))
    assert sorted(originals(query(trimmed(page(2, 1))), kept)) == [77, 1999]
    assert originals(query(page(2, 3)), kept) == []


def test_a_picture_is_known_however_often_it_was_kept():
    assert originals(query(page(3, 1)), [imprint(3, 1)] * 1000) == [0, 1, 2, 3]


def test_nothing_is_a_copy_where_nothing_is_kept():
    assert originals(query(page(1, 1)), []) == []


def test_an_imprint_of_format_1_still_finds_its_copies():
    picture = cv2.imread(str(KEPT.with_suffix(".png")), cv2.IMREAD_GRAYSCALE)
    kept = [KEPT.with_suffix(".bin").read_bytes()]
    assert [originals(query(copy(picture)), kept) for copy in COPIES] == [[0]] * len(COPIES)


@pytest.mark.parametrize("damage", [lambda kept: b"", lambda kept: kept[:-1], lambda kept: b"\2" + kept[1:]])
def test_bytes_of_another_format_are_refused(damage):
    with pytest.raises(StorageError, match="imprint"):
        originals(query(page(1, 1)), [imprint(1, 0), damage(imprint(1, 1))])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (80, 80)])
def test_a_dot_a_rule_or_a_blot_is_no_copy_of_a_signature(shape):
    mark = Query(Ink(np.full(shape, 128, np.uint8), 2, 100))
    assert originals(mark, [imprint(1, 1)]) == []
    assert originals(query(page(1, 1)), [imprint_of(mark)]) == []
