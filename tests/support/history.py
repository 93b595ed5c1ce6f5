"""One seeded history of a fleet, checked against a diary of what its staff did."""

import errno
import random
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any
from unittest import mock

from sigedge import CaseBase, InvalidInputError, encryption, files
from sigedge.audit import chain
from sigedge.backup import service as backups
from sigedge.cases.measuring import digest_of
from sigedge.checks import service as check_service
from sigedge.counter.accounts import UnknownAccountError
from sigedge.errors import DiskFullError
from sigedge.roles import Role, Staff
from sigedge.store import clock, identity, log, mending
from sigedge.store.database import local_backups
from sigedge.sync import disputes, membership
from sigedge.sync import service as fleet
from sigedge.sync.membership import FleetError
from sigedge.sync.sticks import StickError
from support.backups import ADMIN, back_up
from support.fleet import (
    admit,
    appoint,
    bytes_in,
    flip_a_bit,
    readable_on,
    seat,
    seated,
    shared_state,
    signatories,
)
from support.writers import name_of, picture, writer_named, writers_on

STEPS = 70
_MOST_ROUNDS = 8
_PASSPHRASE = "only for this simulation"


def set_up(folder: Path, devices: int) -> None:
    """A fleet that each history starts from a copy of."""
    (folder / "stick").mkdir(parents=True)
    with ExitStack() as opened:
        admin, *others = (opened.enter_context(CaseBase(folder / str(n))) for n in range(devices))
        fleet.create(admin, ADMIN)
        admit(admin, others, folder / "stick")
    shutil.rmtree(folder / "stick")


def live(seed: int, template: Path, folder: Path) -> None:
    """Raises AssertionError where the fleet goes wrong."""
    shutil.copytree(template, folder)
    # age would spend longer on stretching one passphrase than the whole history takes.
    unstretched = mock.patch.object(encryption, "WORK_FACTOR", 4)
    with unstretched, ExitStack() as opened:
        homes = sorted(folder.iterdir(), key=lambda home: int(home.name))
        _History(seed, folder, [opened.enter_context(CaseBase(home)) for home in homes]).run()
    shutil.rmtree(folder)


