import csv
import io
from datetime import datetime, time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigedge import InvalidInputError
from sigedge.errors import NotAllowedError
from sigedge.exams import candidates, service, sittings
from sigedge.exams.candidates import ExamCandidate
from sigedge.exams.sittings import Sitting
from sigedge.imports import candidates as importing
from sigedge.imports.candidates import CandidateImport, read_lists
from sigedge.imports.service import import_at_once
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from support.hall import (
    HERE,
    NEXT_DOOR,
    OPERATOR,
    START,
    SUPERVISOR,
    USUAL,
    arrive,
    id_of,
    import_rows,
    line,
    register_of,
    row,
    signed,
    spreadsheet,
)

ONE = {
    Sitting.of("Maths", "Hall A", datetime(2027, 3, 25, 14)): {
        "0042": ExamCandidate("0042", "Test Person", "7")
    }
}


def read(text, **given):
    return read_lists(File("list.csv", text.encode()), Answers(given))


def seats(base, sitting=HERE):
    return {each.candidate.person_id: each.candidate.seat for each in register_of(base, sitting).listed}


def everything(base):
    with base.reading() as db:
        return sittings.every(db), db.table("events").count


@pytest.mark.parametrize(
    "text",
    [
        "Candidate No;Surname;Forename;Desk;Module;Venue;Exam date;Start\n"
        "0042;Person;Test;7;Maths;Hall A;25/03/2027;2 pm",
        "Paper: Maths\nRoom:,Hall A\nDate: Thu 25 March 2027,Time: 14:00-16:00\n\n"
        "ID,Name,Seat\n0042,Test Person,7",
        "Student ID,Name,Seat,Exam,Hall,Date/Time\n0042,Test Person,7,Maths,Hall A,2027-03-25 14:00",
        "Roll no,Name,Seat,Subject code,Subject,Room,Start\n"
        "0042,Test Person,7,M1,Maths,Hall A,3/25/2027 2:00 PM",
    ],
)
def test_lists_as_offices_keep_them(text):
    assert read(text).sittings == ONE


def test_a_workbook_with_real_dates_and_a_sheet_for_each_room():
    book = openpyxl.Workbook()
    for room, person_id in (("Hall A", "0042"), ("Hall B", "0043")):
        sheet = book.create_sheet()
        for cells in (
            [f"Room: {room}"],
            ["ID", "Name", "Seat", "Date", "Time"],
            [person_id, "Test Person", 7, datetime(2027, 3, 25), time(14)],
        ):
            sheet.append(cells)
    book.save(file := io.BytesIO())
    first, second = read_lists(
        File("list.xlsx", file.getvalue()), Answers({"paper": "Maths"})
    ).sittings.items()
    assert (dict([first]), second[0].room) == (ONE, "Hall B")


def starts_on(day):
    return st.builds(
        datetime, st.just(2027), st.integers(1, 12), st.just(day), st.integers(8, 16), st.just(30)
    )


