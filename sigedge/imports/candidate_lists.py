"""Read an exams office's spreadsheet, which may hold one sitting or many."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from sigedge.errors import InvalidInputError
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.sittings import Sitting
from sigedge.spreadsheets import dates
from sigedge.spreadsheets.headings import CANDIDATE_ID
from sigedge.spreadsheets.tables import NAME, Column, File, Record, is_total, read_records
from sigedge.text import clean_id, clean_label, clean_name

MOST_ROWS = 50_000

_NUMBER = "(id|no|number)"
_EXAM = "(exam|examination)"
_SUBJECT = "(paper|exam|examination|component|module|course|subject|unit)"
_SEAT = Column("Seat", f"(seat|desk|table|place){_NUMBER}?")
_PAPER = Column("Paper", "paper(name|title)", _SUBJECT, f"{_SUBJECT}(name|title)", f"{_SUBJECT}code")
_ROOM = Column("Room", f"{_EXAM}?(room|hall)(name|code|{_NUMBER})?", f"{_EXAM}?(venue|location)")
_DATE = Column("Date", f"({_EXAM}|paper|sitting|start)date|dateof{_EXAM}|date(and|&)?time", "day")
_TIME = Column("Time", f"start(s|time|sat)?|({_EXAM}|paper|sitting)(time|start|starttime)", "from")


@dataclass(frozen=True)
class Given:
    """What staff say of the rows that do not say it themselves, and how to read 01/02/2027."""

    paper: str = ""
    room: str = ""
    date: str = ""
    time: str = ""
    order: dates.DateOrder | None = None


@dataclass(frozen=True)
class Lists:
    """Each sitting's candidates, by ID."""

    sittings: dict[Sitting, dict[str, ExamCandidate]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_lists(file: Path | File, given: Given) -> Lists:
    """Raises `InvalidInputError` rather than guess at anything."""
    try:
        records = read_records(file, [CANDIDATE_ID, NAME, _SEAT], captions=[_PAPER, _ROOM, _DATE, _TIME])
        if len(records) > MOST_ROWS:
            raise InvalidInputError(f"it has more than {MOST_ROWS:,} rows: split it")
        return _lists_in(records, given)
    except InvalidInputError as error:
        raise type(error)(f"cannot use the candidate list {file}: {error}") from error


def _lists_in(records: list[Record], given: Given) -> Lists:
    lists, entries = Lists(), []
    for record in records:
        with record.at_fault():
            if _holds_a_total(record):
                lists.warnings.append(f"{record.place} holds a total, and is left out")
            elif record[CANDIDATE_ID]:
                entries.append((record, _candidate(record), _whereabouts(record, given)))
            else:
                lists.warnings.append(f"{record.place} has no ID, and is left out")
    if not entries:
        raise InvalidInputError("it has no IDs under its header")
    order = given.order or dates.order_of(day for _, _, (_, _, day, _) in entries)
    sitting_of, spelt = cache(partial(_sitting, order=order)), dict[str, Sitting]()
    for record, candidate, whereabouts in entries:
        with record.at_fault():
            sitting = sitting_of(*whereabouts)
            listed = lists.sittings.setdefault(spelt.setdefault(sitting.key, sitting), {})
            if listed.setdefault(candidate.person_id, candidate) != candidate:
                raise InvalidInputError(f"{candidate.person_id} is listed again, with another name or seat")
    lists.warnings.extend(_missing_columns(records) + _clashes(lists))
    return lists


def _holds_a_total(record: Record) -> bool:
    """Its count may stand in the column of IDs. Somebody who is called Sum has a seat."""
    has_no_seat = _SEAT in record and not record[_SEAT]
    return (
        is_total(record[CANDIDATE_ID]) or is_total(record[_SEAT]) or (has_no_seat and is_total(record[NAME]))
    )


def _candidate(record: Record) -> ExamCandidate:
    seat = clean_label(record[_SEAT], "a seat") if record[_SEAT] else None
    return ExamCandidate(clean_id(record[CANDIDATE_ID]), clean_name(record[NAME]), seat)


def _whereabouts(record: Record, given: Given) -> tuple[str, str, str, str]:
    """The paper, the room, the date and the time, as they are written."""
    day, hour = record[_DATE], record[_TIME]
    if not day and dates.time_in(hour):  # one column holds both
        day = hour
    day = day or given.date
    hour = hour or dates.time_in(day) or given.time
    found = (record[_PAPER] or given.paper, record[_ROOM] or given.room, day, dates.time_in(hour) or hour)
    for column, text in zip((_PAPER, _ROOM, _DATE, _TIME), found, strict=True):
        if not text:
            what = column.heading.lower()
            raise InvalidInputError(
                f"there is no {what}: fill a column {column.heading!r}, or give one for all"
            )
    return found


def _sitting(paper: str, room: str, day: str, hour: str, order: dates.DateOrder | None) -> Sitting:
    start = datetime.combine(dates.read_date(day, order), dates.read_time(hour))
    return Sitting.of(clean_label(paper, "a paper"), clean_label(room, "a room"), start)


def _missing_columns(records: list[Record]) -> list[str]:
    return [
        f"no column is headed {column.heading!r}, so some candidates have no {column.heading.lower()}"
        for column in (NAME, _SEAT)
        if any(column not in record for record in records)
    ]


def _clashes(lists: Lists) -> list[str]:
    """Two people in one seat, and one person in two rooms."""
    in_seat, in_rooms = defaultdict(set), defaultdict(set)
    for sitting, candidates in lists.sittings.items():
        for each in candidates.values():
            in_rooms[each.person_id, sitting.when].add(sitting.room)
            if each.seat:
                in_seat[each.seat, sitting.room, sitting.when].add(each.person_id)
    return [
        f"seat {seat} in {room} is given to {' and '.join(sorted(people))} at {when}"
        for (seat, room, when), people in in_seat.items()
        if len(people) > 1
    ] + [
        f"{person_id} is listed in {' and '.join(sorted(rooms))} at {when}"
        for (person_id, when), rooms in in_rooms.items()
        if len({room.casefold() for room in rooms}) > 1
    ]
