import cv2
import numpy as np
import pytest
from PIL import Image

import sigedge
from sigedge.imaging.decoding import encode_png, read_pages
from sigedge.matching.upkeep import LATEST_KEPT, MOST_SPECIMENS
from sigedge.synthetic import Writer

BLANK = np.full((300, 600), 240, np.uint8)
OWNER, OTHER = Writer(2), Writer(8)


def statuses(base, person_id):
    return [specimen.status for specimen in base.specimens(person_id)]


def test_enrolling_again_adds_to_the_person(base):
    assert base.enrol("7", [OWNER.sign(0), OWNER.sign(1)]) == []
    assert base.enrol("7", [OWNER.sign(2)], name="Synthetic writer").added == 1
    assert [(p.person_id, p.name, p.specimens) for p in base.people()] == [("7", "Synthetic writer", 3)]


def test_the_same_picture_twice_adds_nothing(base):
    picture = OWNER.sign(0)
    assert base.enrol("7", [picture, picture]).added == 1
    again = base.enrol("7", [encode_png(picture), np.pad(picture, 30, constant_values=255)])
    assert again.added == 0
    assert all("repeats" in warning for warning in again)
    assert base.person("7").specimens == 1


def test_usable_images_go_in_beside_unusable_ones(base):
    enrolment = base.enrol("7", [b"", OWNER.sign(0), BLANK])
    assert (enrolment.added, list(enrolment.rejected), len(enrolment)) == (1, [0, 2], 2)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ([], "from 1"),
        ([BLANK], "No signature"),
        ([b"text"], "not a"),
        ([encode_png(OWNER.sign(0))[:900]], "damaged"),
    ],
)
def test_with_no_usable_image_nothing_changes(base, images, cause):
    with pytest.raises(sigedge.SigedgeError, match=cause):
        base.enrol("7", images)
    assert base.people() == []


@pytest.mark.parametrize("person_id", ["", "  ", "a\0b", "x" * 65, "\udcff", None])
def test_unusable_ids_are_refused(base, person_id):
    with pytest.raises(sigedge.InvalidInputError):
        base.enrol(person_id, [OWNER.sign(0)])


def test_an_id_has_one_spelling(base):
    base.enrol(" e\u03011 ", [OWNER.sign(0)])
    assert base.person("\u00e91").specimens == 1


def test_a_mistyped_id_neither_renames_nor_lets_another_hand_match(base):
    base.enrol("7", map(OWNER.sign, range(3)), name="The owner")
    enrolment = base.enrol("7", map(OTHER.sign, range(5)), name="Another")
    assert (enrolment.held, base.person("7").name) == (5, "The owner")
    for number in range(50, 55):
        for result in (base.verify("7", OTHER.sign(number)), base.identify(OTHER.sign(number))):
            assert (result.decision, "confirm" in result.reason) == ("review", True)


def test_staff_can_confirm_held_specimens_and_retire_others(base):
    base.enrol("7", [OWNER.sign(0)])
    base.enrol("7", map(OTHER.sign, range(5)))
    first, *held = base.specimens("7")
    for specimen in held:
        base.confirm("7", specimen.key)
    base.retire("7", first.key)
    assert statuses(base, "7") == ["retired", *["active"] * 5]
    assert "match" in [base.verify("7", OTHER.sign(number)).decision for number in range(50, 55)]
    assert base.verify("7", OWNER.sign(50)).decision == "no_match"


def test_the_last_specimen_stays(base):
    base.enrol("7", [OWNER.sign(0)])
    with pytest.raises(sigedge.InvalidInputError, match="last specimen"):
        base.retire("7", base.specimens("7")[0].key)


def test_the_odd_one_out_is_held_wherever_it_comes(base):
    base.enrol("7", [OTHER.sign(0), OWNER.sign(0), OWNER.sign(1)])
    assert statuses(base, "7") == ["held", "active", "active"]


def test_of_two_that_disagree_neither_is_trusted(base):
    base.enrol("7", [OTHER.sign(0), OWNER.sign(0)])
    assert statuses(base, "7") == ["held", "held"]


