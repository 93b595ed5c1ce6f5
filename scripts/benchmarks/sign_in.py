"""Attendance from simulated sign-in sheets of many kinds, read with no options."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from benchmarks.signers import Signer, enrolled
from benchmarks.tables import table
from sigedge import NoSignatureError
from sigedge.arrays import Pixels
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.own_sheets import OwnSheetReader
from sigedge.exams.scanning import RowResult, read_own_row
from support import sign_in

_KINDS = {"8 mm": (8, 2.4, 26), "12 mm": (12, 1.3, 19)}  # a row's height, a signature's in rows, and the rows
_SIDES = (1600, 2400, 3200)  # pixels along a photograph
_FIRST_ID = 20230100
_ABSENT = (RowResult.UNSIGNED, RowResult.MARKED_ABSENT)
_COUNTED = (
    "Pages refused",
    "Rows",
    "Paired wrongly",
    "Signers taken for absent",
    "Absentees taken for signed",
    "Signers unclear",
    "Absentees unclear",
)


def measure(signers: list[Signer], pages: int, seed: int) -> Iterator[str]:
    """Nobody is enrolled, so no match can put a row right."""
    ids = [str(_FIRST_ID + at) for at in range(200)]
    listed = {each: ExamCandidate(each, None, None) for each in ids}
    rng, rows = np.random.default_rng(seed), []
    with enrolled([], 0) as base:
        for name, (height, tallest, length) in _KINDS.items():
            counts: Counter[str] = Counter()
            for _ in range(pages):
                start, style = rng.integers(len(ids) - length), sign_in.SheetStyle.drawn(rng, height, tallest)
                written = [(each, *_written(signers, rng)) for each in ids[start : start + length]]
                sheet = sign_in.sheet(written, style, rng, _signature(signers, rng))
                try:
                    page = OwnSheetReader(base, None, listed).cut(
                        sign_in.photographed(sheet, rng, rng.choice(_SIDES))
                    )
                except NoSignatureError:
                    counts["Pages refused"] += 1
                    continue
                counts["Rows"] += length
                counts["Paired wrongly"] += max(length - len(page.rows), 0)
                for row, (person_id, _, is_signed) in zip(page.rows, written, strict=False):
                    result = read_own_row(base, person_id, row.writing).result
                    counts["Paired wrongly"] += row.who.person_id != person_id
                    counts["Signers taken for absent"] += is_signed and result in _ABSENT
                    counts["Absentees taken for signed"] += not is_signed and result == RowResult.REVIEW
                    counts["Signers unclear" if is_signed else "Absentees unclear"] += (
                        result == RowResult.RETRY
                    )
            rows.append([name, *(str(counts[each]) for each in _COUNTED)])
    return table(["Row height", *_COUNTED], rows)


def _written(signers: list[Signer], rng: Generator) -> tuple[Pixels | None, bool]:
    """One in five is absent, and half of those rows say so."""
    if (lot := rng.random()) > 0.2:
        return _signature(signers, rng), True
    return (sign_in.absence(rng) if lot < 0.1 else None), False


def _signature(signers: list[Signer], rng: Generator) -> Pixels:
    signer = signers[rng.integers(len(signers))]
    return next(signer.pictures([signer.genuine[rng.integers(len(signer.genuine))]]))
