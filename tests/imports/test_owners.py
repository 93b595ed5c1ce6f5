import pytest

from sigedge import InvalidInputError
from sigedge.imports.owners import plan_import
from sigedge.imports.sources import OnDisk
from sigedge.spreadsheets.roster import Roster


@pytest.fixture
def plan(tmp_path):
    def plan(*files, listed=()):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).touch()
        rows = {id_: f"row {number}" for number, id_ in enumerate(listed, 2)}
        return plan_import(OnDisk(tmp_path, tmp_path), Roster({id_: f"Test {id_}" for id_ in listed}, rows))

    return plan


def owners(plan):
    return {entry.person_id: [file.name for file in entry.files] for entry in plan.entries}


def remarks(plan, *, errors):
    return [str(remark) for remark in plan.remarks if remark.is_error == errors]


def test_folders_and_files_name_their_owners(plan):
    planned = plan("0042/b.JPG", "0042/a.png", "0042.png", "42.tif", "a.b.png")
    assert owners(planned) == {"0042": ["a.png", "b.JPG", "0042.png"], "42": ["42.tif"], "a.b": ["a.b.png"]}
    assert planned.remarks == []


def test_litter_is_ignored_and_other_files_are_mentioned(plan):
    litter = ["Thumbs.db", ".DS_Store", "._1.png", "__MACOSX/1.png", "~$roster.xlsx", "roster.csv"]
    planned = plan("1/a.png", "1/._a.png", "1/thumbs.db", "1/b.docx", *litter)
    assert owners(planned) == {"1": ["a.png"]}
    assert remarks(planned, errors=False) == ["1/b.docx: not a picture, and left out"]


def test_numbered_files_are_never_pooled_without_a_roster(plan):
    planned = plan("EMP_1.png", "EMP_2.png")
    assert list(owners(planned)) == ["EMP_1", "EMP_2"]
    assert "whole file name" in planned.remarks[0].words


def test_a_name_in_another_letter_case_is_the_rosters_id(plan):
    planned = plan(
        "ab1/a.png", "ab2.png", "ab3_1.png", "AB4/a.png", "ab4/b.png", listed=["AB1", "AB2", "AB3", "AB4"]
    )
    assert owners(planned) == {"AB1": ["a.png"], "AB2": ["ab2.png"], "AB3": ["ab3_1.png"], "AB4": ["a.png"]}
    assert remarks(planned, errors=True) == [
        "ab4: the list of names spells this ID 'AB4', and another folder has that name"
    ]


def test_the_roster_settles_what_the_number_is(plan):
    planned = plan("EMP_1.png", "7_1.png", "7_2.png", "EMP_2_1.png", listed=["7", "EMP_1", "EMP_2"])
    assert owners(planned) == {"7": ["7_1.png", "7_2.png"], "EMP_1": ["EMP_1.png"], "EMP_2": ["EMP_2_1.png"]}
    assert planned.entries[0].name == "Test 7"
    assert planned.remarks == []


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("A_1.png", "both 'A_1' and 'A'"),
        ("B_1.png", "neither 'B_1' nor 'B'"),
        ("0042.png", "has '42', not '0042'"),
        ("0042_1.png", "has '42', not '0042'"),
        ("cd/1.png", "has 'Cd', not 'cd'"),
        ("42/scans/1.png", "no picture directly inside"),
        ("x" * 65 + ".png", "at most 64 characters"),
    ],
)
def test_a_picture_whose_owner_is_in_doubt_is_left_out(plan, file, cause):
    planned = plan("1.png", file, listed=["1", "A", "A_1", "42", "Cd", "cD"])
    assert list(owners(planned)) == ["1"]
    [error] = remarks(planned, errors=True)
    assert cause in error


def test_the_roster_and_the_folder_are_compared_both_ways(plan):
    planned = plan("1.png", "unlisted.png", listed="123")
    assert remarks(planned, errors=False) == [
        "2 (row 3): on the list of names, but without pictures",
        "3 (row 4): on the list of names, but without pictures",
        "unlisted: not on the list of names, so without a name",
    ]
    assert list(owners(planned)) == ["1", "unlisted"]


def test_too_many_pictures_leave_that_person_out(plan):
    planned = plan("1.png", *(f"scans/{number}.png" for number in range(101)))
    assert list(owners(planned)) == ["1"]
    assert remarks(planned, errors=True) == ["scans: one person can have 100 pictures, not 101"]


def test_a_folder_without_pictures_is_refused(plan):
    with pytest.raises(InvalidInputError, match="nothing to import"):
        plan("Thumbs.db")
