"""`sigedge evaluate` with no folder, and `sigedge identify --method`."""

import json

import numpy as np
import pytest

from sigedge.evaluation.case_base import LeaveOneOut, PaperIdentifier


@pytest.fixture
def base(base, signature):
    for writer in range(4):
        base.enrol(f"00{writer}", [signature(writer, number) for number in range(4)])
    return base


def test_a_sound_case_base_has_no_findings(run, base):
    output = run("evaluate").stdout
    assert "People: 4, leaving one out. Queries: 16." in output
    assert "Nobody is easily confused" in output


def test_one_hand_under_two_ids_and_a_misfiled_scan_are_found(run, base, signature, tmp_path):
    base.enrol("twin", [signature(1, number) for number in range(4, 8)])
    base.enrol("002", [signature(9, 0)])
    found = json.loads(run("evaluate", "--json").stdout)
    assert [pair["people"] for pair in found["confused"]] == [["001", "twin"]]
    assert found["disagreeing"] == [{"person_id": "002", "specimens": [5]}]
    table = run("evaluate", "--html", tmp_path / "report.html").stdout
    for text in table, (tmp_path / "report.html").read_text():
        assert "Easily confused: 001 and twin" in text
        assert "Specimens disagree: 002, at number 5." in text


@pytest.mark.parametrize("method", ["default", "cbr"])
def test_a_specimen_is_not_found_by_its_own_copy(base, signature, method):
    base.enrol("003", [signature(0, 9)])
    queries = LeaveOneOut(base, most_people=9).trial(method).queries
    assert {query.picture.name: query.first for query in queries}["specimen 5 of 003"] == "000"


def test_retired_and_lone_specimens_are_not_asked_and_people_can_be_sampled(base, signature):
    base.enrol("lone", [signature(9, 0)])
    base.retire("000", base.specimens("000")[0].key)
    assert len(LeaveOneOut(base, most_people=9).trial("cbr").queries) == 15
    assert {query.signer for query in LeaveOneOut(base, most_people=2).trial("cbr").queries} == {"000", "002"}


@pytest.mark.parametrize("method", ["cbr", "cbr-jaccard", "svm"])
def test_another_method_ranks_people_but_never_says_match(run, base, signature, tmp_path, method):
    (tmp_path / "query.png").write_bytes(signature(2, 4))
    found = json.loads(run("identify", tmp_path / "query.png", "--method", method, "--json").stdout)
    scores = [candidate["score"] for candidate in found["candidates"]]
    assert (found["decision"], found["candidates"][0]["person_id"]) == ("review", "002")
    assert scores == sorted(scores, reverse=True)


def test_another_method_asks_again_for_a_blank_page(base):
    assert PaperIdentifier(base, "cbr").identify(np.full((100, 300), 255, np.uint8)).decision == "retry"


def test_an_empty_case_base_has_no_candidates(run, signature, tmp_path):
    (tmp_path / "query.png").write_bytes(signature(2, 4))
    found = json.loads(run("identify", tmp_path / "query.png", "--method", "cbr", "--json").stdout)
    assert (found["decision"], found["candidates"]) == ("no_match", [])


@pytest.mark.parametrize(
    ("command", "cause"), [(["identify", "any.png"], "cannot identify"), (["evaluate"], "holds none")]
)
def test_a_method_that_needs_forgeries_is_refused(run, base, command, cause):
    result = run(*command, "--method", "smo-rbf")
    assert result.exit_code == 1
    assert cause in result.stderr
