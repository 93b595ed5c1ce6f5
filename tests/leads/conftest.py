import pytest

from sigedge import settings
from support.fleet import ADMIN


@pytest.fixture
def base(base):
    """It does not learn, so that the specimens are those that a test enrolled."""
    settings.change(base, ADMIN, {"learning": "off"})
    return base
