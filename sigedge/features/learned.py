"""The tables learned from synthetic signatures, which `scripts/refit.py` writes."""

from functools import cache
from pathlib import Path

import numpy as np

from sigedge.arrays import Floats

FOLDER = Path(__file__).with_name("tables")


@cache
def tables(name: str) -> dict[str, Floats]:
    with np.load(FOLDER / f"{name}.npz") as file:
        return {key: np.ascontiguousarray(table, np.float32) for key, table in file.items()}
