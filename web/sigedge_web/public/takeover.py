"""How a job takes over the public screen."""

from collections.abc import Callable
from dataclasses import dataclass

from flask import Blueprint, current_app

from sigedge import CaseBase
from sigedge.checks import service
from sigedge.checks.findings import Finding
from sigedge.jobs import Job
from sigedge_web.public.outcome import Outcome, of_check
from sigedge_web.state import kiosk


@dataclass(frozen=True)
class Takeover:
    record: Callable[[CaseBase, Finding], Outcome]  # called inside the transaction, after the slow work
    title: Callable[[CaseBase], str | None] = lambda base: None  # a line on the start screen
    never_pauses: bool = False  # after repeated failures it asks everybody for an ID, and the queue moves on


def record_plainly(base: CaseBase, finding: Finding) -> Outcome:
    return of_check(service.record(base, finding))


def take_over(blueprint: Blueprint, job: Job, takeover: Takeover) -> None:
    blueprint.record_once(lambda state: state.app.extensions.update({f"sigedge.{job}": takeover}))


def in_charge() -> Takeover:
    found: Takeover = current_app.extensions.get(f"sigedge.{kiosk().job()}", Takeover(record_plainly))
    return found
