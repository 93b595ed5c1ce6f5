"""Staff accounts, this device's own and the fleet's, and what their names may be. There is no default one.

Where both have a name, the device's own account counts there.
"""

from dataclasses import dataclass, field, replace

from sqlite_utils import Database

from sigedge.confirming import Shown
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.roles import Role, Staff
from sigedge.store import events, policy
from sigedge.store.changes import Changes
from sigedge.text import clean_name, folded

LONGEST_NAME = 40
_PROGRAMS = ("kiosk", "library", "demo")  # the log names these for changes that no member of staff made


@dataclass(frozen=True)
class Account:
    staff: Staff
    password_hash: str = field(repr=False)
    is_the_fleets: bool = False

    @property
    def shown(self) -> Shown:
        return {
            N_("role"): self.staff.role,
            N_("choice of devices"): "fleet" if self.is_the_fleets else "device",
        }


def find(db: Database, name: str) -> Account | None:
    return find_own(db, name) or find_the_fleets(db, name)


def find_own(db: Database, name: str) -> Account | None:
    query = "SELECT name, role, password_hash FROM staff WHERE name_folded = ?"
    row = db.execute(query, [key(name)]).fetchone()
    return Account(Staff(row[0], Role(row[1])), row[2]) if row else None


def find_the_fleets(db: Database, name: str) -> Account | None:
    return _of_the_fleet(policy.accounts(db, key(name))).get(key(name))


def _of_the_fleet(rows: list[policy.Row]) -> dict[str, Account]:
    """A role from a later release opens nothing here."""
    return {
        row["staff_name_folded"]: Account(
            Staff(row["staff_name"], Role(row["role"])), row["password_hash"], True
        )
        for row in rows
        if row["role"] in list(Role)
    }


def listed(db: Database) -> list[Account]:
    """Those that can sign in here, by name."""
    found = _of_the_fleet(policy.accounts(db))
    for name_folded, name, role, password_hash in db.execute("SELECT * FROM staff"):
        found[name_folded] = Account(Staff(name, Role(role)), password_hash)
    return [found[name] for name in sorted(found)]


def get(db: Database, name: str) -> Account:
    if account := find(db, name):
        return account
    raise InvalidInputError(_("there is no staff account called %(name)r", name=name))


def insert(changes: Changes, account: Account) -> None:
    """An account for the fleet takes the place of this device's own of that name."""
    staff = account.staff
    if (find_the_fleets if account.is_the_fleets else find)(changes.db, staff.name):
        raise InvalidInputError(_("there is already a staff account called %(name)r", name=staff.name))
    if account.is_the_fleets:
        _share(changes, account, None)
        if own := find_own(changes.db, staff.name):
            delete(changes, own)
    else:
        row = [key(staff.name), staff.name, staff.role, account.password_hash]
        changes.db.execute("INSERT INTO staff VALUES (?, ?, ?, ?)", row)
        changes.record(staff.name, events.StaffAdded(role=staff.role))


def set_role(changes: Changes, account: Account, role: Role) -> None:
    name = account.staff.name
    if account.is_the_fleets:
        _share(changes, replace(account, staff=Staff(name, role)), "role")
    else:
        changes.db.execute("UPDATE staff SET role = ? WHERE name_folded = ?", [role, key(name)])
        changes.record(name, events.RoleChanged(role=role))


def set_password(changes: Changes, account: Account) -> None:
    name = account.staff.name
    if account.is_the_fleets:
        _share(changes, account, "password")
    else:
        changes.record(name, events.PasswordChanged())
        query = "UPDATE staff SET password_hash = ? WHERE name_folded = ?"
        changes.db.execute(query, [account.password_hash, key(name)])


def delete(changes: Changes, account: Account) -> None:
    name = account.staff.name
    if account.is_the_fleets:
        changes.remove_fleet_account(name)
    else:
        changes.db.execute("DELETE FROM staff WHERE name_folded = ?", [key(name)])
        changes.record(name, events.StaffRemoved())


def _share(changes: Changes, account: Account, change: str | None) -> None:
    changes.set_fleet_account(account.staff.name, account.staff.role, account.password_hash, change)


def has_an_admin(db: Database) -> bool:
    return any(account.staff.role == Role.ADMIN for account in listed(db))


def key(name: str) -> str:
    """One spelling of a name, however it was typed."""
    return folded(" ".join(name.encode(errors="replace").decode().split()))


def clean(name: str) -> str:
    cleaned = clean_name(name)
    if not cleaned or not key(cleaned) or len(cleaned) > LONGEST_NAME:
        raise InvalidInputError(_("a staff name needs 1 to %(longest)s characters", longest=LONGEST_NAME))
    if set(key(cleaned)) & set("()"):
        raise InvalidInputError("a staff name cannot contain brackets")
    if key(cleaned) in _PROGRAMS:
        raise InvalidInputError(
            _("the audit trail keeps the name %(cleaned)r for sigedge itself", cleaned=cleaned)
        )
    return cleaned
