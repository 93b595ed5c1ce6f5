"""Lists as offices lay them out and save them."""

import io
import re
import zipfile
from datetime import date, datetime, time
from xml.sax.saxutils import escape

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from openpyxl.utils.cell import range_boundaries

from sigedge import InvalidInputError
from sigedge.exams import service as exams
from sigedge.imports.candidates import CandidateImport, read_lists
from sigedge.imports.mandates import read_mandates
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers
from sigedge.spreadsheets.roster import read_roster
from support import odd
from support.imports import ImportPages, previewed

DAY, NINE = datetime(2027, 6, 14), time(9)
FOR_ALL = {"paper": "Maths", "room": "Hall", "date": "2027-06-14", "time": "9:00"}
GERMAN = "Matrikelnummer;Familienname;Vorname;Fach\n0042;Person;Test;Mathe\n0107;Zwei;Test;Mathe"


class Padded(int):
    """A number that is shown with four figures."""


def _xlsx(sheets):
    book = openpyxl.Workbook()
    for name, (rows, merged) in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for top, row in enumerate(rows, 1):
            for left, value in enumerate(row, 1):
                cell = sheet.cell(top, left, value)
                cell.number_format = "0000" if isinstance(value, Padded) else cell.number_format
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _xls(sheets):
    book, formats = xlwt.Workbook(), {Padded: "0000", datetime: "yyyy-mm-dd", time: "hh:mm"}
    for name, (rows, merged) in sheets.items():
        sheet = book.add_sheet(name)
        sheet.visibility = int(name == "Hidden")
        for top, row in enumerate(rows):
            for left, value in enumerate(row):
                if value is not None:
                    sheet.write(top, left, value, xlwt.easyxf(num_format_str=formats.get(type(value))))
        for left, top, right, bottom in map(range_boundaries, merged):
            sheet.merged_ranges.append((top - 1, bottom - 1, left - 1, right - 1))
    book.save(file := io.BytesIO())
    return file.getvalue()


def _ods_cell(value, spans):
    kind, shown = 'office:value-type="string"', value
    if isinstance(value, int | float):
        kind = f'office:value-type="float" office:value="{value}"'
        shown = f"{value:04}" if isinstance(value, Padded) else f"{value:,}"
    elif isinstance(value, datetime):
        kind, shown = f'office:value-type="date" office:date-value="{value.date()}"', f"{value:%m/%d/%y}"
    elif isinstance(value, time):
        kind = f'office:value-type="time" office:time-value="{value:PT%HH%MM00S}"'
    text = "<text:s/>".join(escape(str(shown)).split(" "))
    note = "<office:annotation><text:p>A comment</text:p></office:annotation>"
    cell = f"<table:table-cell {kind} {spans}>{note}<text:p>{text}</text:p></table:table-cell>"
    return "<table:table-cell/>" if value is None else cell


def _ods(sheets):
    body, rest = "", '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    for name, (rows, merged) in sheets.items():
        spans = {
            (top, left): f'table:number-rows-spanned="{bottom - top + 1}" '
            f'table:number-columns-spanned="{right - left + 1}"'
            for left, top, right, bottom in map(range_boundaries, merged)
        }
        body += f'<table:table table:name="{name}" table:style-name="{name}">'
        for top, row in enumerate(rows, 1):
            cells = (_ods_cell(value, spans.get((top, left), "")) for left, value in enumerate(row, 1))
            body += f"<table:table-row>{''.join(cells)}{rest}"
        body += f'<table:table-row table:number-rows-repeated="1048000">{rest}</table:table>'
    names = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text", "style")
    )
    hiding = '<style:style style:name="Hidden"><style:table-properties table:display="false"/></style:style>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(
            "content.xml", f"<office:document-content {names}>{hiding}{body}</office:document-content>"
        )
    return file.getvalue()


@pytest.fixture(params=[_xlsx, _xls, _ods], ids=["xlsx", "xls", "ods"])
def book(request):
    """One sheet's rows and merged cells, or several sheets' rows by name."""

    def book(rows, *merged):
        sheets = (
            {name: (own, ()) for name, own in rows.items()}
            if isinstance(rows, dict)
            else {"S": (rows, merged)}
        )
        return File(f"list.{request.param.__name__[1:]}", request.param(sheets))

    return book


def text(content, encoding="utf-8"):
    return File("list.csv", content.encode(encoding))


def listed(file, **answers):
    sittings = read_lists(file, Answers(answers)).sittings
    return {
        str(each): [(c.person_id, c.name, c.seat) for c in who.values()] for each, who in sittings.items()
    }


