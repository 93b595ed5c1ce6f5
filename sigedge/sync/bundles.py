"""A bundle: a run of one device's events, encrypted with age to every member, under a signed manifest."""

import hashlib
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

import pyrage

from sigedge.store import registry
from sigedge.store.log import Entry, Event, canonical
from sigedge.sync import sticks
from sigedge.sync.membership import DeviceKeys, Fleet
from sigedge.sync.sticks import DamagedFileError

LARGEST = 256 * 2**20  # bytes: the usual size, and then the largest picture that can be enrolled
_KIND, SUFFIX = "bundle", ".bundle"
_TAG = 16  # hex digits
_YEARS = range(2, 9999)  # so that a time can be shown in any zone
_ENVELOPE = get_type_hints(Event)


class BundledEvent(NamedTuple):
    entry: Entry
    file: bytes | None

    @classmethod
    def of(cls, entry: Entry, file: bytes | None) -> "BundledEvent":
        """Without the picture, if that is not the one that was signed."""
        return cls(entry, file if file and hashlib.sha256(file).hexdigest() == entry.picture_digest else None)

    @property
    def lacks_picture(self) -> bool:
        return self.file is None and self.entry.picture_digest is not None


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
    lacks_picture: bool  # it is one event, whose picture its writer had no good copy of
    subjects: str = field(repr=False)  # the tags of those whose personal content is inside
    statements: dict[str, str] = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> "Bundle":
        with path.open("rb") as file:
            fields, start = sticks.read_header(_KIND, file), file.tell()
        sticks.require_types(fields, **_TYPES)
        if not all(re.fullmatch("[0-9a-f]{128}", signature) for signature in fields["roll"].values()):
            raise DamagedFileError("its 'roll' is malformed")
        if not 0 < fields["first"] <= fields["last"] < 2**63:
            raise DamagedFileError("its counters are malformed")
        if not path.stat().st_size - start == fields["size"] <= LARGEST:
            raise DamagedFileError("it is truncated, or has been added to")
        return cls(
            path,
            start,
            lacks_picture=fields.get("lacks_picture") is True,
            statements=fields["roll"],
            **{name: fields[name] for name in _TYPES.keys() - {"roll"}},
        )

    def holds(self, chain: str, counter: int) -> bool:
        return chain == self.chain and self.first <= counter <= self.last

    def is_open_to(self, keys: DeviceKeys) -> bool:
        return any(reader in keys.secrets for reader in self.readers)

    def concerns(self, tags: set[str]) -> bool:
        return any(self.subjects[at : at + _TAG] in tags for at in range(0, len(self.subjects), _TAG))

    def read(self, keys: DeviceKeys) -> list[BundledEvent]:
        """All of them, each checked against its device's signature, or DamagedFileError."""
        try:
            items = _unpacked(pyrage.decrypt(self._ciphertext(), list(keys.secrets.values())))
            self._check(items)
        except (
            pyrage.DecryptError,
            ValueError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as error:
            raise DamagedFileError("its content is malformed") from error
        return items

    def _ciphertext(self) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start)
            ciphertext = file.read(self.size)
        if hashlib.sha256(ciphertext).hexdigest() != self.digest:
            raise DamagedFileError("it is altered")
        return ciphertext

    def _check(self, items: Sequence[BundledEvent]) -> None:
        previous_hash = items[0].entry.event.previous_hash if items else None
        for counter, (entry, _) in enumerate(items, self.first):
            event = entry.event
            if (event.device, event.counter, event.previous_hash) != (self.chain, counter, previous_hash):
                raise DamagedFileError(f"event {counter} is out of place")
            if not _is_well_formed(entry):
                raise DamagedFileError(f"event {counter} is malformed")
            if fault := entry.fault():
                raise DamagedFileError(f"event {counter}: {fault}")
            previous_hash = event.hash()
        if (len(items), previous_hash) != (self.last - self.first + 1, self.last_hash):
            raise DamagedFileError("it does not hold the entries that it lists")


