import pytest

from sigedge import InvalidInputError, NotAllowedError
from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag
from sigedge.counter.figures import SlipFigures
from sigedge.counter.stacks import StackView
from sigedge.roles import Role, Staff
from support.bank import (
    ADMIN,
    CLERK,
    COLLEAGUE,
    STRANGER,
    SUPERVISOR,
    A,
    B,
    accept_all,
    check,
    counted,
    load,
    now,
)


def test_above_the_set_amount_somebody_else_approves(base):
    with pytest.raises(NotAllowedError):
        service.set_approval_limit(base, SUPERVISOR, "250")
    service.set_approval_limit(base, ADMIN, "250")
    assert service.pass_slip(base, CLERK, check(base, "100", A, amount="250").slip.key).state == "passed"
    large = check(base, "100", A, amount="250.01", reference="R2", number=11)
    assert StackView("", [large]).ready == []
    with pytest.raises(NotAllowedError, match="second member"):
        service.pass_slip(base, CLERK, large.slip.key)
    with pytest.raises(NotAllowedError, match="second member"):
        CLERK.approved_by(Staff("Operator1", Role.ADMIN))
    outcome = service.pass_slip(base, CLERK.approved_by(COLLEAGUE), large.slip.key).slip.outcome
    assert (outcome.actor, outcome.approver) == ("operator1", "operator2")
    with base.reading() as db:
        named = db.execute("SELECT actor FROM events ORDER BY position DESC").fetchone()[0]
    assert named == "operator1 (approved by operator2)"
    with pytest.raises(InvalidInputError, match="already been passed"):
        service.refuse_slip(base, CLERK, large.slip.key, "Too late")


def test_an_accepted_signature_is_an_override(base):
    view = check(base, "100", STRANGER)
    accept_all(base)
    assert now(base, view).state == "needs_approval"
    with pytest.raises(NotAllowedError, match="an override needs"):
        service.pass_slip(base, SUPERVISOR, view.slip.key)


def test_a_supervisor_vouches_for_somebody_who_cannot_sign(base):
    key = service.enter_unsigned(base, CLERK, SlipFigures.of("100", "20", "R1")).slip.key
    with pytest.raises(NotAllowedError):
        service.vouch(base, CLERK, key, A, "Passport")
    with pytest.raises(InvalidInputError, match="not a signatory"):
        service.vouch(base, SUPERVISOR, key, B, "Passport")
    assert service.vouch(base, SUPERVISOR, key, A, "Passport").state == "needs_approval"


def test_a_reference_that_was_passed_takes_a_supervisors_override_with_a_reason(base):
    service.pass_slip(base, CLERK, check(base, "100", A, reference="000123").slip.key)
    again = check(base, "100", A, reference="123")
    assert again.assessment.flags == (SlipFlag.ALREADY_PASSED,)
    for approver, seen, reason, cause in (
        (SUPERVISOR, [SlipFlag.COPY], "Reversed", "already-passed"),
        (COLLEAGUE, again.assessment.flags, "Reversed", "supervisor"),
        (SUPERVISOR, again.assessment.flags, " ", "reason"),
    ):
        with pytest.raises((NotAllowedError, InvalidInputError), match=cause):
            service.pass_slip(base, CLERK.approved_by(approver), again.slip.key, seen, reason)
    assert (
        service.pass_slip(
            base, CLERK.approved_by(SUPERVISOR), again.slip.key, again.assessment.flags, "Reversed"
        ).slip.outcome.note
        == "Reversed"
    )
    assert check(base, "200", B, reference="123").state == "clear"  # another account's cheque book


