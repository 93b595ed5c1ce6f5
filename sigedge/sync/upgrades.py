"""Which release a device runs, and a later one that rides on a stick. The box itself checks its signature."""

import re
from functools import cache
from pathlib import Path

FIRST_RELEASE = "0.1.0"  # it does not say its version
_PACKAGE = re.compile(r"sigedge_([^_]+)_\w+\.deb")


@cache
def running_version() -> str:
    from sigedge.appliance import upgrade  # only a sync needs it

    return upgrade.running_version()


def order(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]


def latest_on(stick: Path) -> tuple[str, Path] | None:
    """Its version and its package, if that has a signature beside it and is later than this release."""
    found = [
        (named[1], path)
        for path in stick.glob("sigedge_*.deb")
        if (named := _PACKAGE.fullmatch(path.name)) and path.with_name(f"{path.name}.minisig").is_file()
        if order(named[1]) > order(running_version())
    ]
    return max(found, key=lambda each: order(each[0]), default=None)
