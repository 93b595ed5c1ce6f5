"""What can be done with staff accounts, and signing in to one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sigedge.appliance.service import check_passphrase
from sigedge.casebase import CaseBase
from sigedge.cases import erasing
from sigedge.checks import lockout
from sigedge.confirming import Shown, require_unchanged
from sigedge.errors import InvalidInputError, NotAllowedError
from sigedge.language import _
from sigedge.roles import Permission, Role, Staff
from sigedge.staff import accounts, guessing, passwords
from sigedge.staff.accounts import Account
from sigedge.store import events, policy
from sigedge.store.changes import Changes
from sigedge.sync import devices, own_accounts
from sigedge.sync import service as sync
from sigedge.sync.wording import some

_FAILURES_LOGGED = 20  # in a row: the public must not be able to fill the log


@dataclass(frozen=True)
class AccountRemoval:
    name: str
    was_the_fleets: bool
    the_fleets_stays: bool
    namesakes: list[str]  # the other devices that are known to have an account of their own under the name
    ignoring: list[str]  # those whose release knows nothing of the fleet's accounts

    def warnings(self) -> Iterator[str]:
        if self.the_fleets_stays:
            yield _(
                "%(name)s can still sign in here with the fleet's account. Remove it on the admin's device.",
                name=self.name,
            )
        for device in self.namesakes:
            yield _("%(device)s has an account of its own with that name. Remove it there.", device=device)
        if self.ignoring:
            yield _(
                "The removal does not reach %(devices)s, where an older release uses only its own accounts. "
                "Look for this person among those.",
                devices=some(self.ignoring),
            )


# Looking


def everyone(base: CaseBase) -> list[Staff]:
    return [account.staff for account in listed(base)]


def listed(base: CaseBase) -> list[Account]:
    with base.reading() as db:
        return accounts.listed(db)


def find(base: CaseBase, name: str) -> Account | None:
    with base.reading() as db:
        return accounts.find(db, name)


def get(base: CaseBase, name: str) -> Account:
    with base.reading() as db:
        return accounts.get(db, name)


def is_unclaimed(base: CaseBase) -> bool:
    """Nothing here is worth guarding yet, so whoever is at the screen may become the first admin."""
    with base.reading() as db:
        tables = ("staff", "fleet_accounts", "people", "erased", "listings")
        return not (
            was_set_up_by_stick(base)
            or any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)
        )


def was_set_up_by_stick(base: CaseBase) -> bool:
    query = "SELECT 1 FROM events WHERE kind = ? AND +device IN (SELECT device FROM identities)"
    with base.reading() as db:
        return db.execute(query, [events.DeviceSetUp.kind]).fetchone() is not None


# Managing


def add_first_admin(base: CaseBase, name: str, password: str, box_passphrase: str | None = None) -> Account:
    """A box may have records but no account, as after a restore. Its passphrase opens them anyway."""
    account = _new_account(name, Role.ADMIN, password)
    if box_passphrase is not None:
        check_passphrase(box_passphrase)
    with base.changing(account.staff) as changes:
        is_owner = box_passphrase is not None and not accounts.listed(changes.db)
        if not (is_owner or is_unclaimed(base)):
            raise NotAllowedError("this device is in use, so only an admin can add an account")
        accounts.insert(changes, account)
    return account


def set_up_unclaimed(base: CaseBase, opened: sync.OpenedSetup) -> Staff:
    """Whoever is at an empty device could make themselves its admin anyway. Returns who then syncs."""
    with base.changing(by := Staff("kiosk", Role.ADMIN)):
        if not is_unclaimed(base):
            raise NotAllowedError("this device is in use, so only an admin can set it up")
        sync.take_setup(base, by, opened)
    return by


def add(base: CaseBase, by: Staff, name: str, role: Role, password: str, *, for_fleet: bool = False) -> Staff:
    by.require(Permission.MANAGE_STAFF)
    account = replace(_new_account(name, role, password), is_the_fleets=for_fleet)
    with _changing_accounts(base, by) as changes:
        accounts.insert(changes, account)
    return account.staff


def share(base: CaseBase, by: Staff, name: str, shown: Shown | None = None) -> None:
    """On the admin's device, make one of its own accounts the fleet's, with the password that it has."""
    by.require(Permission.MANAGE_STAFF)
    with _changing_accounts(base, by) as changes:
        account = accounts.get(changes.db, name)
        require_unchanged(shown, account.shown)
        accounts.insert(changes, replace(account, is_the_fleets=True))


def remove(base: CaseBase, by: Staff, name: str, shown: Shown | None = None) -> AccountRemoval:
    """On the admin's device, both its own account of that name and the fleet's go."""
    by.require(Permission.MANAGE_STAFF)
    with _changing_accounts(base, by) as changes:
        db, account = changes.db, accounts.get(changes.db, name)
        require_unchanged(shown, account.shown)
        accounts.delete(changes, account)
        if (beneath := accounts.find(db, name)) and policy.authority(db):
            accounts.delete(changes, account := beneath)
        guessing.forgive(db, accounts.key(name))
        return AccountRemoval(
            account.staff.name,
            account.is_the_fleets,
            accounts.find(db, name) is not None,
            devices.names_of(db, own_accounts.devices_with(db, account.staff.name)),
            devices.ignoring_policy(db) if account.is_the_fleets else [],
        )


def set_role(base: CaseBase, by: Staff, name: str, role: Role, shown: Shown | None = None) -> None:
    by.require(Permission.MANAGE_STAFF)
    with _changing_accounts(base, by) as changes:
        account = accounts.get(changes.db, name)
        if account.staff.role != role:
            require_unchanged(shown, account.shown)
            accounts.set_role(changes, account, role)


def reset_password(base: CaseBase, by: Staff, name: str, password: str) -> Account:
    by.require(Permission.MANAGE_STAFF)
    return _set_password(base, by, name, password)


def change_own_password(base: CaseBase, by: Staff, present: str, password: str) -> Account:
    authenticate(base, by.name, present)
    return _set_password(base, by, by.name, password)


def keep_admin(base: CaseBase, account: Account) -> bool:
    """After a restore, if it left no admin. A backup's password is erased once it has been changed."""
    with base.changing(account.staff) as changes:
        if accounts.has_an_admin(changes.db) or accounts.find(changes.db, account.staff.name):
            return False
        is_the_fleets = account.is_the_fleets and policy.authority(changes.db) is not None
        accounts.insert(changes, replace(account, is_the_fleets=is_the_fleets))
        return True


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
    with _changing_accounts(base, by) as changes:
        account = replace(accounts.get(changes.db, name), password_hash=password_hash)
        accounts.set_password(changes, account)
        guessing.forgive(changes.db, accounts.key(name))
    return account


@contextmanager
def _changing_accounts(base: CaseBase, by: Staff) -> Iterator[Changes]:
    """No change may leave a device without the admin that it had."""
    with base.changing(by) as changes:
        db = changes.db
        here, in_the_fleet = accounts.has_an_admin(db), policy.has_an_admin(db)
        yield changes
        if here and not accounts.has_an_admin(db):
            raise InvalidInputError("that is the only admin: add another first")
        if (
            in_the_fleet
            and not policy.has_an_admin(db)
            and (names := devices.names_of(db, own_accounts.devices_without_an_admin(db)))
        ):
            raise InvalidInputError(
                _("that is the only admin of %(names)s: add another for the fleet first", names=some(names))
            )
    erasing.finish_if_interrupted(base.store)
