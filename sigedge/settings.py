"""Read and change settings, as text by name: this device's own, or the fleet's. Each change is audited."""

from collections.abc import Collection, Mapping
from pathlib import Path

from sigedge.capture.sources.choice import choose_source, chosen_source
from sigedge.casebase import CaseBase
from sigedge.confirming import merged_edits
from sigedge.errors import InvalidInputError
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.roles import Permission, Staff
from sigedge.store import events, policy
from sigedge.store.changes import Changes
from sigedge.store.settings import (
    APPEAL_DAYS,
    AUTO_SYNC,
    JOB,
    LANGUAGE,
    LEARNING,
    PAPER_IDS,
    PICTURE_DAYS,
    SOUND,
    SOURCE,
    STRICTNESS,
)
from sigedge.text import clean_note

# The others belong to one job, whose service sets them.
_GENERAL = {
    each.public_name: each
    for each in (
        JOB,
        SOURCE,
        STRICTNESS,
        LEARNING,
        PICTURE_DAYS,
        APPEAL_DAYS,
        AUTO_SYNC,
        SOUND,
        LANGUAGE,
        PAPER_IDS,
    )
}


POLICY = [name for name, each in _GENERAL.items() if each.is_policy]


def job(base: CaseBase) -> Job:
    with base.reading() as db:
        return JOB.of(db)


def has_sound(base: CaseBase) -> bool:
    with base.reading() as db:
        return SOUND.of(db)


def language_code(base: CaseBase) -> str:
    with base.reading() as db:
        return LANGUAGE.of(db)


def current(base: CaseBase) -> dict[str, str]:
    with base.reading() as db:
        stored = {name: setting.text(db) for name, setting in _GENERAL.items()}
    return stored | {SOURCE.name: chosen_source(base.home)}


def set_by_the_fleet(base: CaseBase) -> list[str]:
    with base.reading() as db:
        shared = policy.settings(db)
    return [name for name in POLICY if _GENERAL[name].name in shared]


def change(
    base: CaseBase,
    by: Staff,
    wanted: Mapping[str, str],
    shown: Mapping[str, str] | None = None,
    *,
    for_fleet: Collection[str] = (),
    for_each_device: Collection[str] = (),
) -> None:
    """All of them or none. `shown` is `current` as a form showed it: only what was edited changes.

    On the admin's device, those named `for_fleet` go to every device. `for_each_device` undoes that.
    """
    for name in {*wanted, *for_fleet, *for_each_device} - _GENERAL.keys():
        raise InvalidInputError(
            _("the setting is one of %(items)s, not %(name)r", items=", ".join(_GENERAL), name=name)
        )
    with base.changing(by, Permission.CHANGE_SETTINGS) as changes:
        edits = merged_edits(shown, current(base), wanted)
        for name in for_each_device:
            changes.set_for_fleet(_GENERAL[name], None)
        for name in for_fleet:
            changes.set_for_fleet(_GENERAL[name], edits.pop(name, _GENERAL[name].text(changes.db)))
        source = edits.pop(SOURCE.name, None)
        for name, value in edits.items():
            changes.set_setting(_GENERAL[name], value)
        if source is not None:  # last, because its file cannot be rolled back
            _set_source(base.home, changes, source)


def _set_source(home: Path, changes: Changes, source: str) -> None:
    clean_note(source)  # refuses undecodable bytes and absurd lengths
    kind, _, place = source.partition(":")
    if kind in ("folder", "replay") and place and not Path(place).is_absolute():
        raise InvalidInputError("give the whole path, from /: the camera program may run in another folder")
    changes.record(SOURCE.name, events.SettingChanged(value=source))
    choose_source(home, source)
