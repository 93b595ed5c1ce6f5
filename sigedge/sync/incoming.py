"""Read what is new on a stick, count it, and say what cannot be used and why."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, fingerprint
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.roles import Staff
from sigedge.store import events, log, mending, projection, records
from sigedge.store.log import Entry
from sigedge.sync import bundles, devices, erasures, merging, pictures, sticks
from sigedge.sync.bundles import Bundle, BundledEvent
from sigedge.sync.membership import DeviceKeys, Fleet, code_of
from sigedge.sync.sticks import DamagedFileError, RefusedFileError, Stick

_HEADINGS = {
    events.PersonAdded.kind: "people",
    events.SpecimenAdded.kind: "specimens",
    events.SignatureLearned.kind: "specimens",
    events.PersonEdited.kind: "edits",
    events.PersonRenumbered.kind: "edits",
    events.SpecimenStatusChanged.kind: "edits",
    events.CheckMade.kind: "checks",
    events.FleetAccountSet.kind: "accounts",
    events.FleetAccountRemoved.kind: "accounts",
    events.FleetSettingSet.kind: "settings",
}
_RIVAL = N_(
    "the admin's device was replaced twice, and it follows the other one: the devices of one side must "
    "leave the fleet, and join the other side"
)


@dataclass
class StickContents:
    """A stick's manifests: which bundles are this fleet's, and which hold something new."""

    fleet: Fleet  # this device's, with all that the stick adds to it
    bundles: list[Bundle] = field(default_factory=list)  # in order along each chain
    refused: dict[Path, RefusedFileError] = field(default_factory=dict)
    taken: set[Path] = field(default_factory=set)  # or, in a preview, that would be
    superseded: set[Path] = field(default_factory=set)  # they hold a damaged picture, and do not say so
    obsolete: list[Path] = field(default_factory=list)  # from before the authority was replaced
    has_other_fleets: bool = False

    @classmethod
    def of(cls, stick: Stick, fleet: Fleet) -> "StickContents":
        contents, found = cls(fleet), []
        for path in stick.files(bundles.SUFFIX):
            with contents.refusing(path):
                bundle = Bundle.at(path)
                if bundle.fleet in fleet.replaced:
                    contents.obsolete.append(path)
                    continue
                if bundle.fleet != fleet.id:
                    contents.has_other_fleets = True
                    raise RefusedFileError(
                        _RIVAL if _is_rival(bundle, fleet) else "it belongs to another fleet"
                    )
                contents.fleet = contents.fleet.joined(bundle.statements)
                found.append(replace(bundle, statements={}))
        # A device's former identities come first, since they say what it had heard.
        depths = {device: len(each["was"]) for device, each in contents.fleet.admissions.items()}
        found.sort(key=lambda each: (depths.get(each.chain, 0), each.chain, each.first, -each.last))
        for bundle in found:
            if bundle.writer in contents.fleet.admissions and bundle.chain in contents.fleet.limits:
                contents.bundles.append(bundle)
            else:
                contents.refused[bundle.path] = DamagedFileError(
                    "it is from a device that was never approved"
                )
        return contents

    @property
    def shown(self) -> Shown:
        return {N_("stick"): fingerprint(sorted(bundle.digest for bundle in self.bundles))}

    @property
    def causes(self) -> dict[str, str]:
        return {path.name: str(error) for path, error in self.refused.items()}

    def news(self, bundle: Bundle, keys: DeviceKeys, head: tuple[int, str | None]) -> list[BundledEvent]:
        """What a bundle adds to a chain that ends at `head`. Nothing, if it cannot be used yet."""
        counter, last_hash = head
        # A revoked device is believed about nothing but what it did since, which is only set aside.
        is_believed = bundle.writer in self.fleet.members or (
            bundle.writer == bundle.chain and self.fleet.sets_aside(bundle.chain, counter + 1)
        )
        if not (bundle.first <= counter + 1 <= bundle.last and bundle.is_open_to(keys) and is_believed):
            return []
        items = bundle.read(keys)[counter + 1 - bundle.first :]
        if items[0].entry.event.previous_hash == last_hash:
            return items
        self.report_fork(bundle, counter)
        return []

    def report_fork(self, bundle: Bundle, counter: int) -> None:
        """Past a revocation's limit, nothing counts, so it does not matter which copy is held."""
        if not self.fleet.sets_aside(bundle.chain, counter) and bundle.writer in self.fleet.members:
            self.refused[bundle.path] = RefusedFileError(fork_advice(bundle.chain, counter))

    @contextmanager
    def refusing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except RefusedFileError as error:
            self.refused[path] = error
        except OSError as error:  # as a file that was being written when the stick was pulled may be
            self.refused[path] = DamagedFileError(_("it cannot be read (%(cause)s)", cause=error.strerror))


