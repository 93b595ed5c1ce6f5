"""Refit every constant that the matcher ships. It needs the `fit` extra, 8 GB and about 20 minutes.

    scripts/train DATA [--from STAGE]

The tables are learned from synthetic writers alone. Only the last stage, the scalars, reads DATA: real
signatures laid out as SET/WRITER/{genuine,forged}/*. After new tables, change `extraction.VERSION`.
"""

import json
from dataclasses import asdict
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.signers import read_sets
from sigedge.matching import fitted
from training import judge, learning, outline, resemblance, samples, score, strokes, trials

STAGES = ["strokes", "outline", "judge", "scalars"]  # each rests on those before it
WRITERS = {"strokes": 12_000, "outline": 4_000, "judge": 7_000}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--from", "first", type=click.Choice(STAGES), default=STAGES[0], help="Keep the earlier stages."
)
def main(data: Path, first: str) -> None:
    stages = STAGES[STAGES.index(first) :]
    writers = samples.synthetic_writers(max(WRITERS.get(stage, 0) for stage in stages))
    if "strokes" in stages:
        learning.save("strokes", strokes.fit(writers, steps=12_000))
    if "outline" in stages:
        learning.save("outline", outline.fit(writers[: WRITERS["outline"]]))
    if "judge" in stages:
        learning.save("judge", judge.fit(judge.comparisons(writers[: WRITERS["judge"]]), steps=8_000))
    refit_scalars(data)


def refit_scalars(data: Path) -> None:
    rng = np.random.default_rng(0)
    sets = {name: trials.measured(signers, rng) for name, signers in read_sets(data, seed=100).items()}
    line_ups = [line_up for writers in sets.values() for line_up in trials.line_ups(writers, rng)]
    save(resemblance.fit(line_ups, fitted.fitted()))  # it chooses among the looks below
    claims = [claim for name, writers in sets.items() for claim in trials.claims(name, writers, rng)]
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
