import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import InvalidInputError
from sigedge.spreadsheets import formats, workbooks
from sigedge.spreadsheets.roster import read_roster
from support import odd


@pytest.fixture
def read(tmp_path):
    def read(content, name="roster.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(tmp_path / name)

    return read


def workbook_of(*sheets):
    workbook = openpyxl.Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    return workbook


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "ID,Name\n0042,Test Person",
        "\ufeffsep=;\r\nHall A, morning\r\n\r\n NAME ;Student No.\r\n;\r\nTest  Person ;0042\r\n",
        "Surname\tGiven name\tperson_id\rPerson\tTest\t0042\r",
        "id|first name|middle name|last name\n0042|Test||Person\n",
        "ID,Account number,Full name,Surname\n0042,9,Test Person,Person\n",
        'id, name\n="0042", "Test Person"\nid, name\n0042,Test Person,,\n',
    ],
)
def test_csv_as_people_save_it(read, text):
    assert read(text).names == {"0042": "Test Person"}


def test_ids_alone_make_a_roster(read):
    assert read("ID\n0042\n42\n").names == {"0042": None, "42": None}


def test_a_row_without_an_id_is_reported(read):
    roster = read("ID,Name\n\n,Total\n1,A\n")
    assert roster.names == {"1": "A"}
    assert roster.warnings == ["row 3 of the list of names: it has no ID, and is left out"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("0042,Test Person\n", "no header"),
        ("ID,Name\n", "no IDs"),
        ("ID,Nom\n1,A\n", "'ID', 'Nom'"),
        ("Roll no,Account no,Name\n1,2,A\n", "'Roll no', 'Account no' could each be the ID"),
        ("ID,Name,Surname\n1,A,B\n", "a whole name or a part"),
        ("ID,Name\n1,A\n2,B\n1,C\n", "row 4: this and row 2 give the ID '1' different names"),
        ("ID,Name\n1,Person, Test\n", "row 2 has more cells"),
        ('ID,Name\n1,"A\n2,B\n', "row 2 has a quotation mark"),
        ("ID;Name\n1,23457E+11;A\n", "row 2: a spreadsheet has rounded the ID"),
        ("ID,Name\n1,#N/A\n", "row 2: a formula has failed"),
        ("ID,Name\n1,Zoë\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_for_certain_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InvalidInputError, match=f"roster.csv: .*{cause}"):
        read(content)


def test_xlsx_numbers_read_as_they_are_shown(read):
    workbook = workbook_of([["ID", "Name"], [42, "A"], [42.0, "B"], [123456789012345, "C"]])
    workbook.worksheets[-1]["A2"].number_format = "0000"
    assert read(saved(workbook), "r.XLSX").names == {"0042": "A", "42": "B", "123456789012345": "C"}


def test_an_xlsx_number_too_long_to_be_exact_is_refused(read):
    with pytest.raises(InvalidInputError, match=r"row 2 of sheet .* rounded"):
        read(saved(workbook_of([["ID", "Name"], [1234567890123456, "A"]])), "r.xlsx")


def test_every_visible_sheet_with_a_header_counts(read):
    workbook = workbook_of([["Notes"]], *([["ID", "Name"], [number, "A"]] for number in "123"))
    workbook.worksheets[-1].sheet_state = "hidden"
    assert list(read(saved(workbook), "r.xlsx").names) == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("r.xlsx", "not an xlsx workbook"),
        ("r.xls", "not an xls workbook"),
        ("r.ods", "not an ods workbook"),
        ("r.pdf", ".csv, .xlsx, .xls or .ods"),
    ],
)
def test_another_format_is_refused(read, name, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read("ID,Name\n1,A\n", name)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("MOST_BYTES", "larger than"), ("MOST_UNPACKED_BYTES", "unpacks to"), ("MOST_ROWS", "more than 1 rows")],
)
def test_each_limit_is_enforced(read, monkeypatch, limit, cause):
    monkeypatch.setattr(formats if hasattr(formats, limit) else workbooks, limit, 1)
    with pytest.raises(InvalidInputError, match=cause):
        read(saved(workbook_of([["ID"], ["1"], ["2"]])), "r.xlsx")


@st.composite
def rosters(draw):
    """Names by ID, and their rows with a title, gaps and other columns, in any order."""
    words = st.text("abZéßم李,;|\"'.-", min_size=1, max_size=6)
    ids = st.builds(str.zfill, st.integers(0, 98).map(str), st.integers(1, 6))
    names = draw(st.dictionaries(ids, st.builds("{} {}".format, words, words), min_size=1, max_size=8))
    header = [draw(st.sampled_from([each.lower(), each.upper()])) for each in ("ID", "Name", "Room")]
    order = draw(st.permutations(range(3)))
    rows = [[row[at] for at in order] for row in [header, *([*each, draw(words)] for each in names.items())]]
    for gap in draw(st.lists(st.sampled_from([[], ["", "", ""]]), max_size=3)):
        rows.insert(draw(st.integers(0, len(rows))), gap)
    return names, [[f"Hall {draw(words)}"]] * draw(st.integers(0, 2)) + rows


@st.composite
def as_csv(draw, rows):
    csv.writer(
        text := io.StringIO(),
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    ).writerows(rows)
    return text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig"])))


@settings(max_examples=200)
@given(roster=rosters(), data=st.data())
def test_any_roster_reads_back_from_csv(read, roster, data):
    names, rows = roster
    assert read(data.draw(as_csv(rows))).names == names


@settings(max_examples=20)
@given(roster=rosters())
def test_any_roster_reads_back_from_xlsx(read, roster):
    names, rows = roster
    assert read(saved(workbook_of(rows)), "r.xlsx").names == names


@st.composite
def with_a_part_damaged(draw, workbook):
    with zipfile.ZipFile(io.BytesIO(workbook)) as whole, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        victim = draw(st.sampled_from(whole.namelist()))
        for part in whole.namelist():
            copy.writestr(part, draw(odd.content(whole.read(part))) if part == victim else whole.read(part))
    return file.getvalue()


@pytest.mark.parametrize(("name", "count"), [("r.csv", 300), ("r.xlsx", 40)])
def test_a_damaged_file_is_read_or_refused_in_one_line(read, name, count):
    rows, refusals = odd.rows_of("roster"), []
    files = {
        "r.csv": as_csv(rows).flatmap(odd.content),
        "r.xlsx": with_a_part_damaged(saved(workbook_of(rows))),
    }

    @settings(max_examples=count)
    @given(files[name])
    def check(content):
        try:
            read(content, name)
        except InvalidInputError as error:
            refusals.append(str(error))

    check()
    assert 0 < len(refusals) < count
    assert all(len(refusal.splitlines()) == 1 for refusal in refusals)
