import numpy as np
import pytest
from PIL import Image

from sigedge.imaging.decoding import encode_png, read_grey, read_pages
from sigedge.synthetic import Writer
from support import letters, scenes


@pytest.fixture
def slip(run, tmp_path):
    """A layout of that name, and its form."""
    form = scenes.form(np.random.default_rng(0))
    Image.fromarray((form * 255).astype(np.uint8)).save(tmp_path / "blank.png")
    run("layout", "add", "slip", tmp_path / "blank.png", "--area", "21,28,79,72")
    return form


def test_a_signature_on_a_form_is_checked_by_its_layout(run_json, two_people, signings, slip, tmp_path):
    signed = scenes.signed(slip, read_grey(signings[2][5]))
    Image.fromarray(scenes.scanned(signed, np.random.default_rng(0))).save(scan := tmp_path / "scan.png")
    [found] = run_json("identify", scan, "--layout", "slip")
    on_form, alone = run_json("verify", "42", scan, signings[2][5], "--layout", "slip")
    assert found["candidates"][0]["person_id"] == "42"
    assert on_form["decision"] in ("match", "review")
    assert "chosen form" in alone["reason"]


def test_layouts_are_listed_shown_and_removed(run, run_json, slip, tmp_path):
    assert (
        "already"
        in run("layout", "add", "slip", tmp_path / "blank.png", "--area", "1,1,50,50", status=1).stderr
    )
    assert run_json("layout", "list") == [{"name": "slip", "areas": [[21, 28, 79, 72]]}]
    run("layout", "show", "slip", tmp_path / "shown.png")
    red, green, _ = Image.open(tmp_path / "shown.png").getpixel((600, 224))
    assert red > 2 * green
    run("layout", "remove", "slip")
    assert run_json("layout", "list") == []


def test_a_stack_is_read_past_its_bad_pages(run, run_json, signings, empty_file, tmp_path):
    (roster := tmp_path / "roster.csv").write_text("ID,Name\n007,Synthetic One\n8,Synthetic Two\n")
    run("sheets", "print", tmp_path / "sheets.pdf", "--roster", roster)
    signed, unsigned = (Image.fromarray(page).reduce(2) for page in read_pages(tmp_path / "sheets.pdf"))
    signed.paste(Image.open(signings[1][0]).resize((420, 200)), (130, 520))
    unsigned.save(stack := tmp_path / "stack.tif", save_all=True, append_images=[signed.rotate(180)])
    lines = run_json("sheets", "read", empty_file, stack, status=1)
    assert [(line["page"], line["person_id"], line["added"], bool(line["error"])) for line in lines] == [
        (1, None, 0, True),
        (1, "8", 0, True),
        (2, "007", 1, False),
    ]
    assert [person["name"] for person in run_json("people")] == ["Synthetic One"]


def test_an_id_is_not_taken_for_the_file_to_write(run):
    assert ".pdf" in run("sheets", "print", "0042", "0043", status=2).stderr


def test_enrol_at_a_terminal_draws_what_it_took_and_asks(base, run, tmp_path, monkeypatch):
    (file := tmp_path / "letter.png").write_bytes(encode_png(letters.with_a_flourish(Writer(3).sign(0))))
    monkeypatch.setattr("sigedge.cli.people.can_ask", lambda: True)
    assert "No signature" in run("enrol", "1", file, typed="n\nn\n", status=1).stderr
    asked = run("enrol", "1", file, typed="n\ny\n").stderr
    assert asked.count("Is this the whole signature") == 2
    assert sum("\u2800" < character <= "\u28ff" for character in asked) > 100
    assert base.verify("1", Writer(3).sign(1)).decision == "match"
