"""Carry into a backup all that was done after it, as far as damaged copies can still be read.

An entry is taken only if it is as it was signed. The tables are then worked out from the log.
"""

import json
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlite_utils import Database

from sigedge.backup import local
from sigedge.cases import rebuilding
from sigedge.store import aliases, erasure, events, identity, log, projection, sweeping
from sigedge.store.database import FILE_NAME
from sigedge.store.log import Entry, Event
from sigedge.store.settings import SOURCE
from sigedge.sync import disputes, membership
from sigedge.sync.membership import Fleet

_DAMAGE = (sqlite3.Error, ValueError, TypeError, OverflowError, MemoryError)  # any column may hold anything
_AT_ONCE = 200
_LONGEST_GAP = 20_000  # rows in a row that cannot be read, after which a table is given up
_LOST_PICTURE = b"\0"  # stands in until the picture is mended
_PAGE, _PAGE_COUNT = 4096, slice(28, 32)
# Every other table that the log does not write is this device's own, and is copied row by row.
_NOT_COPIED = {
    *("events", "chains", "personal", "files", "listings", "kinds", "aliases", "erased"),
    *("identities", "fleet", "roll", "staff", "settings"),
    *("check_features", "searched_cases", "carried_slips"),
    *("cases", "outlines", "dropped_cases", "unmeasured", "feature_statistics"),
}


@dataclass
class Salvaged:
    carried: int = 0
    lost: int = 0  # entries that are known to have been made
    is_all_counted: bool = False  # whether the damaged case base could tell how far its log went
    whole_until: datetime | None = None  # of this device's own work
    closed_accounts: list[str] = field(default_factory=list)  # their passwords could not be read
    old_passwords: list[str] = field(default_factory=list)


class DamagedCopy:
    """Nothing is written to it, and what cannot be read is passed over."""

    def __init__(self, file: Path, *, with_journal: bool = False) -> None:
        self._address = f"{file.absolute().as_uri()}?mode=ro&immutable={int(not with_journal)}"
        self._connection: sqlite3.Connection | None = None
        self.is_whole: dict[str, bool] = {}  # of each table that has been read
        with suppress(OSError, *_DAMAGE):
            if file.stat().st_size:  # SQLite would delete the journal of an empty file
                self._connection = sqlite3.connect(self._address, uri=True, isolation_level=None)
                self._connection.execute("PRAGMA writable_schema = ON")  # which forgives a damaged one

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def query(self, sql: str, *parameters: object) -> list[Any] | None:
        with suppress(*_DAMAGE):
            return self._connection.execute(sql, parameters).fetchall() if self._connection else None
        return None

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.query("SELECT name FROM pragma_table_info(?)", table) or ()]

    def rows(self, table: str, columns: str = "*") -> Iterator[tuple[Any, ...]]:
        """Those beyond a damaged page too, which are sought one at a time."""
        self.is_whole[table] = True
        if self.query(f"SELECT rowid FROM {table} LIMIT 0") is None:
            found = self.query(f"SELECT {columns} FROM {table}")
            self.is_whole[table] = found is not None
            yield from found or ()
            return
        start, size, gap = 0, _AT_ONCE, 0
        query = f"SELECT rowid, {columns} FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT ?"
        while gap < _LONGEST_GAP and (found := self.query(query, start, size)) != []:
            if found is None:
                self.is_whole[table] = False
                start, size, gap = start + (size == 1), 1, gap + 1
            else:
                yield from (row[1:] for row in found)
                start, size, gap = max(start, found[-1][0]) + 1, min(2 * size, _AT_ONCE), 0

    def entry(self, position: int) -> Entry | None:
        """Without its personal content if that is not as it was signed. The signature is not checked."""
        query = f"SELECT {', '.join(Event._fields)}, signature FROM events WHERE position = ?"
        for *fields, signature in self.query(query, position) or ():
            event = Event(*fields)
            for salt, content in (
                self.query("SELECT salt, content FROM personal WHERE event = ?", position) or ()
            ):
                with suppress(*_DAMAGE, AttributeError):
                    if log.salted(salt, content) == event.personal_hash:
                        return Entry(event, signature, salt, content)
            return Entry(event, signature, None, None)
        return None

    def picture(self, position: int) -> bytes | None:
        found = self.query("SELECT CAST(file AS BLOB) FROM files WHERE event = ?", position)
        return found[0][0] if found else None

    def picture_of(self, device: str, counter: int) -> bytes | None:
        found = self.query("SELECT position FROM events WHERE device = ? AND counter = ?", device, counter)
        return self.picture(found[0][0]) if found else None


