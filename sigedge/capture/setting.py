"""The chosen source. It is a file in the home folder, so that the daemon need not open the case base."""

from collections.abc import Sequence
from pathlib import Path

from sigedge.capture.source import Source
from sigedge.capture.sources.choice import opener
from sigedge.files import replacing

_FILE = "capture-source"


def chosen_source(home: Path) -> str:
    try:
        return (home / _FILE).read_text(encoding="utf-8").strip() or "auto"
    except FileNotFoundError:
        return "auto"


def choose_source(home: Path, source: str) -> None:
    opener(source)  # refuses what the daemon could not follow
    with replacing(home / _FILE) as file:
        file.write(f"{source}\n".encode())


class Follower:
    """Opens whichever source is chosen, and notices when another is."""

    def __init__(self, home: Path, scan_options: Sequence[str] = ()) -> None:
        self._home, self._scan_options, self._opened = home, scan_options, ""

    def open(self) -> Source:
        self._opened = chosen_source(self._home)
        return opener(self._opened, self._scan_options)()

    def is_outdated(self) -> bool:
        return chosen_source(self._home) != self._opened
