"""IDs that differ only in letter case are one ID, wherever that is unambiguous. Leading zeros count."""

from sqlite_utils import Database

from sigedge.store import events
from sigedge.text import folded

_LISTS = (events.CandidateListed.kind, events.SignatoryListed.kind)


def id_meant(db: Database, typed: str) -> str:
    """The ID as somebody is enrolled with it, or else as the lists have it, or else as it was typed."""
    if typed.lower() == typed.upper():
        return typed
    known = _enrolled(db, typed) or {each for each, _, kind in _listed(db, typed) if kind in _LISTS}
    return known.pop() if len(known) == 1 else typed


def known_as(db: Database, typed: str) -> str | None:
    """That of `id_meant`, if somebody is enrolled with it or a candidate list or a mandate has it."""
    is_known = _enrolled(db, typed) or any(kind in _LISTS for _, _, kind in _listed(db, typed))
    return id_meant(db, typed) if is_known else None


def spellings_of(db: Database, person_id: str) -> list[str]:
    """That of `id_meant` first. A list may have had the ID in another case before they were enrolled."""
    meant = id_meant(db, person_id)
    if meant.lower() == meant.upper():
        return [meant]
    listed = {each for each, _, kind in _listed(db, meant) if kind in _LISTS}
    return [meant, *sorted(listed - _enrolled(db, meant) - {meant})]


def listings_of(db: Database, person_id: str) -> list[str]:
    """The subjects that name the ID in any case, except in a spelling that somebody else is enrolled with."""
    others = _enrolled(db, person_id) - {person_id}
    return list(dict.fromkeys(subject for each, subject, _ in _listed(db, person_id) if each not in others))


def easily_confused(db: Database, person_id: str) -> list[str]:
    """The other enrolled IDs that are this one, leading zeros and letter case aside."""
    return sorted(each for each in _near(db, person_id) - {person_id} if loosely(each) == loosely(person_id))


def loosely(person_id: str) -> str:
    """What two IDs share that differ only in leading zeros and letter case."""
    return person_id.casefold().lstrip("0")


def is_same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def _enrolled(db: Database, person_id: str) -> set[str]:
    return {each for each in _near(db, person_id) if is_same(each, person_id)}


def _near(db: Database, person_id: str) -> set[str]:
    query = "SELECT person_id FROM people WHERE ltrim(person_id_folded, '0') = ?"
    return {each for (each,) in db.execute(query, [folded(person_id).lstrip("0")])}


def _listed(db: Database, person_id: str) -> list[tuple[str, str, str]]:
    """With the subject and the kind of each. NOCASE knows only the letters of ASCII."""
    query = """
        SELECT person_id, subject, kind FROM listings CROSS JOIN events ON event = position
        WHERE person_id COLLATE NOCASE IN (?, ?, ?, ?) ORDER BY event
    """
    found = db.execute(query, [person_id, person_id.upper(), person_id.lower(), person_id.title()])
    return [row for row in found if is_same(row[0], person_id)]
