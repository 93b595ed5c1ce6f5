from datetime import timedelta

import pytest

from sigedge import InvalidInputError
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import NotAllowedError
from sigedge.exams import door, service, wording
from sigedge.exams.attendance import EntryKind
from sigedge.exams.candidates import names_differ
from sigedge.exams.door import Admission, DoorOutcome
from sigedge.exams.sittings import Sitting
from sigedge.store import clock
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    START,
    USUAL,
    arrive,
    attendance,
    id_of,
    imitated,
    import_rows,
    line,
    open_door,
    register_of,
    row,
    signed,
    spreadsheet,
)


def at(monkeypatch, moment):
    monkeypatch.setattr(clock, "now", lambda: moment.astimezone())


def test_a_signature_with_or_without_an_id_shows_the_seat(hall):
    assert arrive(hall, signed(1)) == Admission(DoorOutcome.SEATED, HERE, "A1", "Synthetic writer 1")
    assert arrive(hall, signed(3), claiming=3).seat == "A3"
    assert attendance(hall) == ["present", "absent", "present", "absent"]


@pytest.mark.parametrize("writer", [1, 3], ids=["review", "no_match"])
def test_a_doubt_admits_and_flags_and_gets_one_more_try(hall, writer):
    seat = f"A{writer}"
    assert arrive(hall, imitated(writer), writer) == Admission(DoorOutcome.ONCE_MORE, HERE, seat)
    assert line(hall, writer).attendance == "flagged"
    assert arrive(hall, imitated(writer, 1), writer) == Admission(DoorOutcome.FLAGGED, HERE, seat)
    assert (line(hall, writer).flags, check_service.calls(hall).waiting) == (["signature"], 1)
    assert arrive(hall, signed(writer), writer) == Admission(DoorOutcome.ALREADY_IN, HERE, seat)
    assert line(hall, writer).flags == ["signature", "second_check_in"]


def test_a_second_signature_that_matches_lifts_the_flag_but_the_same_paper_does_not_use_up_the_try(hall):
    assert [arrive(hall, imitated(1), 1).outcome for _ in range(2)] == ["once_more"] * 2
    assert arrive(hall, signed(1), 1).outcome == "seated"
    assert (line(hall, 1).attendance, check_service.calls(hall).waiting) == ("present", 0)


def test_a_good_second_signature_does_not_make_up_for_a_first_that_is_far_off(hall):
    assert hall.verify(id_of(1), signed(1)).decision == "match"
    assert arrive(hall, signed(40), 1).outcome == "once_more"
    assert arrive(hall, signed(1), 1).outcome == "flagged"
    assert (line(hall, 1).flags, check_service.calls(hall).waiting) == (["signature"], 1)


def test_whoever_comes_later_cannot_lift_a_flag(hall, monkeypatch):
    arrive(hall, imitated(1), 1)
    at(monkeypatch, clock.now() + door.INVITATION * 2)
    assert arrive(hall, signed(1)).outcome == "already_in"
    assert line(hall, 1).flags == ["signature", "second_check_in"]


def test_the_next_in_the_queue_is_not_taken_for_whoever_was_asked_to_sign_again(hall):
    arrive(hall, imitated(1), 1)
    assert arrive(hall, signed(2), claiming=1).seat == "A2"
    assert attendance(hall)[:2] == ["flagged", "present"]


def test_an_unrecognised_signature_checks_nobody_in_and_the_same_slip_with_an_id_is_one_try(hall):
    assert arrive(hall, imitated(1)) == arrive(hall, imitated(3)) == Admission(DoorOutcome.GIVE_ID)
    assert (attendance(hall), check_service.calls(hall).waiting) == (["absent"] * 4, 0)
    assert arrive(hall, imitated(1), 1).outcome == "once_more"


def test_tries_without_an_id_count_too(hall):
    assert {arrive(hall, picture).outcome for picture in (imitated(1), imitated(1, 1), signed(1))} == {
        "give_id"
    }
    assert arrive(hall, signed(1, 11), 1) == Admission(DoorOutcome.FLAGGED, HERE, "A1")
    assert line(hall, 1).flags == ["many_tries"]


