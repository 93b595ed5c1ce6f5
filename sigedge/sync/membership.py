"""Who is in a fleet: the statements that its authority has signed, and this device's keys."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.errors import InvalidInputError, SigedgeError
from sigedge.language import _
from sigedge.store import events, identity
from sigedge.store.log import canonical, is_signed


class FleetError(SigedgeError):
    """This device's place in its fleet does not allow that."""

    command = "fleet"


def code_of(*keys: str) -> str:
    """For an admin to compare by eye."""
    letters = identity.code_letters(*keys)
    return "-".join(letters[start : start + 4] for start in (0, 4, 8))


def tidied_code(typed: str) -> str:
    """Base32 has no 0, 1 or 8, so those are misread letters."""
    letters = "".join(filter(str.isalnum, typed)).upper().translate(str.maketrans("018", "OIB"))
    return "-".join(letters[start : start + 4] for start in range(0, len(letters), 4))


class JoinRequest(NamedTuple):
    """What a device says of itself when it asks to be admitted: only public keys and counters."""

    device: str
    recipient: str
    was: list[str]  # its former identities
    brings: dict[str, int]  # the last counter of those chains, and of any from a fleet that it has left

    @property
    def code(self) -> str:
        return code_of(self.device)


@dataclass(frozen=True)
class Fleet:
    """A set of signed statements, which only ever grows."""

    id: str  # the public key of its authority
    signatures: Mapping[str, str]  # by statement

    def joined(self, others: Mapping[str, str]) -> "Fleet":
        """With those of the other statements that the authority has really signed."""
        new = {
            statement: signature
            for statement, signature in others.items()
            if statement not in self.signatures
            and is_signed(self.id, bytes.fromhex(signature), statement.encode())
        }
        return Fleet(self.id, {**self.signatures, **new}) if new else self

    def admitting(self, authority: Ed25519PrivateKey, new: JoinRequest) -> "Fleet":
        return self._stating(
            authority, admit=new.device, recipient=new.recipient, was=new.was, brings=new.brings
        )

    def revoking(
        self, authority: Ed25519PrivateKey, device: str, last: int, last_hash: str | None
    ) -> "Fleet":
        return self._stating(authority, revoke=device, last=last, hash=last_hash, serial=len(self.signatures))

    def kept_by(self, authority: Ed25519PrivateKey, device: str, serial: int) -> "Fleet":
        return self._stating(authority, keeper=device, serial=serial)

    def restated(self, authority: Ed25519PrivateKey, warrants: Mapping[str, list[str]]) -> "Fleet":
        """Under a new authority, which endorses these warrants of earlier ones."""
        again = {statement: authority.sign(statement.encode()).hex() for statement in self.signatures}
        return Fleet(identity.public_hex(authority), again)._stating(
            authority, replaces=self.id, endorses=warrants
        )

    @cached_property
    def keeper(self) -> str | None:
        """The device that last took the authority. None while it is with the one that started the fleet."""
        return self._last_keeping[1] or None

    @cached_property
    def keeper_serial(self) -> int:
        return self._last_keeping[0]

    @cached_property
    def replaced(self) -> set[str]:
        """Its IDs under earlier authorities."""
        return {each["replaces"] for each in self._statements if "replaces" in each}

    @cached_property
    def admissions(self) -> dict[str, dict[str, Any]]:
        return {each["admit"]: each for each in self._statements if "admit" in each}

    @cached_property
    def revocations(self) -> dict[str, dict[str, Any]]:
        """The latest for each device or, where two admins' devices made them at once, the stricter."""
        found = sorted(
            (each for each in self._statements if "revoke" in each),
            key=lambda each: (each["serial"], -each["last"]),
        )
        return {each["revoke"]: each for each in found}

    @cached_property
    def members(self) -> dict[str, str]:
        """Each one's age recipient."""
        return {
            device: each["recipient"]
            for device, each in self.admissions.items()
            if device not in self.revocations
        }

    @cached_property
    def limits(self) -> dict[str, int | None]:
        """The last accepted counter of every chain that belongs in the fleet. A member's has no end."""
        brought = [former for each in self.admissions.values() for former in each["brings"].items()]
        revoked = {device: each["last"] for device, each in self.revocations.items()}
        return {**dict(sorted(brought)), **dict.fromkeys(self.members), **revoked}

    @cached_property
    def successors(self) -> dict[str, str]:
        """The member that each former identity went on as, after a restore or in another board."""
        return {former: device for device in self.members for former in self.admissions[device]["was"]}

    def latest_identity(self, device: str) -> str:
        """That of a device which may since have been restored, even more than once."""
        later = [each for each in self.members if device in self.admissions[each]["was"]]
        return max(later, key=lambda each: len(self.admissions[each]["was"]), default=device)

    def device_with(self, code: str) -> str:
        for device in self.admissions:
            if code_of(device) == tidied_code(code):
                return device
        raise InvalidInputError(_("no device of this fleet has the code %(code)r", code=code))

    def sets_aside(self, device: str, counter: int) -> bool:
        limit = self.limits.get(device)
        return limit is not None and counter > limit

    @cached_property
    def _last_keeping(self) -> tuple[int, str]:
        taken = ((each["serial"], each["keeper"]) for each in self._statements if "keeper" in each)
        return max(taken, default=(0, ""))

    @cached_property
    def _statements(self) -> list[dict[str, Any]]:
        return [json.loads(statement) for statement in sorted(self.signatures)]

    def _stating(self, authority: Ed25519PrivateKey, **fields: object) -> "Fleet":
        statement = canonical(fields)
        return self.joined({statement: authority.sign(statement.encode()).hex()})


