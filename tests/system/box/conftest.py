import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def kept():
    """Where Debian systems and disks are kept between runs."""
    return Path(os.environ.get("SIGEDGE_TRIALS", "/var/tmp/sigedge-trials"))
