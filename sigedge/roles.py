"""Who is acting, and what each role may do."""

import re
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from typing import Self

from sigedge.errors import NotAllowedError
from sigedge.language import N_, _

# The name of an account cannot hold brackets, so this can be read in one way only.
_APPROVED = re.compile(r"(.*) \(approved by (.*)\)")


class Role(StrEnum):
    """Each may do all that the ones before it may."""

    OPERATOR = "operator"
    SUPERVISOR = "supervisor"
    ADMIN = "admin"


class Permission(Enum):
    """Each with the least role that has it. Services enforce these, and pages hide what would be refused."""

    # Checks
    CHANGE_RULING = Role.SUPERVISOR, N_("changing a decision")
    OVERRIDE_NO_MATCH = Role.SUPERVISOR, N_("accepting a signature that is not like the specimens")

    # People
    ADD_SPECIMENS = Role.SUPERVISOR, N_("adding specimens to an enrolled person")
    ENROL_FROM_SHEETS = Role.SUPERVISOR, N_("enrolling from a stack of sheets")
    ENROL_SIGNATORY = Role.SUPERVISOR, N_("enrolling somebody who is on a mandate")
    EDIT_PERSON = Role.SUPERVISOR, N_("changing a person's record")
    CHANGE_SPECIMENS = Role.SUPERVISOR, N_("changing which specimens are used")
    CONFIRM_PROPOSALS = Role.SUPERVISOR, N_("confirming a proposed specimen")
    EXPORT_PERSON = Role.ADMIN, N_("exporting all data about a person")
    ERASE = Role.ADMIN, N_("erasing a person")
    CHANGE_LAYOUTS = Role.ADMIN, N_("changing the layout of a form")

    # Leads
    FOLLOW_LEADS = Role.SUPERVISOR, N_("looking into leads")
    MERGE_DUPLICATES = Role.ADMIN, N_("merging two IDs, or separating them again")

    # Imports
    IMPORT_PEOPLE = Role.ADMIN, N_("importing people")
    UNDO_INTAKE = Role.ADMIN, N_("undoing an import of cards")
    IMPORT_CANDIDATES = Role.SUPERVISOR, N_("importing a candidate list")
    IMPORT_MANDATES = Role.SUPERVISOR, N_("importing mandates")

    # Exams
    CHANGE_CLOSED_REGISTER = Role.SUPERVISOR, N_("changing a closed register")
    SEAT_REFUSED = Role.SUPERVISOR, N_("marking somebody present whose signature was refused")
    REMOVE_SITTING = Role.SUPERVISOR, N_("removing a sitting")
    EXPORT_EVIDENCE = Role.SUPERVISOR, N_("exporting evidence")
    EXPORT_EXAM_RESULTS = Role.SUPERVISOR, N_("exporting the registers of a period")

    # The counter
    SET_MANDATE = Role.SUPERVISOR, N_("setting a mandate")
    SUSPEND_SIGNATORY = Role.SUPERVISOR, N_("suspending a signatory, or ending a suspension")
    COUNT_BY_OTHER_MEANS = Role.SUPERVISOR, N_("counting a signatory without a matching signature")
    OVERRIDE_FLAG = Role.SUPERVISOR, N_("overriding a flag")
    PASS_LARGE_DOUBT = (
        Role.SUPERVISOR,
        N_("passing this amount on a signature that is not a very close match"),
    )
    VOID_SLIP = Role.SUPERVISOR, N_("voiding a slip")
    SET_APPROVAL_AMOUNT = Role.ADMIN, N_("setting the amount that needs a second approval")

    # Staff and settings
    MANAGE_STAFF = Role.ADMIN, N_("managing staff accounts")
    CHANGE_SETTINGS = Role.ADMIN, N_("changing a setting")

    # The audit trail and the doctor
    READ_AUDIT = Role.SUPERVISOR, N_("reading the audit trail")
    EXPORT_AUDIT = Role.SUPERVISOR, N_("exporting the audit trail")
    EXPORT_EVALUATION = Role.SUPERVISOR, N_("exporting an evaluation")
    RUN_DOCTOR = Role.SUPERVISOR, N_("making a full check of the device")
    EXPORT_SUPPORT_FILE = Role.SUPERVISOR, N_("saving the support file")
    CHANGE_SOUND_CLOCK = Role.SUPERVISOR, N_("changing a clock that seems right")

    # Backups, the fleet and the box
    SYNC = Role.OPERATOR, N_("syncing with a stick")
    MANAGE_FLEET = Role.ADMIN, N_("changing who is in the fleet")
    SETTLE_DISPUTE = Role.ADMIN, N_("deciding on a disputed ID")
    BACK_UP = Role.ADMIN, N_("making a backup")
    RESTART_CAMERA = Role.OPERATOR, N_("restarting the camera")
    MANAGE_BOX = Role.ADMIN, N_("upgrading, restarting or changing the box")
    RESTORE = Role.ADMIN, N_("replacing or repairing the records")

    def __init__(self, role: Role, deed: str) -> None:
        self.role, self.deed = role, deed


@dataclass(frozen=True)
class Staff:
    name: str
    role: Role
    approver: "Staff | None" = None  # a colleague who gave their password for this one action

    @property
    def actor(self) -> str:
        """Whom the audit trail names."""
        return f"{self.name} (approved by {self.approver.name})" if self.approver else self.name

    def approved_by(self, colleague: "Staff") -> Self:
        if colleague.name.casefold() == self.name.casefold():
            raise NotAllowedError("the second member of staff must be somebody else")
        return replace(self, approver=colleague)

    def may(self, permission: Permission) -> bool:
        enough = list(Role)[list(Role).index(permission.role) :]
        return any(each.role in enough for each in (self, self.approver) if each)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            deed = _(permission.deed)
            raise NotAllowedError(
                _("%(action)s needs an admin", action=deed)
                if permission.role == Role.ADMIN
                else _("%(action)s needs a supervisor", action=deed)
            )


def names_in(actor: str) -> tuple[str, ...]:
    """Whoever an entry of the audit trail names: who acted, and who approved."""
    return both.groups() if (both := _APPROVED.fullmatch(actor)) else (actor,)
