"""Leads in the sentences that commands, pages and the spreadsheet share. None blames anybody."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sigedge.language import N_, _, ngettext
from sigedge.results import Decision, Specimen, Status
from sigedge.sync.wording import merged_details

if TYPE_CHECKING:
    from sigedge.leads.duplicates import DuplicateMerge, Parting
    from sigedge.leads.records import Exhibit, Lead

_ADVICE = {
    "several_ids": N_(
        "These look like one person's signature. One person may have signed for another, "
        "or an ID may have been mistyped."
    ),
    "two_hands": N_(
        "The signatures under this ID look like different people's. Somebody else may have signed, "
        "or this person may have changed their signature."
    ),
    "duplicate": N_(
        "These specimens look like one person's. They may be enrolled twice, a scan may be under the wrong "
        "ID, or two people may sign alike."
    ),
}


def advice(lead: "Lead") -> str:
    return _(_ADVICE[lead.kind])


def source(exhibit: "Exhibit") -> str:
    if isinstance(found := exhibit.source, Specimen):
        return _("Specimen on hold") if found.status == Status.HELD else _("Specimen")
    if found.ruling:
        return _("Check, %(ruling)s", ruling=found.ruling.words.lower())
    return _("Check, matched") if found.decision == Decision.MATCH else _("Check, waiting")


def merge(planned: "DuplicateMerge") -> Iterator[str]:
    ids = {"main": planned.main.person_id, "duplicate": planned.duplicate.person_id}
    yield _("The ID %(main)s stays, and %(duplicate)s is no longer enrolled.", **ids)
    counts = {"specimens": planned.duplicate.specimens, "checks": planned.checks}
    yield _("Its specimens (%(specimens)d) and checks (%(checks)d) pass to %(main)s.", **counts, **ids)
    yield from merged_details(planned.plan)
    if planned.appointments:
        yield ngettext(
            "%(num)d sitting lists %(duplicate)s, and its list does not change.",
            "%(num)d sittings list %(duplicate)s, and their lists do not change.",
            planned.appointments,
            **ids,
        )
    yield _("The merge can be undone.")


def parting(planned: "Parting") -> Iterator[str]:
    ids = {"main": planned.merge.person_id, "duplicate": planned.merge.former_id}
    yield _("%(duplicate)s is enrolled again, with the specimens and checks that it had.", **ids)
    yield _("Check both records afterwards: a name, note or suspension from the merge stays on them.")
    if planned.moved_specimens:
        said = N_(
            "The specimens added since the merge (%(count)d) will no longer be used. Add them to %(main)s "
            "again."
        )
        yield _(said, count=len(planned.moved_specimens), **ids)
    if planned.moved_checks:
        said = N_("The checks made since the merge (%(count)d) will be shown under %(duplicate)s.")
        yield _(said, count=planned.moved_checks, **ids)
