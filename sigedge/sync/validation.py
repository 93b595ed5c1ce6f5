"""A good signature says who wrote an event, not that it is fit to keep: the log can never drop one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args, get_origin, get_type_hints

from sigedge.store import registry
from sigedge.store.log import Entry, Event, canonical

_COUNTS = range(2**62)  # every device adds to the highest rank, which must stay within SQLite's integers
_YEARS = range(2, 9999)  # so that a time can be shown in any zone
_ENVELOPE = get_type_hints(Event)


def is_count(value: object) -> bool:
    return isinstance(value, int) and value in _COUNTS


def is_well_formed(entry: Entry) -> bool:
    """Raises ValueError, TypeError or RecursionError where it cannot even be read."""
    event = entry.event
    if not all(isinstance(value, _ENVELOPE[name]) for name, value in event._asdict().items()):
        return False
    time, fields = datetime.fromisoformat(event.time), entry.fields()
    canonical(fields).encode()  # JSON can spell text that is not Unicode
    return (
        all(map(is_count, (event.counter, event.rank, event.clock_in_doubt)))
        and time.tzinfo is not None
        and time.year in _YEARS
        and _has_usable_fields(entry, fields)
    )


def _has_usable_fields(entry: Entry, fields: dict[str, Any]) -> bool:
    """Only what a sync itself acts on. The tables check the rest as it is written."""
    if not (kind := registry.KINDS.get(entry.event.kind)) or not kind.steers_sync:
        return True
    if kind.has_file and not entry.is_blanked and not isinstance(fields.get("file"), str):
        return False
    return all(
        _fits(fields[name], field.type)
        if name in fields
        else not field.is_required or (field.is_personal and entry.is_blanked)
        for name, field in kind.fields.items()
    )


def _fits(value: object, hint: Any) -> bool:
    if get_origin(hint) in (list, Sequence):
        return isinstance(value, list) and all(_fits(each, get_args(hint)[0]) for each in value)
    if get_origin(hint) is dict:
        return isinstance(value, dict) and all(_fits(each, get_args(hint)[1]) for each in value.values())
    return is_count(value) if hint is int else hint is Any or isinstance(value, hint)
