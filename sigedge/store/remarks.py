"""Text that staff type may name anybody, so it is kept apart from the event that it explains.

Each remark is a subject of its own, and the event holds only a reference to it. When somebody whom it names
is erased, it is erased like any subject, and a copy without the name takes its place. No signed entry is
ever altered, so every device and every release can still verify the chain.
"""

import itertools
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from sqlite_utils import Database

from sigedge.store import events, log
from sigedge.text import folded

ERASED = "[erased]"
_REFERENCE = re.compile(r"\[text ([0-9a-f]{32}): upgrade this device to read it\]")
_SHORTEST_PART, _SHORTEST_IN_LOWER_CASE, _SHORTEST_NUMBER = 3, 5, 4
_LONGEST_ENDING, _SHORTEST_WITH_ENDING = 2, 6  # Mark is in "Market", so a short name needs the rest beside it
# It starts from the copies, because a standard reason is signed into very many events.
_COPY_OF_SIGNED = """
    SELECT copy.words FROM remarks AS copy INDEXED BY remarks_copied
    CROSS JOIN events AS first INDEXED BY events_by_subject ON first.subject = copy.about
    WHERE copy.key != copy.original AND substr(first.hash, 1, 32) = copy.original
    AND (SELECT words FROM signed_remarks WHERE event = first.position) = ?
    ORDER BY copy.rank DESC, copy.device LIMIT 1
"""

Stored = TypeVar("Stored", str, str | None, object)


class StoredRemark(NamedTuple):
    key: str
    original: str  # the key of its first version, to which the event refers
    about: str  # the subject of that event
    words: str


def reference(key: str) -> str:
    """A release that does not know of remarks shows this as it is."""
    return f"[text {key}: upgrade this device to read it]"


def text(db: Database, stored: Stored) -> Stored | str:
    """What was typed, given a `Remark` or a `Note` as an event or a table holds it."""
    if not (stored and isinstance(stored, str)):
        return stored
    query = "SELECT words FROM remarks WHERE original = ? ORDER BY rank DESC, device LIMIT 1"
    if found := _REFERENCE.fullmatch(stored):
        return str((db.execute(query, [found[1]]).fetchone() or [ERASED])[0])
    copy = db.execute(_COPY_OF_SIGNED, [stored]).fetchone()
    return str(copy[0]) if copy else stored


def may_name_another(db: Database, note: str, person: str) -> bool:
    """Whether it has a word that looks like a name, or is part of anybody else's name or ID."""
    words = _words(note)
    telling = [word for word in words if len(word.spelling) >= _SHORTEST_PART or not word.spelling.isascii()]
    if _REFERENCE.fullmatch(note) or any(
        not note[word.start + (word == words[0]) : word.end].islower() for word in telling
    ):
        return True
    whole, spellings = folded(note), {word.spelling for word in telling}
    enrolled = db.execute("SELECT person_id_folded, name_folded FROM people WHERE key != ?", [person])
    listed = db.execute("SELECT DISTINCT person_id, name FROM appointments")
    others = itertools.chain(enrolled, ((folded(each), folded(name or "")) for each, name in listed))
    return any(
        (person_id in whole and _is_telling(person_id)) or any(each in (name or "") for each in spellings)
        for person_id, name in others
    )


def about(db: Database, subjects: Iterable[str]) -> list[str]:
    query = "SELECT key FROM remarks WHERE about = ?"
    return [key for subject in subjects for (key,) in db.execute(query, [subject])]


def left_behind(db: Database) -> list[str]:
    """Those that arrived after their event's subject had been erased, or that are set aside."""
    query = """
        SELECT events.subject FROM events CROSS JOIN personal ON event = position
        CROSS JOIN erased ON erased.subject = json_extract(detail, '$.about') WHERE kind = ?
    """
    return [key for (key,) in db.execute(query, [events.RemarkMade.kind])]


@dataclass(frozen=True)
class Mentions:
    """The ways in which typed text could name the people who are about to be erased."""

    db: Database
    subjects: Collection[str]
    ids: set[str]
    names: set[str]

    @classmethod
    def of(cls, db: Database, subjects: Collection[str]) -> "Mentions":
        """Every ID and name that they have ever had, enrolled or on a list."""
        said = [entry.fields() for subject in subjects for _, entry in log.about(db, subject)]
        ids, names = (
            {each[name] for each in said if isinstance(each.get(name), str)} for name in ("person_id", "name")
        )
        return cls(db, subjects, set(filter(_is_telling, ids)), names)

    def remarks(self) -> Iterator[StoredRemark]:
        """Those that are worth a closer look."""
        query = "SELECT key, original, about, words FROM remarks WHERE instr(words_folded, ?)"
        found = {StoredRemark(*row) for word in self._spellings for row in self.db.execute(query, [word])}
        return (each for each in sorted(found) if each.about not in self.subjects)

    def signed_remarks(self) -> list[StoredRemark]:
        """Those that are signed into their events. They stay, but a copy can be shown instead."""
        query = """
            SELECT key, key, about, words FROM signed_remarks
            WHERE NOT EXISTS (SELECT 1 FROM remarks WHERE original = signed_remarks.key)
        """
        spellings = self._spellings
        return [
            each
            for each in map(StoredRemark._make, self.db.execute(query) if spellings else ())
            if each.about not in self.subjects and any(map(folded(str(each.words)).__contains__, spellings))
        ]

    def notes(self) -> list[tuple[str, str]]:
        """Other people's that were not kept apart, with their keys."""
        found = (
            self.db.execute("SELECT key, note FROM people WHERE note IS NOT NULL")
            if self.ids | self.names
            else []
        )
        return [
            (key, note) for key, note in found if key not in self.subjects and not _REFERENCE.fullmatch(note)
        ]

    def removed_from(self, typed: str) -> str:
        for person_id in self.ids:
            typed = _without(typed, _spans_of_id(typed, person_id))
        for name in sorted(self.names, key=len, reverse=True):
            typed = _without(typed, _spans_of_name(typed, name, self._is_somebody_elses))
        return typed

    @property
    def _spellings(self) -> set[str]:
        return {word.spelling for each in self.ids | self.names for word in _words(each)}

    def _is_somebody_elses(self, words: set[str]) -> bool:
        query = "SELECT key, name FROM people WHERE instr(name_folded, ?)"
        return any(
            key not in self.subjects and words <= {word.spelling for word in _words(name)}
            for key, name in self.db.execute(query, [max(words, key=len)]).fetchall()
        )


