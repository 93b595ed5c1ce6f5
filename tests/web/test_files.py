import pytest
from flask import render_template_string

from sigedge import exports
from sigedge_web import access, files

PASSPHRASE = "locks it on the stick"


@pytest.fixture
def app(app, base):
    @app.route("/staff/trial", methods=["GET", "POST"])
    def trial():
        chooser = '{% import "parts.html" as ui %}{{ ui.file_chooser("list", "List", ".csv") }}'
        return b"".join(file.read() for file in files.chosen("list")) or render_template_string(chooser)

    @app.post("/staff/trial/<kind>")
    def hand_out(kind):
        document = exports.Document("../10:30.txt", b"content", [], has_signatures=kind == "specimens")
        return files.handed_out(*exports.deliver(base, access.signed_in(), files.destination(), document))

    return app


@pytest.fixture
def stick(sticks, tmp_path):
    (stick := tmp_path / "Stick (sda1)").mkdir()
    sticks.append(stick)
    return stick


def test_a_file_comes_from_an_upload_or_a_stick(staff, stick):
    (stick / "lists").mkdir()
    for name in ("lists/Hall.CSV", "lists/._Hall.CSV", "notes.txt"):
        (stick / name).write_text(name)
    operator = staff()
    assert operator.get("/staff/trial").text.count('<option value="Stick') == 1
    assert operator.post("/staff/trial", list_on_stick="Stick (sda1)/lists/Hall.CSV").text == "lists/Hall.CSV"
    assert operator.post("/staff/trial", list=(b"uploaded", "hall.csv")).text == "uploaded"


@pytest.mark.parametrize("name", ["../outside.csv", "link.csv", "gone.csv", "{outside}", "\0"])
def test_nothing_but_a_sticks_own_files_can_be_chosen(staff, stick, name):
    (outside := stick.parent / "outside.csv").write_text("private")
    (stick / "link.csv").symlink_to(outside)
    response = staff().post("/staff/trial", list_on_stick=f"{stick.name}/{name.format(outside=outside)}")
    assert "is not there" in response.text


def test_a_file_is_downloaded_or_saved_beside_earlier_ones(staff, stick):
    operator = staff()
    assert operator.post("/staff/trial/report").data == b"content"
    for _ in range(2):
        assert "Saved as" in operator.post("/staff/trial/report", stick=stick.name).text
    assert sorted(file.name for file in stick.iterdir()) == ["-10-30 (2).txt", "-10-30.txt"]


def test_specimens_reach_a_stick_only_encrypted(staff, stick):
    operator = staff()
    assert "passphrase needs" in operator.post("/staff/trial/specimens", stick=stick.name).text
    operator.post("/staff/trial/specimens", stick=stick.name, passphrase=PASSPHRASE)
    [file] = stick.iterdir()
    assert file.read_bytes().startswith(b"age-encryption.org/v1\n-> scrypt")
    assert b"content" not in file.read_bytes()


@pytest.mark.parametrize(("count", "is_refused"), [(1000, False), (1001, True)])
def test_the_forms_other_fields_do_not_count_among_the_files(staff, count, is_refused):
    folder = [(b"x", f"scans/{number}.txt") for number in range(count)]
    response = staff("admin").post("/staff/import", folder=folder, roster_on_stick="")
    assert ("at most 1,000 files" in response.text) == is_refused
