"""Real signers from folders laid out as SET/WRITER/{genuine,forged}/*, and case bases of them."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle, groupby
from pathlib import Path

import cv2
import numpy as np

import sigedge
from sigedge.arrays import Pixels
from sigedge.folders import PICTURE_SUFFIXES, entries
from sigedge.imaging.decoding import read_grey

FEWEST_GENUINE = 11
TELLTALE_PAPER = (
    "cedar",
)  # its paper's tone alone gives the forgeries away, so it is read as black and white


TEST_SETS = ("photos", "ssbi")  # nothing is fitted on these; SSBI's licence forbids it


class Role(StrEnum):
    TRAINING = "training"  # the tables learn from these
    CALIBRATION = "calibration"  # the weights and thresholds are fitted on these
    TEST = "test"  # nothing is fitted on these


def folders(data: Path, role: Role) -> list[Path]:
    """At any depth. Of every six writers in a set, one is for testing and the next for calibration."""
    turns, found = [Role.TEST, Role.CALIBRATION, *[Role.TRAINING] * 4], []
    files = (file for file in data.glob("**/genuine/*") if file.suffix in (*PICTURE_SUFFIXES, ".csv"))
    writers = sorted({file.parent.parent for file in files})
    for dataset, own in groupby(writers, key=lambda folder: folder.parent):
        roles = cycle([Role.TEST] if dataset.name in TEST_SETS else turns)
        found += [folder for folder, its in zip(own, roles, strict=False) if its == role]
    return found


def roles_by_id(data: Path) -> dict[str, Role]:
    return {f"{each.parent.name}-{each.name}": role for role in Role for each in folders(data, role)}


@dataclass(frozen=True)
class Signer:
    """The files are shuffled: specimens come from the front and queries from the back."""

    dataset: str
    person_id: str
    genuine: list[Path]
    forged: list[Path]

    def pictures(self, files: Sequence[Path]) -> Iterator[Pixels]:
        for grey in map(read_grey, files):
            if self.dataset in TELLTALE_PAPER:
                yield cv2.threshold(cv2.GaussianBlur(grey, (0, 0), 0.8), 0, 255, cv2.THRESH_OTSU)[1]
            else:
                yield grey

    def queries(self, specimens: int, most: int) -> Iterator[Pixels]:
        return self.pictures(self.genuine[specimens:][-most:])

    def enrol(self, base: sigedge.CaseBase, specimens: int) -> None:
        base.enrol(self.person_id, self.pictures(self.genuine[:specimens]))


def read_sets(data: Path, seed: int) -> dict[str, list[Signer]]:
    rng = np.random.default_rng(seed)

    def shuffled(folder: Path) -> list[Path]:
        return sorted(entries(folder) if folder.is_dir() else [], key=lambda _: rng.random())

    sets: dict[str, list[Signer]] = {}
    for writer in sorted(genuine.parent for genuine in data.glob("*/*/genuine")):
        name = writer.parent.name
        signer = Signer(
            name, f"{name}-{writer.name}", shuffled(writer / "genuine"), shuffled(writer / "forged")
        )
        if len(signer.genuine) >= FEWEST_GENUINE:
            sets.setdefault(name, []).append(signer)
    if not sets:
        raise SystemExit(f"{data} holds no SET/WRITER/genuine folder of {FEWEST_GENUINE} or more pictures")
    return sets


@contextmanager
def enrolled(signers: Sequence[Signer], specimens: int) -> Iterator[sigedge.CaseBase]:
    with tempfile.TemporaryDirectory() as home, sigedge.CaseBase(home) as base:
        for signer in signers:
            signer.enrol(base, specimens)
        yield base
