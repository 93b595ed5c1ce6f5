import numpy as np

from sigedge.checks import pictures
from sigedge.checks import service as check_service
from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag
from sigedge.counter.figures import SlipFigures
from sigedge.store import events
from sigedge.store.settings import PICTURE_DAYS
from support import scenes
from support.bank import CLERK, SUPERVISOR, A, B, accept_all, check, now, signature


def test_the_same_picture_under_another_reference_flags_both_slips(base):
    first, *others = (check(base, "100", A, reference=f"R{n}", number=n) for n in range(10, 17))
    assert not [each for each in others if each.assessment.flags]
    photograph = np.rot90(scenes.desk(signature(A, 10), np.random.default_rng(0)), 2)
    copy = service.check_slip(base, CLERK, SlipFigures.of("200", "100", "R10"), photograph)
    assert [each.key for each in copy.copies] == [first.slip.key]
    assert (copy.state, now(base, first).state) == ("waiting", "flagged")
    assert "very same picture" in check_service.waiting(base)[0].reason
    accept_all(base)
    assert (now(base, copy).state, now(base, copy).assessment.flags) == ("flagged", (SlipFlag.COPY,))


def test_one_of_two_signatures_lifted_from_a_passed_slip(base):
    passed = service.pass_slip(base, SUPERVISOR, check(base, "200", A, B, amount="600").slip.key)
    assert check(base, "200", B, reference="R2").assessment.flags == (SlipFlag.COPY,)
    assert now(base, passed).flags_since == [SlipFlag.COPY]


def test_capturing_a_slip_again_is_no_copy(base):
    check(base, "100", A, amount="10", reference="ab 01")
    assert check(base, "100", A, amount="100", reference="AB-1").state == "clear"


def test_a_purged_picture_is_no_longer_compared_but_its_reference_is_still_known(base, days_later):
    service.pass_slip(base, CLERK, check(base, "100", A).slip.key)
    days_later(int(PICTURE_DAYS.default) + 1)
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
        pictures.purge(changes)
        assert changes.db.table("ink_prints").count == 0
    assert check(base, "100", A, reference="R2").assessment.flags == ()
    assert check(base, "100", A, number=11).assessment.flags == (SlipFlag.ALREADY_PASSED,)
