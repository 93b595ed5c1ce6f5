"""The kinds of event, in the groups that people search by."""

from enum import StrEnum

from sigedge.language import N_


class Topic(StrEnum):
    CHECKS = "checks"
    RULINGS = "rulings"
    OVERRIDES = "overrides"  # the search keeps only the checks that were accepted without a match
    ENROLMENT = "enrolment"
    VIEWINGS = "viewings"
    EXPORTS = "exports"
    ERASURES = "erasures"
    LEADS = "leads"
    EXAMS = "exams"
    COUNTER = "counter"
    STAFF = "staff"
    FLEET = "fleet"
    DEVICE = "device"
    SET_ASIDE = "set-aside"


LABELS = {
    Topic.CHECKS: N_("Checks"),
    Topic.RULINGS: N_("Decisions by staff"),
    Topic.OVERRIDES: N_("Accepted without a match"),
    Topic.ENROLMENT: N_("Enrolment and edits"),
    Topic.VIEWINGS: N_("Viewing of specimens"),
    Topic.EXPORTS: N_("Exports"),
    Topic.ERASURES: N_("Erasures"),
    Topic.LEADS: N_("Leads and merges"),
    Topic.EXAMS: N_("Exams"),
    Topic.COUNTER: N_("Mandates and slips"),
    Topic.STAFF: N_("Staff accounts and sign-ins"),
    Topic.FLEET: N_("Fleet and sync"),
    Topic.DEVICE: N_("Settings, clock and backups"),
    Topic.SET_ASIDE: N_("Set aside"),
}
