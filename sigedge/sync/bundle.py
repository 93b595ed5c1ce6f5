"""A bundle: a run of one device's events, encrypted with age to every member, under a signed manifest."""

import hashlib
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pyrage

from sigedge.store.log import Entry, Event, canonical
from sigedge.sync import envelope, validation
from sigedge.sync.errors import SpoiledError
from sigedge.sync.membership import Keys
from sigedge.sync.roll import Roll

LARGEST = 256 * 2**20  # bytes: the usual size, and then the largest picture that can be enrolled
_KIND = "bundle"
_TAG = 16  # hex digits


class Parcel(NamedTuple):
    entry: Entry
    file: bytes | None


@dataclass(frozen=True)
class Bundle:
    """The manifest, which is all that shows without a member's key."""

    path: Path
    start: int  # where the age file begins
    fleet: str
    writer: str
    chain: str
    first: int
    last: int
    last_hash: str
    readers: list[str]
    size: int
    digest: str
    subjects: str = field(repr=False)  # the tags of those whose personal content is inside
    roll: dict[str, str] = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> "Bundle":
        with path.open("rb") as file:
            fields, start = envelope.opened(_KIND, file), file.tell()
        envelope.require_types(fields, **_TYPES)
        if not all(re.fullmatch("[0-9a-f]{128}", signature) for signature in fields["roll"].values()):
            raise SpoiledError("its 'roll' is malformed")
        if not 0 < fields["first"] <= fields["last"] < 2**63:
            raise SpoiledError("its counters are malformed")
        if not path.stat().st_size - start == fields["size"] <= LARGEST:
            raise SpoiledError("it is truncated, or has been added to")
        return cls(path, start, **{name: fields[name] for name in _TYPES})

    def concerns(self, tags: set[str]) -> bool:
        return any(self.subjects[at : at + _TAG] in tags for at in range(0, len(self.subjects), _TAG))

    def parcels(self, keys: Keys) -> list[Parcel]:
        """All of them, each checked against its device's signature, or SpoiledError."""
        try:
            parcels = _unpacked(pyrage.decrypt(self._ciphertext(), list(keys.secrets.values())))
            self._check(parcels)
        except (
            pyrage.DecryptError,
            ValueError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as error:
            raise SpoiledError("its content is malformed") from error
        return parcels

    def _ciphertext(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start)
            ciphertext = file.read(self.size)
        if hashlib.sha256(ciphertext).hexdigest() != self.digest:
            raise SpoiledError("it is altered")
        return ciphertext

    def _check(self, parcels: Sequence[Parcel]) -> None:
        previous_hash = parcels[0].entry.event.previous_hash if parcels else None
        for counter, (entry, file) in enumerate(parcels, self.first):
            event = entry.event
            if (event.device, event.counter, event.previous_hash) != (self.chain, counter, previous_hash):
                raise SpoiledError(f"event {counter} is out of place")
            if not validation.is_well_formed(entry):
                raise SpoiledError(f"event {counter} is malformed")
            if fault := entry.fault(file):
                raise SpoiledError(f"event {counter}: {fault}")
            previous_hash = event.hash()
        if (len(parcels), previous_hash) != (self.last - self.first + 1, self.last_hash):
            raise SpoiledError("it does not hold the events that it lists")


_TYPES: dict[str, type | tuple[type, type]] = {
    **dict.fromkeys(("fleet", "writer", "chain", "last_hash", "digest", "subjects"), str),
    **dict.fromkeys(("first", "last", "size"), int),
    "readers": (list, str),
    "roll": (dict, str),
}


def packed(parcels: Sequence[Parcel], roll: Roll, keys: Keys) -> tuple[bytes, bytes]:
    """The two parts of a bundle's file."""
    recipients = [pyrage.x25519.Recipient.from_str(recipient) for recipient in roll.members.values()]
    ciphertext = pyrage.encrypt(b"".join(part for parcel in parcels for part in _parts(parcel)), recipients)
    first, last = parcels[0].entry.event, parcels[-1].entry.event
    manifest = {
        "fleet": roll.fleet,
        "roll": roll.signatures,
        "readers": sorted(roll.members),
        "chain": first.device,
        "first": first.counter,
        "last": last.counter,
        "last_hash": last.hash(),
        "subjects": "".join(sorted(tags_of(entry.event.subject for entry, _ in parcels if entry.personal))),
        "size": len(ciphertext),
        "digest": hashlib.sha256(ciphertext).hexdigest(),
    }
    return envelope.sealed(_KIND, manifest, keys.signing), ciphertext


def tags_of(subjects: Iterable[str]) -> set[str]:
    """They let a device that cannot read a bundle see that it holds somebody who has been erased."""
    return {hashlib.sha256(subject.encode()).hexdigest()[:_TAG] for subject in subjects}


def _parts(parcel: Parcel) -> tuple[bytes, bytes]:
    (event, signature, salt, personal), file = parcel.entry, parcel.file or b""
    return f"{canonical([event, signature.hex(), salt and salt.hex(), personal, len(file)])}\n".encode(), file


def _unpacked(plaintext: bytes) -> list[Parcel]:
    parcels, stream = [], io.BytesIO(plaintext)
    while line := stream.readline():
        event, signature, salt, personal, length = json.loads(line)
        entry = Entry(Event(*event), bytes.fromhex(signature), salt and bytes.fromhex(salt), personal)
        parcels.append(Parcel(entry, stream.read(length) or None))
    return parcels
