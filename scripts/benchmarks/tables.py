"""Print figures as the docs hold them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """Markdown, a line at a time, so that a slow table shows its progress."""
    yield f"| {' | '.join(headings)} |"
    yield "|---" * len(headings) + "|"
    for row in rows:
        yield f"| {' | '.join(row)} |"
    yield ""


def percent(flags: Iterable[object], digits: int = 1) -> str:
    return f"{100 * np.mean([bool(flag) for flag in flags]):.{digits}f}"
