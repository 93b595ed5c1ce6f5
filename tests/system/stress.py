"""Stress the real kiosk and daemon on 127.0.0.1, fuzz the parsers, and try each limit.

Each trial makes what it needs in a folder of its own, and exits with 1 at the first promise that is broken.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command does

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from system.stresses import crowd, daemon, disk, endurance, limits
from system.stresses.fuzzing import TARGETS
from system.stresses.fuzzing.harness import fuzz
from system.stresses.site import require, site_in

_SMALL_DISK = 300 * 10**6  # bytes
_STALE = "Nothing was taken, so the examples may be out of date."
_seed_option = click.option("--seed", default=0, show_default=True)


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.command("crowd", help=crowd.__doc__)
@click.option("--people", default=200, help="How many the import brings, and the sync.")
@click.option("--rows", default=20_000, help="Of each spreadsheet, and checks in the sync.")
def crowd_(people: int, rows: int) -> None:
    with _scratch() as folder, site_in(folder) as site:
        crowd.run(site, people, rows)


@main.command("endurance", help=endurance.__doc__)
@click.option("--checks", type=click.IntRange(200), default=50_000)
@click.option("--minutes", default=180.0, help="It gives up after so long.")
def endurance_(checks: int, minutes: float) -> None:
    with _scratch() as folder, site_in(folder) as site:
        endurance.run(site, checks, minutes)


@main.command("disk", help=f"{disk.__doc__} It mounts a small tmpfs, in a namespace of its own.")
@click.option("--mounted", type=Path, hidden=True)
def disk_(mounted: Path | None) -> None:
    if mounted is None:
        script = f'mount -t tmpfs -o size={_SMALL_DISK} none "$0" && exec "$@" disk --mounted "$0"'
        with _scratch() as folder:
            inside = ["sh", "-c", script, str(folder), sys.executable, __file__]
            raise SystemExit(subprocess.call(["unshare", "--mount", "--map-root-user", *inside]))
    if not mounted.is_mount() or shutil.disk_usage(mounted).total > 2 * _SMALL_DISK:
        raise click.ClickException(f"{mounted} is not a small file system of its own")
    with site_in(mounted) as site:
        disk.run(site)


@main.command("daemon", help=daemon.__doc__)
@click.option("--kills", default=20)
@_seed_option
def daemon_(kills: int, seed: int) -> None:
    with _scratch() as folder, site_in(folder) as site:
        daemon.run(site, kills, seed)


@main.command("fuzz")
@click.argument("names", nargs=-1, type=click.Choice(list(TARGETS)))
@_seed_option
def fuzz_(names: tuple[str, ...], seed: int) -> None:
    """Give the parsers odd input. Each must take it or refuse it, with no traceback and no hang."""
    for name in names or TARGETS:
        with _scratch() as folder:
            target, rounds = TARGETS[name]
            findings = fuzz(target, folder, rounds, seed)
        outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(findings.outcomes.items()))
        faults = "\n".join(f"{place}: {given!a}" for place, given in findings.faults.items())
        require(findings.outcomes["taken"] and not faults, f"{name}: {outcomes}", faults or _STALE)


@main.command("limits", help=limits.__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(limits.LIMITS)))
def limits_(names: tuple[str, ...]) -> None:
    broken = []
    for name in names or limits.LIMITS:
        with _scratch() as folder:
            broken += [] if limits.holds(name, folder) else [name]
    require(not broken, "every limit holds", broken)


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="sigedge-stress-") as folder:
        yield Path(folder)


if __name__ == "__main__":
    main()