def terms(file):
    return {
        number: [
            (term.scope, term.spelt_rule, [each.person_id for each in term.signatories]) for term in own.terms
        ]
        for number, own in read_mandates(file).mandates.items()
    }


def test_every_format_gives_what_its_cells_show(book):
    rows = [["ID", "Name", "Seat", "Date", "Time"], [], [Padded(42), "Zoë & Test", 1200, DAY, NINE]]
    assert listed(book({"Hidden": [*rows, ["9"]], "Room 1": rows}), paper="P") == {
        "P, Room 1, 2027-06-14 09:00": [("0042", "Zoë & Test", "1200")]
    }


def test_a_cell_that_is_merged_down_holds_for_every_signatory(book):
    header = ["Account", "Signatory", "Rule", "Up to", "End", "Status"]
    rows = [header, ["1", "a", "any", 500.5, DAY, "suspended"], [None, "b"], ["2", "c", "any"]]
    file = book(rows, "A2:A3", "C2:C3", "D2:D3", "E2:E3", "F2:F3")
    assert terms(file) == {
        "1": [(f"up to 500.50; until {date(2027, 6, 14)}", "any one", ["a", "b"])],
        "2": [("any amount", "any one", ["c"])],
    }
    assert read_mandates(file).suspended == {"1": {"a", "b"}, "2": set()}


def test_a_header_may_take_two_rows(book):
    header = [["Account", "Signatory", "Rule", "Amount"], [None, None, None, "From", "Up to"]]
    rows = [*header, ["1", "a; b", "any", None, 500], ["1", "a; b", "all", 500.01]]
    assert terms(book(rows, "A1:A2", "B1:B2", "C1:C2", "D1:E1")) == {
        "1": [("up to 500.00", "any one", ["a", "b"]), ("from 500.01", "all", ["a", "b"])]
    }


def test_a_heading_across_two_columns_heads_both(book):
    rows = [["ID", "Name"], ["1", "Test", "Person"], ["2", "Only One"]]
    assert read_roster(book(rows, "B1:C1", "B3:C3")).names == {"1": "Test Person", "2": "Only One"}
    mandates = read_mandates(book([["Account", "Rule", "Signatory"], ["1", "all", "a", "b"]], "C1:D1"))
    assert (mandates.mandates, "both under 'Signatory'" in mandates.errors["1"].words) == ({}, True)
    with pytest.raises(InvalidInputError, match="column C has no heading"):
        read_roster(text("ID,Name,\n1,Test,Person"))


def test_a_sitting_may_be_merged_down_its_candidates_above_a_footer(book):
    header = ["ID", "Name", "Seat", "Paper", "Room", "Date", "Time"]
    rows = [header, ["1", "A", "1", "P", "R", DAY, NINE], ["2", "B", "2"], [], ["Signature of Invigilator"]]
    assert listed(book(rows, "D2:D3", "E2:E3", "F2:F3", "G2:G3", "A5:C5")) == {
        "P, R, 2027-06-14 09:00": [("1", "A", "1"), ("2", "B", "2")]
    }


@pytest.mark.parametrize(
    "footer",
    [
        "Signature of invigilator,Signature of supervisor,Date",
        "Candidates,3,3",
        "监考签名：",
        "合计,3",
        "2027-06-01 10:00",
        "Signature of Invigilator",
        "Invigilator",
        "Page 1 of 2",
        "Signed: ____,Date: ____,x",
        "--,--",
        "```",
    ],
)
def test_a_footer_is_nobody(footer):
    file = text(f"ID,Name,Seat\n0042,Test Person,1\nAB 12,,\n7,B,\n{footer}")
    assert [each[0] for each in next(iter(listed(file, **FOR_ALL).values()))] == ["0042", "AB 12", "7"]
    assert list(read_roster(file).names) == ["0042", "AB 12", "7"]


def test_ids_that_are_words_are_not_footers():
    assert list(read_roster(text("ID,Name\ntperson,Test Person\ntother,")).names) == ["tperson", "tother"]
    assert list(read_roster(text("ID\nCAND 1\nCAND 2")).names) == ["CAND 1", "CAND 2"]
    assert list(read_roster(text("ID,Name\n1,Test Person\nguest,Test Guest")).names) == ["1", "guest"]


def test_a_sheet_that_is_not_read_is_named(base, book):
    file = book({"Room 1": [["ID"], ["1"]], "Room 2": [["2"], ["3"]], "Blank": []})
    report = previewed(base, CandidateImport(file), **FOR_ALL)
    assert [each.words for each in report.warnings if "sheet" in each.words] == [
        "sheet 'Room 2' has no header like the others', and is not read"
    ]


