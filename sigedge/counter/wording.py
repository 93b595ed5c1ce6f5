"""Where a slip stands, in plain words, the same on the screen, at the terminal and in the report."""

from decimal import Decimal
from typing import NamedTuple

from sigedge.checks.records import Ruling
from sigedge.counter.assessment import Ineligibility, SignatureStatus, SlipFlag, SlipState
from sigedge.counter.mandates import Period
from sigedge.counter.mandates import in_words as in_words
from sigedge.counter.slips import Slip, SlipOutcome, SlipView
from sigedge.language import N_, _
from sigedge.results import Decision
from sigedge.text import with_stops, written_amount

STATES = {
    SlipState.CLEAR: N_("Mandate met"),
    SlipState.NEEDS_APPROVAL: N_("Needs approval"),
    SlipState.FLAGGED: N_("Flagged"),
    SlipState.WAITING: N_("Needs review"),
    SlipState.NOT_MET: N_("Mandate not met"),
    SlipState.PASSED: N_("Passed"),
    SlipState.REFUSED: N_("Refused"),
    SlipState.REPLACED: N_("Replaced"),
    SlipState.VOIDED: N_("Voided"),
    SlipState.UNDECIDED: N_("Undecided"),
}
FLAGS = {
    SlipFlag.COPY: N_("Exactly the same signature picture is on a slip with another reference."),
    SlipFlag.ALREADY_PASSED: N_("This reference has already been passed on this account."),
    SlipFlag.REFUSED_BEFORE: N_("This reference has been refused on this account before."),
    SlipFlag.REJECTED: N_("Staff have rejected a signature under this reference."),
    SlipFlag.MANY_TRIES: N_("This reference has been captured more than three times."),
    SlipFlag.MISPLACED: N_(
        "The printed reference suggests that this paper belongs to another row of the list."
    ),
    SlipFlag.CLOCK: N_("The clock may be wrong, so the mandate's dates could not be checked."),
    SlipFlag.RIVAL_MANDATE: N_("Two devices set different mandates for this account."),
    SlipFlag.OUTDATED_MANDATE: N_(
        "A new mandate for this account could not be read, so this may be an old one."
    ),
}
SIGNED = {
    SignatureStatus.NO: N_("not signed"),
    SignatureStatus.REJECTED: N_("rejected"),
    SignatureStatus.UNLIKE: N_("not like the specimens"),
    SignatureStatus.DOUBTFUL: N_("to review"),
    SignatureStatus.ACCEPTED: N_("accepted by staff"),
    SignatureStatus.MATCHED: N_("matches"),
}
INELIGIBLE = {
    Ineligibility.ERASED: N_("erased"),
    Ineligibility.UNENROLLED: N_("not enrolled"),
    Ineligibility.DISPUTED: N_("ID disputed"),
    Ineligibility.SUSPENDED: N_("suspended"),
    Ineligibility.EXPIRED: N_("expired"),
    Ineligibility.NOT_YET: N_("not valid yet"),
}
_ADVICE = {
    Decision.MATCH: N_("The result was “match”."),
    Decision.REVIEW: N_("The result was “review”."),
    Decision.NO_MATCH: N_("The result was “no match”."),
}
FAILED_BEFORE = N_("An earlier picture of this reference had a signature that did not match.")
_MET = {
    SlipState.CLEAR: N_("It can be passed."),
    SlipState.FLAGGED: N_("The mandate is met, but only a supervisor's override can pass it."),
}


class WordedRuling(NamedTuple):
    person_id: str
    advice: str
    ruling: str
    actor: str
    reason: str

    def __str__(self) -> str:
        return f"{self.person_id}: {self.advice} {self.ruling} by {self.actor}: {self.reason}"


def summary(view: SlipView) -> str:
    """What was decided, or else what stands in the way."""
    assessment = view.assessment
    if (outcome := view.slip.outcome) and outcome.void:
        return f"{_('By %(actor)s.', actor=outcome.void.actor)} {_once_passed(outcome)}"
    if outcome:
        return _decided_by(outcome)
    if view.state == SlipState.UNDECIDED:
        return _("Carried over to the next day.")
    if assessment.state == SlipState.NEEDS_APPROVAL and assessment.needs_supervisor:
        return _("For this amount, a supervisor must approve a signature that is not a very close match.")
    if assessment.state == SlipState.NEEDS_APPROVAL and assessment.is_override:
        return _("The mandate is met by an override. A second member of staff must approve it.")
    if assessment.state == SlipState.NEEDS_APPROVAL:
        return _("The mandate is met. A second member of staff must approve this amount.")
    return _(_MET[assessment.state]) if assessment.state in _MET else shortfall(view)


