import numpy as np
import pytest

from sigedge.checks import service as check_service
from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag
from sigedge.counter.figures import SlipFigures
from sigedge.store.settings import LEARNING, PICTURE_DAYS
from support import scenes
from support.bank import CLERK, SUPERVISOR, A, B, accept_all, check, now, signature
from support.copying import trimmed
from support.purging import purge_as_confirmed


def test_the_same_picture_under_another_reference_flags_both_slips(base):
    first, *others = (check(base, "100", A, reference=f"R{n}", number=n) for n in range(10, 17))
    assert not [each for each in others if each.assessment.flags]
    photograph = np.rot90(scenes.desk(signature(A, 10), np.random.default_rng(0)), 2)
    copy = service.check_slip(base, CLERK, SlipFigures.of("200", "100", "R10"), photograph)
    assert [each.key for each in copy.copies] == [first.slip.key]
    assert (copy.state, now(base, first).state) == ("waiting", "flagged")
    assert "exactly the same picture" in check_service.waiting(base)[0].reason
    accept_all(base)
    assert (now(base, copy).state, now(base, copy).assessment.flags) == ("flagged", (SlipFlag.COPY,))


def test_one_of_two_signatures_lifted_from_a_passed_slip(base):
    passed = service.pass_slip(base, SUPERVISOR, check(base, "200", A, B, amount="600").slip.key)
    assert check(base, "200", B, reference="R2").assessment.flags == (SlipFlag.COPY,)
    assert now(base, passed).flags_since == [SlipFlag.COPY]


def test_capturing_a_slip_again_is_no_copy(base):
    check(base, "100", A, amount="10", reference="ab 01")
    assert check(base, "100", A, amount="100", reference="AB-1").state == "clear"


@pytest.mark.parametrize("is_purged", [False, True])
def test_a_passed_cheques_signature_is_known_when_trimmed_onto_a_new_cheque(base, days_later, is_purged):
    lifted = trimmed(signature(A, 10), share=0.05)
    with base.changing() as changes:  # or the cheque's signature would become a specimen
        changes.set_setting(LEARNING, "off")
    passed = service.pass_slip(base, CLERK, check(base, "100", A).slip.key)
    if is_purged:
        days_later(int(PICTURE_DAYS.default) + 1)
        assert purge_as_confirmed(base) == 1
    assert base.verify(A, lifted).decision == "match"
    copy = service.check_slip(base, CLERK, SlipFigures.of("100", "400", "R2"), lifted)
    assert (copy.state, copy.assessment.flags) == ("waiting", (SlipFlag.COPY,))
    assert now(base, passed).flags_since == [SlipFlag.COPY]
    assert check(base, "100", A, number=11, reference="R3").state == "clear"
    assert check(base, "100", A, number=12).assessment.flags == (SlipFlag.ALREADY_PASSED,)


def test_a_passed_cheque_is_no_copy_of_the_specimen_that_it_gave(base):
    service.pass_slip(base, CLERK, check(base, "100", A).slip.key)
    assert base.verify(A, signature(A, 10)).reason_code == "copy"
    again, lifted = check(base, "100", A), check(base, "100", A, reference="R2")
    assert (again.state, again.assessment.flags) == ("flagged", (SlipFlag.ALREADY_PASSED,))
    assert (lifted.state, lifted.assessment.flags) == ("waiting", (SlipFlag.COPY,))


def test_a_voided_slip_can_be_checked_again_but_its_signature_cannot_move(base):
    service.void_slip(
        base, SUPERVISOR, service.pass_slip(base, CLERK, check(base, "100", A).slip.key).slip.key, "45"
    )
    assert check(base, "100", A, amount="450").state == "clear"
    assert check(base, "100", A, reference="R2").assessment.flags == (SlipFlag.COPY,)


def test_a_signature_lifted_from_the_kiosk_goes_to_review(base):
    assert check_service.check(base, CLERK, signature(A, 10)).decision == "match"
    lifted = check(base, "100", A)
    assert (lifted.state, lifted.checks[0].reason_code, lifted.copies) == ("waiting", "reused", [])
