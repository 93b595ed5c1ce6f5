"""Floors on a few writers of each public set. The figures themselves come from scripts/benchmark."""

import numpy as np
import pytest


@pytest.mark.parametrize("dataset", ["dutch", "hindi", "utsig"])
def test_real_signers_are_named_and_their_forgers_seldom_are(base, real_data, dataset):
    writers = [writer for writer in sorted((real_data / dataset).iterdir()) if (writer / "forged").is_dir()][
        :24
    ]
    enrolled, strangers = writers[:18], writers[18:]

    def files(writer, kind):
        return sorted((writer / kind).iterdir())

    for writer in enrolled:
        base.enrol(writer.name, files(writer, "genuine")[:9:3])
    found = [(w.name, base.identify(file)) for w in enrolled for file in files(w, "genuine")[1:9:3]]
    forged = [base.identify(file).decision for w in enrolled for file in files(w, "forged")[:4]]

    assert np.mean([result.candidates[0].person_id == name for name, result in found]) > 0.94
    assert np.mean([result.decision == "match" for _, result in found]) > 0.55
    assert all(result.candidates[0].person_id == name for name, result in found if result.decision == "match")
    assert np.mean([decision == "match" for decision in forged]) < 0.15
    assert "match" not in [
        base.identify(file).decision for w in strangers for file in files(w, "genuine")[:4]
    ]
