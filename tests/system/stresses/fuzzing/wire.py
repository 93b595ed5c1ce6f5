"""The daemon's messages, in both directions, on sockets in the trial's own folder."""

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from sigedge.capture import daemon, protocol
from sigedge.capture.acquisition import Acquisition
from sigedge.capture.client import CaptureClient
from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureState
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case
from system.stresses.waiting import until

_BODY = bytes(6)
_REQUESTS = [{"do": "look", "size": 0}, {"do": "withdraw", "size": 6, "shape": [2, 3]}]
_ANSWERS: list[dict[str, Any]] = [
    {"state": "waiting", "kind": "camera", "fault": None, "size": 0},
    {"size": 6, "shape": [2, 3]},
    {"error": "No paper.", "size": 0},
]


def daemon_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    stop, station = threading.Event(), Acquisition(opener(f"replay:{folder}/nothing.png"))
    threading.Thread(target=daemon.serve, args=[folder, station, stop], daemon=True).start()
    try:
        until(lambda: CaptureClient(folder).look().state != CaptureState.FAULT, "the daemon has started")
        for _ in range(rounds):
            yield (message := _odd_message(_REQUESTS, chance)), partial(_ask, folder, message)
    finally:
        stop.set()


def client_cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    client = CaptureClient(folder)
    protocol.socket_folder(folder).mkdir()
    with socket.socket(socket.AF_UNIX) as listener, protocol.socket_address(folder) as address:
        listener.bind(address)
        listener.listen()
        for _ in range(rounds):
            calls: list[Callable[[], object]] = [client.watch, client.capture, client.preview]
            message = _odd_message(_ANSWERS, chance)
            (answering := threading.Thread(target=_answer, args=[listener, message])).start()
            yield message, chance.choice(calls)
            answering.join()


def _odd_message(examples: list[dict[str, Any]], chance: Random) -> bytes:
    good = chance.choice(examples)
    spoilt = odd.content(json.dumps(good).encode(), chance)
    lines = [json.dumps(odd.fields(good, chance)).encode(), spoilt, chance.choice(odd.TEXTS).encode()]
    return chance.choices(lines, [4, 1, 1])[0] + b"\n" + _BODY


def _ask(home: Path, message: bytes) -> None:
    """The daemon may hang up, but must go on serving."""
    with socket.socket(socket.AF_UNIX) as connection, protocol.socket_address(home) as address:
        connection.connect(address)
        with suppress(ConnectionError):
            connection.sendall(message)
            connection.shutdown(socket.SHUT_WR)
            protocol.receive(connection)
    assert CaptureClient(home).look().kind


def _answer(listener: socket.socket, message: bytes) -> None:
    with listener.accept()[0] as connection, suppress(ConnectionError):
        protocol.receive(connection)
        connection.sendall(message)
