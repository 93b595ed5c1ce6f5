"""People who sign with loops, a zigzag or a spiral."""

import pytest

from sigedge.synthetic import Writer
from sigedge.synthetic.scribbles import KINDS, scribble


@pytest.mark.parametrize("specimens", [1, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_scribble_is_too_simple_and_no_strangers_scribble_matches_it(base, kind, specimens):
    warnings = base.enrol("7", [scribble(kind, 0, number) for number in range(specimens)])
    assert "too_simple" in [warning.concern for warning in warnings]
    assert "match" not in [base.verify("7", scribble(kind, stranger, 0)).decision for stranger in range(1, 5)]
    assert base.verify("7", scribble(kind, 0, 5)).decision != "no_match"


def test_an_ordinary_signature_is_not_taken_for_a_scribble(base):
    assert base.enrol("7", [Writer(1).sign(0)]) == []