class _Word(NamedTuple):
    start: int
    end: int
    spelling: str  # folded


def _words(typed: str) -> list[_Word]:
    """A regular expression would cut a word at each of its vowel marks."""
    letters = "".join(
        "x" if unicodedata.category(each)[0] in "LMN" else " "
        for each in typed.replace(ERASED, " " * len(ERASED))
    )
    found = (_Word(*run.span(), folded(typed[run.start() : run.end()])) for run in re.finditer("x+", letters))
    return [word for word in found if word.spelling]


def _is_telling(person_id: str) -> bool:
    """A short number in a sentence is more likely a seat or an amount."""
    is_mixed = any(map(str.isalpha, person_id)) and any(map(str.isdigit, person_id))
    return is_mixed or len(person_id) >= _SHORTEST_NUMBER


def _spans_of_id(typed: str, person_id: str) -> Iterator[tuple[int, int]]:
    words, wanted = _words(typed), [word.spelling for word in _words(person_id)]
    for at, first in enumerate(words):
        if wanted and [word.spelling for word in words[at : at + len(wanted)]] == wanted:
            yield first.start, words[at + len(wanted) - 1].end
        elif first.spelling == "".join(wanted) and not first.spelling.isdigit():  # without its hyphen
            yield first.start, first.end


def _spans_of_name(typed: str, name: str, is_shared: Callable[[set[str]], bool]) -> Iterator[tuple[int, int]]:
    """The whole name in any order, or a part of it that can only be theirs."""
    parts = [word.spelling for word in _words(name)]
    forms = _forms_of(parts)

    def stems(word: _Word) -> set[str]:
        """The parts that it is with an ending, as in a possessive or a language with cases."""
        cut = {word.spelling[:-letters] for letters in range(1, _LONGEST_ENDING + 1)} & set(parts)
        is_name = word.spelling not in forms and not typed[word.start : word.end].islower()
        return {part for part in cut if is_name and len(part) >= _SHORTEST_PART}

    for is_theirs, words in itertools.groupby(
        _words(typed), lambda word: word.spelling in forms or bool(stems(word))
    ):
        if not is_theirs:
            continue
        run = list(words)
        spellings, start, end = {word.spelling for word in run}, run[0].start, run[-1].end
        exact = {part for each in spellings for part in forms.get(each, ())}
        inflected = {part for word in run for part in stems(word)}
        is_telling = (
            _is_long_enough(spellings & forms.keys(), typed[start:end], is_first=not start)
            or any(len(part) >= _SHORTEST_WITH_ENDING for part in inflected)
            or (bool(inflected) and len(exact | inflected) > 1)
        )
        if (exact == set(parts) and end - start > 1) or (is_telling and not is_shared(spellings)):
            yield start, end
    if name.lower() == name.upper() and not name.isascii():  # many scripts without capitals have no spaces
        yield from (found.span() for found in re.finditer(" ?".join(map(re.escape, name.split())), typed))


def _forms_of(parts: list[str]) -> dict[str, set[str]]:
    """Each part, and neighbours that are run together as in "OBrien", with the parts that it stands for."""
    runs = [parts[at : at + count] for at in range(len(parts)) for count in (3, 2, 1)]
    return {"".join(order): set(run) for run in runs for order in (run[::-1], run)}


def _is_long_enough(spellings: set[str], typed: str, *, is_first: bool) -> bool:
    """A short word is taken for a name only by its capital, which says nothing at the start."""
    letters = max((sum(map(str.isalpha, each)) for each in spellings), default=0)
    if typed.islower() and len(spellings) == 1:
        return letters >= _SHORTEST_IN_LOWER_CASE
    return letters >= (_SHORTEST_PART if is_first or not typed.istitle() else 2)


def _without(typed: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, reached = [], 0
    for start, end in sorted(spans):
        if start >= reached:
            pieces += [typed[reached:start], ERASED]
        reached = max(reached, end)
    return "".join([*pieces, typed[reached:]])
