"""The daemon's messages, in both directions, on sockets in the trial's own folder."""

import json
import socket
import threading
from contextlib import suppress
from functools import partial

from hypothesis import strategies as st

from sigedge.capture import protocol
from sigedge.capture.client import CaptureClient
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureState
from support import odd
from support.rig import reach, running

_BODY = bytes(6)
_REQUESTS = [{"do": "look", "size": 0}, {"do": "withdraw", "size": 6, "shape": [2, 3]}]
_ANSWERS = [
    {"state": "waiting", "kind": "camera", "fault": None, "size": 0},
    {"size": 6, "shape": [2, 3]},
    {"error": "No paper.", "size": 0},
]


def test_requests(fuzz, home):
    with running(home, opener(f"replay:{home}/nothing.png")) as client:
        reach(client, CaptureState.WAITING)
        fuzz(lambda draw: partial(_ask, home, draw(_odd_message(_REQUESTS))), quick=30, long=1000)


def test_answers(fuzz, tmp_path):
    def case(draw):
        message, call = draw(_odd_message(_ANSWERS)), draw(st.sampled_from(["watch", "capture", "preview"]))
        return partial(ask, message, getattr(CaptureClient(tmp_path), call))

    def ask(message, call):
        (answering := threading.Thread(target=_answer, args=[listener, message])).start()
        try:
            call()
        finally:
            answering.join()

    protocol.socket_folder(tmp_path).mkdir()
    with socket.socket(socket.AF_UNIX) as listener, protocol.socket_address(tmp_path) as address:
        listener.bind(address)
        listener.listen()
        fuzz(case, quick=30, long=1000)


@st.composite
def _odd_message(draw, examples):
    good = draw(st.sampled_from(examples))
    whole = odd.fields(good).map(json.dumps) | odd.texts
    return draw(odd.content(json.dumps(good).encode()) | whole.map(str.encode)) + b"\n" + _BODY


def _ask(home, message):
    """The daemon may hang up, but must go on serving."""
    with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(home) as address:
        connection.connect(address)
        with suppress(ConnectionError):
            connection.sendall(message)
            connection.shutdown(socket.SHUT_WR)
            protocol.receive(connection)
    assert CaptureClient(home).look().kind


def _answer(listener, message):
    with listener.accept()[0] as connection, suppress(ConnectionError):
        protocol.receive(connection)
        connection.sendall(message)
