import io
import tempfile
from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from sigedge.reports import spreadsheet
from sigedge.reports.spreadsheet import workbook


def opened(sheets):
    return openpyxl.load_workbook(io.BytesIO(workbook(sheets)))


def cell_of(value):
    return opened({"Sheet": [["Value"], [value]]}).active["A2"]


@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", "{=SUM(A1)}", "+44 20", "-1", "@home", "#N/A", "TRUE", "mailto:nobody", "<r><t>x</t></r>"),
        *(
            "0042",
            "1e5",
            "12345678901234567890",
            "3/4",
            " spaced ",
            "two\nlines",
            "bell\x07\x00",
            "نویسنده ۳",
        ),
    ],
)
def test_text_stays_text(text):
    cell = cell_of(text)
    assert (unescape(cell.value), cell.data_type, cell.number_format) == (text, "s", "@")
    assert cell.hyperlink is None


@pytest.mark.parametrize("value", [7, 0, 0.25, False, datetime(2027, 1, 2, 9, 30), time(9, 30)])
def test_other_values_keep_their_types(value):
    assert (cell_of(value).value, type(cell_of(value).value)) == (value, type(value))


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (10**15 + 1, "1000000000000001"),
        (float("nan"), "nan"),
        (Decimal("12.50"), 12.5),
        (date(2027, 1, 2), datetime(2027, 1, 2)),
        ("caf\udce9", "caf?"),
        (None, None),
    ],
)
def test_what_a_cell_cannot_hold_comes_as_near_as_it_can(value, shown):
    assert cell_of(value).value == shown


def test_a_moment_is_shown_in_local_time():
    moment = datetime(2027, 1, 2, 9, 30, tzinfo=UTC)
    assert cell_of(moment).value.astimezone() == moment


def test_rows_that_do_not_fit_go_on_in_further_sheets(monkeypatch):
    monkeypatch.setattr(spreadsheet, "ROWS_IN_A_SHEET", 3)
    book = opened({"Log": iter([["N"], *([n] for n in range(4))]), "Empty": []})
    assert {sheet.title: [row[0] for row in sheet.values] for sheet in book} == {
        "Log": ["N", 0, 1],
        "Log (2)": ["N", 2, 3],
        "Empty": [],
    }


def test_any_title_will_do():
    titles = ["Hall 1/2: [a]", "hall 1 2 a", "'", "x" * 40, "x" * 41, "𝒜" * 20]
    assert opened({title: [["N"]] for title in titles}).sheetnames == [
        *("Hall 1 2 a", "hall 1 2 a (2)", "Sheet", "x" * 31, "x" * 27 + " (2)", "𝒜" * 15)
    ]


def test_it_needs_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert cell_of("0042").value == "0042"
