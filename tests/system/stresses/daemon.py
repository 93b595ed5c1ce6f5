"""The daemon is killed in the middle of captures, and started again."""

import json
import threading
import time
from random import Random
from urllib.error import HTTPError

from sigedge.synthetic import Writer
from sigedge_web.demo.paper import lay, photograph
from support.processes import Browser
from system.stresses.clerks import Clerks
from system.stresses.site import CLERKS, Site, require
from system.stresses.waiting import until

_CAPTURE_SECONDS = 0.1  # about as long as the daemon takes over one
_NO_PICTURE = 409


def run(site: Site, kills: int, seed: int) -> None:
    """Each round has two papers, of two people: one is interrupted, and the next must not be taken for it."""
    clerks, chance, refusals, returns = Clerks(site), Random(seed), [], []
    browsers = {clerk: site.signed_in(f"operator{clerk}") for clerk in CLERKS}
    for number in range(kills):
        first, second = chance.sample(CLERKS, 2)
        _present(site, browsers[first], first, 2 * number)
        threading.Timer(chance.uniform(0, _CAPTURE_SECONDS), site.daemon.kill).start()
        began = time.monotonic()
        try:
            clerks.check(browsers[first], first)
        except HTTPError as refusal:
            if refusal.code != _NO_PICTURE:
                raise
            refusals.append(time.monotonic() - began)
        site.daemon.wait()
        _await(browsers[first], "fault")
        began = time.monotonic()
        site.start_daemon()
        _await(browsers[second], "waiting")  # paper that lay there before is nobody's turn
        returns.append(time.monotonic() - began)
        _present(site, browsers[second], second, 2 * number + 1)
        clerks.check(browsers[second], second)
    require(refusals, f"{len(refusals)} of {kills} kills cut a check short, and each is explained")
    print(f"       told within {max(refusals):.2f} s, and back within {max(returns):.1f} s")
    clerks.require_on_record()
    site.require_health()


def _present(site: Site, browser: Browser, writer: int, number: int) -> None:
    site.replayed.unlink(missing_ok=True)
    _await(browser, "waiting")
    lay(photograph(Writer(writer).sign(20 + number), number), site.replayed)
    _await(browser, "arrived")


def _await(browser: Browser, state: str) -> None:
    until(lambda: json.loads(browser.post("/staff/camera/watch"))["state"] == state, f"the camera is {state}")
