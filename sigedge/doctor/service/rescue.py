"""Bring back a case base that will not open."""

from collections.abc import Sequence
from pathlib import Path

from sigedge.backup import local
from sigedge.backup import service as backups
from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.doctor import diagnosis, examination, rescue
from sigedge.doctor.diagnosis import Severity
from sigedge.doctor.service.examining import last_report
from sigedge.errors import DamagedError, InvalidInputError
from sigedge.language import ENGLISH, N_, _
from sigedge.roles import Permission, Staff
from sigedge.store import clock
from sigedge.text import written_minute, written_size


def take_out_of_use(base: CaseBase, by: Staff, shown: Shown | None = None) -> None:
    """The ways back are on the screen that damage brings up."""
    by.require(Permission.RESTORE)
    require_unchanged(shown, diagnosis.shown_of(last_report(base.home)))
    raise DamagedError("an admin has taken the database out of use, to go back to a backup")


def keep_reserve(home: Path) -> None:
    rescue.keep_reserve(home)


def rescue_language(home: Path) -> str:
    return rescue.language_code(home) or ENGLISH


def ways_back(home: Path, sticks: Sequence[Path], *, is_full: bool) -> dict[str, str]:
    """In words, the best first."""
    ways, readable = {}, local.readable(home)
    if not is_full:
        for backup in readable:
            words = _(
                "Go back to the local backup of %(time)s", time=written_minute(backup.until or clock.now())
            )
            ways[f"local:{backup.file.name}"] = words
        ways |= {f"stick:{name}": _("Restore %(file)s", file=name) for name in rescue.backups_on(sticks)}
        for copy in backups.replaced_here(home):
            if copy.until:
                words = _("Go back to the replaced database of %(time)s", time=written_minute(copy.until))
                ways[f"local:{copy.file.name}"] = words
        if not readable and backups.is_in_use(home):
            ways["rebuild"] = _("Rebuild the records from what can still be read")
        if not readable:
            ways["empty"] = _("Delete every record, and start empty")
    if is_full or examination.disk(home).level != Severity.OK:
        if spare := rescue.spare_files(home):
            freed = written_size(sum(file.stat().st_size for file in spare))
            ways["room"] = _(
                "Make room: delete the reserve, older backups and replaced databases (%(size)s)", size=freed
            )
        elif is_full and local.latest(home):
            ways["all-room"] = _("Make room: delete the only local backup")
    return ways


def take_way_back(
    home: Path,
    by: Staff,
    way: str,
    sticks: Sequence[Path],
    *,
    is_full: bool,
    password: str,
    passphrase: str,
    shown: Shown | None = None,
) -> backups.Replacement | None:
    """`shown` is `ways_back`. A case base that is left with no admin gets this one's name and password."""
    by.require(Permission.RESTORE)
    if way not in (ways := ways_back(home, sticks, is_full=is_full)):
        raise InvalidInputError(_("Choose what to do."))
    label = N_("choice of what to do")
    require_unchanged(shown and {label: shown.get(way, "")}, {label: ways[way]})
    kind, _colon, name = way.partition(":")
    if kind in ("room", "all-room"):
        rescue.make_room(home, giving_up_backup=kind == "all-room")
        return None
    if kind == "empty":
        rescue.start_empty(home, by, password)
        return None
    if kind == "stick":
        file = rescue.backups_on(sticks)[name]
        done = backups.restore(home, by, file, passphrase, replace=True, carrying_over=True)
    else:
        done = backups.recover(home, by, name or None)
    rescue.keep_an_admin(home, by, password)
    return done
