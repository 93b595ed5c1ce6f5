"""Refit the pen filter. It needs the `fit` extra, the fonts that docs/paper.md lists, and 15 minutes.

    scripts/train pen-filter DATA [--trial]

DATA holds real signatures laid out, at any depth, as SET/WRITER/{genuine,later,forged}/*. All else on the
pages is drawn here. Afterwards, change `extraction.VERSION`.
"""

from pathlib import Path

import click
import cv2
import numpy as np
import torch

from benchmarks.signers import Role, folders
from sigedge.imaging import pen_filter
from training.paper import network
from training.paper.pages import Pages

STEPS = 6000
TRIAL_SHARE = 0.01


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--trial", is_flag=True, help="Only check that it runs. It writes nothing.")
def main(data: Path, trial: bool) -> None:
    share = TRIAL_SHARE if trial else 1
    hands = network.hands(folders(data, Role.TRAINING), share, np.random.default_rng(0))
    tables = network.fit(Pages(hands, np.random.default_rng(0), share), round(share * STEPS))
    if not trial:
        halved = {name: table.astype(np.float16) for name, table in tables.items()}
        np.savez(pen_filter.FILE, allow_pickle=False, **halved)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    main()
