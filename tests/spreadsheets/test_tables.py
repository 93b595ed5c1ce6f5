import pytest

from sigedge import InvalidInputError
from sigedge.reports.spreadsheet import workbook
from sigedge.spreadsheets import formats, workbooks
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import ID, NAME, Column
from sigedge.spreadsheets.tables import read_records

SEAT, ROOM = Column("Seat", "desk(no)?", required=True), Column("Room", "hall")


def read(text):
    return read_records(File("list.csv", text.encode()), [ID, NAME, SEAT], captions=[ROOM])


def test_columns_are_found_by_any_of_their_headings():
    [record] = read("Desk no.;Surname;Student ID;First name\n7;Person;0042;Test\n")
    assert [record[column] for column in (ID, NAME, SEAT, ROOM)] == ["0042", "Test Person", "7", ""]
    assert ROOM not in record


def test_a_caption_holds_for_the_rows_below_it():
    records = read("Hall: A\nID,Seat\n1,1\nRoom:,B\nID,Seat\n2,1\n")
    assert [(record[ID], record[ROOM]) for record in records] == [("1", "A"), ("2", "B")]


def test_a_missing_column_is_named():
    with pytest.raises(InvalidInputError, match="none of the headings 'ID', 'Place' is the Seat"):
        read("ID,Place\n1,1\n")


def test_the_rows_of_all_sheets_count_together(monkeypatch):
    monkeypatch.setattr(formats, "MOST_ROWS", 3)
    sheet = [["ID"], ["1"], ["2"]]
    with pytest.raises(InvalidInputError, match="more than 3 rows"):
        read_records(File("list.xlsx", workbook({"A": sheet, "B": sheet})), [ID])


def test_a_row_number_that_no_worksheet_has_is_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "_LAST_ROW", 3)
    with pytest.raises(InvalidInputError, match="past row 3"):
        read_records(File("list.xlsx", workbook({"A": [["ID"], [], [], ["1"]]})), [ID])
