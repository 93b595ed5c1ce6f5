"""Refit every constant that the matcher ships. It needs the `fit` extra, 8 GB and about half an hour.

    scripts/train DATA [--from STAGE] [--trial]

The tables are learned from synthetic writers alone. Only the last stage, the scalars, reads DATA: real
signatures laid out, at any depth, as SET/WRITER/{genuine,later,forged}/*. After new tables, change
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

from benchmarks.signers import split_writers
from sigedge.matching import fitted
from training import judge, learning, outline, resemblance, samples, score, strokes, trials
from training.writers import read_hand

STAGES = ["strokes", "outline", "judge", "scalars"]  # each rests on those before it
WRITERS = {"strokes": 12_000, "outline": 4_000, "judge": 7_000}
REAL_WRITERS = 26  # of each set
TRIAL_SHARE = 0.01


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--from", "first", type=click.Choice(STAGES), default=STAGES[0], help="Keep the earlier stages."
)
@click.option("--trial", is_flag=True, help="Only check that it runs. What it writes is not fit to ship.")
def main(data: Path, first: str, trial: bool) -> None:
    stages, share = STAGES[STAGES.index(first) :], TRIAL_SHARE if trial else 1
    real = real_writers(data, 2 if trial else REAL_WRITERS)
    writers = samples.synthetic_writers(round(share * max(WRITERS.get(stage, 0) for stage in stages)))
    if "strokes" in stages:
        learning.save("strokes", strokes.fit(writers, steps=round(12_000 * share)))
    if "outline" in stages:
        learning.save("outline", outline.fit(writers[: WRITERS["outline"]]))
    if "judge" in stages:
        traits = judge.comparisons(writers[: WRITERS["judge"]])
        learning.save("judge", judge.fit(traits, steps=round(8_000 * share)))
    refit_scalars(real)


def real_writers(data: Path, most: int) -> list[Path]:
    """So many of each set, evenly among those who have imitations and are not held back."""
    imitated = (folder for folder in split_writers(data)[0] if (folder / "forged").is_dir())
    sets = [list(own) for _, own in groupby(imitated, key=lambda folder: folder.parent)]
    if len(sets) < 2:
        raise click.UsageError(f"{data} must hold two or more sets of WRITER/{{genuine,forged}} folders")
    return [folder for own in sets for folder in own[:: max(1, len(own) // most)][:most]]


def refit_scalars(real: list[Path]) -> None:
    rng = np.random.default_rng(0)
    measured = [trials.Measured.of(read_hand(folder), rng) for folder in real]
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
    threadpool_limits(1)
    main()
