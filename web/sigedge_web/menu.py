"""The staff menu. Each person sees what their role and the device's job allow."""

from typing import NamedTuple

from sigedge.appliance.service import is_appliance
from sigedge.jobs import Job
from sigedge.language import N_
from sigedge_web.access import may_open
from sigedge_web.state import kiosk


class Item(NamedTuple):
    label: str
    endpoint: str
    icon: str
    job: Job | None = None

    @property
    def blueprint(self) -> str:
        return self.endpoint.rpartition(".")[0]


ITEMS: list[Item] = [
    Item(N_("Sittings"), "exams.listing", "calendar", job=Job.EXAMS),
    Item(N_("Check a slip"), "counter.slips.form", "camera", job=Job.COUNTER),
    Item(N_("Check a stack"), "counter.stacks.form", "paper", job=Job.COUNTER),
    Item(N_("Accounts"), "counter.accounts.listing", "bank", job=Job.COUNTER),
    Item(N_("End of day"), "counter.days.day", "report", job=Job.COUNTER),
    Item(N_("Proposed specimens"), "learning.proposals", "pen", job=Job.COUNTER),
    Item(N_("Check a signature"), "checking.form", "camera", job=Job.GENERAL),
    Item(N_("Review"), "reviewing.queue", "queue"),
    Item(N_("Enrol"), "enrolling.who", "enrol"),
    Item(N_("People"), "people.search", "people"),
    Item(N_("Leads"), "leads.listing", "flag"),
    Item(N_("Import"), "imports.people.choose", "upload"),
    Item(N_("Fleet"), "fleet.overview", "sync"),
    Item(N_("Backup"), "backups.form", "stick"),
    Item(N_("Audit trail"), "audit.trail", "list"),
    Item(N_("Status"), "status.page", "pulse"),
    Item(N_("Box"), "box.page", "power"),
    Item(N_("Settings"), "settings.form", "settings"),
    Item(N_("Staff accounts"), "accounts.everyone", "lock"),
    Item(N_("My password"), "password.form", "key"),
]


def items() -> list[Item]:
    job = kiosk().job()
    offered = (item for item in ITEMS if item.blueprint != "box" or is_appliance())
    return [item for item in offered if may_open(item.endpoint) and item.job in (None, job)]