def _decided_by(outcome: SlipOutcome) -> str:
    if outcome.approver:
        return _("By %(actor)s, approved by %(second)s.", actor=outcome.actor, second=outcome.approver)
    return _("By %(actor)s.", actor=outcome.actor)


def _once_passed(outcome: SlipOutcome) -> str:
    facts = {"day": outcome.day, "actor": outcome.actor, "second": outcome.approver}
    if outcome.approver:
        return _("It was passed on %(day)s by %(actor)s, approved by %(second)s.", **facts)
    return _("It was passed on %(day)s by %(actor)s.", **facts)


def shortfall(view: SlipView) -> str:
    count = view.assessment.count
    if not view.account:
        return _("There is no such account.")
    if not view.account.mandate.terms:
        return _("The account is closed.")
    if not view.assessment.rule:
        return _("No rule of the mandate covers this amount today.")
    if count.could_be_met:
        return _("Compare the doubtful signatures with the specimens.")
    unsigned = [
        f"{name} ({line.person_id})" if (name := view.name_of(line.person_id)) else line.person_id or ""
        for line in count.lines
        if not (line.ineligibility or line.counts or line.is_waiting)
    ]
    missing = count.missing - (waiting := sum(line.is_waiting for line in count.lines))
    if len(unsigned) < missing:
        return _(
            "Signatures needed: %(needed)d. Too few of the signatories can sign today.", needed=count.needed
        )
    words = _("Missing: %(ids)s.") if len(unsigned) == missing else _("Missing: any %(missing)d of %(ids)s.")
    also = f" {_('The signatures that are there also need review.')}" if waiting else ""
    return words % {"missing": missing, "ids": ", ".join(unsigned)} + also


def signatures(view: SlipView) -> list[str]:
    """A few words on each signatory for this amount."""
    return [
        f"{line.person_id or _('Somebody')}: {_(SIGNED[line.signed])}"
        + (f", {band.words.lower()}" if (band := view.band_of(line.person_id)) else "")
        + (f" ({_(INELIGIBLE[line.ineligibility])})" if line.ineligibility else "")
        for line in view.assessment.count.lines
    ] + [
        _("%(id)s: signed, but not a signatory for this amount today", id=check.person_id)
        for check in view.outsiders
    ]


def overrides(view: SlipView) -> list[WordedRuling]:
    """Every ruling on each signature that staff accepted, rejected or vouched for."""
    return [
        WordedRuling(
            check.person_id or "",
            f"{_(_ADVICE[check.decision])} {_(check.reason)}"
            if check.decision
            else _("No signature was checked."),
            _("Confirmed") if not (check.decision or at) else made.ruling.words,
            made.actor,
            made.reason,
        )
        for check in view.checks
        if any(made.ruling != Ruling.TRY_AGAIN for made in view.rulings[check.key])
        for at, made in enumerate(view.rulings[check.key])
    ]


def other_place(slip: Slip) -> str | None:
    if not slip.other_place:
        return None
    if slip.is_misplaced:
        return _("Compare it with the slip at place %(number)d.", number=slip.other_place)
    return _("Its printed reference moved this paper here from place %(number)d.", number=slip.other_place)


def remarks(view: SlipView) -> list[str]:
    """All else that somebody who reads of the slip should know."""
    slip, wrong, void = view.slip, view.corrected, view.slip.outcome and view.slip.outcome.void
    found = [
        _(slip.problem or ""),
        _corrected_from(wrong) if wrong else None,
        _(FAILED_BEFORE) if view.failed_before else None,
        *(_(FLAGS[flag]) for flag in view.assessment.flags),
        other_place(slip),
        *(_("Since it was passed: %(flag)s", flag=_(FLAGS[flag])) for flag in view.flags_since),
        *(
            _(
                "Same picture: %(reference)s on %(account)s, %(day)s.",
                reference=each.reference,
                account=each.account,
                day=each.day,
            )
            for each in view.copies
        ),
        _("The clock may have been wrong when it was captured.") if slip.clock_in_doubt else None,
        _("Note: %(note)s", note=slip.outcome.note) if slip.outcome and slip.outcome.note else None,
        _("Voided because: %(reason)s", reason=void.reason) if void and void.reason else None,
    ]
    return with_stops(list(filter(None, found)))


def _corrected_from(slip: Slip) -> str:
    account = slip.account or _("no account")
    return _(
        "Corrected from %(reference)s on %(account)s for %(amount)s.",
        reference=slip.reference,
        account=account,
        amount=written_amount(slip.amount),
    )


def plain_amount(amount: Decimal) -> str:
    """For programs."""
    return written_amount(amount).replace(",", "")


def days(period: Period) -> str:
    return str(period.ends) if period.starts == period.ends else f"{period.starts} to {period.ends}"
