"""Who is acting, and what each role may do."""

import re
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from typing import Self

from sigedge.errors import NotAllowedError

# The name of an account cannot hold brackets, so this can be read in one way only.
_APPROVED = re.compile(r"(.*) \(approved by (.*)\)")


class Role(StrEnum):
    """Each may do all that the ones before it may."""

    OPERATOR = "operator"
    SUPERVISOR = "supervisor"
    ADMIN = "admin"

    @property
    def with_article(self) -> str:
        return f"{'a' if self == Role.SUPERVISOR else 'an'} {self}"


class Permission(Enum):
    """Each with the least role that has it. Services enforce these, and pages hide what would be refused."""

    # Checks
    CHANGE_RULING = Role.SUPERVISOR, "changing a ruling"
    OVERRIDE_NO_MATCH = Role.SUPERVISOR, "accepting a signature that is not like the specimens"

    # People
    ADD_SPECIMENS = Role.SUPERVISOR, "adding to somebody who is enrolled"
    ENROL_FROM_SHEETS = Role.SUPERVISOR, "enrolling from a stack of sheets"
    ENROL_SIGNATORY = Role.SUPERVISOR, "enrolling somebody who is on a mandate"
    EDIT_PERSON = Role.SUPERVISOR, "changing a person's record"
    CHANGE_SPECIMENS = Role.SUPERVISOR, "confirming or retiring a specimen"
    CONFIRM_PROPOSALS = Role.SUPERVISOR, "confirming a proposed specimen"
    EXPORT_PERSON = Role.ADMIN, "exporting all that is held on a person"
    ERASE = Role.ADMIN, "erasing a person"
    CHANGE_LAYOUTS = Role.ADMIN, "changing the layout of a form"

    # Leads
    FOLLOW_LEADS = Role.SUPERVISOR, "following leads"
    MERGE_DUPLICATES = Role.ADMIN, "merging two IDs, or parting them again"

    # Imports
    IMPORT_PEOPLE = Role.ADMIN, "importing people"
    IMPORT_CANDIDATES = Role.SUPERVISOR, "importing a candidate list"
    IMPORT_MANDATES = Role.SUPERVISOR, "importing mandates"

    # Exams
    CHANGE_CLOSED_REGISTER = Role.SUPERVISOR, "changing a closed register"
    SEAT_REFUSED = Role.SUPERVISOR, "marking somebody present whose signature was refused"
    REMOVE_SITTING = Role.SUPERVISOR, "removing a sitting"
    EXPORT_EVIDENCE = Role.SUPERVISOR, "exporting evidence"
    EXPORT_EXAM_RESULTS = Role.SUPERVISOR, "exporting the registers of a period"

    # The counter
    SET_MANDATE = Role.SUPERVISOR, "setting a mandate"
    SUSPEND_SIGNATORY = Role.SUPERVISOR, "suspending or reinstating a signatory"
    COUNT_BY_OTHER_MEANS = Role.SUPERVISOR, "counting a signatory without a matching signature"
    OVERRIDE_FLAG = Role.SUPERVISOR, "overriding a flag"
    PASS_LARGE_DOUBT = Role.SUPERVISOR, "passing this amount on a signature that is not a strict match"
    VOID_SLIP = Role.SUPERVISOR, "voiding a slip"
    SET_APPROVAL_AMOUNT = Role.ADMIN, "setting the amount that takes a second approval"

    # Staff and settings
    MANAGE_STAFF = Role.ADMIN, "managing staff accounts"
    CHANGE_SETTINGS = Role.ADMIN, "changing a setting"

    # The audit trail and the doctor
    READ_AUDIT = Role.SUPERVISOR, "reading the audit trail"
    EXPORT_AUDIT = Role.SUPERVISOR, "exporting the audit trail"
    EXPORT_EVALUATION = Role.SUPERVISOR, "exporting an evaluation"
    RUN_DOCTOR = Role.SUPERVISOR, "making a full check of the device"
    EXPORT_SUPPORT_FILE = Role.SUPERVISOR, "saving the support file"
    CHANGE_SOUND_CLOCK = Role.SUPERVISOR, "changing a clock that is not in doubt"

    # Backups, the fleet and the box
    SYNC = Role.OPERATOR, "syncing with a stick"
    MANAGE_FLEET = Role.ADMIN, "changing who is in the fleet"
    SETTLE_DISPUTE = Role.ADMIN, "settling a disputed ID"
    BACK_UP = Role.ADMIN, "making a backup"
    MANAGE_BOX = Role.ADMIN, "upgrading, restarting or changing the box"
    RESTORE = Role.ADMIN, "replacing or repairing the records"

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
            raise NotAllowedError(f"{permission.deed} takes {permission.role.with_article}")


def names_in(actor: str) -> tuple[str, ...]:
    """Whoever an entry of the audit trail names: who acted, and who approved."""
    return both.groups() if (both := _APPROVED.fullmatch(actor)) else (actor,)