def carry_over(db: Database, staged: Path, home: Path, others: Sequence[Path], *, is_own: bool) -> Salvaged:
    """Into a migrated copy, from the case base in a home and then from other copies, the latest first.

    Another device's records are left out. `is_own` says what to assume where that cannot be read.
    """
    with ExitStack() as opened:
        live = opened.enter_context(_case_base(home, staged))
        copies = [live, *(opened.enter_context(closing(DamagedCopy(file))) for file in others)]
        own = {device for (device,) in db.execute("SELECT device FROM identities")}
        copies = [each for each in copies if _is_the_same_device(each, own, is_own)]
        with db.atomic():
            salvaged = _Salvage(db, copies, sweeping.ledger(home)).run()
        is_counted = live.is_whole.get("events", False) or live.is_whole.get("chains", False)
        salvaged.is_all_counted = is_counted and live in copies
        return salvaged


@contextmanager
def _case_base(home: Path, donor: Path) -> Iterator[DamagedCopy]:
    """Where its first page is spoiled, that of the backup is tried: it says where the same tables begin."""
    file = home / FILE_NAME
    with closing(DamagedCopy(file, with_journal=True)) as live:
        if live.columns("events") or not file.is_file() or file.stat().st_size <= _PAGE:
            yield live
            return
    with local.scratch(home) as mended:
        with donor.open("rb") as backup:
            page = bytearray(backup.read(_PAGE))
        page[_PAGE_COUNT] = bytes(4)  # SQLite then goes by the size of the file
        for ending in ("", "-wal"):
            with suppress(FileNotFoundError):
                shutil.copy(f"{file}{ending}", f"{mended}{ending}")
        with mended.open("r+b") as copy:
            copy.write(page)
        with closing(DamagedCopy(mended, with_journal=True)) as live:
            yield live


def _is_the_same_device(copy: DamagedCopy, own: set[str], assumed: bool) -> bool:
    theirs = {device for (device,) in copy.rows("identities", "device")}
    return bool(own & theirs) or (assumed and not (own and theirs))


def _is_key_of(fleet: Fleet, key: bytes) -> bool:
    with suppress(*_DAMAGE):
        return identity.public_hex(Ed25519PrivateKey.from_private_bytes(key)) == fleet.id
    return False


