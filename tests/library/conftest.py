import pytest

from sigedge.synthetic import Writer


@pytest.fixture
def enrol(base):
    """Enrol synthetic writers under their seeds as IDs."""

    def enrol(*seeds, specimens=3):
        for seed in seeds:
            base.enrol(str(seed), map(Writer(seed).sign, range(specimens)), name=f"Synthetic writer {seed}")

    return enrol
