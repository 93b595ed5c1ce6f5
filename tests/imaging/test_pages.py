"""Whole pages and poor paper: the signature is found, and nothing else is taken for one."""

import cv2
import numpy as np
import pytest
from zxingcpp import BarcodeFormat

from sigedge import NoSignatureError
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.ink import find_ink, read_ink
from sigedge.synthetic import Writer
from support import letters, scenes
from support.inks import agreement

SIGNER, STRANGER = Writer(3), Writer(5)
SIGNATURE = SIGNER.sign(5)


def scan(paper):
    return scenes.scanned(paper, np.random.default_rng(0))


def alone(cover, colour=scenes.BLACK):
    return scenes.inked(scenes.blank((700, 500)), cover, colour)


def ruled(pitch, bend, width):
    cover = scenes.cover_of(SIGNATURE, 600, 260)
    y, x = np.indices((300, 700))
    lines = ((y - bend * (x / 700 - 0.7) ** 2 + 0.04 * x) % pitch < width) * (0.5 + x / 1500)
    paper = scenes.inked(scenes.blank((700, 300)), lines.astype(np.float32), (0.4, 0.45, 0.7))
    return scan(scenes.inked(paper, cover, scenes.BLUE))


def sunlit():
    light = np.interp(np.arange(1300), [600, 950], [0.55, 1.5]).astype(np.float32)[:, None]
    return scan(scenes.signed(scenes.blank(), SIGNATURE) * light)


def beside(cover):
    paper = letters.sign(scenes.blank(), SIGNATURE, (480, 400), scenes.BLACK, 560)
    return scan(letters.put(paper, cover, (780 + cover.shape[1] / 2, 400)))


def over_a_stamp(signature):
    paper = letters.put(scenes.blank((900, 600)), letters.stamp(), (520, 300), scenes.BLUE)
    return scan(letters.sign(paper, signature, (400, 310), width=560))


def in_two_parts(number, apart):
    paper = scenes.blank((1500, 900))
    paper = letters.sign(paper, SIGNER.sign(number), (280, 200))
    return scan(letters.sign(paper, Writer(8).sign(number), (280 + apart[0], 200 + apart[1])))


@pytest.fixture
def enrolled(base):
    base.enrol("1", map(SIGNER.sign, range(3)))
    return base


SIGNED = {
    "under a crest": lambda: scan(letters.sign(letters.letter(), SIGNATURE)),
    "under a table": lambda: scan(letters.sign(letters.letter(letters.table()), SIGNATURE)),
    "on a cheque": lambda: scan(letters.sign(letters.cheque(), SIGNATURE, (1020, 540))),
    "on bent rules": lambda: ruled(110, 50, 3),
    "on rules from close up": lambda: ruled(130, 0, 5),
    "on rules that end at a margin": lambda: np.pad(
        ruled(110, 50, 3), ((30, 30), (30, 30), (0, 0)), "maximum"
    ),
    "in sunlight": sunlit,
    "in pale gel": lambda: scan(scenes.signed(scenes.blank(), SIGNATURE, (0.62, 0.97, 0.7))),
    "beside a barcode": lambda: beside(letters.code(BarcodeFormat.Code128)),
    "beside a QR code": lambda: beside(letters.code(BarcodeFormat.QRCode)),
    "in a PDF's field": lambda: letters.pdf_with_signature_field(SIGNATURE),
}


@pytest.mark.parametrize("where", SIGNED)
def test_the_signature_alone_is_taken_and_matches(enrolled, where):
    picture = SIGNED[where]()
    assert agreement(read_ink(picture), find_ink(SIGNATURE)) > 0.9
    assert enrolled.verify("1", picture).decision == "match"


def test_typed_text_through_a_signature_is_noticed_and_does_not_make_it_unlike(enrolled):
    crossed = [scan(letters.sign(letters.letter(), SIGNATURE, (300, y), scenes.BLACK)) for y in (1170, 1195)]
    assert read_ink(crossed[0]).is_overprinted
    assert not read_ink(SIGNED["under a crest"]()).is_overprinted
    assert {str(enrolled.verify("1", each).decision) for each in crossed} <= {"match", "review"}


def test_a_coarse_scan_of_a_letter_is_not_called_unlike(enrolled):
    coarse = cv2.resize(
        letters.sign(letters.letter(), SIGNATURE), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
    )
    assert enrolled.verify("1", scan(coarse)).decision in ("match", "review")


UNSIGNED = {
    "a letter": letters.letter,
    "a cheque": letters.cheque,
    "a card": lambda: letters.card([], np.random.default_rng(0)),
    "a thumbprint": lambda: alone(letters.thumbprint(np.random.default_rng(0)), scenes.VIOLET),
    "a stamp": lambda: alone(letters.stamp(), scenes.BLUE),
    "a table": lambda: letters.put(scenes.blank(), letters.table(), (650, 400)),
    "a QR code": lambda: alone(letters.code(BarcodeFormat.QRCode)),
}


@pytest.mark.parametrize("what", UNSIGNED)
def test_what_is_not_signed_is_a_retry_and_cannot_be_enrolled(enrolled, what):
    picture = scan(UNSIGNED[what]())
    assert enrolled.verify("1", picture).decision == "retry"
    with pytest.raises(NoSignatureError):
        enrolled.enrol("2", picture)


def test_enrolled_from_letters_it_is_the_signature_that_matches_and_not_the_letterhead(base):
    blank = letters.letter()
    assert base.enrol("1", [scan(letters.sign(blank, SIGNER.sign(number))) for number in range(3)]) == []
    assert base.verify("1", SIGNATURE).decision == "match"
    assert base.verify("1", scan(letters.sign(blank, STRANGER.sign(0)))).decision == "no_match"
    assert len(base.specimen_image(base.specimens("1")[0].key)) < 30_000  # the rest of the letter is not kept


