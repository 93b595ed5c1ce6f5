"""Where a slip stands, in plain words, the same on the screen, at the terminal and in the report."""

from sigedge.counter.assessment import Ineligibility, SignatureStatus, SlipFlag, SlipState
from sigedge.counter.slips import SlipView
from sigedge.language import N_, _

STATES = {
    SlipState.CLEAR: N_("Mandate met"),
    SlipState.NEEDS_APPROVAL: N_("Needs approval"),
    SlipState.FLAGGED: N_("Flagged"),
    SlipState.WAITING: N_("Needs review"),
    SlipState.NOT_MET: N_("Mandate not met"),
    SlipState.PASSED: N_("Passed"),
    SlipState.REFUSED: N_("Refused"),
    SlipState.REPLACED: N_("Captured again"),
}
FLAGS = {
    SlipFlag.COPY: N_("The very same signature picture is on a slip with another reference."),
    SlipFlag.ALREADY_PASSED: N_("This reference has already been passed on this account."),
    SlipFlag.REFUSED_BEFORE: N_("This reference has been refused on this account before."),
    SlipFlag.REJECTED: N_("Staff have rejected a signature under this reference."),
    SlipFlag.MANY_TRIES: N_("This reference has been captured more than three times."),
    SlipFlag.CLOCK: N_("The clock is in doubt, so the mandate's dates could not be checked."),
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
    Ineligibility.NOT_YET: N_("not yet in force"),
}
FAILED_BEFORE = N_("Another capture under this reference had a signature that did not match.")
_MET = {
    SlipState.CLEAR: N_("It can be passed."),
    SlipState.FLAGGED: N_("The mandate is met, but only a supervisor's override can pass it."),
}


def summary(view: SlipView) -> str:
    """What was decided, or else what stands in the way."""
    assessment = view.assessment
    if outcome := view.slip.outcome:
        if outcome.approver:
            return _("By %(actor)s, approved by %(second)s.", actor=outcome.actor, second=outcome.approver)
        return _("By %(actor)s.", actor=outcome.actor)
    if assessment.state == SlipState.NEEDS_APPROVAL and assessment.is_override:
        return _("The mandate is met by an override, which takes a second approval.")
    if assessment.state == SlipState.NEEDS_APPROVAL:
        return _("The mandate is met, but this amount takes a second approval.")
    return _(_MET[assessment.state]) if assessment.state in _MET else shortfall(view)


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
        line.person_id or ""
        for line in count.lines
        if not (line.ineligibility or line.counts or line.is_waiting)
    ]
    missing = count.missing - (waiting := sum(line.is_waiting for line in count.lines))
    if len(unsigned) < missing:
        return _("It takes %(needed)d, and too few of the signatories can sign today.", needed=count.needed)
    words = _("Missing: %(ids)s.") if len(unsigned) == missing else _("Missing: any %(missing)d of %(ids)s.")
    also = f" {_('What is signed needs review too.')}" if waiting else ""
    return words % {"missing": missing, "ids": ", ".join(unsigned)} + also


def signatures(view: SlipView) -> list[str]:
    """A few words on each signatory for this amount."""
    return [
        f"{line.person_id or 'Somebody'}: {SIGNED[line.signed]}"
        + (f" ({INELIGIBLE[line.ineligibility]})" if line.ineligibility else "")
        for line in view.assessment.count.lines
    ] + [f"{check.person_id}: signed, but not a signatory for this amount today" for check in view.outsiders]


def remarks(view: SlipView) -> list[str]:
    """All else that somebody who reads of the slip should know."""
    slip = view.slip
    found = [
        slip.problem,
        FAILED_BEFORE if view.failed_before else None,
        *(FLAGS[flag] for flag in view.assessment.flags),
        *(f"Since it was passed: {FLAGS[flag]}" for flag in view.flags_since),
        *(f"Same picture: {each.reference} on {each.account}, {each.day}." for each in view.copies),
        "The clock was in doubt when it was captured." if slip.clock_in_doubt else None,
        f"Note: {slip.outcome.note}" if slip.outcome and slip.outcome.note else None,
    ]
    return list(filter(None, found))
