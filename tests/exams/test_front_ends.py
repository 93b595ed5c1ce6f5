"""The commands and the pages refuse the same things, and neither acts on what it did not show."""

from datetime import timedelta

import pytest

from sigedge import InvalidInputError, exports
from sigedge.checks import lockout
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.exams import service
from sigedge.exams.sittings import Sitting
from sigedge.imaging.decoding import encode_png
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    START,
    SUPERVISOR,
    arrive,
    attendance,
    close,
    id_of,
    imitated,
    import_rows,
    line,
    register_of,
    row,
    signed,
)
from support.rig import slip

SITTING = f"/staff/sittings/{HERE.key}"


def kinds_logged(base):
    with base.reading() as db:
        return {kind for (kind,) in db.execute("SELECT kind FROM events")}


def test_the_command_and_the_screen_keep_the_same_limits(hall, exam, visitor, camera, tmp_path, monkeypatch):
    camera.present(slip(1, 10))
    (tmp_path / "slip.png").write_bytes(encode_png(signed(1)))
    monkeypatch.setattr(lockout, "FAILURES_ON_THE_DEVICE", 2)
    for writer in (8, 9):
        service.check_in(hall, signed(writer))
    assert "Type your ID" in visitor.post("/check").text
    assert exam("check-in", "slip.png") == "give_id\n"
    monkeypatch.setattr(lockout, "MOST_UNATTENDED", 2)
    assert lockout.CALL_STAFF in visitor.post("/check").text
    assert lockout.CALL_STAFF in exam("check-in", "slip.png", status=1)
    assert attendance(hall) == ["absent"] * 4


def test_the_commands_and_the_pages_refuse_the_same_things(hall, exam, staff):
    supervisor, closing, address = (
        staff("supervisor"),
        f"{SITTING}/closing",
        f"{SITTING}/line/{line(hall, 1).key}",
    )
    arrive(hall, signed(2))
    for words, command, page in (
        ("absent already", ("correct", id_of(1), "absent", "--reason=x"), (address, address, "absent", "x")),
        (
            "reason is needed",
            ("correct", id_of(1), "present", "--reason="),
            (address, address, "present", ""),
        ),
        ("cannot be removed", ("remove",), (f"{SITTING}/remove", closing, "", "")),
        ("is not closed", ("reopen",), (f"{SITTING}/reopen", closing, "", "")),
    ):
        assert words in exam(command[0], HERE.key, *command[1:], status=1)
        assert words in supervisor.confirm(page[0], page=page[1], way=page[2], reason=page[3]).text


def test_a_stick_gets_the_evidence_only_encrypted(hall, exam, tmp_path, monkeypatch):
    (stick := tmp_path / "stick").mkdir()
    monkeypatch.setattr(exports, "plugged_in_sticks", lambda: [stick])
    arrive(hall, imitated(1), 1)
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "short")
    assert "The sitting is closed" in exam("close", HERE.key, str(stick), status=1)
    assert list(stick.iterdir()) == []
    assert not (kinds_logged(hall) & {"evidence.exported", "specimens.viewed"})
    monkeypatch.setenv("SIGEDGE_PASSPHRASE", "long enough to lock it")
    said = exam("report", HERE.key, str(stick))
    evidence, *registers = sorted(stick.iterdir())
    assert (evidence.read_bytes()[:3], [each.suffix for each in registers]) == (b"age", [".pdf", ".xlsx"])
    assert str(evidence) in said.splitlines()


def test_sheets_that_could_not_be_written_were_not_printed(hall, tmp_path):
    with pytest.raises(InvalidInputError, match="cannot write"):
        service.print_sheets(hall, OPERATOR, HERE.key, exports.ToFile(tmp_path / "gone/sheets.pdf", str))
    assert "sheets.printed" not in kinds_logged(hall)


def test_rooms_with_like_names_get_files_of_their_own(hall, exam, tmp_path):
    rooms = [
        "Main Sports Hall North",
        "Main Sports Hall South",
        "A/B",
        "A:B",
        "語" * 199 + "1",
        "語" * 199 + "2",
    ]
    for writer, room in enumerate(rooms, 11):
        import_rows(hall, row(writer, sitting=(sitting := Sitting.of("語" * 200, room, START))))
        exam("report", sitting.key, "out")
    names = [file.name for file in (tmp_path / "out").glob("*.pdf")]
    assert (len(names), sum("Main Sports Hall South" in name for name in names)) == (len(rooms), 1)