def _is_rival(bundle: Bundle, known: Fleet) -> bool:
    return any(f'"replaces":"{each}"' in said for each in known.replaced for said in bundle.statements)


def fleets_on(stick: Stick) -> list[Fleet]:
    found: dict[str, Fleet] = {}
    with stick.failures_explained():
        for path in stick.files(bundles.SUFFIX):
            with suppress(RefusedFileError, OSError):
                bundle = Bundle.at(path)
                so_far = found.get(bundle.fleet, Fleet(bundle.fleet, {}))
                found[bundle.fleet] = so_far.joined(bundle.statements)
    return list(found.values())


def replacements_on(stick: Stick, known: Fleet) -> list[Fleet]:
    """Those that claim to be this fleet under a new authority. Anybody can write such a claim."""
    found = []
    for fleet in fleets_on(stick):
        with suppress(ValueError, TypeError, RecursionError):  # a stranger's statements may be anything
            found += [fleet] if known.id in fleet.replaced and fleet.id != known.id else []
    return found


def is_held(db: Database, chain: str, counter: int, digest: str | None) -> bool:
    query = "SELECT 1 FROM events WHERE device = ? AND counter = ? AND hash = ?"
    return db.execute(query, [chain, counter, digest]).fetchone() is not None


def is_forked(db: Database, chain: str, counter: int, digest: str | None) -> bool:
    return 0 < counter <= log.head(db, chain)[0] and not is_held(db, chain, counter, digest)


def fork_advice(chain: str, counter: int) -> str:
    return _(
        "the records of device %(chain)s have forked into two versions at or before its entry %(counter)s, "
        "as when a home folder is copied by hand: revoke that device at an earlier entry, and join each copy "
        "again",
        chain=code_of(chain),
        counter=counter,
    )


@dataclass
class SyncReport:
    """What a sync will do, or did."""

    # New events under the headings above, "again" for an ID that is taken, "other" and "set_aside".
    incoming: Counter[str] = field(default_factory=Counter)
    erased: set[str] = field(default_factory=set)  # the IDs, of those who were enrolled here
    revoked: list[str] = field(default_factory=list)  # the devices that this one learns are shut out
    removed: list[str] = field(default_factory=list)  # whose enrolment those revocations set aside
    outgoing: int = 0  # events
    refused: dict[str, str] = field(default_factory=dict)  # causes, by file name
    refused_from: dict[str, str] = field(default_factory=dict)  # the devices that wrote those, where known
    policy: list[str] = field(default_factory=list)  # the settings that the fleet has changed here
    has_become_admins: bool = False
    new_admins_device: str | None = None  # to which this one has given the authority up
    upgrade: str | None = None  # a later version, whose package is on the stick
    waiting: int = 0  # bundles that are closed to this device, or follow changes that it lacks
    merged: int = 0
    suspended: int = 0  # signatories, whose enrolment was given another ID or set aside
    disputed: int = 0  # IDs, from this sync or an earlier one
    unmeasured: int = 0  # people, who are measured once the stick is free
    mended: int = 0  # pictures
    damaged: list[str] = field(default_factory=list)  # whose pictures this device has no good copy of
    unsent: list[str] = field(default_factory=list)  # why a chain was written only in part
    shown: Shown = field(default_factory=dict)
    _arriving: set[str] = field(default_factory=set, repr=False)  # IDs, which a preview does not store

    @property
    def is_whole(self) -> bool:
        return not (self.refused or self.unsent or self.waiting)

    @contextmanager
    def counting(self, db: Database, items: Iterable[BundledEvent], fleet: Fleet) -> Iterator[None]:
        """Around taking them in. They count only if that succeeds."""
        headings, erased = Counter[str](), set[str]()
        for entry, _file in items:
            if fleet.sets_aside(entry.event.device, entry.event.counter):
                headings["set_aside"] += 1
            else:
                erased |= {records.person(db, key).person_id for key in erasures.people_erased_by(db, entry)}
                headings[self._heading(db, entry, erased)] += 1
        yield
        self.incoming += headings
        self.erased |= erased

    def _heading(self, db: Database, entry: Entry, erased: set[str]) -> str:
        if entry.is_blanked or projection.is_erased(db, entry.event.subject):
            return "other"
        if entry.event.kind == events.PersonAdded.kind:
            person_id = entry.fields()["person_id"]
            is_here = (
                records.find_key(db, person_id) and person_id not in erased and person_id not in self.erased
            )
            if is_here or person_id in self._arriving:
                return "again"
            self._arriving.add(person_id)
        return _HEADINGS.get(entry.event.kind, "other")


