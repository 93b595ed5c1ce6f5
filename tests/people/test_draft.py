import numpy as np
import pytest

from sigedge import InvalidInputError, NoSignatureError, NotAllowedError
from sigedge.audit.chain import faults
from sigedge.matching.upkeep import MOST_SPECIMENS
from sigedge.people import service
from sigedge.people.consent import Means
from sigedge.people.profiles import search
from sigedge.people.specimens import additions, undo_addition
from sigedge.roles import Role, Staff
from sigedge.store import records
from sigedge.synthetic import Writer
from support import letters
from support.sheets import signed_sheet

OWNER, OTHER = Writer(2), Writer(8)
OPERATOR, SUPERVISOR = Staff("operator1", Role.OPERATOR), Staff("supervisor1", Role.SUPERVISOR)


def drafted(base, *pictures, by=OPERATOR):
    taken = service.holder_of(base, "0042")
    draft = (
        service.begin_adding(base, by, taken.key)
        if taken
        else service.begin_draft(base, by, "0042", "Synthetic writer 2")
    )
    for picture in pictures:
        draft.add(picture)
    return draft


def save(base, draft, by=OPERATOR):
    return service.save_draft(base, by, draft, Means.IN_PERSON).enrolment


def statuses(base):
    return [specimen.status for specimen in base.specimens("0042")]


def undo(base, key=None):
    with base.changing() as changes:
        undo_addition(changes, records.key_of(changes.db, "0042"), key)


def test_the_odd_one_is_retaken_before_anything_is_stored(base):
    draft = drafted(base, OTHER.sign(0), OWNER.sign(0), OWNER.sign(1))
    assert draft.disagreeing == [1]
    draft.remove(1)
    with pytest.raises(InvalidInputError, match="At least three"):
        save(base, draft)
    draft.add(np.rot90(OWNER.sign(2), 2))
    assert (draft.disagreeing, base.head_count()) == ([], 0)
    assert save(base, draft) == []
    with base.reading() as db:
        [found] = search(db)
    assert (found.person.specimens, found.consent.means, found.consent.taken_by) == (
        3,
        "in_person",
        "operator1",
    )


def test_the_same_signing_and_blank_paper_do_not_count(base):
    draft = drafted(base, OWNER.sign(0))
    assert "repeats" in draft.add(np.pad(OWNER.sign(0), 30, constant_values=255))[0]
    with pytest.raises(NoSignatureError):
        draft.add(np.full((300, 600), 255, np.uint8))
    assert len(draft.offers) == 1


def test_a_lookalike_is_named_before_saving(base):
    base.enrol("first", map(OWNER.sign, range(5)))
    assert drafted(base, OWNER.sign(50)).appraisal.lookalike == "first"


def test_an_id_taken_meanwhile_gains_nothing(base):
    draft = drafted(base, *map(OWNER.sign, range(3)))
    base.enrol("0042", OTHER.sign(0))
    with pytest.raises(InvalidInputError, match="person with this ID is not the same"):
        save(base, draft)
    assert statuses(base) == ["active"]


def test_adding_takes_a_supervisor_and_does_not_bring_back_somebody_erased(base):
    base.enrol("0042", OWNER.sign(9))
    with pytest.raises(NotAllowedError, match="supervisor"):
        drafted(base)
    draft = drafted(base, *map(OWNER.sign, range(3)), by=SUPERVISOR)
    base.erase("0042")
    with pytest.raises(InvalidInputError, match="person with this ID is not the same"):
        save(base, draft, SUPERVISOR)


def test_of_a_sheets_six_the_five_that_agree_are_kept(base):
    draft = drafted(base, signed_sheet("0042", [OTHER.sign(0), *map(OWNER.sign, range(5))]))
    assert (list(draft.offers), draft.disagreeing) == ([2, 3, 4, 5, 6], [])
    with pytest.raises(InvalidInputError, match="enough"):
        draft.add(OWNER.sign(9))


def test_somebody_elses_sheet_is_refused(base):
    with pytest.raises(InvalidInputError, match="printed for another ID"):
        drafted(base, signed_sheet("42", [OWNER.sign(0)]))


def test_undoing_an_addition_brings_back_what_it_displaced(base):
    base.enrol("0042", map(OWNER.sign, range(MOST_SPECIMENS - 1)))
    before = statuses(base)
    added = save(base, drafted(base, *map(OWNER.sign, range(50, 53)), by=SUPERVISOR), SUPERVISOR)
    assert statuses(base)[: len(before)].count("retired") == 2
    with base.reading() as db:
        assert [each.made_by for each in additions(db, records.key_of(db, "0042"))] == ["supervisor1"]
    undo(base, added.addition)
    assert statuses(base) == before + ["retired"] * 3
    with pytest.raises(InvalidInputError, match="no addition"):
        undo(base, added.addition)
    assert not list(faults(base.store))


def test_an_undone_hand_no_longer_matches_but_the_last_specimens_stay(base):
    base.enrol("0042", OWNER.sign(0))
    base.enrol("0042", map(OTHER.sign, range(5)))
    first, *added = (specimen.key for specimen in base.specimens("0042"))
    for key in added:
        base.confirm("0042", key)
    base.retire("0042", first)
    with pytest.raises(InvalidInputError, match="last specimen"):
        undo(base)
    base.confirm("0042", first)
    assert base.verify("0042", OTHER.sign(50)).decision != "no_match"
    undo(base)
    assert base.verify("0042", OTHER.sign(50)).decision == "no_match"


def test_staff_pick_the_signature_from_a_letter_with_other_handwriting(base):
    draft = drafted(base, letters.with_a_flourish(OWNER.sign(0)))
    assert (draft.unsure, draft.disagreeing) == ([1], [])
    draft.answer(1, is_signature=False)
    draft.answer(2, is_signature=True)
    with pytest.raises(InvalidInputError, match="already answered"):
        draft.answer(2, is_signature=False)
    for number in (1, 2):
        draft.add(OWNER.sign(number))
    save(base, draft)
    assert statuses(base) == ["active"] * 3
