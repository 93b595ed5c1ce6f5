"""The staff menu. Each person sees what their role and the device's job allow."""

from typing import NamedTuple

from sigedge.appliance.service import is_appliance
from sigedge.jobs import Job
from sigedge.language import N_
from sigedge.roles import Role
from sigedge_web.access import signed_in
from sigedge_web.state import kiosk


class Item(NamedTuple):
    label: str
    endpoint: str
    icon: str
    role: Role = Role.OPERATOR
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
    Item(N_("Check a signature"), "checking.form", "camera", job=Job.GENERAL),
    Item(N_("Review"), "reviewing.queue", "queue"),
    Item(N_("Enrol"), "enrolling.who", "enrol"),
    Item(N_("People"), "people.search", "people"),
    Item(N_("Import"), "imports.people.choose", "upload", Role.ADMIN),
    Item(N_("Fleet"), "fleet.overview", "sync", Role.ADMIN),
    Item(N_("Backup"), "backups.form", "stick", Role.ADMIN),
    Item(N_("Audit trail"), "audit.trail", "list", Role.SUPERVISOR),
    Item(N_("Status"), "status.page", "pulse"),
    Item(N_("Box"), "box.page", "power", Role.ADMIN),
    Item(N_("Settings"), "settings.form", "settings", Role.ADMIN),
    Item(N_("Staff accounts"), "accounts.everyone", "lock", Role.ADMIN),
    Item(N_("My password"), "password.form", "key"),
]


def items() -> list[Item]:
    staff, job = signed_in(), kiosk().job()
    offered = (item for item in ITEMS if item.blueprint != "box" or is_appliance())
    return [item for item in offered if staff.is_at_least(item.role) and item.job in (None, job)]