@pytest.mark.parametrize("numbers", [[0], [50, 51]])
def test_a_lookalike_of_somebody_enrolled_is_pointed_out(base, numbers):
    base.enrol("first", map(OWNER.sign, range(5)))
    assert any(
        "looks like that of first" in warning for warning in base.enrol("second", map(OWNER.sign, numbers))
    )


def test_past_the_limit_the_latest_and_the_best_are_kept(base):
    base.enrol("7", [OWNER.sign(0), OWNER.imitate(0), *map(OWNER.sign, range(1, MOST_SPECIMENS + 2))])
    kept = statuses(base, "7")
    assert base.person("7").specimens == kept.count("active") == MOST_SPECIMENS
    assert kept[1] == "retired"
    assert kept[-LATEST_KEPT:] == ["active"] * LATEST_KEPT


def test_a_single_loop_is_too_simple_to_be_safe(base):
    along = np.linspace(-2.6, 2.6, 200)
    points = np.column_stack([250 + 60 * along - 130 * np.sin(along), 150 - 80 * np.cos(along)])
    loop = cv2.polylines(np.full((300, 500), 255, np.uint8), [points.astype(np.int32)], False, 30, 2)
    assert [warning.concern for warning in base.enrol("7", loop)] == ["too_simple"]


@pytest.mark.parametrize("pages", [["owner", "other"], ["blank", "owner"]])
def test_of_a_stack_only_the_page_that_was_used_is_kept(base, tmp_path, pages):
    pictures = {"owner": OWNER.sign(0), "other": OTHER.sign(0), "blank": BLANK}
    first, second = (Image.fromarray(pictures[page]) for page in pages)
    first.save(stack := tmp_path / "stack.tif", save_all=True, append_images=[second])
    base.enrol("7", stack)
    (kept,) = read_pages(base.specimen_image(base.specimens("7")[0].key))
    assert np.array_equal(kept, pictures["owner"])


@pytest.mark.parametrize("turns", [(0, 2, 0), (2, 0, 0), (0, 0, 2, 2), (1, 0, 3, 0)])
def test_slips_put_down_the_other_way_are_stored_upright(base, turns):
    upright = [OWNER.sign(number) for number in range(len(turns))]
    assert base.enrol("7", map(np.rot90, upright, turns)) == []
    for specimen, picture in zip(base.specimens("7"), upright, strict=True):
        assert np.array_equal(*read_pages(base.specimen_image(specimen.key)), picture)


def test_a_real_signature_is_never_left_in_use_upside_down(base, real_data):
    """About one in ten of them agrees with its fellows even so, if faintly."""
    for writer in [each for folder in real_data.iterdir() for each in sorted(folder.glob("*/genuine"))[:8]]:
        *upright, last = sorted(writer.iterdir())[:3]
        [page] = read_pages(last)
        offers = base.measure("7", [*upright, np.rot90(page, 2)])
        is_righted = np.array_equal(*read_pages(offers.usable[2].file), page)
        assert is_righted or offers.screening.statuses[2] == "held", writer


def test_further_slips_are_laid_as_the_enrolled_ones_lie(base):
    base.enrol("7", map(OWNER.sign, range(3)))
    assert base.enrol("7", [np.rot90(OWNER.sign(number), 2) for number in (3, 4)]) == []
    assert np.array_equal(*read_pages(base.specimen_image(base.specimens("7")[3].key)), OWNER.sign(3))


def test_a_turned_file_is_still_known_as_the_file_that_was_given(base, tmp_path):
    inverted = encode_png(np.rot90(OWNER.sign(2), 2))
    assert base.enrol("7", [OWNER.sign(0), OWNER.sign(1), inverted, inverted]).added == 3
    assert base.enrol("7", inverted).added == 0
    with sigedge.CaseBase(tmp_path / "other") as other:
        other.enrol("7", inverted)
        assert other.specimens("7")[0].key == base.specimens("7")[2].key


def test_images_measured_before_somebody_took_the_id_are_compared_with_theirs(base):
    offers = base.measure("7", map(OTHER.sign, range(3)))
    assert base.appraise("7", offers).held == base.head_count() == 0
    base.enrol("7", map(OWNER.sign, range(3)))
    assert base.enrol("7", offers).held == 3
