"""Measure what the docs report, on one thread. DATA holds signatures as SET/WRITER/{genuine,forged}/*."""

import itertools
from collections.abc import Iterable
from pathlib import Path

import click

from benchmarks import (
    absence,
    accuracy,
    cards,
    copies,
    days,
    forecast,
    latency,
    leads,
    learning,
    methods,
    outliers,
    paper,
    review,
    scale,
    sign_in,
    slips,
)
from benchmarks.latency.timing import Plan
from benchmarks.signers import Role, Signer, folders, read_sets
from benchmarks.tables import table

_CARD_KINDS = ["drawn", "cheques", "sheets"]
_data = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
_seed = click.option("--seed", default=0, help="Chooses which signatures are the specimens.")
_writers = click.option(
    "--writers", type=click.IntRange(4), help="Take so many from each set, for a quick look."
)
_crowds = click.option("--crowds", type=Path, default="build/crowds", help="Where the crowds are kept.")


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.result_callback()
def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


@main.command()
@_data
@_seed
@_writers
def identification(data: Path, seed: int, writers: int | None) -> Iterable[str]:
    """How often the signer comes first, and who is named."""
    return accuracy.identification(_untrained_sets(data, seed, writers))


@main.command()
@_data
@_seed
@_writers
@click.option("--plot", type=Path, help="Where to draw the error curves.")
def verification(data: Path, seed: int, writers: int | None, plot: Path | None) -> Iterable[str]:
    """The error rates against imitations, and what each strictness decides."""
    return accuracy.verification(_untrained_sets(data, seed, writers), plot)


@main.command("days")
@_data
@_seed
def days_(data: Path, seed: int) -> Iterable[str]:
    """The error rates on another day, for sets whose writers have a folder `later`."""
    return days.measure(data, seed)


@main.command("copies")
@_data
@_seed
@_writers
def copies_(data: Path, seed: int, writers: int | None) -> Iterable[str]:
    """How often a copy of a specimen is known for one."""
    return copies.measure(_everyone(data, seed, writers))


@main.command("false-copies")
@_data
@_seed
@click.option("--writers", default=60, help="From each set.")
def false_copies(data: Path, seed: int, writers: int) -> Iterable[str]:
    """How often a new signing is taken for a copy, with one specimen, three and eight."""
    return copies.false_alarms(data, writers, seed)


@main.command("learning")
@_data
@_seed
@_writers
def learning_(data: Path, seed: int, writers: int | None) -> Iterable[str]:
    """What one forgery in a case lets in, and how far an imitator can lead a case away."""
    return learning.measure(data, seed, writers)


@main.command("outliers")
@_data
@_seed
@click.option("--writers", default=24, help="To fit on, from each set.")
@click.option("--write", is_flag=True, help="Put the constants to use, in sigedge/matching/outliers.json.")
def outliers_(data: Path, seed: int, writers: int, write: bool) -> Iterable[str]:
    """Fit how a case that has learned is scored, and try it with forgeries in the cases of other writers."""
    return outliers.measure(data, seed, writers, write)


@main.command("review")
@_data
@_seed
@click.option("--writers", default=25, help="From each set.")
def review_(data: Path, seed: int, writers: int) -> Iterable[str]:
    """What each band of doubt holds, and how well the marks part imitations from honest signatures."""
    return review.measure(data, seed, writers)


@main.command("forecast")
@_data
@_seed
@click.option("--writers", default=20, help="Of each role, from each set.")
@click.option("--trials", type=Path, help="A file in which to keep the trials, or to find them again.")
@click.option("--write", is_flag=True, help="Put the constants to use, in sigedge/matching/forecast.json.")
def forecast_(data: Path, seed: int, writers: int, trials: Path | None, write: bool) -> Iterable[str]:
    """Fit the forecast of flags on the calibration writers, and try it on the test writers."""
    return forecast.measure(data, seed, writers, trials, write)


@main.command("scale")
@_data
@_seed
@_writers
@_crowds
@click.option("--people", "sizes", multiple=True, default=[1_000, 10_000, 100_000], help="In a crowd.")
def scale_(data: Path, seed: int, writers: int | None, crowds: Path, sizes: list[int]) -> Iterable[str]:
    """Accuracy and speed in a crowd. Building the crowds takes half an hour and 10 GB."""
    return scale.measure(_everyone(data, seed, writers), sizes, crowds)


