"""Every change is an event in this device's chain, which the tables then follow."""

import hashlib
import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from sigedge.errors import InvalidInputError, UnknownPersonError
from sigedge.language import _
from sigedge.results import Status
from sigedge.store import aliases, erasure, events, log, policy, projection, records, remarks, spellings
from sigedge.store.registry import Field, Payload
from sigedge.store.settings import Setting
from sigedge.text import folded


@dataclass(frozen=True)
class Changes:
    """The changes that one actor makes inside one write transaction. `person` is a person's key."""

    db: Database
    actor: str

    def record(self, subject: str, payload: Payload, file: bytes | None = None) -> None:
        """A personal field `person_id` makes the subject a listing.

        That is erased whole along with the ID, or with the person who has the ID now.
        """
        kind, (detail, personal) = payload.kind, payload.parts()
        if payload.has_file != bool(file):
            raise TypeError(f"{kind} takes {'a' if payload.has_file else 'no'} file")
        if personal and log.is_listing(kind, personal):
            holders = records.keys_of(self.db, spellings.id_meant(self.db, str(personal["person_id"])))
            personal = {**personal, "holder": holders[0]} if len(holders) == 1 else personal
        if file:
            personal = {**personal, "file": hashlib.sha256(file).hexdigest()}
        if (is_erased := projection.is_erased(self.db, subject)) and personal:
            raise UnknownPersonError("this person has just been erased")
        for name, value in personal.items():
            if (
                name in payload.fields
                and value
                and self._is_kept_apart(subject, payload.fields[name], str(value))
            ):
                personal[name] = remarks.reference(self.add_remark(subject, str(value)))
        entry = log.compose(self.db, self.actor, kind, subject, detail, personal)
        position = log.insert(self.db, entry, file)
        if not is_erased:
            projection.apply(self.db, position, entry, aliases.resolve(self.db, subject))

    def add_person(self, person_id: str, name: str | None) -> str:
        person = log.new_key()
        self.record(person, events.PersonAdded(person_id=person_id, name=name))
        return person

    def add_remark(self, about: str, words: str, original: str | None = None) -> str:
        key = log.new_key()
        self.record(key, events.RemarkMade(original=original or key, about=about, words=words))
        return key

    def erase_remark(self, key: str) -> None:
        self.record(key, events.ListingErased(remark=True))
        erasure.forget(self.db, key)

    def erase_picture(self, key: str, *, of_check: bool = False) -> None:
        """Of a learned specimen, or `of_check`."""
        self.record(key, events.ListingErased(picture=True, of_check=of_check))
        erasure.forget(self.db, key)

    def erase_secret(self, key: str) -> None:
        self.record(key, events.ListingErased(secret=True))
        erasure.forget(self.db, key)

    def erase(self, subject: str, *, is_listing: bool = False, specimens: Sequence[str] = ()) -> None:
        """Follow the transaction with `erasing.finish`, which reaches the copies outside the tables."""
        for key in aliases.group(self.db, subject):
            self.record(key, _erased(is_listing, specimens))
        erasure.forget(self.db, subject)
        erasure.forget_specimens(self.db, specimens)

    def announce_erasures(self, subjects: Iterable[str]) -> None:
        """Log those of them that no accepted event asks for. They cannot be undone, so they must spread."""
        for subject in sorted(subjects):
            query = "SELECT DISTINCT kind FROM accepted_events WHERE subject = ?"
            kinds = {kind for (kind,) in self.db.execute(query, [subject])}
            if kinds.isdisjoint(erasure.KINDS):
                is_listing = bool(kinds) and not any(
                    kind.startswith(("person.", "specimen.")) for kind in kinds
                )
                specimens = erasure.forgotten_specimens(self.db, subject)
                Changes(self.db, "erasure").record(subject, _erased(is_listing, specimens))

    def add_specimen(self, person: str, status: Status, digest: str, file: bytes, **source: Any) -> str:
        """`source` has any further fields of the event, which say where it came from."""
        specimen = self._specimen_key(records.person(self.db, person).person_id, digest)
        self.record(
            person, events.SpecimenAdded(specimen=specimen, status=status, digest=digest, **source), file
        )
        return specimen

    def set_status(self, person: str, specimen: str, status: Status) -> None:
        self.record(person, events.SpecimenStatusChanged(specimen=specimen, status=status))

    def set_setting(self, setting: Setting[Any], value: str) -> None:
        setting.check(value)
        if setting.is_policy and policy.settings(self.db).get(setting.name, value) != value:
            raise InvalidInputError(
                _(
                    "the setting %(public_name)s is the same for the whole fleet: change it for the fleet, "
                    "on the admin's device",
                    public_name=setting.public_name,
                )
            )
        self.record(setting.name, events.SettingChanged(value=value))
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", [setting.name, value])

    def set_for_fleet(self, setting: Setting[Any], value: str | None) -> None:
        """None leaves it to each device again, starting from the value that it has."""
        if not setting.is_policy:
            raise InvalidInputError(
                _(
                    "the setting %(public_name)s belongs to each device, not to the fleet",
                    public_name=setting.public_name,
                )
            )
        policy.require_authority(self.db)
        if value is not None:
            setting.check(value)
        if policy.settings(self.db).get(setting.name) != value:
            key = log.new_key()
            said = policy.warranted_setting(self.db, key, setting.name, value)
            self.record(key, events.FleetSettingSet(**said))
        if value is not None and value != setting.text(self.db):
            self.set_setting(setting, value)

    def set_fleet_account(self, name: str, role: str, password_hash: str, change: str | None) -> None:
        """The hash that it had leaves every device, stick and local backup, as an erased person does."""
        key, earlier = log.new_key(), policy.accounts(self.db, folded(name))
        said = policy.warranted_account(self.db, key, name, role, password_hash)
        self.record(key, events.FleetAccountSet(**said, change=change))
        for version in earlier:
            self.erase_secret(version["key"])

    def remove_fleet_account(self, name: str) -> None:
        policy.require_authority(self.db)
        self.record(name, events.FleetAccountRemoved())
        self.erase_removed_accounts()

    def erase_removed_accounts(self) -> None:
        for version in policy.removed_versions(self.db):
            self.erase_secret(version)

    def _is_kept_apart(self, subject: str, field: Field, typed: str) -> bool:
        """Devices that have yet to be upgraded need a person's note, so it stays in its event if it can."""
        return field.is_remark or (field.is_note and remarks.may_name_another(self.db, typed, subject))

    def _specimen_key(self, person_id: str, digest: str) -> str:
        """The same on every device for one file under one ID, until that is erased and enrolled afresh."""
        keys = (records.specimen_key(person_id, digest, n) for n in itertools.count())
        query = "SELECT 1 FROM erased_specimens WHERE key = ?"
        return next(key for key in keys if not self.db.execute(query, [key]).fetchone())


def _erased(is_listing: bool, specimens: Sequence[str]) -> events.Erased:
    kind = events.ListingErased if is_listing else events.PersonErased
    return kind(specimens=list(specimens)) if specimens else kind()
