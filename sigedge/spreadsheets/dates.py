"""Dates and times as people and spreadsheets spell them. One that could mean two things is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time
from enum import StrEnum

from sigedge.errors import InvalidInputError
from sigedge.language import N_, _

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? *")
_HALF_DAY = r"[ap]\.? ?m\.?"
_TIME_AFTER_DATE = re.compile(rf"(?:,? (?:at )?|(?<=\d)t)(\d\d?(?::\d\d|h|(?:\.\d\d)? ?{_HALF_DAY}).*)")
_TIME = re.compile(
    rf"(?P<hour>\d\d?)(?:[:.h]?(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?)? ?(?:(?P<half>{_HALF_DAY})|h|hrs)?"
)
_SPAN = re.compile(r" ?(?:[-–—~]|to|till|until) ?(?=\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[-/. ] ?(\d\d?)[-/. ] ?(\d\d?)|(\d{4})(\d\d)(\d\d)")
# 27-02-13 may well begin with its year, so a short year needs slashes or dots.
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)(?:[-/. ] ?(?=\d{4})|[/.])(\d{4}|\d\d)")
_DAY, _MONTH, _YEAR, _GAP = r"(?P<day>\d\d?)(st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"\d{4}", r"[-/., ]*"
_IN_WORDS = [
    re.compile(rf"{_DAY}{_GAP}(of )?{_MONTH}{_GAP}(?P<year>{_YEAR}|\d\d)"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}[-/., ]+(?P<year>{_YEAR}|\d\d)"),
    re.compile(rf"(?P<year>{_YEAR}){_GAP}{_MONTH}{_GAP}{_DAY}"),
]
_FIRST_PLAIN_HOUR = 7  # "2:00" is more likely the afternoon than the night


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


_NOT_IN_ORDER = {
    DateOrder.DAY_FIRST: N_("the date %(typed)r cannot be read day first"),
    DateOrder.MONTH_FIRST: N_("the date %(typed)r cannot be read month first"),
}


class AmbiguousDateError(InvalidInputError):
    """The user can settle it by giving a `DateOrder`."""


def order_of(texts: Iterable[str]) -> DateOrder | None:
    """The order that a file's dates prove, as 13/02/2027 does. None if they prove neither, or both."""
    proved: set[DateOrder] = set()
    for text in set(texts):
        if len(readings := _readings(_bare(text))) == 1:
            proved |= readings.keys()
    return proved.pop() if len(proved) == 1 else None


def read_date(text: str, order: DateOrder | None = None) -> date:
    """Any time of day after it is ignored. `order` is for dates such as 01/02/2027."""
    bare = _bare(text)
    readings = _readings(bare)
    if order and readings:
        if order not in readings:
            raise InvalidInputError(_(_NOT_IN_ORDER[order], typed=text))
        return readings[order]
    days = {*readings.values(), *_unmistakable(bare)}
    if len(days) > 1:
        one, other = (f"{day.day} {day:%B}" for day in readings.values())
        raise AmbiguousDateError(
            _(
                "the date %(typed)r could be %(one)s or %(other)s: say whether the day or the month comes "
                "first",
                typed=text,
                one=one,
                other=other,
            )
        )
    if not days and re.fullmatch(r"\d{5}(\.\d+)?", bare):
        raise InvalidInputError(
            _("%(typed)r is not a date but a count of days: format the column as a date", typed=text)
        )
    if not days:
        raise InvalidInputError(
            _("%(typed)r is not a date: write it as 2027-03-25 or 25 March 2027", typed=text)
        )
    return days.pop()


def time_in(text: str) -> str:
    """What follows the date in "25 March 2027 09:30", for `read_time`. Empty where there are not both."""
    found = _TIME_AFTER_DATE.search(_plain(text))
    return found[1] if found and (_readings(bare := _bare(text)) or _unmistakable(bare)) else ""


def read_time(text: str) -> time:
    """To the minute. Of a span such as 09:30-11:30 or 2:00-4:00 pm, the start."""
    start, *end = map(_TIME.fullmatch, _SPAN.split(_WEEKDAY.sub("", _plain(text)), maxsplit=1))
    if start:
        hour, minute, half = int(start["hour"]), int(start["minute"] or 0), start["half"]
        if not half and 0 < hour <= 12 and end and end[0] and end[0]["half"]:
            half = _half_before(hour, minute, end[0])
        if not half and len(start["hour"]) == 1 and 0 < hour < _FIRST_PLAIN_HOUR:
            raise InvalidInputError(
                _(
                    "the time %(typed)r could be %(hour)s:%(minute)s or %(hour2)s:%(minute)s: write which",
                    typed=text,
                    hour=f"{hour:02}",
                    minute=f"{minute:02}",
                    hour2=hour + 12,
                )
            )
        if minute < 60 and half and 0 < hour <= 12:
            return time(hour % 12 + 12 * half.startswith("p"), minute)
        if minute < 60 and hour < 24 and not half:
            return time(hour, minute)
    raise InvalidInputError(_("%(typed)r is not a time of day: write it as 09:30 or 2:30 pm", typed=text))


def _half_before(hour: int, minute: int, end: re.Match[str]) -> str:
    """The half of the day in which a span starts: that of its end, unless noon or midnight lies between."""
    is_same = (hour % 12, minute) < (int(end["hour"]) % 12, int(end["minute"] or 0))
    return "pm" if end["half"].startswith("p") == is_same else "am"


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _bare(text: str) -> str:
    return _WEEKDAY.sub("", _TIME_AFTER_DATE.sub("", _plain(text))).rstrip(".")


def _readings(text: str) -> dict[DateOrder, date]:
    """The real days that a date in figures, with its year last, could be."""
    if not (found := _YEAR_LAST.fullmatch(text)):
        return {}
    first, second, year = map(int, found.groups())
    ways = {DateOrder.DAY_FIRST: (second, first), DateOrder.MONTH_FIRST: (first, second)}
    return {order: day for order, way in ways.items() for day in _real(year, *way)}


def _unmistakable(text: str) -> list[date]:
    if found := _YEAR_FIRST.fullmatch(text):
        return _real(*(int(part) for part in found.groups() if part))
    for pattern in _IN_WORDS:
        if found := pattern.fullmatch(text):
            for month, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(found["month"]):
                    return _real(int(found["year"]), month, int(found["day"]))
    return []


def _real(year: int, month: int, day: int) -> list[date]:
    """Empty where the calendar has no such day. A short year is read as strptime reads it."""
    if year < 100:
        year += 2000 if year < 69 else 1900
    with suppress(ValueError):
        return [date(year, month, day)] if year >= 1900 else []
    return []
