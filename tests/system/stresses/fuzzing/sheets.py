"""Codes on printed sheets, which read well but say odd things."""

import base64
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import cv2
import numpy as np

from sigedge.arrays import Pixels
from sigedge.forms import markers
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

_PLACE, _SIDE = (6, 6), 60  # millimetres: larger than on a sheet, so that even a full code is read
_FULLEST = 1600  # bytes


def cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    for number in range(rounds):
        fields = json.dumps(["exam", chance.choice(odd.VALUES), chance.choice(odd.TEXTS)[:50]]).encode()
        content = [b"[" * 1100, fields, odd.content(fields, chance)][min(number, 1 + number % 2)]
        text = "sigedge:" + base64.b64encode(content).decode()
        text = odd.text(text, chance) if number % 4 == 3 else text
        yield text, partial(markers.read_code, _printed(text), _PLACE, _SIDE)


def _printed(text: str) -> Pixels:
    fitting = text.replace("\0", "").encode()[:_FULLEST].decode(errors="ignore")
    squares = cv2.QRCodeEncoder.create().encode(fitting or " ")
    side, margin = (length * markers.PIXELS_A_MILLIMETRE for length in (_SIDE, _PLACE[0]))
    scale = side // len(squares)
    code = squares.repeat(scale, 0).repeat(scale, 1)
    return np.pad(code, (margin, margin + side - len(code)), constant_values=255)