def test_a_workbook_is_read_whichever_workbooks_ending_it_has(book):
    content = book(
        [["ID", "Student Name"], [None, "First", "Last"], ["1", "Test", "Person"]], "A1:A2", "B1:C1"
    ).content
    for name in ("list.xls", "list.xlsx", "list.ods"):
        assert read_roster(File(name, content)).names == {"1": "Test Person"}


def test_a_limit_that_was_never_calculated_is_not_taken_for_none():
    rows = [
        ["Account", "Signatory", "Rule", "Up to"],
        ["1", "a", "any", "=250*2"],
        ["2", "a", "any", "=300*2"],
    ]
    with (
        zipfile.ZipFile(io.BytesIO(_xlsx({"S": (rows, ())}))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb"(300\*2</f>)(<v ?/>|<v></v>)", rb"\1<v>600</v>", old.read(name)))
    file = File("list.xlsx", file.getvalue())
    assert "never been calculated" in read_mandates(file).errors["1"].words
    assert terms(file) == {"2": [("up to 600.00", "any one", ["a"])]}


def test_unknown_headings_are_asked_about_where_the_ids_are_words():
    answers = Answers()
    with pytest.raises(InvalidInputError, match="choose its column"):
        read_roster(text("Kennung;Vorname\ntperson;Test\ntother;Other"), answers)
    assert list(answers.asked[answers.needed[0]].options) == ["Kennung", "Vorname"]


def test_a_tab_that_does_not_say_that_it_is_a_room_is_asked_about(book):
    file, answers = (
        book({"North": [["ID"], ["1"]], "South": [["ID"], ["2"]]}),
        Answers({**FOR_ALL, "room": ""}),
    )
    with pytest.raises(InvalidInputError, match="there is no room"):
        read_lists(file, answers)
    assert (answers.needed, "(tab)" in answers.asked["column Room"].options) == (["room"], True)
    rooms = listed(file, **answers.given, **{"column Room": "(tab)"})
    assert list(rooms) == ["Maths, North, 2027-06-14 09:00", "Maths, South, 2027-06-14 09:00"]


def test_a_damaged_workbook_is_read_or_refused_in_one_line(book):
    whole, refusals = book([["ID", "Name"], ["1", "Test", "Person"]], "B1:C1"), []

    @settings(max_examples=40)
    @given(odd.content(whole.content))
    def check(content):
        try:
            read_roster(File(whole.name, content))
        except InvalidInputError as error:
            refusals.append(str(error))

    check()
    assert {len(refusal.splitlines()) for refusal in refusals} == {1}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig"])
def test_unicode_text_needs_no_word_about_it(encoding):
    assert read_roster(text("ID\tName\r\n0042\tÅse Тест\r\n", encoding)).names == {"0042": "Åse Тест"}


def test_utf_8_may_be_named_though_the_file_says_so():
    assert read_roster(text("ID\n1", "utf-8-sig"), Answers({"encoding": "utf-8"})).names == {"1": None}


@pytest.mark.parametrize(
    ("encoding", "name"), [("windows-1252", "Åse Tëst"), ("windows-1251", "Тест"), ("cp932", "試験")]
)
def test_a_code_page_is_chosen_by_the_names_that_it_gives(encoding, name):
    file, answers = text(f"ID,Name\n1,{name}\n2,Plain", encoding), Answers()
    with pytest.raises(InvalidInputError, match="not UTF-8"):
        read_roster(file, answers)
    assert answers.asked[answers.needed[0]].options[encoding].startswith(name)
    assert read_roster(file, Answers({"encoding": encoding})).names["1"] == name


def test_an_exporters_own_id_is_not_taken_for_the_candidates():
    file = text('Student,ID,SIS User ID,Quiz 1\n  Points Possible,,,10\n"Person, Test",88101,0042,9')
    with pytest.raises(InvalidInputError, match="'ID', 'SIS User ID' could each be the ID"):
        listed(file, **FOR_ALL)
    [found] = listed(file, **FOR_ALL, **{"column ID": "SIS User ID"}).values()
    assert found == [("0042", "Person, Test", None)]


def test_numbers_that_were_written_with_a_point():
    with pytest.raises(InvalidInputError, match=r"row 2: .* the Account as the number 1001\.0"):
        terms(text("Account,Signatory,Rule\n1001.0,0042,any one"))
    lists = listed(text("ID,Seat,Room\n1,12.0,101.0"), **FOR_ALL)
    assert lists == {"Maths, 101, 2027-06-14 09:00": [("1", None, "12")]}


def test_sittings_that_are_spelt_nearly_alike_are_pointed_out():
    warnings = read_lists(text("ID,Name,Seat,Paper\n1,A,1,Maths.\n2,B,2,Maths"), Answers(FOR_ALL)).warnings
    assert ["are taken as different sittings" in each for each in warnings] == [True]