def test_trying_again_does_not_wash_out_a_rejection_or_a_refusal(base):
    [doubted] = check(base, "100", STRANGER).checks
    check_service.rule(base, CLERK, doubted.key, Ruling.REJECTED, "Another hand")
    second = check(base, "100", A)
    assert second.assessment.flags == (SlipFlag.REJECTED,)
    service.refuse_slip(base, CLERK, second.slip.key, "Sent to the manager")
    check(base, "100", A)
    assert check(base, "100", A).assessment.flags == (
        SlipFlag.REFUSED_BEFORE,
        SlipFlag.REJECTED,
        SlipFlag.MANY_TRIES,
    )


def test_what_was_decided_stays_and_what_comes_to_light_is_added(base):
    passed = service.pass_slip(base, CLERK, check(base, "200", B).slip.key)
    load(base, f"200,{A},any")
    check_service.rule(base, SUPERVISOR, passed.checks[0].key, Ruling.REJECTED, "The customer denies it")
    later = now(base, passed)
    assert (later.state, later.assessment, counted(later)) == ("passed", passed.assessment, [B])
    assert later.flags_since == [SlipFlag.REJECTED]
    assert not list(faults(base.store))


def test_a_doubtful_picture_goes_with_any_signatory_who_may_have_written_it(base):
    [doubted] = check(base, "200", STRANGER).checks
    base.erase(({A, B} - {doubted.person_id}).pop())
    assert not check_service.get(base, doubted.key).has_picture


def test_erasing_a_signatory_leaves_neither_id_nor_name(base, home):
    load(base, f"{B},{B},any", f"200,{A};{B},all")  # some banks number the account by its holder
    own = service.pass_slip(
        base, SUPERVISOR, check(base, B, B).slip.key, reason="Synthetic writer B came in person"
    )
    joint = service.vouch(base, SUPERVISOR, check(base, "200", A).slip.key, B, f"Rang {B}")
    service.pass_slip(base, SUPERVISOR.approved_by(CLERK), joint.slip.key, reason=f"{B} agreed")
    service.refuse_slip(
        base, SUPERVISOR, check(base, "300", B, number=11).slip.key, "Synthetic writer B signed alone"
    )
    base.erase(B)
    held = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert A.encode() in held
    assert B.encode() not in held
    assert b"Synthetic writer B" not in held
    assert (now(base, own).state, now(base, own).slip.account) == ("passed", None)
    assert counted(now(base, joint)) == [A, None]
    assert not list(faults(base.store))


def test_above_the_limit_a_match_must_be_strict_and_two_clerks_cannot_pass_a_doubt(base, nothing_is_strict):
    assert check(base, "100", A, amount="1000").state == "clear"
    large = check(base, "100", A, amount="250,000", reference="R2", number=11)
    assert (large.state, large.checks[0].reason_code) == ("waiting", "large_amount")
    check_service.rule(base, CLERK, large.checks[0].key, Ruling.ACCEPTED, "Looks right")
    with pytest.raises(NotAllowedError, match="needs a supervisor"):
        service.pass_slip(base, CLERK.approved_by(COLLEAGUE), large.slip.key)
    assert service.pass_slip(base, CLERK.approved_by(SUPERVISOR), large.slip.key).state == "passed"


@pytest.mark.parametrize(("ruler", "doubts"), [(SUPERVISOR, None), (CLERK, "clerk")])
def test_two_clerks_pass_a_large_doubt_on_a_supervisors_or_the_admins_word(
    base, nothing_is_strict, ruler, doubts
):
    service.set_approval_limit(base, ADMIN, None, doubts)
    large = check(base, "100", A, amount="5000")
    check_service.rule(base, ruler, large.checks[0].key, Ruling.ACCEPTED, "Looks right")
    assert service.pass_slip(base, CLERK.approved_by(COLLEAGUE), large.slip.key).state == "passed"


def test_a_match_made_under_a_higher_limit_is_not_taken_for_a_strict_one(base):
    small = check(base, "100", A, amount="900")
    service.set_approval_limit(base, ADMIN, "500")
    with pytest.raises(NotAllowedError, match="not a very close match"):
        service.pass_slip(base, CLERK.approved_by(COLLEAGUE), small.slip.key)
