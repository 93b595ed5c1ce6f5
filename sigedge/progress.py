"""How long work in the library reports to whoever started it."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    """Passes the items through, and shows how far the caller has got."""

    def __call__(self, items: Sequence[Item], label: str, /) -> Iterable[Item]: ...


def silently(items: Sequence[Item], label: str, /) -> Iterable[Item]:
    return items
