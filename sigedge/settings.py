"""A device's settings, as text by name. Each change is audited, and reaches no other device."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from sqlite_utils import Database

from sigedge import language
from sigedge.capture.sources.choice import choose_source, chosen_source
from sigedge.casebase import CaseBase
from sigedge.checks import pictures
from sigedge.errors import InvalidInputError
from sigedge.jobs import Job, current_job, set_job
from sigedge.staff.roles import Role, Staff
from sigedge.store import records
from sigedge.store.changes import Changes
from sigedge.text import clean_note


def has_sound(db: Database) -> bool:
    return records.setting(db, "sound", "off") == "on"


def language_code(db: Database) -> str:
    return records.setting(db, "language", language.ENGLISH)


def current(base: CaseBase) -> dict[str, str]:
    with base.reading() as db:
        return {
            "job": current_job(db),
            "source": chosen_source(base.store.home),
            "strictness": base.strictness(),
            "picture-days": str(pictures.days_kept(db)),
            "sound": "on" if has_sound(db) else "off",
            "language": language_code(db),
        }


def change(base: CaseBase, wanted: Mapping[str, str], by: Staff) -> None:
    """All of them or none. What stays as it was is not logged."""
    by.require(Role.ADMIN, "changing a setting")
    base = base.acting_as(by.name)
    with base.changing() as changes:
        before = current(base)
        changed = {name: value for name, value in wanted.items() if before.get(name) != value}
        # The source comes last, because its file cannot be rolled back.
        for name in sorted(changed, key=lambda name: name == "source"):
            _set(base, changes, _one_of("setting", name, before), changed[name])


def _set(base: CaseBase, changes: Changes, name: str, value: str) -> None:
    match name:
        case "job":
            set_job(changes, Job(_one_of(name, value, Job)))
        case "source":
            _set_source(base.store.home, changes, value)
        case "strictness":
            base.set_strictness(value)
        case "picture-days":
            if not (value.isdecimal() and len(value) < 10):
                raise InvalidInputError(f"pictures are kept for a whole number of days, not {value!r}")
            pictures.set_days_kept(changes, int(value))
        case "sound":
            changes.set_setting(name, _one_of(name, value, ("on", "off")))
        case "language":
            changes.set_setting(name, _one_of(name, value, language.codes()))


def _set_source(home: Path, changes: Changes, source: str) -> None:
    clean_note(source)  # refuses undecodable bytes and absurd lengths
    kind, _, place = source.partition(":")
    if kind in ("folder", "replay") and place and not Path(place).is_absolute():
        raise InvalidInputError("give the whole path, from /: the daemon may run in another folder")
    changes.record("setting.changed", "source", {"value": source})
    choose_source(home, source)


def _one_of(what: str, value: str, allowed: Iterable[str]) -> str:
    if value not in list(allowed):
        raise InvalidInputError(f"the {what} is one of {', '.join(allowed)}, not {value!r}")
    return value
