"""A term of sittings, a week apart, in which the device learns. `scripts/rehearse --term` starts it.

It goes through the exam hall's services, without the kiosk and the camera. Everybody gives their ID, and
signs again when asked. Staff then check the card of everybody who is flagged, and close the sitting.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

import cv2
import numpy as np

from benchmarks.signers import Signer
from sigedge import CaseBase, NoSignatureError, settings
from sigedge.arrays import Pixels
from sigedge.checks import learning
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.exams import service
from sigedge.exams.attendance import MOST_TRIES, Attendance
from sigedge.exams.door import DoorOutcome
from sigedge.exams.sittings import Sitting
from sigedge.features.query import Query
from sigedge.people.consent import Means
from support import hall
from support.fleet import ADMIN

SITTINGS, SPECIMENS = 5, 3
FEWEST_GENUINE = SPECIMENS + SITTINGS * MOST_TRIES
SMALL_SIZE = (300, 80)
_ONE_IN = 4  # seats has an impersonator


class Start(StrEnum):
    SMALL = "one_small_specimen"
    NOBODY = "nobody_enrolled"
    THREE = "three_specimens_not_learning"


@dataclass
class Tally:
    honest: int = 0
    flagged: int = 0
    impostors: int = 0
    unflagged: int = 0

    @property
    def figures(self) -> dict[str, float]:
        return {
            "genuine_flagged_percent": round(100 * self.flagged / self.honest, 1),
            "impostors": self.impostors,
            "impostors_unflagged": self.unflagged,
        }


def run(signers: Sequence[Signer]) -> Iterator[dict[Start, Tally]]:
    """A sitting at a time. The same signatures come to a device of each start."""
    with tempfile.TemporaryDirectory(prefix="sigedge-term-") as scratch:
        bases = {start: _begun(CaseBase(f"{scratch}/{start}"), start, signers) for start in Start}
        try:
            for week in range(SITTINGS):
                yield _sit(bases, signers, week)
        finally:
            for base in bases.values():
                base.close()


def _begun(base: CaseBase, start: Start, signers: Sequence[Signer]) -> CaseBase:
    for signer in signers:
        if start == Start.THREE:
            signer.enrol(base, SPECIMENS)
        elif start == Start.SMALL:
            try:
                base.enrol(signer.person_id, shrunk(next(signer.pictures(signer.genuine)), SMALL_SIZE))
            except NoSignatureError:  # so they are a newcomer
                continue
    settings.change(base, ADMIN, {"learning": "off" if start == Start.THREE else "on"})
    return base


def shrunk(page: Pixels, size: tuple[int, int]) -> bytes:
    """As an admission form keeps it: the writing alone, fitted into a small JPEG."""
    left, top, width, height = cv2.boundingRect(
        cv2.threshold(page, 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    )
    page = np.pad(page[top : top + height, left : left + width], 8, constant_values=int(np.median(page)))
    scale = min(size[0] / page.shape[1], size[1] / page.shape[0], 1)
    small = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 70])[1].tobytes()


def _sit(bases: dict[Start, CaseBase], signers: Sequence[Signer], week: int) -> dict[Start, Tally]:
    start = (datetime.now() - timedelta(weeks=SITTINGS - week)).replace(second=0, microsecond=0)
    sitting = Sitting.of(f"Paper {week + 1}", "Hall A", start)
    place = f"{sitting.paper},{sitting.room},{start:%Y-%m-%d,%H:%M}"
    for base in bases.values():
        hall.import_rows(base, *(f"{each.person_id},,{at + 1},{place}" for at, each in enumerate(signers)))
        hall.open_door(base, sitting)
    impersonated = _impersonated(signers, week)
    for signer in signers:
        files = signer.forged if signer.person_id in impersonated else signer.genuine[SPECIMENS:]
        pages = signer.pictures(files[week * MOST_TRIES :][:MOST_TRIES])
        _check_in(list(bases.values()), signer.person_id, pages)
    return {start: _conclude(base, sitting, impersonated) for start, base in bases.items()}


def _impersonated(signers: Sequence[Signer], week: int) -> set[str]:
    """Each impersonator returns: half of them in the odd weeks, and half in the even ones and the last."""
    able = [each.person_id for each in signers if len(each.forged) >= SITTINGS * MOST_TRIES]
    chosen = able[: max(2, len(signers) // _ONE_IN)]
    return set(chosen if week == SITTINGS - 1 else chosen[week % 2 :: 2])


def _check_in(doors: list[CaseBase], person_id: str, pages: Iterator[Pixels]) -> None:
    """A page with no usable signature costs them a try."""
    for page in pages:
        try:
            query: Query = doors[0].read(page)
        except NoSignatureError:
            continue
        doors = [
            base
            for base in doors
            if service.check_in(base, query, person_id).outcome == DoorOutcome.ONCE_MORE
        ]
        if not doors:
            return


def _conclude(base: CaseBase, sitting: Sitting, impersonated: set[str]) -> Tally:
    tally, newcomers = Tally(), {each.line.key for each in service.list_newcomers(base, sitting.key)}
    agreeing = []
    for line in service.get_register(base, sitting.key).listed:
        is_clear, is_honest = (
            line.attendance == Attendance.PRESENT,
            line.candidate.person_id not in impersonated,
        )
        if is_honest:
            tally.honest, tally.flagged = tally.honest + 1, tally.flagged + (not is_clear)
        else:
            tally.impostors, tally.unflagged = tally.impostors + 1, tally.unflagged + is_clear
        if is_honest and line.key in newcomers:
            agreeing.append(line.key)
            continue
        ruling = (Ruling.ACCEPTED, learning.PHOTO_ID) if is_honest else (Ruling.REJECTED, "No card")
        for check in (each for each in line.checks if each.is_waiting):
            check_service.rule(base, hall.SUPERVISOR, check.key, *ruling)
    if agreeing:
        service.vouch_for_newcomers(base, hall.OPERATOR, sitting.key, agreeing, Means.IN_PERSON)
    hall.close(base, sitting)
    check_service.learn(base)
    return tally
