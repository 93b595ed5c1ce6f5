"""Odd input must be taken or refused, with no traceback and no hang. `-m system` tries many more examples."""

import signal
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import SigedgeError

_HANG_SECONDS = 10  # of processor time, so that a busy machine makes no hang
_WAIT_SECONDS = 300


@pytest.fixture(params=["quick", pytest.param("long", marks=pytest.mark.system)])
def how_many(request, size):
    return lambda quick, long: quick if request.param == "quick" else size(quick, long)


@pytest.fixture
def outcomes():
    return Counter()


@pytest.fixture
def attempt(outcomes, caplog):
    def attempt(call):
        caplog.clear()
        signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
        signal.alarm(_WAIT_SECONDS)
        try:
            call()
            outcomes["taken"] += 1
        except SigedgeError:
            outcomes["refused"] += 1
        finally:
            signal.alarm(0)
            signal.setitimer(signal.ITIMER_PROF, 0)
        for record in caplog.records:  # work in other threads logs its tracebacks, and does not raise them
            if record.exc_info and record.exc_info[1]:
                raise record.exc_info[1]

    def give_up(*_):
        pytest.fail("it did not end")  # which is not an Exception, so no parser catches it

    before = {number: signal.signal(number, give_up) for number in (signal.SIGPROF, signal.SIGALRM)}
    yield attempt
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture
def fuzz(attempt, outcomes, how_many):
    """`case(draw)` makes some odd input, and returns the call that is given it."""

    def fuzz(case, quick, long):
        @settings(max_examples=how_many(quick, long))
        @given(st.data())
        def check(data):
            attempt(case(data.draw))

        check()
        assert outcomes["taken"], "nothing was taken, so the good examples may be out of date"

    return fuzz
