"""What staff type, the spreadsheets that they bring, and the codes on printed sheets."""

import base64
import io
import json
import logging
import re
import zipfile
from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import strategies as st

from sigedge import text
from sigedge.counter.figures import DecimalMark, parse_amount
from sigedge.counter.mandates import parse_rule
from sigedge.counter.stacks import read_list
from sigedge.forms import markers
from sigedge.forms.layout import Area
from sigedge.imports.candidates import read_lists
from sigedge.imports.mandates import read_mandates
from sigedge.reports.spreadsheet import workbook
from sigedge.spreadsheets import dates
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.roster import read_roster
from sigedge.sync import membership
from support import odd

_DATES = ["2027-03-25", "25/03/27", "Thu, 25th of March 2027 at 9:30 am", "Mar 25, 2027", "20270325T0930"]
_AMOUNTS = ["1,250.50", "EUR 1.250,50", "₹ 12,50,000/-", "١٢٥٠٫٥", "999999999999999.999"]
_PARSERS = [
    (dates.read_date, _DATES),
    (partial(dates.read_date, order=dates.DateOrder.MONTH_FIRST), _DATES),
    (lambda each: dates.order_of([each, dates.time_in(each)]), _DATES),
    (dates.read_time, ["09:30", "2.30 p.m.", "9h30 to 11h30", "0930 hrs"]),
    (parse_amount, _AMOUNTS),
    (partial(parse_amount, mark=DecimalMark.COMMA), _AMOUNTS),
    (parse_rule, ["any one", "two out of three to sign", "2/3", "jointly"]),
    (Area.parse, ["55,60,97,92", "0%, 0.5%, 100%, 1e2"]),
    (lambda each: text.folded_words(text.clean_id(each)), ["0042", "Zoë ۴۲"]),
    (membership.tidied_code, ["ABCD-EFGH-2345"]),
]
_READERS = {
    "roster": read_roster,
    "candidates": read_lists,
    "mandates": read_mandates,
    "stack": read_list,
}
_IN_XML = re.compile(r'(?<==")[^"]*|(?<=>)[^<]+')  # attributes and text
_PLACE, _SIDE = (6, 6), 60  # millimetres: larger than on a sheet, so that even a full code is read
_FULLEST = 1600  # bytes


def test_a_traceback_is_noticed_even_where_it_is_only_logged(attempt):
    with pytest.raises(KeyError):
        attempt(lambda: logging.getLogger("elsewhere").error("failed", exc_info=KeyError("a")))
    with pytest.raises(ZeroDivisionError):
        attempt(lambda: 1 / 0)


@pytest.mark.parametrize(("parse", "examples"), _PARSERS)
def test_typed_text(fuzz, parse, examples):
    typed = st.sampled_from(examples).flatmap(odd.text)
    fuzz(lambda draw: partial(parse, draw(typed)), quick=100, long=10_000)


@pytest.mark.parametrize("kind", _READERS)
def test_csv(fuzz, kind):
    fuzz(
        lambda draw: partial(_READERS[kind], File("table.csv", draw(odd.csv_file(kind)))),
        quick=100,
        long=3000,
    )


@pytest.mark.parametrize("kind", _READERS)
def test_xlsx_that_is_a_sound_zip_of_odd_xml(fuzz, kind):
    with zipfile.ZipFile(io.BytesIO(workbook({"Sheet": odd.rows_of(kind)}))) as good:
        parts = {name: good.read(name).decode() for name in good.namelist()}
    names = st.just("xl/worksheets/sheet1.xml") | st.sampled_from([each for each in parts if "xl/" in each])
    values = odd.texts | st.sampled_from(["2000000000", "XFD1048576", *"denb"])

    def case(draw):
        xml = parts[name := draw(names)]
        start, end = draw(st.sampled_from([found.span() for found in _IN_XML.finditer(xml)]))
        value = draw(st.just(xml[start:end]) | values)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as spoilt:
            for each, written in (parts | {name: xml[:start] + value + xml[end:]}).items():
                spoilt.writestr(each, written)
        return partial(_READERS[kind], File("table.xlsx", file.getvalue()))

    fuzz(case, quick=15, long=300)


def test_a_sheets_code_that_reads_well_but_says_odd_things(fuzz, attempt):
    def reading(code):
        return partial(markers.read_code, _printed(code), _PLACE, _SIDE)

    def case(draw):
        fields = json.dumps(["exam", draw(odd.values), draw(odd.texts)[:50]]).encode()
        code = "sigedge:" + base64.b64encode(draw(st.just(fields) | odd.content(fields))).decode()
        return reading(draw(st.just(code) | odd.text(code)))

    attempt(reading("sigedge:" + base64.b64encode(b"[" * 1100).decode()))
    fuzz(case, quick=2, long=40)


def _printed(words):
    fitting = words.replace("\0", "").encode()[:_FULLEST].decode(errors="ignore")
    squares = cv2.QRCodeEncoder.create().encode(fitting or " ")
    side, margin = (length * markers.PIXELS_A_MILLIMETRE for length in (_SIDE, _PLACE[0]))
    scale = side // len(squares)
    code = squares.repeat(scale, 0).repeat(scale, 1)
    return np.pad(code, (margin, margin + side - len(code)), constant_values=255)
