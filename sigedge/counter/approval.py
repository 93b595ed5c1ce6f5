"""The amount above which a second member of staff approves. It is each device's own setting."""

from decimal import Decimal

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.roles import Permission, Staff
from sigedge.store.settings import APPROVAL_ABOVE


def approval_above(db: Database) -> Decimal:
    return APPROVAL_ABOVE.of(db)


def set_approval_above(base: CaseBase, amount: Decimal, by: Staff) -> None:
    by.require(Permission.SET_APPROVAL_AMOUNT)
    with base.changing(by) as changes:
        changes.set_setting(APPROVAL_ABOVE, str(amount))
