"""Leads planted among synthetic people."""

from sigedge.checks import service as checks
from sigedge.leads import service
from support.fleet import ADMIN, enrol
from support.writers import picture


def sign(base, writer, person_id, *numbers):
    return [checks.check(base, ADMIN, picture(writer, number), person_id) for number in numbers]


def enrol_twice(base, writer, first_id, second_id):
    enrol(base, first_id, writer, (0, 1))
    enrol(base, second_id, writer, (2, 3))


def searched(base):
    service.search_for_leads(base, ADMIN)
    return service.leads(base, ADMIN)


def found(base):
    """The open leads, each as its kind and its IDs."""
    return [(lead.kind, *lead.names) for lead in searched(base) if not lead.dismissal]