@given(
    starts=st.tuples(*map(starts_on, (13, 2, 5))),
    day=st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%Y-%m-%d", "%d %b %y"]),
    hour=st.sampled_from(["%H:%M", "%I:%M %p"]),
    row_order=st.permutations(range(9)),
    column_order=st.permutations(range(7)),
    delimiter=st.sampled_from(",;\t"),
)
def test_any_timetable_reads_back_however_it_is_saved(starts, day, hour, row_order, column_order, delimiter):
    listed = {f"0{k}": ExamCandidate(f"0{k}", f"Name; {k}", f"A{k}") for k in range(3)}
    wanted = {Sitting.of(f"Paper, {n}", "قاعة", start): listed for n, start in enumerate(starts)}
    rows = [
        [who.person_id, who.name, who.seat, each.paper, each.room, *map(each.start.strftime, (day, hour))]
        for each in wanted
        for who in listed.values()
    ]
    rows = [["ID", "Name", "Seat", "Paper", "Room", "Date", "Time"], *(rows[at] for at in row_order)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([cells[at] for at in column_order] for cells in rows)
    assert read(text.getvalue()).sittings == wanted


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,1,,2027-03-25", "row 2: there is no room"),
        ("1,1,A,01/02/2027", "row 2: the date '01/02/2027' could be 1 February or 2 January"),
        ("1,1,A,2027-03-25\n1,2,A,2027-03-25", "row 3: 1 is listed again"),
        ("1.23E+11,1,A,2027-03-25", "rounded the ID"),
    ],
)
def test_what_is_not_certain_is_refused(rows, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(f"ID,Seat,Room,Date\n{rows}", paper="Maths", time="9:00")


def test_staff_settle_the_dates_and_hear_of_clashes():
    lists = read(
        "ID,Name,Seat,Room\n1,A,7,X\n2,B,7,X\n2,B,8,Y",
        paper="P",
        date="01/02/2027",
        time="9:00",
        dates="month-first",
    )
    assert lists.warnings == [
        "seat 7 in X is given to 1 and 2 at 2027-01-02 09:00",
        "2 is listed in X and Y at 2027-01-02 09:00",
    ]


def test_the_same_list_again_changes_nothing(hall):
    before = everything(hall)
    import_rows(hall, *USUAL[::-1], USUAL[0].replace("Hall A", "HALL  A"))
    assert everything(hall) == before


def test_a_corrected_list_keeps_who_has_checked_in(hall):
    arrive(hall, signed(1))
    arrive(hall, signed(2))
    import_rows(hall, row(1, "A10"), row(3), row(4), row(6))
    assert list(seats(hall).values()) == ["A3", "A4", "A6", "A10"]
    assert (line(hall, 1).attendance, line(hall, 2).flags) == ("present", ["unlisted"])
    import_rows(hall, *USUAL)
    assert line(hall, 2).attendance == "present"


def test_a_file_of_additions_does_not_withdraw_everybody_else(hall):
    with pytest.raises(InvalidInputError, match="leaves out most"):
        import_rows(hall, row(6))
    assert len(seats(hall)) == 4
    import_rows(hall, row(6), others="keep")
    assert len(seats(hall)) == 5


def test_a_new_room_takes_the_place_of_the_old_but_a_new_time_may_be_a_resit(hall):
    moved, later = (
        Sitting.of("History", "Gym", START),
        Sitting.of("Maths", "Hall A", START.replace(year=2090)),
    )
    plan = import_rows(hall, row(5, "G1", moved), row(1, sitting=later))
    assert set(everything(hall)[0]) == {HERE, moved, later}
    assert list(map(str, plan.warnings)) == [
        f"some candidates are also listed for {HERE}: remove that sitting if it has moved"
    ]


def test_a_closed_list_stays_as_it_is(hall):
    service.close(hall, OPERATOR, HERE.key, even_if_early=True)
    assert "is closed" in import_rows(hall, row(1, "Z9"), *USUAL[1:]).warnings[0].words
    assert seats(hall)[id_of(1)] == "A1"


def test_only_a_sitting_without_a_register_can_be_removed(hall):
    arrive(hall, signed(1))
    with pytest.raises(InvalidInputError, match="has a register"):
        service.remove_sitting(hall, SUPERVISOR, HERE.key)
    service.remove_sitting(hall, SUPERVISOR, NEXT_DOOR.key)
    assert everything(hall)[0] == [HERE]
    import_rows(hall, *USUAL)
    assert everything(hall)[0] == [HERE, NEXT_DOOR]


def test_importing_takes_a_supervisor(base):
    with pytest.raises(NotAllowedError):
        import_at_once(base, OPERATOR, CandidateImport(File("list.csv", spreadsheet(*USUAL))))


def test_readiness_lists_who_cannot_be_checked_the_worst_first(hall):
    import_rows(hall, *USUAL, row(9))
    assert hall.enrol(id_of(2), signed(6, 11)).held
    for writer, retiring in ((1, 2), (2, 4)):
        for specimen in hall.specimens(id_of(writer))[:retiring]:
            hall.retire(id_of(writer), specimen.key)
    hall.suspend(id_of(3))
    lacking = [(each.candidate.seat, each.problem) for each in service.readiness(hall, HERE.key).unready]
    assert lacking == [
        ("A9", "not_enrolled"),
        ("A2", "no_specimens"),
        ("A3", "suspended"),
        ("A1", "few_specimens"),
    ]


def test_an_interrupted_import_leaves_whole_sittings_and_can_be_run_again(base, monkeypatch):
    put = candidates.put

    def fail_next_door(changes, sitting, *rest):
        if sitting == NEXT_DOOR.key:
            raise KeyboardInterrupt
        put(changes, sitting, *rest)

    with monkeypatch.context() as interrupted:
        interrupted.setattr(importing, "_AT_ONCE", 2)
        interrupted.setattr(candidates, "put", fail_next_door)
        with pytest.raises(KeyboardInterrupt):
            import_rows(base, *USUAL)
    again = import_rows(base, *USUAL)
    assert (again.counts["added"], again.counts["unchanged"]) == (1, 4)
    assert [(each.about.split(",")[0], each.before) for each in again.changes] == [
        ("History", "no such sitting")
    ]


@pytest.mark.parametrize("total", ["Total,1,", "Total: 1,,", ",1,Total candidates", ",TOTAL,1"])
def test_a_row_of_totals_is_nobody(total):
    given = {"paper": "Maths", "room": "Hall A", "date": "2027-03-25", "time": "14:00"}
    lists = read(f"Seat,ID,Name\n7,0042,Sum\n{total}", **given)
    assert [list(each) for each in lists.sittings.values()] == [["0042"]]
    assert lists.warnings == ["row 3 holds a total, and is left out"]
