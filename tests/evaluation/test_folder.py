"""`sigedge evaluate FOLDER`."""

import json
import shutil

import numpy as np
import pytest

from sigedge.evaluation.dataset import read_folder, split
from sigedge.evaluation.held_out import try_on_split
from sigedge.evaluation.methods.catalogue import CHIEF_METHODS
from sigedge.evaluation.recognisers import FeatureCache
from sigedge.evaluation.wording import identifies
from sigedge.imaging.decoding import encode_png

BLANK = encode_png(np.full((100, 300), 255, np.uint8))


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_split_is_by_name_order(folder):
    data = split(read_folder(folder, pytest.fail), 3)
    training, test = data.training["01"], data.test["01"]
    assert [p.name for p in training.genuine] == [f"01/genuine/{n}.png" for n in (0, 1, 2)]
    assert [p.name for p in test.genuine] == [f"01/genuine/{n}.png" for n in (3, 4)]
    assert [p.name[-5] for p in (*training.forged, *test.forged)] == list("0123")
    assert len(test.forged) == 2


def test_all_gives_a_line_for_each_method_and_leaves_the_home_alone(run, folder, home):
    result = run("evaluate", folder, "--method", "all", "--json")
    found = {line["method"]: line for line in lines(result)}
    assert (result.exit_code, list(found)) == (0, ["default", *CHIEF_METHODS])
    assert min(found["default"]["accuracy"], found["cbr"]["accuracy"]) >= 75
    counts = ("people", "queries", "genuine_claims", "impostor_claims", "impostors")
    assert [found["cbr"][name] for name in counts] == [4, 8, 6, 6, "forgeries"]
    assert [found["smo-poly"][name] for name in counts] == [3, 6, 6, 6, "forgeries"]
    for method, line in found.items():
        measured = {name: interval for name, interval in line["intervals"].items() if interval}
        assert all(low <= line[name] <= high for name, (low, high) in measured.items())
        unasked = set() if identifies(method) else {"accuracy", "precision", "recall", "f1"}
        assert {name for name in line["intervals"] if line[name] is None} == unasked
    assert found["smo-poly"]["accuracy"] is None
    assert not home.exists()


@pytest.mark.parametrize("method", ["default", "cbr", "svm", "smo-poly", "one-class-svm"])
def test_no_query_changes_the_score_of_another(folder, signature, method):
    def scores():
        trial = try_on_split(method, split(read_folder(folder, pytest.fail), 3), FeatureCache())
        return [claim.score for claim in trial.claims if claim.picture.name.endswith("genuine/4.png")]

    before = scores()
    for number, file in enumerate([*folder.glob("*/*/3.png"), *folder.glob("*/forged/2.png")]):
        file.write_bytes(signature(9, number))
    assert len(before) == 3
    assert scores() == before


def test_the_table_says_what_was_measured(run, folder):
    output = run("evaluate", folder, "--method", "cbr", "--method", "smo-rbf", "--references", 4).stdout
    identifying, verifying, _notes = (block.splitlines() for block in output.split("\n\n"))
    assert (identifying[0], verifying[0]) == (
        "Who signed? (identification)",
        "Did this person sign? (verification)",
    )
    assert " ".join(identifying[1].split()) == "Method Accuracy Precision Recall F1 ms/query Seconds"
    assert " ".join(verifying[1].split()) == "Method FAR FRR EER Seconds"
    assert [line.split()[0] for line in verifying[2:6:2]] == ["cbr", "smo-rbf"]
    assert "smo-rbf" not in str(identifying)
    assert "People: 4, references each: 4. Queries: 4." in output
    assert "For smo-rbf: People: 3" in output


def test_without_forgeries_other_writers_are_the_impostors(run, folder):
    for forged in folder.glob("*/forged"):
        shutil.rmtree(forged)
    (line,) = lines(run("evaluate", folder, "--method", "cbr", "--json"))
    assert (line["impostors"], line["impostor_claims"], line["genuine_claims"]) == ("other writers", 8, 8)
    assert line["far"] <= line["frr"] <= 25
    refused = run("evaluate", folder, "--method", "smo-rbf")
    assert refused.exit_code == 1
    assert "two forgeries" in refused.stderr


def test_one_writer_with_loose_files_is_enough(run, folder):
    shutil.copytree(folder / "00/genuine", folder.parent / "alone/0042")
    result = run("evaluate", folder.parent / "alone", "--method", "all", "--references", 1, "--json")
    assert {(line["accuracy"], line["far"], line["eer"]) for line in lines(result)} == {
        (100, None, None),
        (None, None, None),
    }  # the second is the one-class verifier's
    assert "skipped: smo-poly" in result.stderr


def test_litter_is_ignored_and_a_damaged_file_is_reported(run, folder):
    for litter in "Thumbs.db", ".DS_Store", "._0.png", "notes.txt":
        (folder / litter).write_text("litter")
        (folder / "00/genuine" / litter).write_text("litter")
    (folder / "01/genuine/0.png").write_text("damaged")
    result = run("evaluate", folder, "--method", "cbr", "--json")
    error, line = lines(result)
    assert (result.exit_code, error["image"], line["queries"]) == (1, str(folder / "01/genuine/0.png"), 7)
    assert "not a PNG" in error["error"]


@pytest.mark.parametrize("method", ["default", "cbr"])
def test_what_has_no_usable_signature_counts_as_an_error(run, folder, method):
    for name in "00/genuine/4.png", "01/genuine/0.png", "01/genuine/1.png", "01/genuine/2.png":
        (folder / name).write_bytes(BLANK)
    (line,) = lines(run("evaluate", folder, "--method", method, "--json"))
    assert (line["queries"], line["unusable_queries"]) == (8, 1)
    assert 0 < line["accuracy"] <= 100 * 5 / 8


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["{}/missing"], "cannot be read as a folder"),
        (["{}/00"], "holds no signatures laid out as"),
        (["{}", "--references", "5"], "leaves no queries"),
        (["{}", "--method", "cnn"], "there is no method 'cnn'"),
        (["{}", "--html", "{}/missing/report.html"], "cannot be written"),
        ([], "nobody has two specimens"),
    ],
)
def test_bad_input_gets_one_line(run, folder, arguments, cause):
    result = run("evaluate", *(argument.format(folder) for argument in arguments))
    (line,) = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in line


def test_cbr_reaches_the_papers_accuracy_on_utsig(run, real_data, tmp_path):
    for genuine in (real_data / "utsig").glob("*/genuine"):  # the forgeries would only take time
        (tmp_path / genuine.parent.name).symlink_to(genuine)
    (line,) = lines(run("evaluate", tmp_path, "--method", "cbr", "--references", 20, "--json"))
    assert line["people"] == 115
    assert line["accuracy"] >= 87.58
