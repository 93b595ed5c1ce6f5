"""This device's staff accounts. There is no default one."""

from dataclasses import dataclass, field

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.roles import Permission, Role, Staff
from sigedge.staff import guessing, passwords
from sigedge.store import events
from sigedge.store.changes import Changes
from sigedge.text import clean_name, folded

LONGEST_NAME = 40
_PROGRAMS = ("kiosk", "library", "demo")  # the log names these for changes that no member of staff made
_FAILURES_LOGGED = 20  # in a row: the public must not be able to fill the log


@dataclass(frozen=True)
class Account:
    staff: Staff
    password_hash: str = field(repr=False)


class Accounts:
    def __init__(self, base: CaseBase) -> None:
        self._base = base

    def everyone(self) -> list[Staff]:
        with self._base.reading() as db:
            rows = db.execute("SELECT name, role FROM staff ORDER BY name_folded")
            return [Staff(name, Role(role)) for name, role in rows]

    def find(self, name: str) -> Account | None:
        with self._base.reading() as db:
            query = "SELECT name, role, password_hash FROM staff WHERE name_folded = ?"
            row = db.execute(query, [_key(name)]).fetchone()
        return Account(Staff(row[0], Role(row[1])), row[2]) if row else None

    def get(self, name: str) -> Account:
        if account := self.find(name):
            return account
        raise InvalidInputError(f"there is no staff account called {name!r}")

    def is_unclaimed(self) -> bool:
        """Nothing here is worth guarding yet, so whoever is at the screen may become the first admin."""
        with self._base.reading() as db:
            tables = ("staff", "people", "erased", "listings")
            return not any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)

    def add_first_admin(self, name: str, password: str) -> Staff:
        admin = Staff(_clean(name), Role.ADMIN)
        password_hash = passwords.hashed(password, admin.name)
        with self._base.changing(admin) as changes:
            if not self.is_unclaimed():
                raise NotAllowedError("this device is in use, so only an admin can add an account")
            self._insert(changes, admin, password_hash)
        return admin

    def add(self, name: str, role: Role, password: str, by: Staff) -> Staff:
        by.require(Permission.MANAGE_STAFF)
        staff = Staff(_clean(name), role)
        password_hash = passwords.hashed(password, staff.name)
        with self._base.changing(by) as changes:
            self._insert(changes, staff, password_hash)
        return staff

    def remove(self, name: str, by: Staff) -> None:
        by.require(Permission.MANAGE_STAFF)
        with self._base.changing(by) as changes:
            staff = self.get(name).staff
            _keep_an_admin(changes.db, staff)
            changes.db.execute("DELETE FROM staff WHERE name_folded = ?", [_key(name)])
            guessing.forgive(changes.db, _key(name))
            changes.record(staff.name, events.StaffRemoved())

    def set_role(self, name: str, role: Role, by: Staff) -> None:
        by.require(Permission.MANAGE_STAFF)
        with self._base.changing(by) as changes:
            if (staff := self.get(name).staff).role != role:
                _keep_an_admin(changes.db, staff)
                changes.db.execute("UPDATE staff SET role = ? WHERE name_folded = ?", [role, _key(name)])
                changes.record(staff.name, events.RoleChanged(role=role))

    def set_password(self, name: str, password: str, by: Staff) -> None:
        if _key(name) != _key(by.name):
            by.require(Permission.MANAGE_STAFF)
        password_hash = passwords.hashed(password, name)
        with self._base.changing(by) as changes:
            changes.record(self.get(name).staff.name, events.PasswordChanged())
            query = "UPDATE staff SET password_hash = ? WHERE name_folded = ?"
            changes.db.execute(query, [password_hash, _key(name)])
            guessing.forgive(changes.db, _key(name))

    def authenticate(self, name: str, password: str) -> Account:
        """A wrong name and a wrong password get the same answer, in the same time."""
        with self._base.changing() as changes:
            account = self.find(name)
            target = _key(name) if account else guessing.decoy(_key(name))
            failures = guessing.admit(changes.db, target)
        is_right = passwords.is_right(password, account.password_hash if account else None)
        with self._base.changing() as changes:
            if account and is_right:
                guessing.forgive(changes.db, target)
                return account
            if account and failures <= _FAILURES_LOGGED:
                changes.record(account.staff.name, events.PasswordRefused(in_a_row=failures))
        raise NotAllowedError("the name or the password is wrong")

    def _insert(self, changes: Changes, staff: Staff, password_hash: str) -> None:
        if self.find(staff.name):
            raise InvalidInputError(f"there is already a staff account called {staff.name!r}")
        row = [_key(staff.name), staff.name, staff.role, password_hash]
        changes.db.execute("INSERT INTO staff VALUES (?, ?, ?, ?)", row)
        changes.record(staff.name, events.StaffAdded(role=staff.role))


def _key(name: str) -> str:
    return folded(" ".join(name.encode(errors="replace").decode().split()))


def _clean(name: str) -> str:
    cleaned = clean_name(name)
    if not cleaned or not _key(cleaned) or len(cleaned) > LONGEST_NAME:
        raise InvalidInputError(f"a staff name needs 1 to {LONGEST_NAME} characters")
    if set(_key(cleaned)) & set("()"):
        raise InvalidInputError("a staff name cannot hold brackets")
    if _key(cleaned) in _PROGRAMS:
        raise InvalidInputError(f"the audit trail keeps the name {cleaned!r} for sigedge itself")
    return cleaned


def _keep_an_admin(db: Database, leaving: Staff) -> None:
    if leaving.role == Role.ADMIN and db.table("staff").count_where("role = 'admin'") == 1:
        raise InvalidInputError("that is the only admin: add another first")
