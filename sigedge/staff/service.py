"""What can be done with staff accounts, and signing in to one."""

from sigedge.casebase import CaseBase
from sigedge.checks import lockout
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import NotAllowedError
from sigedge.roles import Permission, Role, Staff
from sigedge.staff import accounts, guessing, passwords
from sigedge.staff.accounts import Account
from sigedge.store import events

_FAILURES_LOGGED = 20  # in a row: the public must not be able to fill the log

# Looking


def everyone(base: CaseBase) -> list[Staff]:
    with base.reading() as db:
        rows = db.execute("SELECT name, role FROM staff ORDER BY name_folded")
        return [Staff(name, Role(role)) for name, role in rows]


def find(base: CaseBase, name: str) -> Account | None:
    with base.reading() as db:
        return accounts.find(db, name)


def get(base: CaseBase, name: str) -> Account:
    with base.reading() as db:
        return accounts.get(db, name)


def is_unclaimed(base: CaseBase) -> bool:
    """Nothing here is worth guarding yet, so whoever is at the screen may become the first admin."""
    with base.reading() as db:
        tables = ("staff", "people", "erased", "listings")
        return not any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


# Managing


def add_first_admin(base: CaseBase, name: str, password: str) -> Account:
    account = _new_account(name, Role.ADMIN, password)
    with base.changing(account.staff) as changes:
        if not is_unclaimed(base):
            raise NotAllowedError("this device is in use, so only an admin can add an account")
        accounts.insert(changes, account)
    return account


def add(base: CaseBase, by: Staff, name: str, role: Role, password: str) -> Staff:
    by.require(Permission.MANAGE_STAFF)
    account = _new_account(name, role, password)
    with base.changing(by) as changes:
        accounts.insert(changes, account)
    return account.staff


def remove(base: CaseBase, by: Staff, name: str, shown: Shown | None = None) -> None:
    with base.changing(by, Permission.MANAGE_STAFF) as changes:
        account = accounts.get(changes.db, name)
        require_unchanged(shown, account.shown)
        accounts.keep_an_admin(changes.db, account.staff)
        changes.db.execute("DELETE FROM staff WHERE name_folded = ?", [accounts.key(name)])
        guessing.forgive(changes.db, accounts.key(name))
        changes.record(account.staff.name, events.StaffRemoved())


def set_role(base: CaseBase, by: Staff, name: str, role: Role, shown: Shown | None = None) -> None:
    with base.changing(by, Permission.MANAGE_STAFF) as changes:
        account = accounts.get(changes.db, name)
        if account.staff.role != role:
            require_unchanged(shown, account.shown)
            accounts.keep_an_admin(changes.db, account.staff)
            changes.db.execute("UPDATE staff SET role = ? WHERE name_folded = ?", [role, accounts.key(name)])
            changes.record(account.staff.name, events.RoleChanged(role=role))


def reset_password(base: CaseBase, by: Staff, name: str, password: str) -> Account:
    by.require(Permission.MANAGE_STAFF)
    return _set_password(base, by, name, password)


def change_own_password(base: CaseBase, by: Staff, present: str, password: str) -> Account:
    authenticate(base, by.name, present)
    return _set_password(base, by, by.name, password)


# Signing in


def authenticate(base: CaseBase, name: str, password: str) -> Account:
    """A wrong name and a wrong password get the same answer, in the same time."""
    with base.changing() as changes:
        account = accounts.find(changes.db, name)
        target = accounts.key(name) if account else guessing.decoy(accounts.key(name))
        failures = guessing.admit(changes.db, target)
    is_right = passwords.is_right(password, account.password_hash if account else None)
    with base.changing() as changes:
        if account and is_right:
            guessing.forgive(changes.db, target)
            return account
        if account and failures <= _FAILURES_LOGGED:
            changes.record(account.staff.name, events.PasswordRefused(in_a_row=failures))
    raise NotAllowedError("the name or the password is wrong")


def with_approval(base: CaseBase, by: Staff, name: str, password: str) -> Staff:
    """`by`, for one action that a colleague approves with their password."""
    return by.approved_by(authenticate(base, name, password).staff)


def record_sign_in(base: CaseBase, by: Staff) -> None:
    with base.changing(by) as changes:
        changes.record(by.name, events.SignedIn())
        lockout.attend(changes)


def record_sign_out(base: CaseBase, by: Staff, cause: str) -> None:
    with base.changing(by) as changes:
        changes.record(by.name, events.SignedOut(cause=cause))


def _new_account(name: str, role: Role, password: str) -> Account:
    """Hashing is slow, so it comes before the transaction."""
    staff = Staff(accounts.clean(name), role)
    return Account(staff, passwords.hashed(password, staff.name))


def _set_password(base: CaseBase, by: Staff, name: str, password: str) -> Account:
    password_hash = passwords.hashed(password, name)
    with base.changing(by) as changes:
        staff = accounts.get(changes.db, name).staff
        changes.record(staff.name, events.PasswordChanged())
        query = "UPDATE staff SET password_hash = ? WHERE name_folded = ?"
        changes.db.execute(query, [password_hash, accounts.key(name)])
        guessing.forgive(changes.db, accounts.key(name))
    return Account(staff, password_hash)
