"""The socket and its messages: a line of JSON, then as many bytes as it announces."""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from sigedge.capture.source import Picture
from sigedge.language import public

OTHER_VERSION = public("The camera program needs a restart.")
_LONGEST_LINE = 4096
_MOST_BYTES = 256 * 2**20  # above any picture that a source hands on


def socket_folder(home: Path) -> Path:
    return home / "capture"


@contextmanager
def socket_address(home: Path) -> Iterator[str]:
    """An address holds 107 bytes, so it reaches the folder through a descriptor, however long its path."""
    folder = os.open(socket_folder(home), os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/socket"
    finally:
        os.close(folder)


def send(connection: socket.socket, fields: dict[str, Any], picture: Picture = b"") -> None:
    """Pixels travel raw: compressing a frame would take longer than identifying it."""
    if not isinstance(picture, bytes):
        fields, picture = {**fields, "shape": picture.shape}, picture.tobytes()
    connection.sendall(json.dumps({**fields, "size": len(picture)}).encode() + b"\n")
    if picture:  # even an empty write fails once the other side has its answer and has gone
        connection.sendall(picture)


def receive(connection: socket.socket) -> tuple[dict[str, Any], Picture]:
    """Raises ConnectionError where the message is cut short or is not one."""
    with connection.makefile("rb") as stream:
        try:
            fields = json.loads(stream.readline(_LONGEST_LINE))
            if not 0 <= (size := fields["size"]) <= _MOST_BYTES or len(body := stream.read(size)) < size:
                raise ConnectionError("the message was cut short")
            if "shape" in fields:
                return fields, np.frombuffer(body, np.uint8).reshape(fields["shape"])
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            raise ConnectionError("not a message") from error
    return fields, body