def read(
    base: CaseBase,
    by: Staff,
    contents: StickContents,
    keys: DeviceKeys,
    report: SyncReport,
    progress: Progress,
    *,
    for_real: bool,
) -> None:
    fleet = contents.fleet
    with base.reading() as db:
        heads = {chain: log.head(db, chain) for chain in fleet.limits}
        wanted = [each for each in contents.bundles if not is_held(db, each.chain, each.last, each.last_hash)]
    for bundle in progress(wanted, N_("Reading the stick")) if wanted else ():
        with contents.refusing(bundle.path):
            if items := contents.news(bundle, keys, heads[bundle.chain]):
                with base.changing(by) as changes, report.counting(changes.db, items, fleet):
                    if for_real:
                        merging.take_in(changes, items, fleet)
                contents.taken.add(bundle.path)
                heads[bundle.chain] = bundle.last, bundle.last_hash
    with base.reading() as db:
        _report_forks(db, contents, wanted, report)
    report.waiting = sum(each.last > heads[each.chain][0] and _is_awaited(contents, each) for each in wanted)
    note_refusals(base, contents, report)


def note_refusals(base: CaseBase, contents: StickContents, report: SyncReport) -> None:
    report.refused |= contents.causes
    writers = {path.name: sticks.claimed_writer(path) for path in contents.refused}
    with base.reading() as db:
        report.refused_from |= {name: devices.name_of(db, each) for name, each in writers.items() if each}


def mend_pictures(base: CaseBase, by: Staff, contents: StickContents, keys: DeviceKeys) -> int:
    """From any bundle that holds one that is wanted, whoever wrote it. Returns how many."""
    with base.reading() as db:
        wanted = pictures.wanted(db)
    mended = 0
    for bundle in contents.bundles if wanted else ():
        places = [place for place in wanted if bundle.holds(*place)]
        if places and bundle.is_open_to(keys) and not bundle.lacks_picture:
            with contents.refusing(bundle.path):
                items = bundle.read(keys)
                for place in places:
                    if file := items[place[1] - bundle.first].file:
                        with base.changing(by) as changes:
                            mended += mending.put_back(changes, wanted[place], file)
                    else:
                        contents.superseded.add(bundle.path)
    return mended


def _report_forks(db: Database, contents: StickContents, wanted: list[Bundle], report: SyncReport) -> None:
    for bundle in wanted:
        if is_forked(db, bundle.chain, bundle.last, bundle.last_hash):
            contents.report_fork(bundle, bundle.last)
    for device, revocation in contents.fleet.revocations.items():
        if is_forked(db, device, revocation["last"], revocation["hash"]):
            report.refused[_("the revocation of %(device)s", device=code_of(device))] = fork_advice(
                device, revocation["last"]
            )


def _is_awaited(contents: StickContents, bundle: Bundle) -> bool:
    is_good = bundle.path not in contents.refused and bundle.writer in contents.fleet.members
    return is_good and not contents.fleet.sets_aside(bundle.chain, bundle.last)
