"""What the running application holds, for the helpers that every page shares."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app

from sigedge import CaseBase, settings
from sigedge.capture.acquisition import WaitingClient
from sigedge.capture.client import CaptureClient
from sigedge.checks.learning import Learned
from sigedge.jobs import Job
from sigedge.sync.incoming import SyncReport
from sigedge.tasks import Runner
from sigedge_web.sessions import Sessions


@dataclass
class KioskState:
    base: CaseBase
    capture: CaptureClient
    sticks: Callable[[], list[Path]]
    sessions: Sessions
    staff_at_camera: WaitingClient = field(default_factory=WaitingClient)
    learner: Runner[Counter[Learned]] = field(default_factory=Runner)
    syncer: Runner[SyncReport] = field(default_factory=Runner)
    synced_stick: Path | None = None  # that of the latest sync, until it is pulled
    has_staffs_paper: bool = False  # they put it down, did not capture it, and it has not moved since

    def job(self) -> Job:
        return settings.job(self.base)


def kiosk() -> KioskState:
    held: KioskState = current_app.extensions["sigedge"]
    return held


def case_base() -> CaseBase:
    return kiosk().base
