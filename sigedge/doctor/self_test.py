"""Put synthetic signatures through the whole product, in a case base of their own, and time it."""

import io
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from sigedge.arrays import Pixels
from sigedge.audit import chain
from sigedge.casebase import CaseBase
from sigedge.doctor.diagnosis import DevicePart, Diagnosis, Severity
from sigedge.imaging import ocr
from sigedge.imaging.decoding import encode_png
from sigedge.language import N_
from sigedge.results import Decision
from sigedge.synthetic import Writer

SLOW_MILLISECONDS = 500
_ENROLLED, _STRANGER = (1, 2, 3), 4
_SPECIMENS = 4
_FRAME = (960, 1280)


def run() -> Diagnosis:
    milliseconds: list[float] = []
    try:
        with tempfile.TemporaryDirectory() as folder, CaseBase(Path(folder), actor="self-test") as base:
            failures = tuple(_failures(base, milliseconds))
    except Exception as error:  # a broken installation may raise anything
        failures = (f"{type(error).__name__}: {error}",)
    if failures:
        advice = N_("Do not rely on this device. Make sure the disk has room, then install sigedge again.")
        return Diagnosis(DevicePart.SELF_TEST, Severity.FAULT, N_("The self-test failed."), advice, failures)
    if not ocr.program():
        summary, advice = N_("Passed, but printed numbers cannot be read."), N_("Install tesseract-ocr.")
        return Diagnosis(DevicePart.SELF_TEST, Severity.WARNING, summary, advice)
    taken = round(statistics.median(milliseconds))
    summary = N_("Passed. From picture to decision takes %(taken)s ms.")
    if taken > SLOW_MILLISECONDS:
        advice = N_("That is slow. Check the power supply and the cooling, and close other programs.")
        return Diagnosis(DevicePart.SELF_TEST, Severity.WARNING, summary, advice, values={"taken": taken})
    return Diagnosis(DevicePart.SELF_TEST, Severity.OK, summary, values={"taken": taken})


def _failures(base: CaseBase, milliseconds: list[float]) -> Iterator[str]:
    for seed in _ENROLLED:
        base.enrol(str(seed), [encode_png(Writer(seed).sign(number)) for number in range(_SPECIMENS)])
    matches = 0
    for seed in (*_ENROLLED, _STRANGER):
        picture = _photographed(Writer(seed).sign(_SPECIMENS))
        started = time.perf_counter()
        found = base.identify(picture)
        milliseconds.append(1000 * (time.perf_counter() - started))
        first = found.candidates[0].person_id if found.candidates else None
        if seed != _STRANGER and first != str(seed):
            yield f"synthetic writer {seed} was not the first candidate for their own signature"
        if seed == _STRANGER and found.decision == Decision.MATCH:
            yield "a stranger was a match"
        matches += found.decision == Decision.MATCH
    if not matches:
        yield "no genuine signature was a match"
    one, other = _ENROLLED[:2]
    if base.verify(str(one), Writer(other).sign(_SPECIMENS)).decision == Decision.MATCH:
        yield "one writer was verified as another"
    if base.identify(np.full(_FRAME, 255, np.uint8)).decision != Decision.RETRY:
        yield "blank paper was taken for a signature"
    base.erase(str(one))
    if str(one) in (each.person_id for each in base.identify(Writer(one).sign(0)).candidates):
        yield "an erased writer was still a candidate"
    yield from chain.faults(base.store)


def _photographed(signature: Pixels) -> bytes:
    """A JPEG the size of a camera's frame."""
    frame, ink, file = Image.new("L", _FRAME[::-1], 255), Image.fromarray(signature), io.BytesIO()
    ink.thumbnail((frame.width * 3 // 4, frame.height * 3 // 4))
    frame.paste(ink, ((frame.width - ink.width) // 2, (frame.height - ink.height) // 2))
    frame.save(file, "JPEG", quality=90)
    return file.getvalue()
