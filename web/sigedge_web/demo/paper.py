"""The synthetic people, and their slips as a camera would see them."""

import random
from datetime import date, timedelta
from pathlib import Path

import cv2
import numpy as np

from sigedge import CaseBase, files
from sigedge.arrays import Pixels
from sigedge.capture.sources.files import MAT
from sigedge.imaging.decoding import encode_png
from sigedge.people import service as people
from sigedge.progress import Progress
from sigedge.roles import Role, Staff
from sigedge.synthetic import Writer, in_old_hand

DEMO = Staff("demo", Role.ADMIN)
ENROLLED = range(1, 7)  # the writers' seeds, which are also their numbers on the screen
SPECIMENS = 5
CHANGED = 8  # the writer whose signature has changed since they were enrolled
_ADVICE = "Their enrolled specimen is years old. Accept with Photo ID seen, and check them again."
_SLIP = (600, 960)  # rows and columns
_WHITE, _PAPER, _INK = np.array([[255, 255, 255], [247, 245, 238], [14, 22, 74]])


def enrol_people(base: CaseBase, progress: Progress) -> None:
    for seed in progress(ENROLLED, "Enrolling synthetic writers"):
        specimens = [photograph(Writer(seed).sign(number)) for number in range(SPECIMENS)]
        people.enrol(base, DEMO, f"{seed:04}", specimens, f"Synthetic writer {seed}")


def enrol_changed_writer(base: CaseBase) -> None:
    """A case trusts no learned specimen alone, and learns one a day, so last week's is here already."""
    writer, person_id = Writer(CHANGED), f"{CHANGED:04}"
    enrolled = people.enrol(base, DEMO, person_id, in_old_hand(writer.sign(0)), f"Synthetic writer {CHANGED}")
    people.edit(base, DEMO, enrolled.key or "", {"note": _ADVICE})
    people.retain(base, DEMO, person_id, photograph(writer.sign(1)), True, date.today() - timedelta(weeks=1))


def photograph(signature: Pixels | None, placing: int = 0) -> Pixels:
    """A slip on the mat, signed in blue or left blank. `placing` seeds how it happens to lie."""
    chance = random.Random(placing)
    turn, shift = chance.uniform(-2.5, 2.5), chance.uniform(-40, 40)
    slip = cv2.GaussianBlur(_placed(np.full(_SLIP, 255, np.uint8), turn, shift), (0, 0), 2)
    frame = _shaded(slip, MAT[0, 0], _PAPER)
    if signature is None:
        return frame
    scale = min(1.0, *(0.85 * np.array(_SLIP) / signature.shape))
    ink = cv2.resize(255 - signature, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    tint = _shaded(_placed(ink, turn, shift), _WHITE, _INK)
    return cv2.multiply(frame, tint, scale=1 / 255)


def lay(frame: Pixels, replayed: Path) -> None:
    """Put a picture under the replayed camera, all at once."""
    files.write(replayed, encode_png(frame))


def _placed(layer: Pixels, turn: float, shift: float) -> Pixels:
    """The layer near the middle of a frame that is otherwise zero."""
    middle, frame_size = np.array(layer.shape[::-1]) / 2, MAT.shape[1::-1]
    movement = cv2.getRotationMatrix2D(tuple(middle), turn, 1)
    movement[:, 2] += np.array(frame_size) / 2 - middle + [shift, 0]
    return cv2.warpAffine(layer, movement, frame_size)


def _shaded(layer: Pixels, at_zero: Pixels, at_full: Pixels) -> Pixels:
    palette = np.linspace(at_zero, at_full, 256).astype(np.uint8)
    return cv2.LUT(cv2.cvtColor(layer, cv2.COLOR_GRAY2RGB), palette[np.newaxis])