def test_a_stamp_in_the_pens_colour_does_not_let_strangers_in(base):
    base.enrol("1", [over_a_stamp(SIGNER.sign(number)) for number in range(3)])
    assert "match" not in {
        base.verify("1", over_a_stamp(Writer(seed).sign(0))).decision for seed in range(5, 9)
    }
    assert base.verify("1", over_a_stamp(SIGNATURE)).decision in ("match", "review")


def test_what_is_the_same_in_two_specimens_is_not_the_signature(base):
    assert base.enrol("1", [letters.with_a_flourish(SIGNER.sign(number)) for number in range(2)]) == []
    assert base.verify("1", SIGNATURE).decision == "match"
    assert base.verify("1", letters.with_a_flourish(Writer(7).sign(0))).decision != "match"


def test_what_is_the_same_for_two_people_is_held(base):
    unsigned = letters.put(letters.letter(), scenes.cover_of(STRANGER.sign(0), 520, 240), letters.FOOT)
    assert base.enrol("1", scan(unsigned)).held == 0
    second = base.enrol("2", scan(scenes.askew(unsigned, np.random.default_rng(1))))
    assert (second.held, second[-1].concern) == (1, "unsure")


def test_letterheads_that_are_alike_do_not_vouch_for_each_other(base):
    pages = [scan(letters.letter(scenes.cover_of(STRANGER.sign(number), 520, 240))) for number in range(2)]
    assert base.enrol("1", pages).held == 2


def test_one_page_with_two_pieces_of_handwriting_is_held_and_says_why(base):
    enrolment = base.enrol("1", letters.with_a_flourish(SIGNATURE))
    assert (enrolment.held, enrolment[-1].concern) == (1, "unsure")
    assert "layout" in enrolment[-1]


def test_a_check_tries_each_piece_and_pays_for_the_looks(enrolled):
    among = enrolled.verify("1", letters.with_a_flourish(SIGNATURE))
    plain = enrolled.verify("1", scan(letters.sign(letters.letter(np.zeros((8, 8), np.float32)), SIGNATURE)))
    assert enrolled.identify(letters.with_a_flourish(SIGNATURE)).candidates[0].person_id == "1"
    assert among.decision in ("match", "review")
    assert plain.score - 3 < among.score < plain.score - 0.5


def test_several_tries_on_one_page_score_less_than_the_best_alone(enrolled):
    tries, rng = [SIGNER.sign(3), SIGNATURE, SIGNER.sign(6)], np.random.default_rng(0)
    best = max(enrolled.verify("1", scan(letters.card([each], rng))).score for each in tries)
    assert enrolled.verify("1", scan(letters.card(tries, rng))).score < best - np.log(3)


@pytest.mark.parametrize("order", [1, -1], ids=["stranger last", "stranger first"])
def test_a_stranger_on_another_page_is_mentioned(enrolled, order):
    file = letters.tiff([SIGNATURE, np.full((300, 300), 255, np.uint8), STRANGER.sign(0)][::order])
    for found in (enrolled.verify("1", file), enrolled.identify(file)):
        assert (found.decision, found.reason_code) == ("review", "other_page")


def test_a_file_matches_if_every_signed_page_does(enrolled):
    assert enrolled.verify("1", letters.tiff([SIGNATURE, SIGNER.sign(6)])).decision == "match"


def test_a_mirrored_picture_says_so(enrolled):
    for found in (enrolled.verify("1", SIGNATURE[:, ::-1]), enrolled.identify(SIGNATURE[:, ::-1])):
        assert (found.decision, found.reason_code) == ("review", "mirrored")
    assert enrolled.verify("1", STRANGER.sign(0)[:, ::-1]).decision == "no_match"


@pytest.mark.parametrize("apart", [(800, 0), (60, 460)], ids=["a wide gap", "two lines"])
def test_a_signature_in_two_parts_is_enrolled_and_matched_whole(enrolled, apart):
    assert enrolled.verify("1", in_two_parts(5, apart)).reason_code == "several_signatures"
    assert enrolled.enrol("2", [in_two_parts(number, apart) for number in range(3)]).held == 0
    assert enrolled.verify("2", in_two_parts(5, apart)).decision == "match"


def test_two_signatures_one_above_the_other_are_not_enrolled_as_one(base):
    paper = letters.sign(letters.sign(scenes.blank(), SIGNATURE, (500, 200)), SIGNER.sign(0), (500, 470))
    with pytest.raises(NoSignatureError, match="more than one"):
        base.enrol("1", scan(paper))


def test_a_logo_alone_is_held(base):
    def draw(pen):
        pen.regular_polygon((150, 150, 140), 6, 0, None, 255, 5)
        pen.line([(70, 200), (110, 90), (150, 170), (190, 90), (230, 200)], 255, 5)

    enrolment = base.enrol("1", scan(alone(letters.drawn((300, 300), draw))))
    assert (enrolment.held, enrolment[-1].concern) == (1, "unsure")


def test_the_rim_of_the_paper_is_no_part_of_a_signature():
    picture = np.pad(SIGNATURE, 30, constant_values=255)
    picture[60:130, :3] = 40
    assert read_ink(picture).pixels.shape == read_ink(SIGNATURE).pixels.shape


def test_two_parts_that_nothing_bears_out_are_held(base):
    assert base.enrol("1", encode_png(in_two_parts(0, (800, 0)))).held == 1
