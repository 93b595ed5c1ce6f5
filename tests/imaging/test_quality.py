import cv2
import numpy as np
import pytest

from sigedge import NoSignatureError
from sigedge.imaging.ink import find_ink, find_inks
from sigedge.reasons import Reason
from sigedge.synthetic import Writer
from support import scenes
from support.inks import agreement

SIGNATURE, ANOTHER = Writer(3).sign(0), Writer(5).sign(0)
SIGNED = scenes.signed(scenes.blank(), SIGNATURE)


def drawn(draw):
    return scenes.inked(scenes.blank(), scenes.printed(draw), scenes.BLACK)


def typed(words, rng):
    return scenes.inked(scenes.blank(), scenes.text(words, (650, 400), rng, 40), scenes.BLACK)


def under_glare():
    y, x = np.indices(SIGNED.shape[:2], np.float32)
    return 0.7 * SIGNED + 1.6 * np.exp(-((x - 620) ** 2 + (y - 400) ** 2) / 10_000)[..., None]


def two_signatures():
    paper = scenes.inked(scenes.blank(), scenes.cover_of(SIGNATURE, 450, 250), scenes.BLACK, (280, 400))
    return scenes.inked(paper, scenes.cover_of(ANOTHER, 450, 250), scenes.BLACK, (1020, 400))


UNUSABLE = {
    "blank": (lambda rng: scenes.blank(), Reason.NO_SIGNATURE),
    "an empty form": (scenes.form, Reason.NO_SIGNATURE),
    "a caption": (lambda rng: typed("Authorised signatory", rng), Reason.NO_SIGNATURE),
    "a dash": (lambda rng: drawn(lambda pen: pen.line((500, 420, 640, 380), 255, 3)), Reason.NO_SIGNATURE),
    "a ring": (
        lambda rng: drawn(lambda pen: pen.circle((650, 400), 90, None, 255, 3)),
        Reason.NO_SIGNATURE,
    ),
    "a blot": (lambda rng: drawn(lambda pen: pen.ellipse((620, 385, 690, 415), 255)), Reason.NO_SIGNATURE),
    "blurred": (lambda rng: cv2.GaussianBlur(SIGNED, (0, 0), 7), Reason.BLURRED),
    "dark": (lambda rng: 0.07 * SIGNED, Reason.TOO_DARK),
    "glare": (lambda rng: under_glare(), Reason.GLARE),
    "cut off": (lambda rng: SIGNED[:405], Reason.CUT_OFF),
    "small": (
        lambda rng: scenes.inked(scenes.blank(), scenes.cover_of(SIGNATURE, 46, 46), scenes.BLACK),
        Reason.TOO_SMALL,
    ),
    "two": (lambda rng: two_signatures(), Reason.SEVERAL_SIGNATURES),
}


@pytest.mark.parametrize("case", UNUSABLE)
def test_an_unusable_picture_is_a_retry_that_says_what_to_do(base, case):
    (make, advice), rng = UNUSABLE[case], np.random.default_rng(0)
    found = base.identify(scenes.scanned(make(rng), rng))
    assert (found.decision, found.reason_code, found.reason) == ("retry", advice, advice.sentence)


def test_a_hand_on_blank_paper_is_not_a_signature():
    with pytest.raises(NoSignatureError, match="No signature"):
        find_ink(scenes.photographed(scenes.blank(), np.random.default_rng(0), hand=True))


def test_several_signatures_can_be_had_one_by_one():
    inks = find_inks(scenes.scanned(two_signatures(), np.random.default_rng(0)))
    assert len(inks) == 2
    for signature in (SIGNATURE, ANOTHER):
        assert max(agreement(ink, find_ink(signature)) for ink in inks) > 0.95


@pytest.mark.parametrize(
    "shape", [(1, 1), (8, 8), (9, 700), (700, 9, 3), (3, 4000), (300, 300), (200, 300, 3)]
)
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)], ids=["black", "white", "noise"])
def test_pictures_of_nothing_are_retries(base, shape, levels):
    assert base.identify(np.random.default_rng(0).integers(*levels, shape, np.uint8)).decision == "retry"
