import pytest

from sigedge.imaging.decoding import encode_png
from sigedge.synthetic import Writer
from support.printing import printed_slip

pytestmark = pytest.mark.usefixtures("two_people")


def test_identify_prints_a_line_an_image_with_the_best_candidate_first(run_json, signings):
    images = [*signings[1][4:], signings[2][4]]
    lines = run_json("identify", *images)
    assert [line["image"] for line in lines] == [str(image) for image in images]
    firsts = [(line["candidates"][0]["person_id"], line["candidates"][0]["name"]) for line in lines]
    assert firsts == [("0042", "Synthetic One")] * 4 + [("42", None)]
    assert "match" in {line["decision"] for line in lines}
    assert all(line["reason"] for line in lines)


def test_verify_tells_the_owner_from_somebody_else(run_json, signings):
    *own, other = run_json("verify", "0042", *signings[1][4:], signings[2][4])
    assert "match" in {line["decision"] for line in own}
    assert other["decision"] != "match"
    assert other["score"] < min(line["score"] for line in own)


def test_verify_reads_the_id_from_a_card_and_never_chooses_between_two(run_json, tmp_path):
    cards = {
        "print": (["Student 0042"], None),
        "code": ([], ("Code128", "0042")),
        "two": ([], ("QRCode", "0042 42")),
    }
    for name, shown in cards.items():
        (tmp_path / name).write_bytes(encode_png(printed_slip(Writer(1).sign(5), *shown)))
    *read, refused = run_json("verify", "-", *(tmp_path / name for name in cards), status=1)
    assert [(line["person_id"], line["decision"]) for line in read] == [("0042", "match")] * 2
    assert "more than one" in refused["error"]


@pytest.mark.parametrize("command", [["identify"], ["verify", "0042"]], ids=lambda command: command[0])
class TestEitherCheck:
    def test_blank_paper_is_retry_and_no_failure(self, command, run, run_json, blank_paper):
        assert run_json(*command, blank_paper)[0]["decision"] == "retry"
        assert "retry" in run(*command, blank_paper).stdout

    def test_a_bad_file_gets_its_line_and_the_rest_go_on(self, command, run_json, signings, empty_file):
        bad, missing, good = run_json(*command, empty_file, "missing.png", signings[1][4], status=1)
        assert bad == {"image": str(empty_file), "error": "the file is empty"}
        assert "No such file" in missing["error"]
        assert "decision" in good

    def test_a_bad_file_is_one_line_on_stderr(self, command, run, empty_file):
        result = run(*command, empty_file, status=1)
        assert (result.stdout, result.stderr) == ("", f"Error: {empty_file}: the file is empty\n")

    def test_the_note_comes_with_the_result(self, command, run, signings):
        run("note", "0042", "Right hand in plaster")
        assert "Right hand in plaster" in run(*command, signings[1][4]).stdout

    def test_no_image_is_wrong_usage(self, command, run):
        assert "Missing argument" in run(*command, status=2).stderr


def test_an_unknown_id_stops_verify_before_any_result(run, signings, empty_file):
    result = run("verify", "042", empty_file, signings[1][4], "--json", status=1)
    assert (result.stdout, result.stderr) == ("", "Error: nobody is enrolled with the ID '042'\n")


@pytest.mark.usefixtures("two_people")
def test_explain_writes_a_private_picture(run, signings, blank_paper, tmp_path):
    out = tmp_path / "why.png"
    assert "No signature" in run("explain", "0042", blank_paper, "--out", out, status=1).stderr
    assert not out.exists()
    run("explain", "0042", signings[1][6], "--out", out)
    assert out.read_bytes().startswith(b"\x89PNG")
    assert out.stat().st_mode & 0o077 == 0
    run("explain", "0042", out, "--out", out, status=2)
