import pytest

from sigedge.store import records
from sigedge.synthetic import Writer


@pytest.fixture
def key(base):
    """Of ID-7301, who has three specimens in use and a held one."""
    base.enrol("ID-7301", [*map(Writer(2).sign, range(3)), Writer(8).sign(0)], "Synthetic <writer> 2")
    with base.reading() as db:
        return records.key_of(db, "ID-7301")


@pytest.fixture
def actors(base):
    """Who is on the audit trail for a kind of event."""

    def actors(kind):
        with base.reading() as db:
            return [actor for (actor,) in db.execute("SELECT actor FROM events WHERE kind = ?", [kind])]

    return actors
