"""Refit every constant that the matcher ships. It needs the `fit` extra, 8 GB and up to an hour.

    scripts/train DATA [--from STAGE] [--synthetic] [--trial]

DATA holds real signatures laid out, at any depth, as SET/WRITER/{genuine,later,forged}/*. Of every six
writers, four teach the tables, one sets the scalars, and one is held back. After new tables, change
`extraction.VERSION`.
"""

import json
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.signers import Role, folders
from sigedge.matching import fitted
from training import judge, learning, outline, resemblance, samples, score, strokes, trials, writers
from training.episodes import Episodes, Pupil

STAGES = ["filters", "judge", "scalars"]  # each rests on those before it
FIRST_FILTERS = Path(__file__).with_name("synthetic_filters.npz")
FIRST_PUPIL = 2 * samples.FIRST_SEED
JUDGE_STEPS = 15_000
TRIAL_SHARE = 0.01


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--from", "first", type=click.Choice(STAGES), default=STAGES[0], help="Keep the earlier stages."
)
@click.option("--synthetic", is_flag=True, help="Learn the tables from synthetic writers alone.")
@click.option("--trial", is_flag=True, help="Only check that it runs. What it writes is not fit to ship.")
def main(data: Path, first: str, synthetic: bool, trial: bool) -> None:
    stages, share = STAGES[STAGES.index(first) :], TRIAL_SHARE if trial else 1
    calibration = real_writers(data, Role.CALIBRATION, 2 if trial else None)
    if "filters" in stages:
        refit_filters(share)
    if "judge" in stages:
        real = [] if synthetic else real_writers(data, Role.TRAINING, 2 if trial else None)
        pupils = [Pupil.of(writers.read_hand(folder, most=20, renderings=4)) for folder in real]
        invented = range(FIRST_PUPIL, FIRST_PUPIL + round(share * (5_000 if synthetic else 300)))
        refit_judge([*pupils, *(Pupil.of(writers.synthetic_hand(seed)) for seed in invented)], share)
    refit_scalars([writers.read_hand(folder, most=16, renderings=3) for folder in calibration])


def real_writers(data: Path, role: Role, most: int | None) -> list[Path]:
    """At most so many of each set, among those who have imitations."""
    imitated = (folder for folder in folders(data, role) if (folder / "forged").is_dir())
    sets = [list(own) for _, own in groupby(imitated, key=lambda folder: folder.parent)]
    if len(sets) < 2:
        raise click.UsageError(f"{data} must hold two or more sets of three or more writers with forgeries")
    return [folder for own in sets for folder in own[:most]]


def refit_filters(share: float) -> None:
    """From synthetic writers, whose pen's true path is known."""
    invented = samples.synthetic_writers(round(12_000 * share))
    learning.save(FIRST_FILTERS.stem, strokes.fit(invented, round(12_000 * share)), FIRST_FILTERS.parent)
    learning.save("compass", outline.fit_compass(invented[:4_000]))


def refit_judge(pupils: list[Pupil], share: float) -> None:
    """The filters learn on with it, so the outline must follow."""
    episodes = Episodes(pupils, np.random.default_rng(0))
    with np.load(FIRST_FILTERS) as start:
        filters, verdicts = judge.fit(dict(start), episodes, round(JUDGE_STEPS * share))
    learning.save("strokes", filters)
    learning.save("judge", verdicts)
    learning.save("outline", outline.fit_outline(episodes, round(1_500 * share)))


def refit_scalars(hands: list[writers.Hand]) -> None:
    rng = np.random.default_rng(0)
    measured = [trials.Measured.of(hand, rng) for hand in hands]
    save(resemblance.fit(list(trials.line_ups(measured, rng)), fitted.fitted()))  # it chooses among the looks
    claims = list(trials.claims(measured, rng))
    save(score.fit(claims, fitted.fitted()))
    click.echo("Each set, with the score's weights and thresholds fitted on the others:\n")
    click.echo("\n".join(score.left_out_table(claims, fitted.fitted())))


def save(constants: fitted.Fitted) -> None:
    lines = (f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in asdict(constants).items())
    fitted.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    fitted.fitted.cache_clear()


if __name__ == "__main__":
    cv2.setNumThreads(1)  # the arrays are small, and threads only get in each other's way
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpool_limits(1)
    main()
