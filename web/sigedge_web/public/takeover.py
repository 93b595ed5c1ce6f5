"""How a job takes over the public screen."""

from collections.abc import Callable
from dataclasses import dataclass

from flask import Blueprint, current_app

from sigedge import CaseBase
from sigedge.casebase import Signature
from sigedge.checks import service
from sigedge.jobs import Job
from sigedge_web.public.outcome import Outcome, of_check
from sigedge_web.state import kiosk


@dataclass(frozen=True)
class Takeover:
    check: Callable[[CaseBase, Signature, str | None], Outcome]  # given the capture, and any ID
    title: Callable[[CaseBase], str | None] = lambda base: None  # a line on the start screen
    closed: Callable[[CaseBase], Outcome | None] = lambda base: None  # shown while nobody can be served
    never_pauses: bool = False  # after repeated failures it asks everybody for an ID, and the queue moves on


def check_plainly(base: CaseBase, picture: Signature, person_id: str | None) -> Outcome:
    return of_check(service.check_unattended(base, picture, person_id, service.record))


def take_over(blueprint: Blueprint, job: Job, takeover: Takeover) -> None:
    blueprint.record_once(lambda state: state.app.extensions.update({f"sigedge.{job}": takeover}))


def in_charge() -> Takeover:
    found: Takeover = current_app.extensions.get(f"sigedge.{kiosk().job()}", Takeover(check_plainly))
    return found
