"""Find, open and close accounts, and change their mandates."""

from collections.abc import Mapping

from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.counter import (
    accounts,
    mandate_rows,
    mandates,
)
from sigedge.counter.accounts import BankAccount, MandateHistory
from sigedge.counter.figures import clean_account
from sigedge.counter.mandates import Mandate
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.headings import Column
from sigedge.text import clean_id


def account(base: CaseBase, number: str) -> BankAccount:
    with base.reading() as db:
        return accounts.get(db, clean_account(number))


def account_of_version(base: CaseBase, key: str) -> BankAccount:
    """By the key of any version of its mandate, which gives nothing away in an address."""
    with base.reading() as db:
        return accounts.of_version(db, key)


def find_accounts(base: CaseBase, words: str = "", most: int = -1, skipping: int = 0) -> list[BankAccount]:
    """Those whose number begins so, or that have ever had a signatory with this ID or name."""
    with base.reading() as db:
        return accounts.find(db, words, most, skipping)


def rows_of_mandate(mandate: Mandate) -> list[dict[Column, str]]:
    """As a spreadsheet would have them."""
    return list(mandate_rows.rows_of(mandate))


def mandate_of_rows(rows: Mapping[int, Mapping[Column, str]]) -> Mandate:
    """The rows come by their numbers."""
    granted = []
    for number, row in rows.items():
        try:
            granted += mandate_rows.grants_in(row)
        except InvalidInputError as error:
            raise InvalidInputError(_("row %(number)s: %(error)s", number=number, error=error)) from error
    if not granted:
        raise InvalidInputError(_("A mandate needs at least one row."))
    return mandates.draft(granted)


def open_account(base: CaseBase, by: Staff, number: str, mandate: Mandate) -> BankAccount:
    with base.changing(by, Permission.SET_MANDATE) as changes:
        if MandateHistory.of(changes.db, clean_account(number)).current:
            raise InvalidInputError(_("there is already an account %(number)s", number=clean_account(number)))
        return set_mandate(base, by, number, mandate)


def set_mandate(
    base: CaseBase, by: Staff, number: str, mandate: Mandate, shown: Shown | None = None
) -> BankAccount:
    """`shown` is `BankAccount.shown`."""
    with base.changing(by, Permission.SET_MANDATE) as changes:
        mandate.require_sound()
        if shown is not None:
            require_unchanged(shown, account(base, number).shown)
        history = MandateHistory.of(changes.db, clean_account(number))
        mandate = mandate.respelt(lambda each: each if each in history.suspended else base.id_meant(each))
        if not history.holds(mandate):
            history.add(changes, mandate)
        return account(base, number)


def close_account(base: CaseBase, by: Staff, number: str, shown: Shown | None = None) -> BankAccount:
    """No slip can be passed until a mandate is set again."""
    return set_mandate(base, by, account(base, number).number, Mandate(), shown)


def suspend_signatory(
    base: CaseBase, by: Staff, number: str, person_id: str, suspended: bool = True
) -> BankAccount:
    """On this account alone. It outlasts any import or correction."""
    with base.changing(by, Permission.SUSPEND_SIGNATORY) as changes:
        history, person_id = account(base, number).history, clean_id(person_id)
        person_id = person_id if person_id in history.keys_by_id else base.id_meant(person_id)
        if person_id not in history.keys_by_id:
            raise InvalidInputError(
                _("%(id)s is not a signatory of account %(number)s", id=person_id, number=history.number)
            )
        history.suspend(changes, person_id, suspended)
        return account(base, number)