def test_a_signature_that_matches_somebody_else_stays_flagged_as_such(hall):
    arrive(hall, signed(6), claiming=1)
    arrive(hall, signed(1), claiming=1)
    assert (line(hall, 1).flags, line(hall, 1).resembles) == (["other_person"], [id_of(6)])


def test_somebody_from_another_room_is_sent_there_and_a_stranger_is_noted(hall):
    assert arrive(hall, signed(5)) == Admission(DoorOutcome.ELSEWHERE, NEXT_DOOR, "B1")
    assert arrive(hall, signed(6)) == arrive(hall, signed(9), claiming=9) == Admission(DoorOutcome.UNLISTED)
    assert [each.flags[-1] for each in register_of(hall).visitors] == ["elsewhere", "unlisted", "unlisted"]
    assert attendance(hall, NEXT_DOOR) == ["absent"]


def test_their_own_register_says_where_somebody_in_the_wrong_room_signed(hall):
    arrive(hall, signed(5))
    assert wording.remarks(line(hall, 5, NEXT_DOOR)) == [f"Came to {HERE}, and was sent here."]
    service.correct(hall, OPERATOR, HERE.key, id_of(5), EntryKind.CLEARED, "No time to move")
    assert wording.remarks(line(hall, 5, NEXT_DOOR)) == [f"Sat at {HERE}."]
    service.correct(hall, OPERATOR, HERE.key, id_of(5), EntryKind.ABSENT, "Sent to Hall B")
    assert wording.remarks(line(hall, 5, NEXT_DOOR)) == []


def test_an_absentee_who_signed_for_another_seat_is_pointed_out(hall):
    arrive(hall, signed(2), claiming=1)
    assert line(hall, 2).attendance == "absent"
    assert wording.remarks(line(hall, 2)) == ["The signature for A1 matches theirs."]


def test_somebody_elses_signature_for_an_unenrolled_candidate_is_not_for_an_operator_to_accept(hall):
    import_rows(hall, *USUAL, row(9))
    arrive(hall, signed(6), claiming=9)
    with pytest.raises(NotAllowedError):
        check_service.rule(
            hall, OPERATOR, check_service.waiting(hall)[0].key, Ruling.ACCEPTED, "Known to staff"
        )


def test_a_mistyped_id_does_not_hide_a_good_signature(hall):
    assert arrive(hall, signed(2), claiming=22).seat == "A2"
    assert register_of(hall).visitors == []


def test_a_candidate_who_was_never_enrolled_is_for_an_operator_to_accept(hall):
    import_rows(hall, *USUAL, row(9))
    assert arrive(hall, signed(9), 9) == Admission(DoorOutcome.ONCE_MORE, HERE, "A9")
    assert line(hall, 9).flags == ["no_specimens"]
    check_service.rule(hall, OPERATOR, line(hall, 9).checks[0].key, Ruling.ACCEPTED, "Passport")
    assert line(hall, 9).attendance == "present"


def test_staff_may_ask_for_another_signature(hall):
    for number in range(2):
        arrive(hall, imitated(1, number), 1)
    check_service.rule(hall, OPERATOR, check_service.waiting(hall)[0].key, Ruling.TRY_AGAIN, "Bad pen")
    assert line(hall, 1).attendance == "flagged"
    assert arrive(hall, signed(1), 1).outcome == "seated"


def test_lateness_is_recorded_unless_the_clock_is_in_doubt(hall, monkeypatch):
    at(monkeypatch, START + timedelta(minutes=12))
    assert arrive(hall, signed(1)).minutes_late == line(hall, 1).minutes_late == 12
    at(monkeypatch, START + timedelta(days=400))
    assert arrive(hall, signed(2)).minutes_late is None


def test_one_door_serves_every_paper_in_the_room(hall):
    import_rows(hall, row(6, sitting=(physics := Sitting.of("Physics", "Hall A", START))))
    service.start_check_in(hall, OPERATOR, [HERE.key], whole_room=True)
    assert [arrive(hall, signed(writer)).sitting for writer in (6, 1)] == [physics, HERE]
    open_door(hall)
    with pytest.raises(InvalidInputError, match="not open"):
        arrive(hall, signed(2))


