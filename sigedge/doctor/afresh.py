"""The last resort of a device with no backup. It is never taken unasked."""

import tempfile
from pathlib import Path

from sigedge.backup import copying
from sigedge.casebase import CaseBase
from sigedge.doctor import backups
from sigedge.errors import NotAllowedError
from sigedge.roles import Permission, Role, Staff
from sigedge.staff.accounts import Accounts
from sigedge.store import events
from sigedge.store.database import FILE_NAME, failures_explained


def start(home: Path, by: Staff, password: str) -> None:
    """An empty case base whose one account is that admin's. Whoever was erased stays erased."""
    by.require(Permission.START_AFRESH)
    if backups.readable(home):
        raise NotAllowedError("there is a local backup: go back to that")
    with failures_explained(home), tempfile.TemporaryDirectory() as folder, copying.scratch(home) as staged:
        with CaseBase(folder, actor=by.name) as empty:
            Accounts(empty).add(by.name, Role.ADMIN, password, by)
        copying.copy(Path(folder) / FILE_NAME, staged)
        copying.install(home, staged, events.BackupForgone(), by.name)
