"""Take a file's mandates into the case base. Accounts that it does not list are left as they are."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sigedge.casebase import CaseBase
from sigedge.counter.accounts import MandateHistory, cautions, today
from sigedge.imports.mandate_file import MandateFile
from sigedge.language import N_
from sigedge.progress import Progress, silently
from sigedge.roles import Permission, Staff
from sigedge.spreadsheets.headings import listed
from sigedge.store import records
from sigedge.store.changes import Changes

_AT_ONCE = 100  # accounts to a transaction, for which the counter waits
_NAMED = 5


@dataclass
class Imported:
    dry_run: bool
    errors: list[str]  # one for each account that is left out
    warnings: list[str] = field(default_factory=list)
    added: int = 0
    changed: int = 0
    unchanged: int = 0


def import_mandates(
    base: CaseBase, file: MandateFile, by: Staff, *, dry_run: bool = False, progress: Progress = silently
) -> Imported:
    """Each account goes in whole or not at all, so it is safe to run again after any interruption."""
    by.require(Permission.IMPORT_MANDATES)
    imported, unenrolled, numbers = Imported(dry_run, file.errors), set(), list(file.mandates)
    for start in progress(range(0, len(numbers), _AT_ONCE), N_("Checking") if dry_run else N_("Importing")):
        with base.changing(by) as changes:
            day = today(changes.db)
            for number in numbers[start : start + _AT_ONCE]:
                mandate = file.mandates[number]
                _take(changes, file, number, imported)
                imported.warnings += [f"account {number}: {words}" for words in cautions(mandate, day)]
                unenrolled |= {each for each in mandate.person_ids if not records.find_key(changes.db, each)}
    imported.warnings[:0] = _general_warnings(file, sorted(unenrolled))
    return imported


def _take(changes: Changes, file: MandateFile, number: str, imported: Imported) -> None:
    """A file can suspend a signatory, but only staff can reinstate one."""
    history, mandate = MandateHistory.of(changes.db, number), file.mandates[number]
    newly_suspended = file.suspended[number] - history.suspended
    if not history.current:
        imported.added += 1
    elif newly_suspended or not history.holds(mandate):
        imported.changed += 1
    else:
        imported.unchanged += 1
    if imported.dry_run:
        return
    if not history.holds(mandate):
        history.add(changes, mandate)
    for person_id in sorted(newly_suspended):
        MandateHistory.of(changes.db, number).suspend(changes, person_id, True)


def _general_warnings(file: MandateFile, unenrolled: list[str]) -> Iterator[str]:
    if file.unread:
        yield f"these columns are not read or kept: {listed(file.unread)}"
    if unenrolled:
        more = f" and {len(unenrolled) - _NAMED:,} more" if len(unenrolled) > _NAMED else ""
        yield f"signatories cannot count until they are enrolled: {', '.join(unenrolled[:_NAMED])}{more}"
