"""Floors on a few writers of each public set. The figures themselves come from scripts/benchmark."""

import numpy as np
import pytest


def files(writer, kind):
    return sorted((writer / kind).glob("*"))


@pytest.mark.parametrize(
    ("dataset", "named", "most_forgeries"), [("dutch", 0.88, 1), ("hindi", 0.92, 2), ("utsig", 0.88, 2)]
)
def test_real_signers_are_named_and_their_forgers_seldom_are(base, real_data, dataset, named, most_forgeries):
    writers = [writer for writer in sorted((real_data / dataset).iterdir()) if (writer / "forged").is_dir()][
        :24
    ]
    enrolled, strangers = writers[:18], writers[18:]

    for writer in enrolled:
        base.enrol(writer.name, files(writer, "genuine")[:9:3])
    found = [(w.name, base.identify(file)) for w in enrolled for file in files(w, "genuine")[1:9:3]]
    forged = [base.identify(file).decision for w in enrolled for file in files(w, "forged")[:4]]

    assert np.mean([result.candidates[0].person_id == name for name, result in found]) > 0.94
    assert np.mean([result.decision == "match" for _, result in found]) > named
    assert all(result.candidates[0].person_id == name for name, result in found if result.decision == "match")
    assert forged.count("match") <= most_forgeries  # of 72
    assert "match" not in [
        base.identify(file).decision for w in strangers for file in files(w, "genuine")[:4]
    ]


@pytest.mark.parametrize(("dataset", "matched", "refused"), [("photos", 0.68, 0.03), ("ssbi", 0.5, 0.03)])
def test_another_day_is_seldom_refused_in_the_sets_that_nothing_was_fitted_on(
    base, real_data, dataset, matched, refused
):
    genuine, forged = [], []
    for writer in sorted((real_data / "extra" / "field" / dataset).iterdir()):
        base.enrol(writer.name, files(writer, "genuine")[:3])
        genuine += [base.verify(writer.name, file).decision for file in files(writer, "later")[:4]]
        forged += [base.verify(writer.name, file).decision for file in files(writer, "forged")[:4]]
    assert genuine.count("match") / len(genuine) > matched
    assert np.isin(genuine, ["no_match", "retry"]).mean() < refused
    assert forged.count("match") / len(forged) < 0.035