class _History:
    def __init__(self, seed: int, folder: Path, bases: list[CaseBase]) -> None:
        self._chance = chance = random.Random(seed)
        self._folder, self._bases, self._admin = folder, bases, bases[0]
        self._diary, self._sticks = Diary(), Sticks(chance, folder)
        self._work = Work(chance, self._diary)
        self._skews = {base: timedelta(days=chance.choice([0, 0, -900, -3, 40, 4000])) for base in bases}
        self._heard: dict[CaseBase, set[int]] = {base: set() for base in bases}  # writers erased, by device
        self._backups: dict[CaseBase, set[int]] = {}  # the same, when each was last backed up
        self._to_be_revoked = bases[-1] if chance.random() < 0.3 else None
        self._trusted = [base for base in bases if base is not self._to_be_revoked]
        self._is_revoked = False

    def run(self) -> None:
        steps: Steps = {
            **self._work.steps, self._sync: 22, self._pull: 4, self._use_old_stick: 2,
            self._sticks.lose_one: 1, self._sticks.keep_a_copy: 2, self._clone: 1, self._revoke: 1,
            self._back_up: 2, self._restore: 2, self._back_up_locally: 2, self._recover: 2,
            self._flip_a_bit: 3, self._fill_the_card: 3, self._fill_the_stick: 2, self._erase_concurrently: 3,
        }  # fmt: skip
        for step in self._chance.choices(list(steps), list(steps.values()), k=STEPS):
            base = self._chance.choice(self._bases)
            before = writers_on(base)
            with self._clock_of(base):
                step(base)
            if step != self._restore:
                self._heard[base] |= before - writers_on(base)
            if base is self._to_be_revoked:
                self._diary.doubt_the_work_of(base)
        self._converge()

    def _sync(self, base: CaseBase, stick: Path | None = None) -> None:
        try:
            receipt = fleet.sync(base, ADMIN, stick or self._sticks.one())
            assert (receipt.refused, receipt.unsent) == ({}, [])
        except FleetError:
            assert base is self._to_be_revoked
        finally:
            self._require_nobody_back(base)

    def _pull(self, base: CaseBase) -> None:
        with self._sticks.pulled():
            self._sync(base)

    def _fill_the_stick(self, base: CaseBase) -> None:
        with self._sticks.full():
            self._sync(base)

    def _fill_the_card(self, base: CaseBase) -> None:
        """SQLite itself refuses to grow, a few pages into a sync."""
        with base.reading() as db:
            [pages] = db.execute("PRAGMA page_count").fetchone()
            db.execute(f"PRAGMA max_page_count = {pages + self._chance.randrange(8)}")
        with suppress(DiskFullError):
            self._sync(base)
        with base.reading() as db:
            db.execute(f"PRAGMA max_page_count = {2**30}")

    def _flip_a_bit(self, base: CaseBase) -> None:
        if writers := sorted(writers_on(base)):
            flip_a_bit(base, picture(self._chance.choice(writers), 0))

    def _erase_concurrently(self, base: CaseBase) -> None:
        """Another device erases the person too or, if it lacks them, enrols them from another file."""
        if base in self._trusted and (writer := self._work.someone(base)):
            other = self._chance.choice([each for each in self._trusted if each is not base])
            person_id = self._diary.ids[writer]
            there = [each for each in other.people() if each.person_id == person_id]
            with self._clock_of(other):
                if not there and writer not in self._heard[other]:
                    other.enrol(person_id, picture(writer, 3), name_of(writer))
                    self._diary.acknowledge(other, writer)
                elif [(writer_named(each.name), each.disputed) for each in there] == [(writer, False)]:
                    self._work.erase(other, writer)
                    self._heard[other].add(writer)
            self._work.erase(base, writer)

    def _back_up_locally(self, base: CaseBase) -> None:
        backups.back_up_locally(base.home, is_sound=True)

    def _recover(self, _: CaseBase) -> None:
        """All later work is carried over, so nobody's fate comes into doubt."""
        if backed_up := [base for base in self._trusted if local_backups(base.home)]:
            backups.recover((base := self._chance.choice(backed_up)).home, ADMIN)
            self._require_nobody_back(base)
            self._approve_again(base)

    def _use_old_stick(self, base: CaseBase) -> None:
        self._sync(base, self._sticks.an_old_one())

    def _clone(self, base: CaseBase) -> None:
        """The card moves to another board."""
        if base in self._trusted:
            with base.changing() as changes:
                identity.give_up(changes.db)
            self._approve_again(base)

    def _back_up(self, base: CaseBase) -> None:
        if base in self._trusted:
            if any(mending.damaged(base.store)):  # it would refuse to replace a good file
                base.home.with_suffix(".backup").unlink(missing_ok=True)
            back_up(base, base.home.with_suffix(".backup"), _PASSPHRASE)
            self._backups[base] = set(self._heard[base])

    def _restore(self, _: CaseBase) -> None:
        if not self._backups:
            return
        base = self._chance.choice(list(self._backups))
        home = base.home
        if self._chance.random() < 0.5:  # on a replacement, which has only the backup to go by
            shutil.rmtree(home / "backups")
            for file in home.iterdir():
                file.unlink()
            self._heard[base] = set(self._backups[base])
        backups.restore(home, ADMIN, home.with_suffix(".backup"), _PASSPHRASE, replace=True)
        self._diary.doubt_all_but(self._trusted)
        self._require_nobody_back(base)
        self._approve_again(base)
        if base is self._admin and self._is_revoked:  # its backup may be from before that
            self._revoke(base)

    def _approve_again(self, base: CaseBase) -> None:
        if fleet.status(base, ADMIN).must_join:
            admit(self._admin, [base], self._sticks.one())

    def _revoke(self, _: CaseBase) -> None:
        if self._to_be_revoked:
            with self._to_be_revoked.reading() as db, self._admin.reading() as admins:
                [device] = db.execute("SELECT device FROM identities ORDER BY number").fetchone()
                held = membership.heads(admins).get(device, 0)
            fleet.revoke(
                self._admin, ADMIN, membership.code_of(device), held
            )  # again, it accepts what was set aside
            self._is_revoked = True

    def _converge(self) -> None:
        members, stick = self._trusted if self._is_revoked else self._bases, self._sticks.one()
        for _ in range(_MOST_ROUNDS):
            for base in self._chance.sample(members, len(members)):
                with self._clock_of(base):
                    self._sync(base, stick)
            while self._work.settle_an_erased_id(self._admin):
                pass
            first, *others = map(shared_state, members)
            differing = {name for other in others for name in first if other[name] != first[name]}
            if not (differing := differing | self._look_for_damage(members)):
                break
        assert not differing, f"they differ in {differing}"
        for base in members:
            on_the_stick = readable_on(stick, base) if base is self._admin else b""
            self._diary.require_kept_by(base, bytes_in(base.home) + on_the_stick)
        self._diary.require_lists_on(anyone := self._chance.choice(members))
        assert not list(chain.faults(anyone.store))

    def _look_for_damage(self, members: list[CaseBase]) -> set[str]:
        """As the daily round does. Only a picture that no device has whole is mended from its scan."""
        scans = {digest_of(picture(writer, 0)): picture(writer, 0) for writer in self._diary.ids}
        damaged = {base: list(mending.damaged(base.store)) for base in members}
        places = [{(each.device, each.counter) for each in found} for found in damaged.values()]
        for base, found in damaged.items():
            with base.changing() as changes:
                mending.ask_the_fleet(changes.db, [each.position for each in found])
                for each in found if base is self._admin else ():
                    if (each.device, each.counter) in set.intersection(*places):
                        mending.put_back(changes, each.position, scans[each.digest])
        return {"pictures"} if any(places) else set()

    def _require_nobody_back(self, base: CaseBase) -> None:
        can_match = {writer_named(each.name) for each in base.people() if not each.disputed}
        assert not (can_match & self._heard[base]) - self._diary.doubtful, "somebody came back"

    def _clock_of(self, base: CaseBase) -> AbstractContextManager[object]:
        return mock.patch.object(clock, "now", lambda now=clock.now: now() + self._skews[base])


