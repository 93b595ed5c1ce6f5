"""The choices that commands and pages offer, and their words. It loads nothing slow, for `--help`."""

from enum import StrEnum

from sigedge.language import N_
from sigedge.people.consent import Means
from sigedge.results import Origin


class PeopleFilter(StrEnum):
    HELD = "held"  # they have specimens that wait to be confirmed
    RENEWAL_DUE = "renewal_due"
    SUSPENDED = "suspended"
    DISPUTED = "disputed"
    NO_CONSENT = "no_consent"


class OtherName(StrEnum):
    """What an enrolment does where the ID belongs to somebody with another name."""

    REFUSE = "refuse"
    KEEP = "keep"  # it is the same person, and the name on the record is right
    REPLACE = "replace"  # it is the same person, who has changed their name


FILTERS = {
    "": N_("Everybody"),
    PeopleFilter.HELD: N_("Specimens on hold"),
    PeopleFilter.RENEWAL_DUE: N_("Renewal due"),
    PeopleFilter.SUSPENDED: N_("Suspended"),
    PeopleFilter.DISPUTED: N_("ID disputed"),
    PeopleFilter.NO_CONSENT: N_("No consent recorded"),
}
MEANS = {Means.IN_PERSON: N_("Agreed in person"), Means.IN_WRITING: N_("Agreed in writing")}
ORIGINS = {
    Origin.ENROLLED: N_("Enrolled"),
    Origin.FIRST_SITTING: N_("Signed at their first sitting"),
    Origin.VOUCHED: N_("Learned: staff confirmed who signed"),
    Origin.MATCHED: N_("Learned: a close match"),
}
