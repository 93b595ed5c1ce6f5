"""Look over a stick's manifests: which bundles are this fleet's, and which hold something new."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlite_utils import Database

from sigedge.store import log
from sigedge.sync import codes
from sigedge.sync.bundle import Bundle, Parcel
from sigedge.sync.errors import RefusedError, SpoiledError
from sigedge.sync.membership import Keys
from sigedge.sync.roll import Roll
from sigedge.sync.sticks import Stick

SUFFIX = ".bundle"


@dataclass
class Survey:
    roll: Roll  # this device's, with all that the stick adds to it
    bundles: list[Bundle] = field(default_factory=list)  # in order along each chain
    refused: dict[Path, RefusedError] = field(default_factory=dict)
    taken: set[Path] = field(default_factory=set)  # or, in a preview, that would be

    @classmethod
    def of(cls, stick: Stick, roll: Roll) -> "Survey":
        survey, found = cls(roll), []
        for path in stick.files(SUFFIX):
            with survey.refusing(path):
                bundle = Bundle.at(path)
                if bundle.fleet != roll.fleet:
                    raise RefusedError("it belongs to another fleet")
                survey.roll = survey.roll.joined(bundle.roll)
                found.append(replace(bundle, roll={}))
        for bundle in sorted(found, key=lambda bundle: (bundle.chain, bundle.first, -bundle.last)):
            if bundle.writer in survey.roll.admissions and bundle.chain in survey.roll.limits:
                survey.bundles.append(bundle)
            else:
                survey.refused[bundle.path] = SpoiledError("it is from a device that was never approved")
        return survey

    def news(self, bundle: Bundle, keys: Keys, head: tuple[int, str | None]) -> list[Parcel]:
        """What a bundle adds to a chain that ends at `head`. Nothing, if it cannot be used yet."""
        counter, last_hash = head
        is_readable = any(reader in keys.secrets for reader in bundle.readers)
        # A revoked device is believed about nothing but what it did since, which is only set aside.
        is_believed = bundle.writer in self.roll.members or (
            bundle.writer == bundle.chain and self.roll.sets_aside(bundle.chain, counter + 1)
        )
        if not (bundle.first <= counter + 1 <= bundle.last and is_readable and is_believed):
            return []
        parcels = bundle.parcels(keys)[counter + 1 - bundle.first :]
        if parcels[0].entry.event.previous_hash == last_hash:
            return parcels
        self.report_fork(bundle, counter)
        return []

    def report_fork(self, bundle: Bundle, counter: int) -> None:
        """Past a revocation's limit, nothing counts, so it does not matter which copy is held."""
        if not self.roll.sets_aside(bundle.chain, counter) and bundle.writer in self.roll.members:
            self.refused[bundle.path] = RefusedError(fork_advice(bundle.chain, counter))

    @contextmanager
    def refusing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            self.refused[path] = error
        except OSError as error:  # as a file that was being written when the stick was pulled may be
            self.refused[path] = SpoiledError(f"it cannot be read ({error.strerror})")


def is_held(db: Database, chain: str, counter: int, digest: str | None) -> bool:
    query = "SELECT 1 FROM events WHERE device = ? AND counter = ? AND hash = ?"
    return db.execute(query, [chain, counter, digest]).fetchone() is not None


def is_forked(db: Database, chain: str, counter: int, digest: str | None) -> bool:
    return 0 < counter <= log.head(db, chain)[0] and not is_held(db, chain, counter, digest)


def fork_advice(chain: str, counter: int) -> str:
    return (
        f"the log of device {codes.of(chain)} has forked at or before its event {counter}, as when a "
        "home folder is copied by hand: revoke that device at an earlier event, and join each copy again"
    )
