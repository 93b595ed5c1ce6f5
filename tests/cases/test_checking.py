import cv2
import numpy as np
import pytest
from PIL import Image

import sigedge
from sigedge.imaging.decoding import encode_png, read_grey
from sigedge.matching.overlay import DIFFERENCE, SIGNATURE, SPECIMEN
from sigedge.synthetic import Writer

WRITERS = range(12)
NEW = range(50, 54)  # signings that are never enrolled
BLANK = np.full((300, 600), 240, np.uint8)


def turned(picture, degrees):
    return np.asarray(Image.fromarray(picture).rotate(degrees, Image.BICUBIC, expand=True, fillcolor=255))


def share(decision, results):
    return np.mean([result.decision == decision for result in results])


def test_an_empty_case_base_matches_nobody(base):
    found = base.identify(Writer(1).sign(0))
    assert (found.decision, found.candidates) == ("no_match", ())


def test_it_works_from_the_first_person(base, enrol):
    enrol(2, specimens=5)
    assert share("match", [base.identify(Writer(2).sign(number)) for number in range(50, 60)]) >= 0.5
    assert share("no_match", [base.identify(Writer(seed).sign(0)) for seed in range(20, 30)]) == 1


def test_the_signer_comes_first_and_scores_descend(base, enrol):
    enrol(*WRITERS)
    for seed in WRITERS:
        candidates = base.identify(Writer(seed).sign(50)).candidates
        assert (candidates[0].person_id, candidates[0].name) == (str(seed), f"Synthetic writer {seed}")
        assert [c.score for c in candidates] == sorted((c.score for c in candidates), reverse=True)
        assert len({c.person_id for c in candidates}) == len(candidates) == 5


def test_writers_match_and_their_imitators_seldom_do(base, enrol):
    enrol(*WRITERS, specimens=5)
    genuine = [base.verify(str(seed), Writer(seed).sign(n)) for seed in WRITERS for n in NEW]
    imitated = [base.verify(str(seed), Writer(seed).imitate(n)) for seed in WRITERS for n in NEW]
    assert share("match", genuine) > 0.6
    assert share("no_match", genuine) < 0.05
    assert share("match", imitated) < 0.1
    assert not any("forg" in result.reason for result in imitated)


@pytest.mark.parametrize("degrees", [14, 90, 180, 245])
def test_the_paper_may_lie_at_any_angle(base, enrol, degrees):
    enrol(*range(6), specimens=5)
    pictures = [turned(Writer(seed).sign(50), degrees) for seed in range(6)]
    assert [base.identify(picture).candidates[0].person_id for picture in pictures] == list("012345")
    assert share("match", [base.verify(str(seed), picture) for seed, picture in enumerate(pictures)]) >= 0.5


def test_two_people_with_one_signature_are_never_told_apart(base):
    base.enrol("a", map(Writer(2).sign, range(5)))
    base.enrol("b", map(Writer(2).sign, range(5)))
    found = [base.identify(Writer(2).sign(number)) for number in range(50, 60)]
    assert share("match", found) == 0
    assert any("more than one person" in result.reason for result in found)


def rescanned(picture):
    return cv2.GaussianBlur(cv2.resize(turned(picture, 3), None, fx=1.3, fy=1.3), (0, 0), 0.8)


def photocopied(picture):
    return cv2.threshold(turned(picture, -1.5), 0, 255, cv2.THRESH_OTSU)[1]


@pytest.mark.parametrize("copy", [np.copy, rescanned, photocopied, np.rot90])
@pytest.mark.parametrize("seed", [1, 2, 4])
def test_a_copy_of_a_specimen_goes_to_review(base, enrol, seed, copy):
    enrol(seed)
    specimen = Writer(seed).sign(1)
    for result in (base.identify(copy(specimen)), base.verify(str(seed), copy(specimen))):
        assert result.decision == "review"
        assert "copy" in result.reason
    assert sigedge.is_copy(copy(specimen), specimen)
    assert not sigedge.is_copy(copy(Writer(seed).sign(2)), specimen)


def test_blank_paper_is_retry(base, enrol):
    enrol(1)
    found, checked = base.identify(BLANK), base.verify("1", BLANK)
    assert (found.decision, found.candidates, checked.decision, checked.score) == ("retry", (), "retry", None)


