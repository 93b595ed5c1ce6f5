"""An import beside the kiosk's checks: it is previewed, waits for a word, and is then carried out."""

import logging
import secrets
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from enum import StrEnum
from functools import partial

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, SigedgeError
from sigedge.imports.enrolling import Outcome, carry_out, preview
from sigedge.imports.planning import Entry, Plan
from sigedge.imports.tally import Tally
from sigedge.language import N_
from sigedge.people.consent import Means
from sigedge.spreadsheets.roster import RosterError

KEPT_SECONDS = 3600  # how long a preview or a report, with its names, waits in memory for somebody


class Stage(StrEnum):
    PREVIEWING = "previewing"
    PREVIEWED = "previewed"
    IMPORTING = "importing"
    FINISHED = "finished"
    STOPPED = "stopped"  # by staff, or by `fault`
    OVER = "over"


class BackgroundImport:
    """It has a thread of its own, and goes on when whoever began it signs out."""

    def __init__(self, base: CaseBase, planning: AbstractContextManager[Plan]) -> None:
        self.key = secrets.token_hex(8)  # so that nobody goes ahead with a preview that they have not seen
        self.stage, self.tally, self.has_begun = Stage.PREVIEWING, Tally(), False
        self.people: int | None = None  # in the plan, once there is one
        self.roster: str | None = None
        self.fault: str | None = None
        self._change = threading.Condition()
        self._step: Callable[[Entry], Outcome] = partial(preview, base)
        self._is_told_to_stop = False
        threading.Thread(target=self._live, args=[planning], name="import", daemon=True).start()

    @property
    def is_busy(self) -> bool:
        return self.stage in (Stage.PREVIEWING, Stage.IMPORTING)

    def go_ahead(self, base: CaseBase, consent: Means | None) -> None:
        with self._change:
            if self.stage != Stage.PREVIEWED:
                raise InvalidInputError("no preview is waiting")
            self._step, self.has_begun = partial(carry_out, base, consent=consent), True
            self.tally = Tally()
            self._enter(Stage.IMPORTING)

    def stop(self) -> None:
        """After the person in hand. Whoever has been enrolled stays so."""
        self._is_told_to_stop = True

    def dismiss(self) -> None:
        with self._change:
            if self.stage == Stage.IMPORTING:
                raise InvalidInputError("an import is under way")
            self.stop()
            self.tally = Tally()
            self._enter(Stage.OVER)

    def wait(self, seconds: float) -> None:
        """Until it is no longer busy, if that is soon."""
        with self._change:
            self._change.wait_for(lambda: not self.is_busy, seconds)

    def _live(self, planning: AbstractContextManager[Plan]) -> None:
        ending = Stage.STOPPED
        try:
            ending = self._work(planning)
        except SigedgeError as error:
            self.fault = str(error)
            self.tally.note(error.remarks if isinstance(error, RosterError) else [])
        except Exception:
            logging.getLogger(__name__).exception("the import failed")
            self.fault = N_("the import could not be finished")
        finally:
            del planning  # an upload's pictures
            self._enter(ending)
            self._rest_in(ending)
            self.dismiss()

    def _work(self, planning: AbstractContextManager[Plan]) -> Stage:
        with planning as plan:
            self.people, self.roster = len(plan.entries), plan.roster
            if not self._go_through(plan):
                return Stage.STOPPED
            self._enter(Stage.PREVIEWED)
            with self._change:
                if not self._rest_in(Stage.PREVIEWED):
                    self.dismiss()
            return Stage.FINISHED if self._go_through(plan) else Stage.STOPPED

    def _go_through(self, plan: Plan) -> bool:
        tally = self.tally
        for entry in plan.entries:
            if self._is_told_to_stop:
                return False
            tally.count(self._step(entry))
        tally.note(plan.remarks)
        return True

    def _enter(self, stage: Stage) -> None:
        with self._change:
            if self.stage != Stage.OVER:
                self.stage = stage
            self._change.notify_all()

    def _rest_in(self, stage: Stage) -> bool:
        """False where nobody came."""
        with self._change:
            return self._change.wait_for(lambda: self.stage != stage, KEPT_SECONDS)
