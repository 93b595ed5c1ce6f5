"""Clerks who check signatures side by side, and keep a receipt for each answer."""

import itertools
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException

from sigedge import CaseBase
from sigedge.checks import service as check_service
from sigedge.errors import InvalidInputError
from sigedge.imaging.ink import read_ink
from support.processes import PATIENCE, found, upload
from support.rig import until
from support.writers import picture

CLERKS = range(1, 9)
_PICTURES = range(10, 14)  # of each clerk's own person
_AFTER_A_FAILURE = 1  # seconds


@dataclass(frozen=True, slots=True)
class Receipt:
    key: str
    clerk: int
    shown: frozenset[str]  # the clerks' people that the page names
    line_length: float | None  # of the ink that was sent, by which it is known again
    began: float
    seconds: float


class Clerks:
    """Each has an account, and a person of their own to check. The daemon and the kiosk are started."""

    def __init__(self, site):
        self.site, self.receipts, self.failures = site, [], []
        with CaseBase(site.home) as base:
            for clerk in CLERKS:
                base.enrol(id_of(clerk), [picture(clerk, number) for number in range(3)])
        for name in "admin1", *(f"operator{clerk}" for clerk in CLERKS):
            site.add_staff(name)
        site.start_daemon()
        site.start_kiosk()

    def check(self, browser, clerk, person_id="", file=None, line_length=None):
        """With no file, the paper under the camera is checked. Raises OSError where that is not done."""
        files, began = upload(file, "picture.png") if file else [], time.monotonic()
        page = browser.post("/staff/check", person_id=person_id, picture=files).decode()
        own = "/signature.png" if "/signature.png" in page else ""  # a case may first link to its original
        key, shown = (
            found(rf"/staff/review/([0-9a-f]{{32}}){own}", page),
            frozenset(re.findall(r"OWN-\d", page)),
        )
        self.receipts.append(Receipt(key, clerk, shown, line_length, began, time.monotonic() - began))

    @contextmanager
    def working(self, pause):
        """Each waits `pause` seconds between checks, and signs in again after a failure."""
        stop = threading.Event()
        with ThreadPoolExecutor(len(CLERKS)) as threads:
            work = [threads.submit(self._work, clerk, pause, stop) for clerk in CLERKS]
            try:
                self.await_everybody()
                yield
            finally:
                stop.set()
            for each in work:
                each.result()

    def await_everybody(self):
        start = len(self.receipts)
        until(lambda: {each.clerk for each in self.receipts[start:]} == set(CLERKS), PATIENCE)

    def require_sound_records(self):
        """Each answer is on the record once, as its own request's, and the doctor finds no fault."""
        with CaseBase(self.site.home) as base:
            assert not Counter(filter(None, (_fault(base, receipt) for receipt in self.receipts)))
        assert len({receipt.key for receipt in self.receipts}) == len(self.receipts) > 0
        self.site.run("doctor")

    def _work(self, clerk, pause, stop):
        pictures = [picture(clerk, number) for number in _PICTURES]
        papers = [(each, float(read_ink(each).line_length)) for each in pictures]
        turns, browser = itertools.cycle(itertools.product(papers, ("", id_of(clerk)))), None
        while not stop.wait(pause if browser else _AFTER_A_FAILURE):
            paper, person_id = next(turns)
            try:
                browser = browser or self.site.signed_in(f"operator{clerk}")
                self.check(browser, clerk, person_id, *paper)
            except (OSError, HTTPException) as failure:
                self.failures.append(str(failure)[:60])
                browser = None


def id_of(clerk):
    return f"OWN-{clerk}"


def _fault(base, receipt):
    try:
        check, ink = check_service.get(base, receipt.key), check_service.ink(base, receipt.key)
    except InvalidInputError:
        return "lost"
    if check.actor != f"operator{receipt.clerk}":
        return "under another's name"
    if receipt.line_length not in (None, ink.line_length):
        return "of another picture"
    named = {check.person_id} & {id_of(clerk) for clerk in CLERKS}
    return None if named == receipt.shown <= {id_of(receipt.clerk)} else "about somebody else"