_TYPES: dict[str, type | tuple[type, type]] = {
    **dict.fromkeys(("fleet", "writer", "chain", "last_hash", "digest", "subjects"), str),
    **dict.fromkeys(("first", "last", "size"), int),
    "readers": (list, str),
    "roll": (dict, str),
}


def packed(items: Sequence[BundledEvent], fleet: Fleet, keys: DeviceKeys) -> tuple[bytes, bytes]:
    """The two parts of a bundle's file."""
    recipients = [pyrage.x25519.Recipient.from_str(recipient) for recipient in fleet.members.values()]
    ciphertext = pyrage.encrypt(b"".join(part for item in items for part in _parts(item)), recipients)
    first, last = items[0].entry.event, items[-1].entry.event
    manifest = {
        "fleet": fleet.id,
        "roll": fleet.signatures,
        "readers": sorted(fleet.members),
        "chain": first.device,
        "first": first.counter,
        "last": last.counter,
        "last_hash": last.hash(),
        "subjects": "".join(sorted(tags_of(entry.event.subject for entry, _ in items if entry.personal))),
        "size": len(ciphertext),
        "digest": hashlib.sha256(ciphertext).hexdigest(),
    }
    if items[0].lacks_picture:  # a device that reads only format 1 would take it for damaged, and delete it
        return sticks.signed_header(_KIND, manifest | {"lacks_picture": True}, keys.signing, 2), ciphertext
    # Such a device cannot follow a new authority either. It then says to upgrade, and not "another fleet".
    return sticks.signed_header(_KIND, manifest, keys.signing, 2 if fleet.replaced else 1), ciphertext


def tags_of(subjects: Iterable[str]) -> set[str]:
    """They let a device that cannot read a bundle see that it holds somebody who has been erased."""
    return {hashlib.sha256(subject.encode()).hexdigest()[:_TAG] for subject in subjects}


def _parts(item: BundledEvent) -> tuple[bytes, bytes]:
    (event, signature, salt, personal), file = item.entry, item.file or b""
    return f"{canonical([event, signature.hex(), salt and salt.hex(), personal, len(file)])}\n".encode(), file


def _unpacked(plaintext: bytes) -> list[BundledEvent]:
    items, stream = [], io.BytesIO(plaintext)
    while line := stream.readline():
        event, signature, salt, personal, length = json.loads(line)
        entry = Entry(Event(*event), bytes.fromhex(signature), salt and bytes.fromhex(salt), personal)
        items.append(BundledEvent.of(entry, stream.read(length)))
    return items


def _is_well_formed(entry: Entry) -> bool:
    """A good signature says who wrote an event, not that it is fit to keep: the log can never drop one.

    Raises ValueError, TypeError or RecursionError where it cannot even be read.
    """
    event = entry.event
    if not all(isinstance(value, _ENVELOPE[name]) for name, value in event._asdict().items()):
        return False
    time, fields = datetime.fromisoformat(event.time), entry.fields()
    canonical(fields).encode()  # JSON can spell text that is not Unicode
    return (
        all(map(sticks.is_count, (event.counter, event.rank, event.clock_in_doubt)))
        and time.tzinfo is not None
        and time.year in _YEARS
        and _has_usable_fields(entry, fields)
    )


def _has_usable_fields(entry: Entry, fields: dict[str, Any]) -> bool:
    """Only what a sync itself acts on. The tables check the rest as it is written."""
    if not (kind := registry.KINDS.get(entry.event.kind)) or not kind.steers_sync:
        return True
    if kind.has_file and not entry.is_blanked and not isinstance(fields.get("file"), str):
        return False
    return all(
        _fits(fields[name], field.type)
        if name in fields
        else not field.is_required or (field.is_personal and entry.is_blanked)
        for name, field in kind.fields.items()
    )


def _fits(value: object, hint: Any) -> bool:
    if get_origin(hint) in (list, Sequence):
        return isinstance(value, list) and all(_fits(each, get_args(hint)[0]) for each in value)
    if get_origin(hint) in (dict, Mapping):
        return isinstance(value, dict) and all(_fits(each, get_args(hint)[1]) for each in value.values())
    return sticks.is_count(value) if hint is int else hint is Any or isinstance(value, hint)