@pytest.mark.parametrize("picture", [BLANK, Writer(1).sign(0)])
def test_ids_are_text(base, picture):
    base.enrol("0042", Writer(1).sign(1))
    with pytest.raises(sigedge.UnknownPersonError, match="'42'"):
        base.verify("42", picture)
    with pytest.raises(sigedge.InvalidInputError, match="must be text"):
        base.verify(42, picture)


def test_a_path_bytes_and_an_array_score_alike(base, enrol, tmp_path):
    enrol(1)
    picture, file = Writer(1).sign(50), tmp_path / "slip.png"
    file.write_bytes(encode_png(picture))
    assert (
        len({base.verify("1", image).score for image in (picture, file, str(file), file.read_bytes())}) == 1
    )


def test_a_persons_score_does_not_depend_on_who_else_is_enrolled(base, enrol):
    enrol(1)
    alone = base.verify("1", Writer(1).sign(50))
    enrol(*range(2, 20), specimens=1)
    assert base.verify("1", Writer(1).sign(50)) == alone


def test_stricter_settings_match_less(base, enrol):
    enrol(*WRITERS, specimens=1)
    matched = []
    for strictness in ("strict", "standard", "lenient"):
        base.set_strictness(strictness)
        matched.append(share("match", [base.verify(str(s), Writer(s).sign(n)) for s in WRITERS for n in NEW]))
    assert matched[0] < matched[1] < matched[2]
    with pytest.raises(sigedge.InvalidInputError, match="lenient, standard, strict"):
        base.set_strictness("harsh")


def test_a_note_comes_with_results_and_can_ask_for_review(base, enrol):
    enrol(1)
    unlike = Writer(8).sign(0)
    assert base.verify("1", unlike).decision == "no_match"
    base.set_note("1", "Right wrist in plaster", always_review=True)
    checked = base.verify("1", unlike)
    assert (checked.decision, checked.note) == ("review", "Right wrist in plaster")
    assert base.identify(unlike).candidates[0].note == "Right wrist in plaster"


def test_the_explanation_marks_a_stroke_that_the_specimen_lacks(base, enrol):
    enrol(2, specimens=1)

    def pixels_of(colour, picture):
        shades = read_grey(base.explain("2", picture))
        return (abs(shades - np.dot(colour, [0.299, 0.587, 0.114])) < 1.5).sum()

    same = Writer(2).sign(0)
    height, width = same.shape
    altered = cv2.ellipse(same.copy(), (width * 3 // 4, height * 3 // 4), (50, 25), 30, 0, 300, 40, 2)
    assert pixels_of(DIFFERENCE, altered) > 1000 + 2 * pixels_of(DIFFERENCE, same)
    assert min(pixels_of(colour, Writer(2).sign(50)) for colour in (SIGNATURE, SPECIMEN)) > 1000


def test_the_explanation_does_not_mark_a_flourish_that_the_person_sometimes_makes(base):
    def flourished(number):
        picture = Writer(2).sign(number)
        height, width = picture.shape
        return cv2.ellipse(picture, (width * 3 // 4, height * 3 // 4), (50, 25), 30, 0, 300, 40, 2)

    def marked(person_id, picture):
        shades = read_grey(base.explain(person_id, picture))
        corner = shades[shades.shape[0] * 55 // 100 :, shades.shape[1] * 60 // 100 :]
        return (abs(corner - np.dot(DIFFERENCE, [0.299, 0.587, 0.114])) < 1.5).sum()

    base.enrol("never", map(Writer(2).sign, range(4)))
    base.enrol("always", map(flourished, range(4)))
    base.enrol("sometimes", [Writer(2).sign(0), Writer(2).sign(1), flourished(2), flourished(3)])
    for unlike, picture in [("never", flourished(50)), ("always", Writer(2).sign(50))]:
        assert marked(unlike, picture) > 1000 + 4 * marked("sometimes", picture)


def test_a_felt_pen_is_thinned_to_a_ballpoint(base, enrol):
    enrol(*WRITERS, specimens=5)
    nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    fine = [base.verify(str(seed), Writer(seed).sign(50)).score for seed in WRITERS]
    thick = [base.verify(str(seed), cv2.erode(Writer(seed).sign(50), nib)).score for seed in WRITERS]
    assert np.median(np.subtract(fine, thick)) < 3
