import shutil

import pytest


@pytest.fixture
def folder(tmp_path, signings):
    folder = tmp_path / "scans"
    (folder / "0042").mkdir(parents=True)
    for image in signings[1][:3]:
        shutil.copy(image, folder / "0042")
    shutil.copy(signings[2][0], folder / "7_1.png")
    (folder / "roster.csv").write_text("ID;Name\n0042;Synthetic One\n7;Synthetic Two\n")
    return folder


@pytest.fixture
def run_import(run, folder):
    return lambda *more, **expected: run(
        "import", folder, "--roster", folder / "roster.csv", *more, **expected
    )


def test_import_enrols_everybody_once(run_import, base):
    first = run_import()
    assert first.stdout.startswith("Added 2 people and 4 specimens")
    assert "Enrolling" in first.stderr
    assert run_import().stdout == "Added 0 people and 0 specimens; 4 pictures already enrolled\n"
    people = [(person.person_id, person.name, person.specimens) for person in base.people()]
    assert people == [("0042", "Synthetic One", 3), ("7", "Synthetic Two", 1)]


def test_a_dry_run_does_not_even_create_the_home(run_import, home):
    assert run_import("--dry-run").stdout.splitlines() == [
        "0042 (Synthetic One): 3 specimens to add. Good",
        "7 (Synthetic Two): 1 specimen to add. Fair: too few specimens",
        "Would add 2 people and 4 specimens; grades: 1 good, 1 fair",
    ]
    assert not home.exists()


def test_a_dry_run_knows_who_is_enrolled(run_import, base, signings):
    base.enrol("0042", signings[1][:2])
    before = base.people()
    assert (
        "Would add 1 person and 2 specimens; adding to 1 person already enrolled; 2 pictures"
        in run_import("--dry-run").stdout
    )
    assert base.people() == before


def test_a_bad_picture_is_named_and_the_rest_go_in(run_import, folder, base, empty_file):
    shutil.copy(empty_file, folder / "0042")
    assert f"Error: {folder}/0042/empty.png (row 2): the file is empty" in run_import(status=1).stderr
    assert [person.specimens for person in base.people()] == [3, 1]


def test_a_bad_roster_is_one_line_and_changes_nothing(run_import, folder, home):
    (folder / "roster.csv").write_text("0042,Synthetic One\n")
    [line] = run_import(status=1).stderr.splitlines()
    assert "no header" in line
    assert not home.exists()


def test_a_missing_folder_is_one_line(run, tmp_path):
    [line] = run("import", tmp_path / "nowhere", status=1).stderr.splitlines()
    assert "No such file or directory" in line


def test_a_zip_brings_its_own_roster(run, run_json, folder, tmp_path):
    archive = shutil.make_archive(tmp_path / "intake", "zip", tmp_path, folder.name)
    assert run("import", archive, "--consent", "in_writing").stdout.startswith("Added 2 people and 4")
    people = [(each["person_id"], each["name"], each["consent"]) for each in run_json("people")]
    assert people == [("0042", "Synthetic One", "in_writing"), ("7", "Synthetic Two", "in_writing")]


def test_many_alike_warnings_are_one_line(run_import, folder):
    (folder / "roster.csv").write_text("ID\n0042\n" + "\n".join(map(str, range(1, 9))))
    [line] = [line for line in run_import("--dry-run").stderr.splitlines() if "list of names" in line]
    assert line.endswith("5 (row 7) and 2 more: on the list of names, but without pictures")