@dataclass
class Diary:
    """A writer has one ID, and is enrolled from the same files wherever that happens."""

    ids: dict[int, str] = field(default_factory=dict)  # by writer
    files: dict[int, set[bytes]] = field(default_factory=lambda: defaultdict(set))  # that were acknowledged
    accounts: dict[str, int] = field(default_factory=dict)  # whom each was opened for, along with a seat
    erased: set[int] = field(default_factory=set)
    unlisted: set[int] = field(default_factory=set)  # their lists met the erasure of their ID
    pooled: set[str] = field(default_factory=set)  # IDs
    doubtful: set[int] = field(default_factory=set)  # their fate rests on a revocation, dispute or restore
    _deeds: list[tuple[int, str, int]] = field(default_factory=list)  # a writer, and a place in a chain

    def acknowledge(self, base: CaseBase, writer: int) -> None:
        with base.reading() as db:
            device = identity.peek(db) or ""
            self._deeds.append((writer, device, log.head(db, device)[0]))

    def doubt_the_work_of(self, base: CaseBase) -> None:
        with base.reading() as db:
            chains = {device for (device,) in db.execute("SELECT device FROM identities")}
        self.doubtful |= {writer for writer, chain, _ in self._deeds if chain in chains}

    def doubt_all_but(self, survivors: Iterable[CaseBase]) -> None:
        """Only what one of these devices holds is sure to last."""
        held: dict[str, int] = defaultdict(int)
        for base in survivors:
            with base.reading() as db:
                held |= {chain: max(last, held[chain]) for chain, last in membership.heads(db).items()}
        self.doubtful |= {writer for writer, chain, counter in self._deeds if counter > held[chain]}

    def require_kept_by(self, base: CaseBase, traces: bytes) -> None:
        with base.reading() as db:
            held = {file for (file,) in db.execute("SELECT file FROM specimens JOIN files USING (event)")}
        for writer in self.files.keys() - self.doubtful:
            if writer in self.erased:
                assert name_of(writer).encode() not in traces, "a name is left"
                assert picture(writer, 0)[99:199] not in traces, "a picture is left"
            else:
                assert self.files[writer] <= held, "a specimen is lost"

    def require_lists_on(self, base: CaseBase) -> None:
        holders = {each.person_id: writer_named(each.name) for each in base.people() if not each.disputed}
        for account, writer in self.accounts.items():
            named: list[str] = []
            with suppress(UnknownAccountError):
                named = signatories(base, account)
            for person_id in set(named) - self.pooled:
                assert holders.get(person_id, writer) == writer, "a mandate has passed to somebody else"
            if writer in self.erased - self.doubtful:
                assert not named, "an ID is left on a mandate"
            elif writer not in self.doubtful | self.unlisted:
                assert named == [self.ids[writer]], "a mandate is lost"
                assert name_of(writer) in seated(base, self.ids[writer]), "a seat is lost"


