import pytest

from sigedge import InvalidInputError, NotAllowedError
from sigedge.audit.chain import faults
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter.amounts import parse_amount
from sigedge.counter.approval import set_approval_above
from sigedge.counter.grounds import Flag
from sigedge.counter.slips import Entry
from sigedge.counter.teller import Teller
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
        set_approval_above(base, parse_amount("250"), SUPERVISOR)
    set_approval_above(base, parse_amount("250"), ADMIN)
    teller = Teller(base, CLERK)
    assert teller.pass_slip(check(base, "100", A, amount="250").slip.key).state == "passed"
    key = check(base, "100", A, amount="250.01", reference="R2", number=11).slip.key
    assert teller.pass_clear([key]) == 0
    for nobody_else in (None, Staff("Operator1", Role.ADMIN)):
        with pytest.raises(NotAllowedError, match="second member"):
            teller.pass_slip(key, nobody_else)
    assert teller.pass_slip(key, COLLEAGUE).slip.outcome.approver == "operator2"
    with pytest.raises(InvalidInputError, match="already been passed"):
        teller.refuse(key, "Too late")


def test_an_accepted_signature_is_an_override(base):
    standing = check(base, "100", STRANGER)
    accept_all(base)
    assert now(base, standing).state == "needs_approval"
    with pytest.raises(NotAllowedError, match="an override takes"):
        Teller(base, SUPERVISOR).pass_slip(standing.slip.key)


def test_a_supervisor_vouches_for_somebody_who_cannot_sign(base):
    key = Teller(base, CLERK).enter_unsigned(Entry.of("100", "20", "R1")).slip.key
    with pytest.raises(NotAllowedError):
        Teller(base, CLERK).vouch(key, A, "Passport")
    with pytest.raises(InvalidInputError, match="not a signatory"):
        Teller(base, SUPERVISOR).vouch(key, B, "Passport")
    assert Teller(base, SUPERVISOR).vouch(key, A, "Passport").state == "needs_approval"


def test_a_reference_that_was_passed_takes_a_supervisors_override_with_a_reason(base):
    teller = Teller(base, CLERK)
    teller.pass_slip(check(base, "100", A, reference="000123").slip.key)
    again = check(base, "100", A, reference="123")
    assert again.grounds.flags == (Flag.ALREADY_PASSED,)
    for approver, seen, reason, cause in (
        (SUPERVISOR, [Flag.COPY], "Reversed", "already-passed"),
        (COLLEAGUE, again.grounds.flags, "Reversed", "supervisor"),
        (SUPERVISOR, again.grounds.flags, " ", "reason"),
    ):
        with pytest.raises((NotAllowedError, InvalidInputError), match=cause):
            teller.pass_slip(again.slip.key, approver, seen, reason)
    assert (
        teller.pass_slip(again.slip.key, SUPERVISOR, again.grounds.flags, "Reversed").slip.outcome.note
        == "Reversed"
    )
    assert check(base, "200", B, reference="123").state == "clear"  # another account's cheque book


def test_trying_again_does_not_wash_out_a_rejection_or_a_refusal(base):
    [doubted] = check(base, "100", STRANGER).checks
    check_service.rule(base, CLERK, doubted.key, Ruling.REJECTED, "Another hand")
    second = check(base, "100", A)
    assert second.grounds.flags == (Flag.REJECTED,)
    Teller(base, CLERK).refuse(second.slip.key, "Sent to the manager")
    check(base, "100", A)
    assert check(base, "100", A).grounds.flags == (Flag.REFUSED_BEFORE, Flag.REJECTED, Flag.MANY_TRIES)


def test_what_was_decided_stays_and_what_comes_to_light_is_added(base):
    passed = Teller(base, CLERK).pass_slip(check(base, "200", B).slip.key)
    load(base, f"200,{A},any")
    check_service.rule(base, SUPERVISOR, passed.checks[0].key, Ruling.REJECTED, "The customer denies it")
    later = now(base, passed)
    assert (later.state, later.grounds, counted(later)) == ("passed", passed.grounds, [B])
    assert later.flags_since == [Flag.REJECTED]
    assert not list(faults(base.store))


def test_a_doubtful_picture_goes_with_any_signatory_who_may_have_written_it(base):
    [doubted] = check(base, "200", STRANGER).checks
    base.erase(({A, B} - {doubted.person_id}).pop())
    assert not check_service.get(base, doubted.key).has_picture


def test_erasing_a_signatory_leaves_neither_id_nor_name(base, home):
    load(base, f"{B},{B},any", f"200,{A};{B},all")  # some banks number the account by its holder
    teller = Teller(base, SUPERVISOR)
    own = teller.pass_slip(check(base, B, B).slip.key, reason="Synthetic writer B came in person")
    joint = teller.vouch(check(base, "200", A).slip.key, B, f"Rang {B}")
    teller.pass_slip(joint.slip.key, CLERK, reason=f"{B} agreed")
    teller.refuse(check(base, "300", B, number=11).slip.key, "Synthetic writer B signed alone")
    base.erase(B)
    held = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert A.encode() in held
    assert B.encode() not in held
    assert b"Synthetic writer B" not in held
    assert (now(base, own).state, now(base, own).slip.account) == ("passed", None)
    assert counted(now(base, joint)) == [A, None]
    assert not list(faults(base.store))
