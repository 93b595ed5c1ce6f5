"""Set a fleet up, work on its devices, and see what they and their sticks hold."""

from collections.abc import Iterable
from pathlib import Path

from sigedge import CaseBase, settings
from sigedge.cases import index
from sigedge.counter import service
from sigedge.counter.mandates import ALWAYS, ANY_ONE, AmountBand, Mandate, Signatory, Term
from sigedge.exams import candidates
from sigedge.roles import Role, Staff
from sigedge.staff import service as staff
from sigedge.store import identity
from sigedge.sync import membership
from sigedge.sync import service as fleet
from sigedge.sync.bundles import Bundle
from sigedge.sync.sticks import Stick
from support.client import PASSWORD
from support.writers import picture

ADMIN = Staff("admin1", Role.ADMIN)
PASSPHRASE = "correct horse battery"


def enrol(base, person_id, writer, numbers=(0, 1, 2)):
    return base.enrol(person_id, [picture(writer, n) for n in numbers], f"Synthetic writer {person_id}")


def sync(stick, *bases):
    """In this order. Returns the last receipt."""
    return [fleet.sync(base, ADMIN, stick) for base in bases][-1]


def share_account(base, name, role):
    staff.add(base, ADMIN, name, role, PASSWORD, for_fleet=True)


def share_setting(base, name, value):
    settings.change(base, ADMIN, {name: value}, for_fleet=[name])


def ids(base):
    return [person.person_id for person in base.people()]


def decision(base, person_id, writer):
    return base.verify(person_id, picture(writer, 10)).decision


def agree(*bases):
    first, *others = map(shared_state, bases)
    return all(state == first for state in others)


def code_of(base):
    with base.reading() as db:
        return membership.code_of(identity.peek(db))


def admit(admin: CaseBase, newcomers: Iterable[CaseBase], stick: Path) -> None:
    newcomers = list(newcomers)
    for newcomer in newcomers:
        fleet.join(newcomer, ADMIN, stick)
    for request in fleet.join_requests(admin, ADMIN, stick)[0]:
        fleet.approve(admin, ADMIN, stick, request.code)
    fleet.sync(admin, ADMIN, stick)
    for newcomer in newcomers:
        if approval := fleet.approval(newcomer, ADMIN, stick):
            fleet.trust(newcomer, ADMIN, approval)
        fleet.sync(newcomer, ADMIN, stick)


def shared_state(base: CaseBase) -> dict[str, object]:
    """All that devices must agree on. They hear of each other's last sync late, so that is left out."""
    state: dict[str, object] = {}
    with base.reading() as db:
        projected = {name for (name,) in db.execute("SELECT table_name FROM kinds")} - {"holdings"}
        for name in [*projected, "erased", "aliases"]:
            rows = (
                {column: value for column, value in row.items() if column != "event"}
                for row in db.table(name).rows
            )
            state[name] = sorted(map(repr, rows))
        people = [key for (key,) in db.execute("SELECT key FROM people UNION SELECT person FROM cases")]
        state["cases"] = {
            key: sorted((case.held, case.keys) for case in index.cases_of(db, key)) for key in people
        }
        state["log"] = sorted(db.execute("SELECT hash FROM accepted_events WHERE kind != 'sync.made'"))
    return state


def flip_a_bit(base: CaseBase, picture: bytes) -> bool:
    """In the stored copy of a picture. Returns whether the device held it."""
    flipped = picture[:200] + bytes([picture[200] ^ 1]) + picture[201:]
    with base.changing() as changes:
        return changes.db.execute("UPDATE files SET file = ? WHERE file = ?", [flipped, picture]).rowcount > 0


def bytes_in(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def readable_on(stick: Path, base: CaseBase) -> bytes:
    """The personal content and the pictures that this device's keys open."""
    with base.changing() as changes:
        keys = membership.keys(changes.db)
    bundles = (Bundle.at(path) for path in Stick(stick).files(".bundle"))
    parcels = (
        parcel for each in bundles if set(each.readers) & set(keys.secrets) for parcel in each.read(keys)
    )
    return b"".join((entry.personal or "").encode() + (file or b"") for entry, file in parcels)


SITTING = "0" * 32


def appoint(base: CaseBase, account: str, person_id: str) -> None:
    mandate = Mandate((Term(AmountBand(), ALWAYS, ANY_ONE, (Signatory(person_id),)),))
    service.set_mandate(base, Staff("supervisor1", Role.SUPERVISOR), account, mandate)


def signatories(base: CaseBase, account: str) -> list[str]:
    """The IDs that the account names and has not suspended."""
    found = service.account(base, account)
    return [each for each in found.mandate.person_ids if each not in found.history.suspended]


def seat(base: CaseBase, person_id: str, name: str) -> None:
    with base.changing() as changes:
        candidates.put(changes, SITTING, candidates.ExamCandidate(person_id, name, "A1"), None)


def seated(base: CaseBase, person_id: str) -> set[str]:
    """The names listed under an ID, whichever device put them there."""
    with base.reading() as db:
        return {
            name for (name,) in db.execute("SELECT name FROM candidates WHERE person_id = ?", [person_id])
        }