Steps = dict[Callable[[CaseBase], None], int]  # with how often each is taken
IDS = 8


class Work:
    def __init__(self, chance: random.Random, diary: Diary) -> None:
        self._chance, self._diary = chance, diary
        self.steps: Steps = {
            self._enrol: 14, self._add_specimen: 3, self._edit: 5, self._erase: 4, self._check: 2,
            self._list: 6, self._settle: 2,
        }  # fmt: skip

    def _enrol(self, base: CaseBase) -> None:
        diary = self._diary
        alive = sorted(set(diary.ids) - diary.erased - diary.doubtful)
        writer = self._chance.choice(alive) if alive and self._chance.random() < 0.3 else len(diary.ids) + 1
        person_id = diary.ids.setdefault(writer, f"ID{self._chance.randrange(IDS)}")
        if person_id not in [person.person_id for person in base.people()]:
            base.enrol(person_id, picture(writer, 0), name_of(writer))
            diary.files[writer].add(picture(writer, 0))
            diary.acknowledge(base, writer)

    def _add_specimen(self, base: CaseBase) -> None:
        if writer := self.someone(base):
            file = picture(writer, self._chance.randint(1, 2))
            if base.enrol(self._diary.ids[writer], file).added:
                self._diary.files[writer].add(file)
                self._diary.acknowledge(base, writer)

    def _edit(self, base: CaseBase) -> None:
        if writer := self.someone(base):
            person_id, text = self._diary.ids[writer], f"{name_of(writer)} {self._chance.random()}"
            match self._chance.randrange(4):
                case 0:
                    base.rename(person_id, text)
                case 1:
                    base.set_note(person_id, text)
                case 2:
                    base.suspend(person_id, self._chance.random() < 0.5)
                case 3:
                    with suppress(InvalidInputError):  # the last specimen
                        base.retire(person_id, self._chance.choice(base.specimens(person_id)).key)

    def _check(self, base: CaseBase) -> None:
        if writer := self.someone(base):
            check_service.by_other_means(
                base, Staff("operator1", Role.OPERATOR), self._diary.ids[writer], name_of(writer)
            )

    def _list(self, base: CaseBase) -> None:
        if writer := self.someone(base):
            self._diary.accounts[account := str(len(self._diary.accounts))] = writer
            appoint(base, account, self._diary.ids[writer])
            seat(base, self._diary.ids[writer], name_of(writer))
            self._diary.acknowledge(base, writer)

    def _erase(self, base: CaseBase) -> None:
        if writer := self.someone(base):
            self.erase(base, writer)

    def erase(self, base: CaseBase, writer: int) -> None:
        self._diary.unlisted |= {writer_named(name) for name in seated(base, self._diary.ids[writer])}
        base.erase(self._diary.ids[writer])
        self._diary.erased.add(writer)
        self._diary.acknowledge(base, writer)

    def settle_an_erased_id(self, base: CaseBase) -> bool:
        """A device's use of one is erased if it holds only erased people. Returns whether there was any."""
        diary = self._diary
        for person_id in fleet.disputed_ids(base, ADMIN):
            for use in fleet.dispute(base, ADMIN, person_id).erased_id_uses:
                writers = set(map(writer_named, use.names))
                if keep := not writers or not writers <= diary.erased:
                    diary.doubtful |= writers & diary.erased
                elif use.listings:
                    diary.unlisted |= {writer for writer, each in diary.ids.items() if each == person_id}
                fleet.settle_erased_id(base, ADMIN, person_id, keep=keep, code=use.code)
                for writer in writers:
                    diary.acknowledge(base, writer)
                return True
        return False

    def _settle(self, base: CaseBase) -> None:
        if self.settle_an_erased_id(base):
            return
        with base.reading() as db:
            ids = list(disputes.disputed_ids(db))
            keys = [record.key for record in disputes.records_of(db, ids[0])] if ids else []
        if keys:
            self._diary.doubtful |= {writer for writer, each in self._diary.ids.items() if each == ids[0]}
            if self._chance.random() < 0.5:
                fleet.settle_as_one(base, ADMIN, ids[0], keys[0])
                self._diary.pooled.add(ids[0])
            else:
                fleet.settle_as_two(
                    base, ADMIN, ids[0], self._chance.choice(keys), f"NEW{self._chance.random()}"
                )

    def someone(self, base: CaseBase) -> int | None:
        ids = {writer_named(each.name): each.person_id for each in base.people() if not each.disputed}
        usual = [writer for writer, person_id in ids.items() if self._diary.ids[writer] == person_id]
        return self._chance.choice(usual) if usual else None


