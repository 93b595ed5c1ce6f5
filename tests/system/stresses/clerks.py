"""Clerks who check signatures side by side, and keep a receipt for each answer."""

import io
import itertools
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException

from werkzeug.datastructures import FileStorage

from sigedge import CaseBase
from sigedge.checks import Desk
from sigedge.errors import InvalidInputError
from sigedge.imaging.ink import read_ink
from support.processes import Browser
from system.stresses.site import CLERKS, Site, id_of, require, signed
from system.stresses.waiting import until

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


@dataclass
class Clerks:
    site: Site
    receipts: list[Receipt] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def check(
        self,
        browser: Browser,
        clerk: int,
        person_id: str = "",
        picture: bytes = b"",
        line_length: float | None = None,
    ) -> None:
        """With no picture, the paper under the camera is checked. Raises OSError where that is not done."""
        files, began = [FileStorage(io.BytesIO(picture), "picture.png")] if picture else [], time.monotonic()
        page = browser.post("/staff/check", person_id=person_id, picture=files).decode()
        if not (key := re.search(r"/staff/review/([0-9a-f]{32})", page)):
            raise OSError("the answer is not a check")
        shown = frozenset(re.findall(r"OWN-\d", page))
        self.receipts.append(Receipt(key[1], clerk, shown, line_length, began, time.monotonic() - began))

    @contextmanager
    def working(self, pause: float) -> Iterator[None]:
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

    def await_everybody(self) -> None:
        start = len(self.receipts)
        until(lambda: {each.clerk for each in self.receipts[start:]} == set(CLERKS), "every clerk is served")

    def require_on_record(self) -> None:
        with CaseBase(self.site.home) as base:
            faults = Counter(filter(None, (_fault(Desk(base), receipt) for receipt in self.receipts)))
        faults["given twice"] = len(self.receipts) - len({receipt.key for receipt in self.receipts})
        what = f"{len(self.receipts):,} answers are on the record, each as its own request's"
        require(self.receipts and not faults.total(), what, faults)

    def _work(self, clerk: int, pause: float, stop: threading.Event) -> None:
        pictures = [signed(clerk, number) for number in _PICTURES]
        papers = [(each, float(read_ink(each).line_length)) for each in pictures]
        turns, browser = itertools.cycle(itertools.product(papers, ("", id_of(clerk)))), None
        while not stop.wait(pause if browser else _AFTER_A_FAILURE):
            paper, person_id = next(turns)
            try:
                browser = browser or self.site.signed_in(f"operator{clerk}")
                self.check(browser, clerk, person_id, *paper)
            except (OSError, HTTPException, SystemExit) as failure:  # a Browser exits at a page with no token
                self.failures.append(str(failure)[:60])
                browser = None


def _fault(desk: Desk, receipt: Receipt) -> str | None:
    try:
        check, ink = desk.get(receipt.key), desk.ink(receipt.key)
    except InvalidInputError:
        return "lost"
    if check.actor != f"operator{receipt.clerk}":
        return "under another's name"
    if receipt.line_length not in (None, ink.line_length):
        return "of another picture"
    named = {check.person_id} & {id_of(clerk) for clerk in CLERKS}
    return None if named == receipt.shown <= {id_of(receipt.clerk)} else "about somebody else"