def test_a_register_is_closed_only_as_it_was_shown(hall, staff):
    operator = staff()
    shown = operator.shown(f"{SITTING}/closing")
    arrive(hall, signed(1))
    assert (
        "number present was “0”, and is now “1”"
        in operator.post(f"{SITTING}/close", shown=shown, early="on").text
    )
    shown = operator.shown(f"{SITTING}/closing")
    colleague = staff("supervisor")
    for writer, way in ((1, "absent"), (2, "present")):  # which leaves the counts as they were
        colleague.confirm(f"{SITTING}/line/{line(hall, writer).key}", way=way, reason="Seen")
    assert "register is not the same" in operator.post(f"{SITTING}/close", shown=shown, early="on").text
    assert register_of(hall).sitting.is_open


def test_a_line_is_corrected_only_as_it_was_shown(hall, staff):
    arrive(hall, imitated(1), 1)
    operator, address = staff(), f"{SITTING}/line/{line(hall, 1).key}"
    shown = operator.shown(address)
    check_service.rule(hall, SUPERVISOR, line(hall, 1).checks[0].key, Ruling.ACCEPTED, "Passport")
    refused = operator.post(address, way="absent", reason="Gone", shown=shown)
    assert (refused.status_code, line(hall, 1).attendance) == (409, "present")
    assert "was “flagged”, and is now “present”" in refused.text


def test_a_stale_page_neither_removes_nor_reopens(hall, staff):
    supervisor = staff("supervisor")
    shown = supervisor.shown(f"{SITTING}/closing")
    import_rows(hall, *(row(writer) for writer in (1, 2, 3, 4, 6)))
    assert "Nothing was done" in supervisor.post(f"{SITTING}/remove", shown=shown).text
    close(hall)
    shown = supervisor.shown(f"{SITTING}/closing")
    service.reopen(hall, SUPERVISOR, HERE.key)
    close(hall)
    assert "Nothing was done" in supervisor.post(f"{SITTING}/reopen", shown=shown).text
    assert register_of(hall).sitting.closing


def test_two_tabs_keep_their_own_search_and_their_own_sheet(hall, staff):
    operator = staff()
    searches = [operator.post(f"{SITTING}/find", sought=f"writer {writer}").request.url for writer in (1, 2)]
    sheets = [
        operator.post(f"{SITTING}/own-sheet", column=column, heading_rows="1", order="seat").request.url
        for column in "34"
    ]
    assert "Synthetic writer 1" in operator.get(searches[0]).text
    assert "column 3 is read" in operator.get(sheets[0]).text


def test_stopping_one_paper_leaves_the_others_at_that_door(hall, staff, exam):
    service.start_check_in(hall, OPERATOR, [NEXT_DOOR.key], keep_others=True)
    assert f"Check-in continues for {NEXT_DOOR}" in staff().post(f"{SITTING}/door/stop").text
    assert service.checking_in(hall) == [NEXT_DOOR]
    assert "Warning" not in exam("door", HERE.key, "--add")
    assert exam("door", HERE.key, "--stop") == f"Checking in {NEXT_DOOR}\n"
    assert f"This stops check-in for {NEXT_DOOR}" in exam("door", HERE.key)
    assert exam("door", "--stop") == "Check-in is not open.\n"


def test_starting_check_in_stops_no_other_unseen(hall, staff):
    operator, other = staff(), f"/staff/sittings/{NEXT_DOOR.key}"
    service.stop_check_in(hall, OPERATOR)
    shown = operator.shown(other)
    service.start_check_in(hall, OPERATOR, [HERE.key])
    assert "Nothing was done" in operator.post(f"{other}/door", shown=shown).text
    assert 'name="shown"' not in operator.get(other).text
    assert f"This device is checking in {HERE}" in operator.get(f"{other}/door").text
    operator.confirm(f"{other}/door", do="add")
    assert set(service.checking_in(hall)) == {HERE, NEXT_DOOR}


def test_a_sitting_on_another_day_is_not_started_or_closed_at_one_tap(hall, staff, exam):
    later = Sitting.of("Maths", "Gym", START + timedelta(days=2))
    import_rows(hall, row(6, sitting=later))
    service.stop_check_in(hall, OPERATOR)
    operator, address = staff(), f"/staff/sittings/{later.key}"
    assert 'name="shown"' not in operator.get(address).text
    assert "is not today" in operator.get(f"{address}/door").text
    assert "is not today" in exam("door", later.key)
    assert "closed early" in operator.confirm(f"{address}/close", page=f"{address}/closing").text
    assert service.checking_in(hall) == [later]
    assert "has not begun" in exam("close", later.key, "out")
