from datetime import datetime

import pytest


def test_enrol_adds_a_person_then_specimens_and_never_a_repeat(run, run_json, signings):
    run("enrol", "0042", *signings[1][:3], "--name", "نمونه Zoë")
    result = run("enrol", "0042", *signings[1][2:4])
    assert result.stdout == "0042 (نمونه Zoë): 1 specimen added, 4 in all\n"
    assert f"{signings[1][2].name} repeats a specimen" in result.stderr
    [person] = run_json("people")
    assert (person["person_id"], person["name"], person["specimens"]) == ("0042", "نمونه Zoë", 4)


def test_enrol_keeps_the_good_files_and_names_the_bad(run, base, signings, empty_file):
    assert "empty.png" in run("enrol", "7", signings[1][0], empty_file, status=1).stderr
    assert base.person("7").specimens == 1


def test_enrol_with_nothing_usable_adds_nobody(run, base, empty_file, blank_paper):
    [line] = run("enrol", "7", blank_paper, empty_file, status=1).stderr.splitlines()
    assert f"no image is usable; {blank_paper}" in line
    assert base.people() == []


@pytest.mark.usefixtures("two_people")
class TestWithPeopleEnrolled:
    def test_a_specimen_is_retired_and_confirmed_by_its_number(self, run, run_json, base):
        retired = run_json("specimens", "0042", "--retire", 2)[1]
        stored = base.specimens("0042")[1]
        assert (retired["number"], retired["status"], stored.status) == (2, "retired", "retired")
        assert datetime.fromisoformat(retired["added_at"]) == stored.added_at
        assert run("specimens", "0042", "--confirm", 2).stdout.splitlines()[1].split()[:2] == ["2", "active"]

    def test_another_hand_is_held_until_confirmed(self, run, base, signings):
        assert "on hold" in run("enrol", "0042", signings[2][5]).stderr
        assert "held" in run("people").stdout
        run("specimens", "0042", "--confirm", 5)
        assert base.specimens("0042")[4].status == "active"

    @pytest.mark.parametrize("number", [0, 5])
    def test_a_specimen_that_is_not_there_is_refused(self, run, number):
        assert "numbered 1 to 4" in run("specimens", "0042", "--retire", number, status=1).stderr

    def test_a_note_and_always_review_change_independently(self, run, base):
        def after(*arguments):
            run("note", "0042", *arguments)
            return base.person("0042").note, base.person("0042").always_review

        assert after("Tremor") == ("Tremor", False)
        assert after("--always-review") == ("Tremor", True)
        assert after() == ("Tremor", True)
        assert after("--clear") == (None, True)
        assert after("--no-always-review") == (None, False)

    def test_erase_removes_that_person_alone(self, run, run_json):
        run("erase", "42", "--yes")
        assert [person["person_id"] for person in run_json("people")] == ["0042"]
        assert "nobody is enrolled" in run("erase", "42", "--yes", status=1).stderr

    @pytest.mark.parametrize(("typed", "status", "left"), [("y\n", 0, 1), ("\n", 1, 2), ("", 1, 2)])
    def test_erase_without_yes_asks_first(self, run, base, typed, status, left):
        assert "Synthetic One" in run("erase", "0042", typed=typed, status=status).stderr
        assert base.head_count() == left


@pytest.mark.usefixtures("two_people")
def test_rename_corrects_the_name(run, base):
    run("rename", "0042", "Synthetic Two")
    assert base.person("0042").name == "Synthetic Two"
