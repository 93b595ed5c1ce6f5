"""Seeded histories of ten devices, with wrong clocks, bad sticks, flipped bits and full disks."""

import pytest

from support import history

pytestmark = pytest.mark.system


@pytest.mark.parametrize("first_seed", range(0, 1000, 100))
def test_every_history_converges_with_nothing_lost_and_nobody_back(first_seed, tmp_path, size):
    history.set_up(tmp_path / "template", devices=10)
    for seed in range(first_seed, first_seed + size(1, 100)):
        print(f"Seed {seed}")
        history.live(seed, tmp_path / "template", tmp_path / str(seed))