@dataclass(frozen=True)
class DeviceKeys:
    device: str
    signing: Ed25519PrivateKey
    secrets: dict[str, pyrage.x25519.Identity]  # by identity, former ones included

    @property
    def recipient(self) -> str:
        return str(self.secrets[self.device].to_public())


def keys(db: Database) -> DeviceKeys:
    """It may make them, so call it in a write transaction."""
    device, signing = identity.current(db)
    db.execute(
        "INSERT OR IGNORE INTO stick_keys VALUES (?, ?)", [device, str(pyrage.x25519.Identity.generate())]
    )
    rows = db.execute("SELECT device, secret FROM stick_keys")
    return DeviceKeys(
        device, signing, {each: pyrage.x25519.Identity.from_str(secret) for each, secret in rows}
    )


def fleet_of(db: Database) -> Fleet | None:
    row = db.execute("SELECT id FROM fleet").fetchone()
    return row and Fleet(row[0], dict(db.execute("SELECT statement, signature FROM roll")))


def start_fleet(db: Database) -> str:
    """Returns its ID."""
    key = identity.new_key()
    db.execute("INSERT INTO fleet VALUES (?, ?)", [identity.public_hex(key), key.private_bytes_raw()])
    return identity.public_hex(key)


def keep(db: Database, new: Fleet) -> None:
    db.execute("INSERT OR IGNORE INTO fleet (id) VALUES (?)", [new.id])
    db.conn.executemany("INSERT OR IGNORE INTO roll VALUES (?, ?)", new.signatures.items())
    if new.keeper and new.keeper not in own_identities(db):
        db.execute("UPDATE fleet SET authority = NULL")


def resign(db: Database) -> None:
    """A revocation is for good. What this device does from now on counts if it is approved as another."""
    identity.give_up(db)
    identity.current(db)
    db.execute("UPDATE fleet SET authority = NULL")


def forget_fleet(db: Database) -> None:
    identity.give_up(db)
    db.execute("DELETE FROM fleet")
    db.execute("DELETE FROM roll")


def admins_device(db: Database, fleet: Fleet) -> str | None:
    """As far as this one has heard."""
    query = "SELECT device FROM events WHERE subject = ? AND +kind = ?"
    [first] = db.execute(query, [fleet.id, events.FleetCreated.kind]).fetchone() or [None]
    return (keeper := fleet.keeper or first) and fleet.latest_identity(keeper)


def admitted_by_stick(db: Database) -> set[str]:
    query = "SELECT subject FROM events WHERE kind = ? AND json_extract(detail, '$.by_stick')"
    return {device for (device,) in db.execute(query, [events.DeviceApproved.kind])}


def heads(db: Database) -> dict[str, int]:
    """The last counter that this device holds of each chain."""
    return dict(db.execute("SELECT device, counter FROM chains WHERE counter > 0"))


def own_identities(db: Database) -> set[str]:
    return {device for (device,) in db.execute("SELECT device FROM identities")}


def former_identities(db: Database, device: str) -> list[str]:
    """The latest first."""
    query = "SELECT device FROM identities WHERE device != ? ORDER BY number DESC"
    return [former for (former,) in db.execute(query, [device])]


def join_request(db: Database) -> JoinRequest:
    """It may make keys, so call it in a write transaction."""
    own, known = keys(db), fleet_of(db)
    was, brings = former_identities(db, own.device), {}
    for chain, counter, limit in db.execute(
        "SELECT device, counter, accepted_until FROM chains WHERE counter"
    ):
        if chain in was:
            brings[chain] = counter
        elif chain != own.device and not (known and chain in known.limits):  # of a fleet that it has left
            brings[chain] = counter if limit is None else min(counter, limit)
    return JoinRequest(own.device, own.recipient, was, brings)


def known_heads(db: Database) -> dict[str, dict[str, int]]:
    """The heads of each device, as far as this one has heard."""
    return {device: json.loads(holds) for device, holds in db.execute("SELECT subject, holds FROM holdings")}
