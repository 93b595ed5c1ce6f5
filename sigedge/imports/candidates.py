"""Bring the sittings into line with an exams office's list. The same one again changes nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import ClassVar

from sqlite_utils import Database

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError
from sigedge.exams import attendance, candidates, door, register, sittings
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.sittings import Sitting
from sigedge.imports.plans import Import, ImportChange, changed_midway, near_misses
from sigedge.language import N_, _, ngettext, written_day
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets import dates
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import CANDIDATE_ID, NAME, Column
from sigedge.spreadsheets.questions import DATE_ORDER, Answers, Question
from sigedge.spreadsheets.tables import Record, Remark, footers, is_total, read_records
from sigedge.store import events, spellings
from sigedge.store.changes import Changes
from sigedge.text import clean_id, clean_label, clean_name, folded_words

MOST_ROWS = 50_000
_AT_ONCE = 250  # candidates to a transaction, for which the door waits

_NUMBER = "(id|no|number)"
_EXAM = "(exam|examination)"
_SUBJECT = "(paper|exam|examination|component|module|course|subject|unit)"
_SEAT = Column("Seat", f"(seat|desk|table|place){_NUMBER}?")
_PAPER = Column("Paper", "paper(name|title)", _SUBJECT, f"{_SUBJECT}(name|title)", f"{_SUBJECT}code")
_ROOM = Column("Room", f"{_EXAM}?(room|hall)(name|code|{_NUMBER})?", f"{_EXAM}?(venue|location)")
_DATE = Column("Date", f"({_EXAM}|paper|sitting|start)date|dateof{_EXAM}|date(and|&)?time", "day")
_TIME = Column(
    "Time", f"start(s|time|sat)?|({_EXAM}|paper|sitting)(time|start|starttime)", "(time)?from|timestart"
)
_NAMES_A_ROOM = re.compile(
    r"\b(room|rm|hall|lab|gym|gymnasium|theatre|theater|auditorium)(\b|\d)", re.IGNORECASE
)
_FOR_ALL = {
    _PAPER: Question("paper", N_("Exam paper, for rows without one")),
    _ROOM: Question("room", N_("Room, for rows without one")),
    _DATE: Question("date", N_("Date, such as 2027-03-25, for rows without one")),
    _TIME: Question("time", N_("Time, such as 09:30, for rows without one")),
}
_OTHERS = Question(
    "others",
    N_("Candidates who are not in the file"),
    {"withdraw": N_("Withdraw them"), "keep": N_("Keep them")},
    is_decision=True,
)


@dataclass(frozen=True)
class Lists:
    """Each sitting's candidates, by ID."""

    sittings: dict[Sitting, dict[str, ExamCandidate]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Revision:
    """What an import does to one sitting."""

    sitting: Sitting
    old: dict[str, ExamCandidate]  # by ID
    is_new: bool = False
    added: list[ExamCandidate] = field(default_factory=list)
    changed: list[ExamCandidate] = field(default_factory=list)
    withdrawn: list[ExamCandidate] = field(default_factory=list)
    is_moved_from: bool = False  # the file does not name it, but has some of its candidates in another room

    @property
    def edits(self) -> list[ExamCandidate]:
        return self.added + self.changed + self.withdrawn

    @property
    def counts(self) -> dict[str, int]:
        counts = {"added": len(self.added), "changed": len(self.changed), "withdrawn": len(self.withdrawn)}
        return counts | {"unchanged": len(self.old) - len(self.changed) - len(self.withdrawn)}

    @property
    def spelt_counts(self) -> str:
        return _(
            "%(added)d added, %(changed)d changed, %(withdrawn)d withdrawn, %(unchanged)d unchanged",
            **self.counts,
        )


class CandidateImport(Import):
    permission = Permission.IMPORT_CANDIDATES
    figures: ClassVar = {
        "sittings": N_("Sittings"),
        "added": N_("Added"),
        "changed": N_("Changed"),
        "withdrawn": N_("Withdrawn"),
        "unchanged": N_("Unchanged"),
    }

    def __init__(self, file: Path | File) -> None:
        super().__init__(file.name)
        self._file, self._revisions = file, list[_Revision]()

    def read(self) -> None:
        self._lists = read_lists(self._file, self.answers)

    def preview(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        self._plan(base)
        self._tell(self._revisions)

    def stale(self, base: CaseBase) -> Iterator[str]:
        shown = {each.sitting.key: each for each in self._revisions}
        with base.reading() as db:
            now = {each.sitting.key: each for each in self._revised(db)[0]}
        for key, each in (shown | now).items():
            if shown.get(key) != now.get(key):
                yield _spelt(each.sitting)

    def carry_out(self, base: CaseBase, by: Staff, progress: Progress) -> None:
        """Each sitting goes in whole or not at all."""
        self._plan(base, is_fixed=self.is_previewed)
        for batch in progress(list(_batches(self._revisions)), N_("Importing")):
            with base.changing(by) as changes:
                for revision in batch:
                    _revise(changes, revision)
            self._tell(batch)

    def summary(self, is_preview: bool) -> list[str]:
        return [f"{each.sitting.short_key}  {each.sitting}: {each.spelt_counts}" for each in self._revisions]

    def _plan(self, base: CaseBase, *, is_fixed: bool = False) -> None:
        """Unless told to, it will not withdraw most of a list: that is more likely a file of additions."""
        with base.reading() as db:
            if not is_fixed:
                self._revisions, self._warnings = self._revised(db)
            self.report.remarks += near_misses(db, chain.from_iterable(self._lists.sittings.values()))
        self.report.remarks += [Remark("", words) for words in self._warnings]
        leaving = [each for each in self._revisions if each.withdrawn and not each.is_moved_from]
        is_told = _OTHERS.name in self.answers.given
        for each in leaving:
            if 2 * len(each.withdrawn) > len(each.old) and not is_told:
                self.answers.need(_OTHERS)
                raise InvalidInputError(
                    _(
                        "the file leaves out most of the candidates of %(sitting)s: say whether to withdraw "
                        "the others or to keep them",
                        sitting=each.sitting,
                    )
                )
        if leaving or is_told:
            self.answers.ask(replace(_OTHERS, answer="withdraw"))

    def _revised(self, db: Database) -> tuple[list[_Revision], list[str]]:
        """And the warnings."""
        lists, keeps = (
            _without_moving_those_present(db, _respelt(db, self._lists)),
            self.answers.given.get(_OTHERS.name) == "keep",
        )
        revisions = [_revision(db, sitting, listed, keeps) for sitting, listed in lists.sittings.items()]
        warnings = list(lists.warnings)
        for sitting, starts in _overlaps(db, lists):
            old = _listed(db, sitting)
            if moved := [replace(old[each], withdrawn=True) for each in old if sitting.start in starts[each]]:
                revisions.append(_Revision(sitting, old, withdrawn=moved, is_moved_from=True))
                if sitting in door.sittings_at(db):
                    warnings.append(
                        _(
                            "this device is checking in %(sitting)s: start check-in for the new room too",
                            sitting=sitting,
                        )
                    )
            elif any(starts[each] for each in old):
                warnings.append(
                    _(
                        "some candidates are also listed for %(sitting)s: remove that sitting if it has "
                        "moved",
                        sitting=sitting,
                    )
                )
        closed = [each for each in revisions if each.sitting.closing]
        warnings += [
            _("%(sitting)s is closed, so its list stays as it is", sitting=each.sitting)
            for each in closed
            if each.edits
        ]
        return [each for each in revisions if not each.sitting.closing], warnings

    def _tell(self, revisions: list[_Revision]) -> None:
        for each in revisions:
            self.report.counts.update(each.counts, sittings=1)
            if each.edits or each.is_new:
                count = ngettext("%(num)d candidate", "%(num)d candidates", len(each.old))
                before = _("no such sitting") if each.is_new else count
                self.report.tell(ImportChange(_spelt(each.sitting), before, each.spelt_counts))
        for each in revisions:
            gone, within = (
                _("moved to another room") if each.is_moved_from else _("withdrawn"),
                _spelt(each.sitting),
            )
            for who in each.withdrawn + each.changed + each.added:
                before = _placed(each.old[who.person_id]) if who.person_id in each.old else ""
                after = gone if who.withdrawn else _placed(who)
                self.report.tell(ImportChange(who.person_id, before, after, within))


def read_lists(file: Path | File, answers: Answers | None = None) -> Lists:
    """Raises `InvalidInputError` rather than guess at anything."""
    answers = answers or Answers()
    try:
        records = read_records(file, [CANDIDATE_ID, NAME, _SEAT], answers, captions=list(_FOR_ALL))
        if len(records) > MOST_ROWS:
            raise InvalidInputError(_("it has more than %(most)s rows: split it", most=f"{MOST_ROWS:,}"))
        return _lists_in(records, answers)
    except InvalidInputError as error:
        if isinstance(error, dates.AmbiguousDateError):
            answers.need(DATE_ORDER)
        raise type(error)(
            _("cannot use the candidate list %(file)s: %(error)s", file=file, error=error)
        ) from error


def _lists_in(records: list[Record], answers: Answers) -> Lists:
    lists, entries, notes = Lists(), [], footers(records, CANDIDATE_ID, [NAME, _SEAT])
    given = {column: answers.ask(question) for column, question in _FOR_ALL.items()}
    order = dates.DateOrder(said) if (said := answers.ask(DATE_ORDER)) else None
    for record in records:
        with record.at_fault():
            if _holds_a_total(record):
                lists.warnings.append(_("%(place)s holds a total, and is left out", place=record.place))
            elif record.place in notes:
                lists.warnings.append(
                    _("%(place)s is a footer or a note, and is left out", place=record.place)
                )
            elif record[CANDIDATE_ID]:
                entries.append((record, _candidate(record), _whereabouts(record, given, answers)))
            else:
                lists.warnings.append(_("%(place)s has no ID, and is left out", place=record.place))
    if not entries:
        raise InvalidInputError("it has no IDs under its header")
    order = order or dates.order_of(day for *_rest, (_paper, _room, day, _hour) in entries)
    sitting_of, spelt = cache(partial(_sitting, order=order)), dict[str, Sitting]()
    for record, candidate, whereabouts in entries:
        with record.at_fault():
            sitting = sitting_of(*whereabouts)
            listed = lists.sittings.setdefault(spelt.setdefault(sitting.key, sitting), {})
            if listed.setdefault(candidate.person_id, candidate) != candidate:
                raise InvalidInputError(
                    _("%(id)s is listed again, with another name or seat", id=candidate.person_id)
                )
    lists.warnings.extend(_missing_columns(records) + _clashes(lists) + _near_twins(lists))
    return lists


def _holds_a_total(record: Record) -> bool:
    """Its count may stand in the column of IDs. Somebody who is called Sum has a seat."""
    has_no_seat = _SEAT in record and not record[_SEAT]
    return (
        is_total(record[CANDIDATE_ID]) or is_total(record[_SEAT]) or (has_no_seat and is_total(record[NAME]))
    )


def _candidate(record: Record) -> ExamCandidate:
    seat = _label(record[_SEAT], "a seat") if record[_SEAT] else None
    return ExamCandidate(clean_id(record[CANDIDATE_ID]), clean_name(record[NAME]), seat)


def _whereabouts(record: Record, given: dict[Column, str], answers: Answers) -> tuple[str, str, str, str]:
    """The paper, the room, the date and the time, as they are written."""
    day, hour, tab = record[_DATE], record[_TIME], record.header.tab
    if not day and dates.time_in(hour):  # one column holds both
        day = hour
    day = day or given[_DATE]
    hour = hour or dates.time_in(day) or given[_TIME]
    room = record[_ROOM] or given[_ROOM] or (tab if _ROOM not in record and _NAMES_A_ROOM.search(tab) else "")
    found = (record[_PAPER] or given[_PAPER], room, day, dates.time_in(hour) or hour)
    if lacking := [column for column, text in zip(_FOR_ALL, found, strict=True) if not text]:
        for column in lacking:
            answers.need(_FOR_ALL[column])
        heading = lacking[0].heading
        raise InvalidInputError(
            _(
                "there is no %(heading)s: fill a column %(heading2)r, or give one for all",
                heading=heading.lower(),
                heading2=heading,
            )
        )
    return found


def _label(text: str, what: str) -> str:
    """Some programs write the seat 12 as 12.0."""
    return clean_label(re.sub(r"^(\d+)\.0$", r"\1", text), what)


def _sitting(paper: str, room: str, day: str, hour: str, order: dates.DateOrder | None) -> Sitting:
    start = datetime.combine(dates.read_date(day, order), dates.read_time(hour))
    return Sitting.of(clean_label(paper, "a paper"), _label(room, "a room"), start)


def _missing_columns(records: list[Record]) -> list[str]:
    return [
        _(
            "no column is headed %(heading)r, so some candidates have no %(heading2)s",
            heading=column.heading,
            heading2=column.heading.lower(),
        )
        for column in (NAME, _SEAT)
        if any(column not in record for record in records)
    ]


def _clashes(lists: Lists) -> list[str]:
    """Two people in one seat, and one person in two rooms."""
    in_seat, in_rooms = defaultdict(set), defaultdict(set)
    for sitting, listed in lists.sittings.items():
        for each in listed.values():
            in_rooms[each.person_id, sitting.when].add(sitting.room)
            if each.seat:
                in_seat[each.seat, sitting.room, sitting.when].add(each.person_id)
    return [
        _(
            "seat %(seat)s in %(room)s is given to %(items)s at %(when)s",
            seat=seat,
            room=room,
            items=" and ".join(sorted(people)),
            when=when,
        )
        for (seat, room, when), people in in_seat.items()
        if len(people) > 1
    ] + [
        _(
            "%(id)s is listed in %(items)s at %(when)s",
            id=person_id,
            items=" and ".join(sorted(rooms)),
            when=when,
        )
        for (person_id, when), rooms in in_rooms.items()
        if len({room.casefold() for room in rooms}) > 1
    ]


def _near_twins(lists: Lists) -> list[str]:
    """A stray full stop makes a sitting of its own, but so must the sign in C#."""
    alike = defaultdict(list)
    for each in lists.sittings:
        alike["".join(folded_words(each.paper)), "".join(folded_words(each.room)), each.start].append(each)
    return [
        _(
            "%(items)s are taken as different sittings: spell them alike if they are one",
            items=" and ".join(map(str, twins)),
        )
        for twins in alike.values()
        if len(twins) > 1
    ]


def _respelt(db: Database, lists: Lists) -> Lists:
    """With each ID in the letter case that it is known by."""
    meant, respelt = cache(partial(spellings.id_meant, db)), Lists(warnings=lists.warnings)
    for sitting, listed in lists.sittings.items():
        claims = Counter(map(meant, listed))
        ids = {each: meant(each) if claims[meant(each)] == 1 else each for each in listed}
        respelt.sittings[sitting] = {
            ids[each]: replace(who, person_id=ids[each]) for each, who in listed.items()
        }
    return respelt


def _listed(db: Database, sitting: Sitting) -> dict[str, ExamCandidate]:
    return {each.person_id: each for each in candidates.listed(db, sitting.key)}


def _revision(db: Database, sitting: Sitting, wanted: dict[str, ExamCandidate], keeps: bool) -> _Revision:
    known, old = sittings.lookup(db, sitting.key), _listed(db, sitting)
    added = [each for each in wanted.values() if each.person_id not in old]
    changed = [each for each in wanted.values() if old.get(each.person_id, each) != each]
    withdrawn = [] if keeps else [replace(old[each], withdrawn=True) for each in old if each not in wanted]
    return _Revision(known or sitting, old, known is None or known.removed, added, changed, withdrawn)


def _without_moving_those_present(db: Database, lists: Lists) -> Lists:
    """Whoever has signed stays on the register that they signed. On another they would be absent."""
    wanted, warnings = (
        {sitting: dict(listed) for sitting, listed in lists.sittings.items()},
        list(lists.warnings),
    )
    rooms: dict[tuple[str, datetime], dict[str, dict[str, ExamCandidate]]] = defaultdict(dict)
    for sitting, listed in wanted.items():
        rooms[sitting.paper.casefold(), sitting.start][sitting.key] = listed
    for old in sittings.every(db):
        in_file = rooms[old.paper.casefold(), old.start]
        if not (in_file.keys() - {old.key} and attendance.has_entries(db, old.key)):
            continue
        here, staying = in_file.get(old.key, {}), 0
        for line in register.of(db, old.key).listed:
            who = line.candidate
            new_rooms = [listed for listed in in_file.values() if who.person_id in listed]
            if new_rooms and who.person_id not in here and (line.signings or line.rejections):
                for listed in new_rooms:
                    del listed[who.person_id]
                here[who.person_id], staying = who, staying + 1
        if staying:
            warnings.append(
                _(
                    "those who have signed at %(old)s stay on its register, and do not move: %(staying)s",
                    old=old,
                    staying=staying,
                )
            )
    kept = {
        sitting: listed for sitting, listed in wanted.items() if listed or sittings.lookup(db, sitting.key)
    }
    return Lists(kept, warnings)


def _overlaps(db: Database, lists: Lists) -> list[tuple[Sitting, defaultdict[str, list[datetime]]]]:
    """Open sittings of the file's papers that it does not name, with when it has each ID sit that paper."""
    starts: dict[str, defaultdict[str, list[datetime]]] = {}
    for sitting, listed in lists.sittings.items():
        for person_id in listed:
            starts.setdefault(sitting.paper.casefold(), defaultdict(list))[person_id].append(sitting.start)
    named = {sitting.key for sitting in lists.sittings}
    unnamed = [old for old in sittings.every(db) if old.is_open and old.key not in named]
    return [(old, starts[old.paper.casefold()]) for old in unnamed if old.paper.casefold() in starts]


def _batches(revisions: list[_Revision]) -> Iterator[list[_Revision]]:
    batch, size = [], 0
    for revision in revisions:
        batch.append(revision)
        if (size := size + 1 + len(revision.edits)) >= _AT_ONCE or revision is revisions[-1]:
            yield batch
            batch, size = [], 0


def _revise(changes: Changes, revision: _Revision) -> None:
    sitting = revision.sitting
    known = sittings.lookup(changes.db, sitting.key)
    if (known and known.closing) or _listed(changes.db, sitting) != revision.old:
        raise changed_midway(_spelt(sitting))
    if revision.is_new:
        added = events.SittingAdded(paper=sitting.paper, room=sitting.room, start=sitting.start.isoformat())
        changes.record(sitting.key, added)
    old = candidates.ever_listed(changes.db, sitting.key)
    for candidate in revision.edits:
        candidates.put(changes, sitting.key, candidate, old.get(candidate.person_id))
    if (
        revision.is_moved_from
        and not revision.counts["unchanged"]
        and not attendance.has_entries(changes.db, sitting.key)
    ):
        changes.record(sitting.key, events.SittingRemoved(removed=True))


def _spelt(sitting: Sitting) -> str:
    """With the month in words, so that a date that was read the wrong way round stands out."""
    return f"{sitting.paper}, {sitting.room}, {written_day(sitting.start)}, {sitting.start:%H:%M}"


def _placed(candidate: ExamCandidate) -> str:
    seat = _("seat %(seat)s", seat=candidate.seat) if candidate.seat else _("no seat")
    return f"{candidate.name or _('no name')}, {seat}"
