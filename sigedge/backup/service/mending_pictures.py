"""Put damaged pictures back, from any copy that still has them."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sigedge.audit import entries
from sigedge.backup import archive, local
from sigedge.backup.salvage import DamagedCopy
from sigedge.casebase import CaseBase
from sigedge.cases import rebuilding
from sigedge.progress import silently
from sigedge.roles import Permission, Staff
from sigedge.store import mending
from sigedge.store.database import (
    FILE_NAME,
    failures_explained,
    local_backups,
    replaced_copies,
)
from sigedge.store.mending import DamagedPicture
from sigedge.text import written_minute


@dataclass(frozen=True)
class Mending:
    mended: int
    left: list[str]  # whose pictures are still damaged


def mend(
    base: CaseBase, by: Staff, files: Sequence[Path] = (), passphrase: Callable[[], str] = str
) -> Mending:
    """From the copies in the home folder, and then from files: backups, or the scans that were enrolled."""
    by.require(Permission.BACK_UP)
    damaged = list(mending.damaged(base.store))
    count, home = len(damaged), base.home

    def put_back(picture: DamagedPicture, content: bytes | None) -> None:
        if content and hashlib.sha256(content).hexdigest() == picture.digest:
            with base.changing(by) as changes:
                mending.put_back(changes, picture.position, content)
            damaged.remove(picture)

    def from_database(file: Path) -> None:
        with closing(DamagedCopy(file)) as copy:
            for picture in list(damaged):
                put_back(picture, copy.picture_of(picture.device, picture.counter))

    for file in (*local_backups(home), *replaced_copies(home)) if damaged else ():
        if not file.samefile(home / FILE_NAME):  # as a power cut in a recovery can leave one
            from_database(file)
    for file in files:
        if damaged and archive.is_backup(file):
            with failures_explained(home), local.scratch(home) as staged:
                archive.decrypt(file, passphrase(), staged)
                from_database(staged)
        elif damaged:
            with file.open("rb") as opened:
                digest = hashlib.file_digest(opened, "sha256").hexdigest()
            for picture in [each for each in damaged if each.digest == digest]:
                put_back(picture, file.read_bytes())
    with base.changing(by) as changes:
        mending.ask_the_fleet(changes.db, [picture.position for picture in damaged])
    if len(damaged) < count:
        rebuilding.finish_if_interrupted(base.store, silently)
    return Mending(count - len(damaged), owners(base, [picture.position for picture in damaged]))


def owners(base: CaseBase, positions: Sequence[int]) -> list[str]:
    """Whose pictures those entries hold, less the specimens that staff have retired or erased."""
    with base.reading() as db:
        found = entries.at(db, [each for each in positions if not mending.is_retired(db, each)])
    return [
        ", ".join(
            filter(
                None, (each.person_id, each.name, each.words, written_minute(each.time) if each.time else "")
            )
        )
        for each in found
        if not each.erased
    ]
