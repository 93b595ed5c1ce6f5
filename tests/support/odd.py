"""Hypothesis strategies for odd values, and for ways to spoil good ones."""

import csv
import io
from functools import partial

from hypothesis import strategies as st

_NUMBERS = ["0", "-1", "1e999", "nan", "inf", "1.5", "1,000", "²", "٣", "½", "2147483648", "9" * 20]
_DAYS = ["9999-12-31", "0001-01-01", "1900-01-01", "2027-02-30", "31/12/9999 23:59", "1/2/27", "24:00"]
_MARKS = ["", *" \0\n\r\"'\\/*", "%s", "%(a)s", "{0}", "<b>", "=1+1", "#REF!", ".."]
_LETTERS = ["İ", "ß", "ﬃ", "\u202e", "\ufeff", "\uffff", "e" + "\u0301" * 300, "نویسنده", "書き手", "🖊"]
_LONG = ["9" * 5000, "x" * 65, "x" * 201, "x " * 600, "1," * 2000, "[" * 3000, "-" * 20_000]
_KNOWN_TEXTS = st.sampled_from([*_MARKS, *_NUMBERS, *_DAYS, *_LETTERS, *_LONG])
_KNOWN_VALUES = st.sampled_from(
    [
        *(None, True, 0, -1, 1.5, float("nan"), float("inf"), 2**31, 2**40, 2**63 - 1, 2**63, -(2**70)),
        *("", "x", "\0", "\ud800", "0" * 64, "f" * 128, "{}", "[]", "[" * 3000, "9999-12-31T23:59:59-23:00"),
        *([], [[]], [None], [-1, -1], ["x"], [2**40] * 3, {}, {"": None}, {"x": -1}, {"x": 2**70}),
        *({"\ud800": 1}, {"\ud800": "f" * 128}, {"x": "f" * 128}),
    ]
)
_ALL = 2**24
_ANYWHERE = st.integers(0, _ALL)
_NEAR_AN_END = st.integers(-250, 250)  # where most formats keep their structure

texts = _KNOWN_TEXTS | st.text(max_size=12) | st.text("0123456789.,:/- ", max_size=8)
values = _KNOWN_VALUES | st.recursive(
    st.none() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
# An edit is a place, a length and what replaces it. None repeats it. The simplest edit changes nothing.
_text_edit = st.tuples(_ANYWHERE, st.sampled_from([0, 1, 3, _ALL]), texts | st.none())
text_edits = st.lists(_text_edit, min_size=1, max_size=3) | _KNOWN_TEXTS.map(lambda all_: [(0, _ALL, all_)])
_bytes = st.binary(max_size=2) | st.sampled_from([b"\xff" * 4, bytes(4), b"\r", b"\n", b'"', b",", b"<"])
_overwriting = st.tuples(_NEAR_AN_END | _ANYWHERE, _bytes).map(lambda edit: (edit[0], len(edit[1]), edit[1]))
_shifting = st.tuples(_NEAR_AN_END | _ANYWHERE, st.sampled_from([0, 1, 8, _ALL]), _bytes)
byte_edits = st.lists(_overwriting, min_size=1, max_size=3) | st.lists(_shifting, min_size=1, max_size=1)

TABLES = {
    "roster": "ID,First name,Last name\n0001,Synthetic,writer 1\n0002,Synthetic,writer 2",
    "candidates": "Room: Hall A\nID,Name,Seat,Paper,Date,Time\n0001,Writer 1,A1,Physics,25/03/2031,09:30\n"
    "0002,Writer 2,A2,Physics,25 March 2031,2:30 pm",
    "mandates": "Account,Signatory,Rule,From amount,Up to,Start,End,Signatory until,Status\n"
    "4004,0001;0002,either,,under 500,2020-01-01,,2099-12-31,active\n4004,0001;0002,2 of 2,500,,,,,",
    "stack": "Account,Amount,Reference,Page\n1001,20.50,R1,2\n1001,1.000.000,R2,1\nTotal,,,",
}


def edited(good, edits):
    for place, length, piece in edits:
        start = place % (len(good) + 1)
        end = start + length
        good = good[:start] + (good[start:end] * 2 if piece is None else piece) + good[end:]
    return good


def text(good):
    return text_edits.map(partial(edited, good))


def content(good):
    return byte_edits.map(partial(edited, good))


@st.composite
def fields(draw, good):
    """One of them is odd, or missing."""
    name = draw(st.sampled_from(list(good) or ["other"]))
    others = {key: value for key, value in good.items() if key != name}
    return others if draw(st.integers(0, 9)) == 9 else {**others, name: draw(values)}


def rows_of(kind):
    return [line.split(",") for line in TABLES[kind].splitlines()]


@st.composite
def csv_file(draw, kind):
    """One of TABLES, with an odd cell and now and then odd bytes."""
    rows = rows_of(kind)
    row = rows[draw(st.integers(-2, len(rows) - 1))]
    column = draw(st.integers(0, len(row) - 1))
    row[column] = draw(text(row[column]))
    csv.writer(file := io.StringIO(), delimiter=draw(st.sampled_from(",;\t"))).writerows(rows)
    written = file.getvalue().encode()
    return draw(content(written)) if draw(st.integers(0, 4)) == 4 else written
