from collections import deque
from types import SimpleNamespace

import pytest

from sigedge.capture.source import Source
from sigedge.capture.status import CaptureState, Kind
from sigedge.synthetic import Writer
from support.rig import reach, running, slip


@pytest.fixture
def signer(base):
    """Enrolled as ID-7301, under a name that would be markup if it were not kept as text."""
    writer = Writer(1)
    base.enrol("ID-7301", [writer.sign(number) for number in range(5)], name="Synthetic <b>writer</b> 1")
    return writer


@pytest.fixture(scope="session")
def slips():
    """Under the camera: two of the signer's, a stranger's, and a specimen's photocopy (a `review`)."""
    return SimpleNamespace(
        own=slip(1, 6, 1), next=slip(1, 7, 1), strangers=slip(51, 0, 2), copied=slip(1, 0, 3)
    )


@pytest.fixture
def feed(home):
    """The real daemon with a sheet feeder for hardware, which unlike a camera takes one paper many times."""
    pages = deque()

    class Feeder(Source):
        kind = Kind.FEEDER

        def read(self):
            return pages.popleft() if pages else None

    with running(home, Feeder) as client:

        def feed(frame):
            pages.append(frame)
            reach(client, CaptureState.ARRIVED)

        yield feed


@pytest.fixture
def logged(base):
    def logged(kind):
        with base.reading() as db:
            return db.execute("SELECT actor, subject FROM events WHERE kind = ?", [kind]).fetchall()

    return logged
