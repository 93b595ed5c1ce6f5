"""A slip's edge against a dark mat is not ink, all the way from the daemon to the screen."""

import numpy as np
import pytest

from sigedge.capture.sources.choice import opener
from sigedge.capture.status import CaptureState
from sigedge_web.demo import paper
from support.rig import reach, running
from support.writers import first_decided


@pytest.mark.parametrize("shade", [10, 60])
def test_a_signed_slip_is_named_and_a_blank_one_is_not_a_signature(
    base, home, signer, visitor, tmp_path, monkeypatch, shade
):
    monkeypatch.setattr(paper, "MAT", np.full_like(paper.MAT, shade))
    signed = first_decided(base, (paper.photograph(signer.sign(n), n) for n in range(5, 15)), "match")
    paper.lay(paper.MAT, replayed := tmp_path / "paper.png")
    with running(home, opener(f"replay:{replayed}")) as client:
        reach(client, CaptureState.WAITING)
        for frame, words in [(paper.photograph(None, 1), "No signature was found"), (signed, "ID-7301")]:
            paper.lay(frame, replayed)
            reach(client, CaptureState.ARRIVED)
            assert words in visitor.post("/check").text