@pytest.mark.parametrize("then_claiming", [1, 2, None], ids=["the ID is kept", "their own ID", "no ID"])
def test_signing_again_for_ones_own_seat_takes_a_classmates_check_in_back(hall, then_claiming):
    arrive(hall, signed(2), claiming=1)
    assert arrive(hall, signed(2, 11), then_claiming).seat == "A2"
    assert (attendance(hall)[:2], check_service.calls(hall).waiting) == (["absent", "present"], 0)
    assert wording.remarks(line(hall, 1))[0].startswith("Check-in undone by the device")
    assert arrive(hall, signed(1)).outcome == "seated"


def test_only_a_recent_check_in_of_their_own_is_taken_back(hall, monkeypatch):
    arrive(hall, signed(2), claiming=1)
    at(monkeypatch, clock.now() + door.INVITATION * 2)
    arrive(hall, imitated(3), claiming=3)
    arrive(hall, signed(2, 11))
    arrive(hall, imitated(3), claiming=4)  # the slip was left under the camera
    assert attendance(hall) == ["flagged", "present", "flagged", "flagged"]


def test_a_mistyped_id_goes_when_the_same_slip_is_shown_with_the_right_one(hall):
    assert arrive(hall, imitated(1), claiming=11).outcome == "unlisted"
    arrive(hall, imitated(1), claiming=1)
    assert (register_of(hall).counts["unlisted"], line(hall, 1).attendance) == (0, "flagged")


def test_another_name_or_a_near_miss_on_the_list_is_shown_and_not_recorded_as_present(hall, exam, staff):
    for writer in (1, 2):
        hall.rename(id_of(writer), {1: "Somebody Else", 2: "WRITER 2, Synthetic"}[writer])
    import_rows(hall, *USUAL, row(6).replace(id_of(6), "c6"))
    said = [(each["lack"], each["enrolled_id"]) for each in exam("readiness", HERE.key, "--json")]
    assert said == [("not_enrolled", id_of(6)), ("other_name", id_of(1))]
    for text in (exam("readiness", HERE.key), staff().get(f"/staff/sittings/{HERE.key}/readiness").text):
        assert f"Did the list mean {id_of(6)}?" in text
        assert "This ID is enrolled as Somebody Else." in text
    assert [arrive(hall, signed(writer)).outcome for writer in (1, 2)] == ["flagged", "seated"]
    assert wording.remarks(line(hall, 1)) == ["This ID is enrolled as Somebody Else."]
    assert service.correct(hall, OPERATOR, HERE.key, id_of(1), EntryKind.CLEARED, "Married").flags == []


@pytest.mark.parametrize(
    ("listed", "differs"),
    [
        *((name, False) for name in ("TEST, Ána", "A. B. Test", "AnaBeta Test", "آنا", "", None)),
        *((name, True) for name in ("Ana Other", "C. Test", "Ana Ana", "Anabel Test")),
    ],
)
def test_names_differ_only_where_one_contradicts_the_other(listed, differs):
    assert names_differ(listed, "Ana Beta Test") == names_differ("Ana Beta Test", listed) == differs


@pytest.mark.parametrize("staying", [(), (4,)], ids=["the whole hall", "part of it"])
def test_a_change_of_room_makes_nobody_absent_who_has_checked_in(hall, exam, tmp_path, staying):
    arrive(hall, signed(1))
    gym = Sitting.of("Maths", "Gym", START)
    rows = (row(writer, sitting=HERE if writer in staying else gym) for writer in (1, 2, 3, 4))
    (tmp_path / "list.csv").write_bytes(spreadsheet(*rows))
    for _ in range(2):
        assert f"signed at {HERE} stay on its register" in exam("import", "list.csv", "--others=withdraw")
        assert attendance(hall) == ["present", *["absent"] * len(staying)]
        assert attendance(hall, gym) == ["absent"] * (3 - len(staying))