class _Salvage:
    def __init__(self, db: Database, copies: Sequence[DamagedCopy], erased: set[str]) -> None:
        self._db, self._copies, self._erased = db, copies, erased | erasure.subjects(db)
        self._result = Salvaged()
        self._subjects: set[str] = set()  # whose rows must be worked out again
        self._merged: set[str] = set()
        self._passwords: dict[str, DamagedCopy] = {}  # where the entry with that hash was found
        self._accounts: set[str] = set()

    def run(self) -> Salvaged:
        self._take_identities()
        self._take_fleet()
        self._take_entries()
        for copy in self._copies:
            self._take_own_tables(copy)
        self._follow_the_log()
        self._take_accounts()
        self._take_settings()
        return self._result

    def _take_identities(self) -> None:
        for copy in reversed(self._copies):
            query = "INSERT OR IGNORE INTO identities (device, private_key) VALUES (?, x'')"
            self._db.conn.executemany(query, list(copy.rows("identities", "device")))
        self._own = {device for (device,) in self._db.execute("SELECT device FROM identities")}

    def _take_fleet(self) -> None:
        """It may have joined or left one since, or heard of a revocation."""
        db, known = self._db, membership.fleet_of(self._db)
        for copy in reversed(self._copies):
            fleet, theirs = list(copy.rows("fleet", "id, authority")), None
            for statement, signature in copy.rows("roll") if fleet else ():
                with suppress(*_DAMAGE, AttributeError):
                    theirs = (theirs or Fleet(fleet[0][0], {})).joined({statement: signature})
            if not copy.is_whole["fleet"] or (fleet and not (theirs and theirs.signatures)):
                continue
            if not (theirs and known and theirs.id == known.id):
                db.execute("DELETE FROM fleet")
                db.execute("DELETE FROM roll")
                db.conn.executemany("INSERT INTO fleet (id, authority) VALUES (?, ?)", fleet[:1])
            elif fleet[0][1] is None or _is_key_of(theirs, fleet[0][1]):  # it may have been handed over
                db.execute("UPDATE fleet SET authority = ?", [fleet[0][1]])
            if theirs:
                membership.keep(db, theirs)
            known = membership.fleet_of(db)
        limits = {
            device: limit
            for copy in reversed(self._copies)
            for device, limit in copy.rows("chains", "device, accepted_until")
            if isinstance(limit, int)
        }
        before = dict(db.execute("SELECT device, accepted_until FROM chains"))
        self._limits = before | limits | (known.limits if known else {})
        for device, limit in self._limits.items():
            if limit != before.get(device):
                query = "INSERT INTO chains (device, accepted_until) VALUES (?1, ?2)"
                db.execute(f"{query} ON CONFLICT DO UPDATE SET accepted_until = ?2", [device, limit])
                start = min(each for each in (limit, before.get(device)) if each is not None)
                for _, entry in log.of_chain(db, device, start):
                    self._note(entry)

    def _take_entries(self) -> None:
        db, result, heads = self._db, self._result, membership.heads(self._db)
        later, ends = self._later_entries(heads), dict[str, int]()
        if any(device in self._own for _, device, _ in later):
            identity.give_up(db)
        for copy in self._copies:
            for device, counter in copy.rows("chains", "device, counter"):
                if isinstance(counter, int):
                    ends[device] = max(counter, ends.get(device, 0))
        for (_, device, counter), places in sorted(later.items()):
            ends[device] = max(counter, ends.get(device, 0))
            result.carried += any(self._take_entry(copy, position) for copy, position in places)
        result.lost = sum(max(0, end - heads.get(each, 0)) for each, end in ends.items()) - result.carried
        query = """
            SELECT time FROM identities CROSS JOIN chains USING (device)
            CROSS JOIN events USING (device, counter) WHERE board IS NULL OR NOT ? ORDER BY number DESC
        """
        if last := db.execute(query, [result.carried]).fetchone():
            result.whole_until = datetime.fromisoformat(last[0])

    def _later_entries(
        self, heads: dict[str, int]
    ) -> dict[tuple[int, str, int], list[tuple[DamagedCopy, int]]]:
        """Where each can be found as it was signed, by its rank, device and counter."""
        found: dict[tuple[int, str, int], list[tuple[DamagedCopy, int]]] = {}
        for copy in self._copies:
            for position, device, counter in copy.rows("events", "position, device, counter"):
                with suppress(*_DAMAGE):
                    if counter <= heads.get(device, 0) or not (entry := copy.entry(position)):
                        continue
                    event = entry.event
                    if log.is_signed(device, entry.signature, bytes.fromhex(event.hash())):
                        found.setdefault((event.rank, device, counter), []).append((copy, position))
                        if event.kind in erasure.KINDS and not self._is_set_aside(event):
                            self._erased.add(event.subject)
        return found

    def _take_entry(self, copy: DamagedCopy, position: int) -> bool:
        if not (entry := copy.entry(position)):
            return False
        event = entry.event
        if event.subject in self._erased:
            entry = entry._replace(salt=None, personal=None)
        elif entry.is_blanked and not self._is_set_aside(event):
            return False
        if log.head(self._db, event.device) != (event.counter - 1, event.previous_hash):
            if event.device not in self._own or self._is_set_aside(event):
                return False  # the next sync brings it
            entry = self._signed_again(entry)
        picture = (
            (copy.picture(position) or _LOST_PICTURE)
            if "file" in json.loads(entry.personal or "{}")
            else None
        )
        log.insert(self._db, entry, picture)
        self._note(entry)
        if event.kind.startswith("staff.") and event.device in self._own:
            self._accounts.add(event.subject)
            self._passwords[entry.event.hash()] = copy
        return True

    def _signed_again(self, entry: Entry) -> Entry:
        """A chain ends at a lost entry. The device's new one takes what came after."""
        device, key = identity.current(self._db)
        counter, previous = log.head(self._db, device)
        event = entry.event._replace(device=device, counter=counter + 1, previous_hash=previous)
        return entry._replace(event=event, signature=key.sign(bytes.fromhex(event.hash())))

    def _is_set_aside(self, event: Event) -> bool:
        limit = self._limits.get(event.device)
        return limit is not None and event.counter > limit

    def _note(self, entry: Entry) -> None:
        self._subjects.add(entry.event.subject)
        if entry.event.kind in disputes.KINDS:
            self._merged |= {entry.event.subject, *disputes.named_in(entry)}
        if entry.event.kind in erasure.KINDS:
            erasure.forget_specimens(self._db, entry.fields().get("specimens", ()))

    def _take_own_tables(self, copy: DamagedCopy) -> None:
        db = self._db
        skipped = _NOT_COPIED | {name for (name,) in db.execute("SELECT table_name FROM kinds")}
        for table in db.tables:
            names = copy.columns(table.name)
            if table.name in skipped or table.name.startswith("sqlite_") or not names:
                continue
            rows: Iterator[tuple[Any, ...]] | list[tuple[Any, ...]] = copy.rows(table.name)
            if table.use_rowid:  # it has no key, so it is taken whole or not at all
                if not (rows := list(rows)) or copy is not self._copies[0] or not copy.is_whole[table.name]:
                    continue
                table.delete_where()
            quoted, blanks = ", ".join(f'"{name}"' for name in names), ", ".join("?" * len(names))
            for row in rows:
                with suppress(sqlite3.IntegrityError):
                    db.execute(f"INSERT OR IGNORE INTO {table.name} ({quoted}) VALUES ({blanks})", row)
        if not copy.is_whole.get("pictured", True):  # no erasure could find these
            db.execute("DELETE FROM pictures WHERE check_key NOT IN (SELECT check_key FROM pictured)")

    def _follow_the_log(self) -> None:
        db = self._db
        merged = {key for subject in self._merged for key in aliases.group(db, subject)}
        disputes.relink(db, merged)
        for subject in self._subjects | merged:
            projection.replay(db, subject)
            rebuilding.put_off(db, subject)
        sweeping.sweep_copy(db, self._erased)
        for subject in (self._subjects | merged) & self._erased:
            erasure.forget(db, subject)

    def _take_accounts(self) -> None:
        """The log says who has which role. Only the damaged table has their passwords."""
        db = self._db
        for name in sorted(self._accounts):
            self._take_account(name)
        if self._result.lost and self._copies:  # one of those entries may have removed an account
            latest = self._copies[0]
            rows = list(latest.rows("staff"))
            if rows and latest.is_whole["staff"]:
                with suppress(sqlite3.IntegrityError), db.atomic():
                    db.execute("DELETE FROM staff")
                    self._put_accounts(latest, rows)
                    self._result.old_passwords.clear()
                    self._result.closed_accounts.clear()
        for name in list(self._result.old_passwords):  # it stays only where the device would have no admin
            if db.execute("SELECT 1 FROM staff WHERE role = 'admin' AND name != ?", [name]).fetchone():
                db.execute("DELETE FROM staff WHERE name = ?", [name])
                self._result.old_passwords.remove(name)
                self._result.closed_accounts.append(name)

    def _take_account(self, name: str) -> None:
        db, role, source = self._db, None, None
        own = {device for (device,) in db.execute("SELECT device FROM identities")}
        for _, entry in list(log.about(db, name)):
            kind = entry.event.kind if entry.event.device in own else ""
            if kind in (events.StaffAdded.kind, events.RoleChanged.kind, events.StaffRemoved.kind):
                role = entry.fields().get("role", "")
            if kind in (events.StaffAdded.kind, events.PasswordChanged.kind):
                source = self._passwords.get(entry.event.hash())
        if role == "":
            db.execute("DELETE FROM staff WHERE name = ?", [name])
            return
        if source:
            rows = [row for row in source.rows("staff") if name in row]
            with suppress(sqlite3.IntegrityError):
                self._put_accounts(source, rows)
                source = None if rows else source
        if source:
            is_there = db.execute("SELECT 1 FROM staff WHERE name = ?", [name]).fetchone()
            (self._result.old_passwords if is_there else self._result.closed_accounts).append(name)
        db.execute("UPDATE staff SET role = coalesce(?, role) WHERE name = ?", [role, name])

    def _put_accounts(self, source: DamagedCopy, rows: list[tuple[Any, ...]]) -> None:
        for row in rows:
            names = source.columns("staff")
            self._db.execute(
                f"REPLACE INTO staff ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})", row
            )

    def _take_settings(self) -> None:
        settings = local.logged_settings(self._db)
        settings.pop(SOURCE.name, None)
        self._db.conn.executemany("REPLACE INTO settings VALUES (?, ?)", settings.items())
