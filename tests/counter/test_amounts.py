import re
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import InvalidInputError
from sigedge.counter.figures import AmbiguousAmountError, DecimalMark, parse_amount
from sigedge.text import written_amount


@pytest.mark.parametrize(
    ("amount", "spellings"),
    [
        ("1234.5", ["1234.50", "1234,5", "1,234.50", "1.234,50", "1 234,50", "1\u202f234.50", "1’234.50"]),
        ("1234.5", ["£1,234.50", "1.234,50 €", "EUR 1234.5", "US$ 1,234.50", "١٬٢٣٤٫٥٠", "１２３４．５"]),
        ("1234567", ["1,234,567", "1.234.567", "12,34,567", "Rs. 12,34,567/-", "1234567.-", "01234567"]),
        ("1000", ["1,000", "$1,000", "1,000/-"]),
        ("0.125", ["0.125", "0,125"]),
        ("1234.567", ["1234.567", "1,234.567"]),
        ("1.234", ["1.2340"]),
    ],
)
def test_spellings(amount, spellings):
    assert {parse_amount(text) for text in spellings} == {Decimal(amount)}


@pytest.mark.parametrize("text", ["1.234", "$1.234"])
def test_an_amount_that_could_be_two_is_asked_about(text):
    with pytest.raises(AmbiguousAmountError, match=r"1,234\.00 or 1\.2340") as doubt:
        parse_amount(text)
    assert doubt.value.readings == [1234, Decimal("1.234")]
    assert {parse_amount(text, mark) for mark in DecimalMark} == set(doubt.value.readings)


def test_a_decimal_mark_is_held_to():
    assert parse_amount("1,234", DecimalMark.POINT) == parse_amount("1.234", DecimalMark.COMMA) == 1234
    with pytest.raises(InvalidInputError, match="with a decimal comma"):
        parse_amount("12.50", DecimalMark.COMMA)


def test_what_is_no_amount_is_refused():
    wrong = [
        "",
        "-5",
        "(5)",
        "5-",
        "1e3",
        "NaN",
        "5k",
        "5 MIL",
        "50¢",
        "1,23,4",
        "1.2.3",
        "12 34",
        "1_000",
        ".",
        "²",
    ]
    for text in [*wrong, "0.0001", "1" * 16, "9" * 10**6]:
        with pytest.raises(InvalidInputError):
            parse_amount(text)


@settings(max_examples=600)
@given(
    figures=st.integers(1, 15).flatmap(lambda length: st.integers(0, 10**length - 1)),
    places=st.integers(0, 3),
    marks=st.sampled_from([",.", ".,", " ,", " .", "'.", "_.", "_,"]),
)
def test_any_spelling_gives_the_exact_amount_or_a_question_that_offers_it(figures, places, marks):
    amount = Decimal(figures).scaleb(-places)
    text = f"{amount:,.{places}f}".translate(str.maketrans(",.", marks)).replace("_", "")
    try:
        readings = [parse_amount(text)]
    except AmbiguousAmountError as doubt:
        readings = doubt.readings
    is_as_printed = re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)  # which is always in thousands
    assert (int(text.replace(",", "")) if is_as_printed else amount) in readings, text
    assert parse_amount(written_amount(amount)) == amount


def test_no_text_raises_anything_else():
    read = []

    @settings(max_examples=600)
    @given(st.text("0019,. '-/€R٣", min_size=1, max_size=8))
    def parse(text):
        with suppress(InvalidInputError):
            read.append(parse_amount(text))

    parse()
    assert 20 < len(read) < 580
    assert min(read) >= 0