IN_USE = 3


class Sticks:
    def __init__(self, chance: random.Random, folder: Path) -> None:
        self._chance, self._folder = chance, folder
        self._in_use = [self._blank() for _ in range(IN_USE)]
        self._old: list[Path] = []

    def one(self) -> Path:
        return self._chance.choice(self._in_use)

    def an_old_one(self) -> Path:
        return self._chance.choice(self._old or self._in_use)

    def lose_one(self, _: object) -> None:
        self._in_use[self._chance.randrange(IN_USE)] = self._blank()

    def keep_a_copy(self, _: object) -> None:
        self._old.append(shutil.copytree(self.one(), self._folder / f"old{len(self._old)}"))

    @contextmanager
    def pulled(self) -> Iterator[None]:
        """After some calls, every stick in use fails."""
        calls = iter(range(self._chance.randrange(12)))

        def until_pulled(original: Callable[..., Any]) -> Callable[..., Any]:
            def call(path: Path, *arguments: Any, **options: Any) -> Any:
                if path.parent.parent in self._in_use and next(calls, None) is None:
                    raise OSError(5, "Input/output error")
                return original(path, *arguments, **options)

            return call

        failing = {name: until_pulled(getattr(Path, name)) for name in ("open", "unlink", "replace")}
        with suppress(StickError), mock.patch.multiple(Path, **failing):  # type: ignore[call-overload]
            yield

    @contextmanager
    def full(self) -> Iterator[None]:
        """After some files, no stick takes another."""
        room = iter(range(self._chance.randrange(4)))

        def until_full(finished: Path, file: Path, put: Callable[..., None] = files.put_in_place) -> None:
            if file.parent.parent in self._in_use and next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")
            put(finished, file)

        with suppress(StickError), mock.patch.object(files, "put_in_place", until_full):
            yield

    def _blank(self) -> Path:
        (stick := self._folder / f"stick{self._chance.random()}").mkdir()
        return stick
