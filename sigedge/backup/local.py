"""Backups beside the case base, on the same encrypted volume. An erasure reaches them at once."""

from pathlib import Path

from sigedge.backup import copying
from sigedge.errors import StorageError
from sigedge.files import locked, put_in_place
from sigedge.store import events, sweeping
from sigedge.store.database import BACKUPS, FILE_NAME, connect, failures_explained

KEPT = 2


def take(home: Path) -> Path:
    """A damaged case base is refused, so it never pushes a good backup out."""
    with failures_explained(home), copying.scratch(home) as staged:
        copying.copy(home / FILE_NAME, staged)
        copying.require_sound(staged, f"the case base in {home}")
        with locked(home):
            with connect(staged) as db:  # somebody may have been erased while it was being made
                sweeping.sweep_copy(db, sweeping.ledger(home))
            earlier = available(home)
            backup = staged.with_name(f"{int(earlier[0].stem) + 1 if earlier else 1}.sqlite")
            put_in_place(staged, backup)
            for old in earlier[KEPT - 1 :]:
                old.unlink()
        return backup


def available(home: Path) -> list[Path]:
    """The latest first. They are numbered, since the clock may be wrong."""
    numbered = (path for path in (home / BACKUPS).glob("*.sqlite") if path.stem.isdecimal())
    return sorted(numbered, key=lambda path: -int(path.stem))


def latest(home: Path) -> Path | None:
    return next(iter(available(home)), None)


def recover(home: Path, backup: Path | None = None, *, actor: str = "upgrade") -> None:
    """Go back to a backup, by default the latest. It is not migrated, so an older release can open it."""
    if not (backup := backup or latest(home)):
        raise StorageError(f"there is no local backup in {home}: use 'sigedge restore' with a backup file")
    with failures_explained(home), copying.scratch(home) as staged:
        copying.copy(backup, staged)
        copying.require_sound(staged, f"the local backup {backup}")
        copying.install(home, staged, events.BackupRecovered(), actor)
