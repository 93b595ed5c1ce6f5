"""The amount above which a slip takes a second member of staff."""

from decimal import Decimal
from typing import Any, NamedTuple

from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.counter.figures import parse_amount
from sigedge.language import N_
from sigedge.roles import Permission, Staff
from sigedge.store import policy
from sigedge.store.settings import APPROVAL_ABOVE, LARGE_DOUBTS, Setting
from sigedge.text import written_amount


class ApprovalLimit(NamedTuple):
    amount: Decimal  # above it, a second member of staff approves, and a match must be a strict one
    doubts: str  # who may pass anything less above it: "supervisor" or "clerk"
    is_the_fleets: bool = False

    @property
    def shown(self) -> Shown:
        return {
            N_("amount"): written_amount(self.amount),
            N_("role that approves a doubtful signature"): self.doubts,
            N_("choice of devices"): "fleet" if self.is_the_fleets else "device",
        }


def approval_limit(base: CaseBase) -> ApprovalLimit:
    with base.reading() as db:
        return ApprovalLimit(
            APPROVAL_ABOVE.of(db), LARGE_DOUBTS.of(db), APPROVAL_ABOVE.name in policy.settings(db)
        )


def set_approval_limit(
    base: CaseBase,
    by: Staff,
    amount: str | None,
    doubts: str | None = None,
    shown: Shown | None = None,
    *,
    for_fleet: bool | None = None,
) -> None:
    """None leaves a setting as it is. On the admin's device, `for_fleet` says if all devices have both."""
    with base.changing(by, Permission.SET_APPROVAL_AMOUNT) as changes:
        require_unchanged(shown, (now := approval_limit(base)).shown)
        figure = now.amount if amount is None else parse_amount(amount)
        wanted: dict[Setting[Any], str] = {
            APPROVAL_ABOVE: str(now.amount if figure == now.amount else figure),
            LARGE_DOUBTS: doubts or now.doubts,
        }
        for setting, value in wanted.items():
            if for_fleet is not None:
                changes.set_for_fleet(setting, value if for_fleet else None)
            if value != setting.text(changes.db):
                changes.set_setting(setting, value)
