"""What the running application holds, for the helpers that every page shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app

from sigedge import CaseBase
from sigedge.capture.acquisition import WaitingClient
from sigedge.capture.client import CaptureClient
from sigedge.jobs import Job, current_job
from sigedge_web.sessions import Sessions


@dataclass
class Shell:
    base: CaseBase
    capture: CaptureClient
    sticks: Callable[[], list[Path]]
    sessions: Sessions
    staff_at_camera: WaitingClient = field(default_factory=WaitingClient)
    has_staffs_paper: bool = False  # they put it down, did not capture it, and it has not moved since

    def job(self) -> Job:
        with self.base.reading() as db:
            return current_job(db)


def shell() -> Shell:
    held: Shell = current_app.extensions["sigedge"]
    return held
