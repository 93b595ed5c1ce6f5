from datetime import date, datetime, time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import InvalidInputError
from sigedge.spreadsheets.dates import AmbiguousDateError, DateOrder, order_of, read_date, read_time, time_in

PLAIN = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d %B %Y", "%a, %d %b %Y", "%b %d, %Y", "%d-%b-%y", "%d%b%Y"]
ORDERED = {
    DateOrder.DAY_FIRST: ["%d/%m/%Y", "%d.%m.%y", "%d-%m-%Y"],
    DateOrder.MONTH_FIRST: ["%m/%d/%Y", "%m/%d/%y"],
}


@settings(max_examples=500)
@given(
    moment=st.datetimes(datetime(2000, 1, 1), datetime(2057, 1, 1)),
    order=st.sampled_from(DateOrder),
    clock=st.sampled_from([" %H:%M", " %H:%M:%S", ", %I:%M %p", " at %I.%M%p", "T%H:%M:%S"]),
    data=st.data(),
)
def test_any_moment_reads_back_in_any_spelling(moment, order, clock, data):
    moment = moment.replace(second=0, microsecond=0)
    text = moment.strftime(data.draw(st.sampled_from(PLAIN + ORDERED[order])) + clock)
    assert datetime.combine(read_date(text, order), read_time(time_in(text))) == moment, text


def test_a_date_that_could_be_two_days_is_asked_about():
    with pytest.raises(AmbiguousDateError, match="1 February or 2 January"):
        read_date("01/02/2027")
    assert read_date("02/02/2027") == date(2027, 2, 2)
    assert read_date("Saturday 13th of Feb. 2027") == read_date("2/13/2027") == date(2027, 2, 13)


def test_one_date_can_prove_the_order_of_the_rest():
    assert order_of(["01/02/2027", "13/02/2027", "2027-03-01", ""]) == DateOrder.DAY_FIRST
    assert order_of(["01/02/2027", "02/02/2027"]) is None
    assert order_of(["02/13/2027", "13/02/2027"]) is None
    with pytest.raises(InvalidInputError, match="cannot be read month first"):
        read_date("13/02/2027", DateOrder.MONTH_FIRST)


@pytest.mark.parametrize("text", ["", "soon", "2027-02-30", "31/31/2027", "27-02-13", "46431", "March 2027"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InvalidInputError, match="is not a date"):
        read_date(text)


@pytest.mark.parametrize("text", ["9:30", "09.30", "0930", "930", "9h30", "9:30 A.M.", "09:30 – 11:30"])
def test_times_as_people_write_them(text):
    assert read_time(text) == time(9, 30)


@pytest.mark.parametrize("text", ["2:00", "9.3", "0.375", "25:00", "9:75", "13 pm", "AM", ""])
def test_a_time_that_is_not_certain_is_refused(text):
    with pytest.raises(InvalidInputError, match="time"):
        read_time(text)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("9:30 AM - 11:30 AM", "09:30"),
        ("09:00 - 11:00", "09:00"),
        ("2:00 - 4:00 PM", "14:00"),
        ("11:00 - 1:00 PM", "11:00"),
        ("10 to 12 pm", "10:00"),
        ("12:30 – 2:30 p.m.", "12:30"),
        ("Mon 9.30 - 11.30 am", "09:30"),
        ("25 March 2027 9:30 AM - 11:30 AM", "09:30"),
        ("25/03/2027, 2:00 until 4:00 pm", "14:00"),
    ],
)
def test_a_span_of_time_starts_at_its_start(text, start):
    assert read_time(time_in(text) or text) == time.fromisoformat(start)
