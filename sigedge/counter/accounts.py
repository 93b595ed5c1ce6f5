"""Look accounts up, and correct them. Each call is one transaction."""

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.counter.account import Account
from sigedge.counter.calendar import today
from sigedge.counter.mandate import Mandate
from sigedge.counter.names import clean_account, squeezed
from sigedge.counter.versions import History
from sigedge.errors import InvalidInputError
from sigedge.roles import Permission, Staff
from sigedge.text import clean_id

_FOUND = """
    SELECT account FROM mandates WHERE account >= ?1 AND account < ?1 || x'f4' AND NOT replaced
    UNION
    SELECT account FROM signatories JOIN mandates AS first ON first.key = mandate WHERE person_id = ?2
        AND EXISTS (SELECT 1 FROM mandates WHERE account = first.account AND NOT replaced)
    ORDER BY account LIMIT ?3 OFFSET ?4
"""


class UnknownAccountError(InvalidInputError):
    """No mandate is on record for this account number."""


class Accounts:
    def __init__(self, base: CaseBase) -> None:
        self._base = base

    def get(self, number: str) -> Account:
        with self._base.reading() as db:
            return _account(db, clean_account(number))

    def of_version(self, key: str) -> Account:
        """By the key of any version of its mandate, which gives nothing away in an address."""
        with self._base.reading() as db:
            if row := db.execute("SELECT account FROM mandates WHERE key = ?", [key]).fetchone():
                return _account(db, row[0])
        raise UnknownAccountError("there is no such account: its holder may have been erased")

    def find(self, words: str = "", most: int = -1, skipping: int = 0) -> list[Account]:
        """Those whose number begins so, or that have ever had a signatory with this ID, in order."""
        with self._base.reading() as db:
            day, found = today(db), db.execute(_FOUND, [squeezed(words), words.strip(), most, skipping])
            return list(filter(None, (Account.of(db, number, day) for (number,) in found.fetchall())))

    def count(self) -> int:
        with self._base.reading() as db:
            query = "SELECT count(*) FROM (SELECT DISTINCT account FROM mandates WHERE NOT replaced)"
            return int(db.execute(query).fetchone()[0])

    def add(self, number: str, mandate: Mandate, by: Staff) -> Account:
        with self._base.changing() as changes:
            if History.of(changes.db, clean_account(number)).current:
                raise InvalidInputError(f"there is already an account {clean_account(number)}")
            return self.set(number, mandate, by)

    def set(self, number: str, mandate: Mandate, by: Staff, *, replacing: str | None = None) -> Account:
        """`replacing` is the version that was being corrected, lest somebody else's correction be undone."""
        by.require(Permission.SET_MANDATE)
        mandate.require_sound()
        with self._base.changing(by) as changes:
            history = History.of(changes.db, clean_account(number))
            if replacing and replacing not in [version.key for version in history.current]:
                raise InvalidInputError("the mandate has changed meanwhile: open the account again")
            if not history.holds(mandate):
                history.add(changes, mandate)
            return self.get(number)

    def close(self, number: str, by: Staff) -> Account:
        """No slip can be passed until a mandate is set again."""
        return self.set(self.get(number).number, Mandate(), by)

    def suspend(self, number: str, person_id: str, by: Staff, suspended: bool = True) -> Account:
        """On this account alone. It outlasts any import or correction."""
        by.require(Permission.SUSPEND_SIGNATORY)
        with self._base.changing(by) as changes:
            history, person_id = self.get(number).history, clean_id(person_id)
            if person_id not in history.keys_by_id:
                raise InvalidInputError(f"{person_id} is not a signatory of account {history.number}")
            history.suspend(changes, person_id, suspended)
            return self.get(number)


def _account(db: Database, number: str) -> Account:
    if account := Account.of(db, number, today(db)):
        return account
    raise UnknownAccountError(f"there is no account {number}")
