"""A set-up file: the place in the fleet that the admin's device has made for a new one, under a passphrase.

It holds the new device's keys, so that the authority can admit it beforehand. It is deleted as it is used.
"""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pyrage
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge import encryption
from sigedge.jobs import Job
from sigedge.store import events, identity
from sigedge.store.changes import Changes
from sigedge.store.log import canonical
from sigedge.sync import sticks
from sigedge.sync.membership import DeviceKeys, Fleet, JoinRequest, code_of
from sigedge.sync.sticks import DamagedFileError, RefusedFileError, Stick

_KIND, SUFFIX = "setup", ".setup"
_LARGEST = 8 * 2**20  # bytes


@dataclass(frozen=True)
class Setup:
    name: str
    job: Job
    signing: Ed25519PrivateKey = field(default_factory=identity.new_key, repr=False)
    secret: pyrage.x25519.Identity = field(default_factory=pyrage.x25519.Identity.generate, repr=False)

    @property
    def request(self) -> JoinRequest:
        return JoinRequest(identity.public_hex(self.signing), str(self.secret.to_public()), [], {})

    @property
    def file_name(self) -> str:
        return self.request.code.lower() + SUFFIX


def write(stick: Stick, setup: Setup, fleet: Fleet, keys: DeviceKeys, passphrase: str) -> None:
    content = {
        "name": setup.name,
        "job": setup.job,
        "signing": setup.signing.private_bytes_raw().hex(),
        "secret": str(setup.secret),
        "fleet": fleet.id,
        "roll": fleet.signatures,
    }
    header = sticks.signed_header(_KIND, {"name": setup.name}, keys.signing)
    stick.write(setup.file_name, header, *encryption.encrypted(canonical(content).encode(), passphrase))


def on(stick: Stick) -> dict[str, Path]:
    """By the device's name, which is all that shows without the passphrase."""
    found = {}
    for path in stick.files(SUFFIX):
        with suppress(RefusedFileError, OSError), path.open("rb") as file:
            sticks.require_types(fields := sticks.read_header(_KIND, file), name=str)
            if fields["name"].isprintable():
                found[fields["name"]] = path
    return found


def read(path: Path, passphrase: str) -> tuple[Setup, Fleet]:
    with path.open("rb") as file:
        sticks.read_header(_KIND, file)
        ciphertext = file.read(_LARGEST)
    try:
        said = json.loads(encryption.decrypted(ciphertext, passphrase))
        signing = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(said["signing"]))
        setup = Setup(
            said["name"], Job(said["job"]), signing, pyrage.x25519.Identity.from_str(said["secret"])
        )
        return setup, Fleet(said["fleet"], {}).joined(said["roll"])
    except (ValueError, KeyError, TypeError, AttributeError, pyrage.IdentityError) as error:
        raise DamagedFileError("the set-up file is damaged or incomplete: prepare the stick again") from error


def used_up(stick: Stick, fleet: Fleet, heads: dict[str, int]) -> list[Path]:
    """Copies of those whose devices are at work, or revoked."""
    codes = set(map(code_of, heads.keys() | fleet.revocations.keys()))
    return [path for path in stick.files(SUFFIX) if path.stem.upper() in codes]


def has_records(db: Database) -> bool:
    """They would never reach the fleet, whose authority has admitted only the new identity."""
    tables = ("people", "listings", "erased", "layouts", "sittings", "slips")
    return any(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() for table in tables)


def become(changes: Changes, setup: Setup) -> None:
    """Its own accounts are logged again, since the fleet never sees the log of its former identity."""
    device = identity.take(changes.db, setup.signing)
    changes.db.execute("INSERT INTO stick_keys VALUES (?, ?)", [device, str(setup.secret)])
    for name, role in changes.db.execute("SELECT name, role FROM staff").fetchall():
        changes.record(name, events.StaffAdded(role=role))
