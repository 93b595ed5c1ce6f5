"""This device's staff accounts, and what their names may be. There is no default one."""

from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.roles import Role, Staff
from sigedge.store import events
from sigedge.store.changes import Changes
from sigedge.text import clean_name, folded

LONGEST_NAME = 40
_PROGRAMS = ("kiosk", "library", "demo")  # the log names these for changes that no member of staff made


@dataclass(frozen=True)
class Account:
    staff: Staff
    password_hash: str = field(repr=False)

    @property
    def shown(self) -> Shown:
        return {N_("role"): self.staff.role}


def find(db: Database, name: str) -> Account | None:
    query = "SELECT name, role, password_hash FROM staff WHERE name_folded = ?"
    row = db.execute(query, [key(name)]).fetchone()
    return Account(Staff(row[0], Role(row[1])), row[2]) if row else None


def get(db: Database, name: str) -> Account:
    if account := find(db, name):
        return account
    raise InvalidInputError(f"there is no staff account called {name!r}")


def insert(changes: Changes, account: Account) -> None:
    staff = account.staff
    if find(changes.db, staff.name):
        raise InvalidInputError(f"there is already a staff account called {staff.name!r}")
    row = [key(staff.name), staff.name, staff.role, account.password_hash]
    changes.db.execute("INSERT INTO staff VALUES (?, ?, ?, ?)", row)
    changes.record(staff.name, events.StaffAdded(role=staff.role))


def keep_an_admin(db: Database, leaving: Staff) -> None:
    if leaving.role == Role.ADMIN and db.table("staff").count_where("role = 'admin'") == 1:
        raise InvalidInputError("that is the only admin: add another first")


def key(name: str) -> str:
    """One spelling of a name, however it was typed."""
    return folded(" ".join(name.encode(errors="replace").decode().split()))


def clean(name: str) -> str:
    cleaned = clean_name(name)
    if not cleaned or not key(cleaned) or len(cleaned) > LONGEST_NAME:
        raise InvalidInputError(f"a staff name needs 1 to {LONGEST_NAME} characters")
    if set(key(cleaned)) & set("()"):
        raise InvalidInputError("a staff name cannot hold brackets")
    if key(cleaned) in _PROGRAMS:
        raise InvalidInputError(f"the audit trail keeps the name {cleaned!r} for sigedge itself")
    return cleaned
