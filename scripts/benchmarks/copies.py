"""How often a copy of a specimen is known for one, and how often a new signing is taken for one."""

from collections.abc import Iterator

import numpy as np
from PIL import Image

from benchmarks.signers import Signer, enrolled
from benchmarks.tables import percent, table
from sigedge.arrays import Pixels
from training.wear import photocopied, photographed

SPECIMENS = 3


def measure(signers: list[Signer]) -> Iterator[str]:
    rng = np.random.default_rng(0)
    found = []
    with enrolled(signers, SPECIMENS) as base:
        for signer in signers:
            specimen, new = signer.pictures([signer.genuine[0], signer.genuine[-1]])
            pictures = (
                specimen,
                photocopied(_turned(specimen, rng.uniform(-5, 5)), rng),
                photographed(_turned(specimen, rng.uniform(0, 360)), rng),
                new,
            )
            found.append(["copy" in base.verify(signer.person_id, picture).reason for picture in pictures])
    headings = ["The same file", "A photocopy", "A photograph at any angle", "A new signing"]
    yield from table(headings, [[percent(column) for column in zip(*found, strict=True)]])


def _turned(grey: Pixels, degrees: float) -> Pixels:
    paper = int(np.median(grey))
    return np.asarray(Image.fromarray(grey).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=paper))