@pytest.mark.parametrize(
    ("pick", "cause"),
    [("Shoe=Fach", "'Shoe' is not one of the columns"), ("ID=Nummer", "'Nummer' is none of the headings")],
)
def test_a_pick_that_names_nothing_is_refused(run, tmp_path, pick, cause):
    (file := tmp_path / "list.csv").write_text(GERMAN)
    assert cause in run("exam", "import", file, "--column", pick, status=1).stderr


def test_a_command_is_told_the_columns_once_and_can_be_told_again(run, base, home, tmp_path):
    (file := tmp_path / "list.csv").write_text(GERMAN)
    command = ["exam", "import", file, "--room=Aula", "--date=2027-06-14", "--time=9:00"]
    assert re.search(r"--column ID=Matrikelnummer .*0042", run(*command, status=1).stderr)
    picks = ("ID=A", "first name=Vorname", "Last name=Familienname", "Paper=Fach")
    run(*command, *(f"--column={each}" for each in picks))
    file.write_text(GERMAN.replace("Zwei", "Drei"))
    assert "Test Zwei, no seat -> Test Drei, no seat" in run(*command, "--dry-run").stdout
    assert "Test Zwei, no seat -> Drei, no seat" in run(*command, "--dry-run", "--column=First name=-").stdout
    assert not any(b"Matrikelnummer" in each.read_bytes() for each in home.iterdir() if each.is_file())


def test_sheets_are_printed_from_a_roster_whose_columns_are_picked(run, tmp_path):
    (file := tmp_path / "list.csv").write_text(GERMAN)
    command = ["sheets", "print", tmp_path / "sheets.pdf", "--roster", file]
    assert "--column ID=Matrikelnummer" in run(*command, status=1).stderr
    assert "2 sheets" in run(*command, "--column=ID=A", "--column=Name=B").stdout
    assert "2 sheets" in run(*command).stdout


def test_a_roster_with_other_columns_and_no_name_is_read_once_that_is_said(run, tmp_path):
    (file := tmp_path / "list.csv").write_text("ID,Class\n0042,7B")
    command = ["sheets", "print", tmp_path / "sheets.pdf", "--roster", file]
    assert "--column Name=-" in run(*command, status=1).stderr
    assert "1 sheet" in run(*command, "--column=Name=-").stdout


@pytest.mark.parametrize(
    "command", [["exam", "import"], ["counter", "import"], ["import", "scans", "--roster"]]
)
def test_a_report_never_replaces_the_list_that_it_is_about(run, tmp_path, command):
    (file := tmp_path / "list.xlsx").write_bytes(b"the only copy")
    assert "would replace" in run(*command, file, "--dry-run", "--report", file, status=1).stderr


def test_the_kiosk_remembers_the_columns(base, run, staff):
    run("settings", "job", "exams")
    pages, file = ImportPages(staff("supervisor"), "/staff/sittings/import"), (GERMAN.encode(), "list.csv")
    assert "Matrikelnummer: 0042, 0107" in pages.choose(list=file)
    assert "there is no paper" in pages.press("go-ahead", again="", **{"column ID": "Matrikelnummer"})
    assert "no name" in pages.press("go-ahead", again="", **FOR_ALL)
    assert "Person, no seat" in pages.press("go-ahead", **{"column Name": "Familienname"})
    assert exams.list_sittings(base) == []
    pages.press("go-ahead")
    pages.choose(list=file)
    assert "Unchanged<b>2</b>" in pages.press("go-ahead", again="", **FOR_ALL)


def test_an_encoding_and_columns_are_chosen_in_a_browser(base, accounts, browser, run, tmp_path):
    run("settings", "job", "exams")
    (file := tmp_path / "list.csv").write_bytes(GERMAN.replace("Zwei", "Sørensen").encode("cp1252"))
    browser.sign_in("supervisor1")
    browser.open("/staff/sittings/import")
    browser.upload("Spreadsheet", file)
    browser.press("Preview")
    browser.press("Sørensen (Western European)")
    browser.audit("import-encoding")
    browser.press("Preview")
    browser.choose("ID", "Matrikelnummer: 0042, 0107")
    browser.choose("Last name", "Familienname: Person, Sørensen")
    browser.audit("import-columns")
    browser.press("Preview")
    for field, typed in zip(("Exam paper,", "Room,", "Date,", "Time,"), FOR_ALL.values(), strict=True):
        browser.type(field, typed)
    browser.audit("import-for-all")
    browser.press("Preview")
    browser.see("Sørensen, no seat")
    browser.audit("import-changes")
