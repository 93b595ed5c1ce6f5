"""A limit, and how to try it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Limit(NamedTuple):
    most: int  # as the docs give it, so that a constant which drifts from them is noticed
    make: Callable[[Path, int], Path]  # input of that size, in that folder
    use: Callable[[Path], object]
    cause: str  # words of the refusal
    step: int = 1  # how far over it to go


def written(file: Path, content: str | bytes, size: int = 0) -> Path:
    """Padded to `size` with a hole."""
    with file.open("wb") as output:
        output.write(content.encode() if isinstance(content, str) else content)
        output.truncate(max(size, output.tell()))
    return file