@main.command("latency")
@_data
@click.argument("parts", nargs=-1, type=click.Choice(list(latency.PARTS)))
@_writers
@_crowds
@click.option("--people", "sizes", multiple=True, default=[100, 10_000, 100_000], help="In a case base.")
def latency_(
    data: Path, parts: list[str], writers: int | None, crowds: Path, sizes: list[int]
) -> Iterable[str]:
    """How long each call, command and page takes. The largest --people also sets the size of every list."""
    return latency.measure(Plan(_everyone(data, 0, writers), sizes, crowds), parts or list(latency.PARTS))


@main.command("leads")
@_data
@_seed
@_writers
@_crowds
@click.option(
    "--people", "sizes", multiple=True, default=[2_000, 20_000], help="Any but the first is only timed."
)
def leads_(data: Path, seed: int, writers: int | None, crowds: Path, sizes: list[int]) -> Iterable[str]:
    """How many planted leads are found, how many are false, and how long the search takes."""
    return leads.measure(data, seed, writers, sizes, crowds)


@main.command("paper")
@_data
@click.argument("suites", nargs=-1, type=click.Choice(list(paper.SUITES)))
@click.option("--writers", default=25, help="From each set.")
def paper_(data: Path, suites: list[str], writers: int) -> Iterable[str]:
    """How well signatures are lifted off sheets, cheques and poor pictures."""
    return _figures(paper.SUITES, suites, data, writers)


@main.command("counter")
@_data
@click.argument("suites", nargs=-1, type=click.Choice(list(slips.SUITES)))
@click.option("--writers", default=10, help="From each set.")
def counter(data: Path, suites: list[str], writers: int) -> Iterable[str]:
    """How well slips with several signatures are read, and their copies noticed."""
    return _figures(slips.SUITES, suites, data, writers)


@main.command("absence")
@_data
@click.argument("fonts", metavar="FONT...", nargs=-1, required=True)
@_writers
def absence_(data: Path, fonts: list[str], writers: int | None) -> Iterable[str]:
    """How often "absent" in handwriting fonts is recognised, and a signature taken for it."""
    return absence.measure(_everyone(data, 0, writers), fonts)


@main.command("sign-in")
@_data
@_writers
@click.option("--pages", type=click.IntRange(1), default=12, show_default=True, help="Of each height of row.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Draws the sheets.")
def sign_in_(data: Path, writers: int | None, pages: int, seed: int) -> Iterable[str]:
    """Attendance from simulated sign-in sheets of many kinds, with nobody enrolled."""
    return sign_in.measure(_everyone(data, seed, writers), pages, seed)


@main.command("cards")
@_data
@click.argument("kinds", type=click.Choice(_CARD_KINDS), nargs=-1)
@click.option("--writers", type=click.IntRange(4), default=24, help="From each set.")
@click.option("--designs", type=click.IntRange(1), default=8, help="How many are drawn.")
@click.option("--seed", type=click.IntRange(0), default=100, help="Of the first design.")
def cards_(data: Path, kinds: list[str], writers: int, designs: int, seed: int) -> Iterable[str]:
    """Matches after an import of cards, against those after enrolling the same signatures clean."""
    signers = [each for own in read_sets(data, seed).values() for each in own[-writers:]]
    return cards.measure(data, signers, range(seed, seed + designs), kinds or _CARD_KINDS)


@main.command("methods")
@_data
def methods_(data: Path) -> Iterable[str]:
    """Our side of the two papers' tables. DATA holds utsig, cedar and hindi."""
    for name, references in methods.REFERENCES.items():
        yield from methods.report(data / name, references)


def _sets(data: Path, seed: int, writers: int | None) -> dict[str, list[Signer]]:
    return {name: signers[:writers] for name, signers in read_sets(data, seed).items()}


def _untrained_sets(data: Path, seed: int, writers: int | None) -> dict[str, list[Signer]]:
    trained = set(folders(data, Role.TRAINING))
    return {
        name: [signer for signer in signers if signer.genuine[0].parent.parent not in trained][:writers]
        for name, signers in read_sets(data, seed).items()
    }


def _everyone(data: Path, seed: int, writers: int | None) -> list[Signer]:
    return list(itertools.chain(*_sets(data, seed, writers).values()))


def _figures(every: dict[str, paper.Suite], chosen: list[str], data: Path, writers: int) -> Iterable[str]:
    for suite in chosen or every:
        yield from table(
            [suite, ""], ([name, f"{round(value, 2):g}"] for name, value in every[suite](data, writers))
        )


main(prog_name="scripts/benchmark")
