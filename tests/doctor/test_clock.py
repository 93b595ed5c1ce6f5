"""A clock that jumps ahead purges no picture before its time."""

from datetime import timedelta

import pytest

from sigedge.checks import service as checks
from sigedge.counter import service as counter
from sigedge.counter.assessment import SlipFlag
from sigedge.doctor import service
from sigedge.store import clock
from support import bank


@pytest.fixture
def on_day(monkeypatch):
    start = clock.now()
    return lambda day: monkeypatch.setattr(clock, "now", lambda: start + timedelta(days=day))


@pytest.fixture
def paid(base, on_day):
    on_day(0)
    base.enrol(bank.A, [bank.signature(bank.A, n) for n in range(4)])
    bank.load(base, bank.MANDATES[0])
    counter.pass_slip(base, bank.CLERK, bank.check(base, "100", bank.A).slip.key)


def days_of_purges(base, on_day, days):
    return [day for day in days if on_day(day) or checks.purge_pictures(base)]


def test_a_copied_cheque_is_still_known_after_a_jump_of_60_days(base, paid, on_day, run):
    assert days_of_purges(base, on_day, [60, 60, 61]) == []
    assert "It has jumped" in run("clock").stdout
    assert SlipFlag.COPY in bank.check(base, "100", bank.A, reference="R2").assessment.flags


def test_a_slip_in_setting_the_clock_is_a_jump_too(base, paid, on_day, monkeypatch):
    monkeypatch.setattr(service.clock, "set_system_clock", lambda moment: on_day(60))
    service.set_clock(base, bank.SUPERVISOR, clock.now() + timedelta(days=60))
    assert checks.purge_pictures(base) == 0


def test_a_device_that_is_off_at_weekends_purges_on_time(base, paid, on_day):
    assert days_of_purges(base, on_day, [day for day in range(40) if day % 7 < 5]) == [31]


def test_time_switched_off_counts_once_the_clock_is_confirmed(base, paid, on_day, run):
    on_day(60)
    assert run("clock", "--confirm").stdout.startswith("ok")
    assert checks.purge_pictures(base) == 1


def test_a_picture_taken_under_a_fast_clock_is_not_kept_for_longer(base, paid, on_day):
    on_day(60)
    bank.check(base, "100", bank.A, reference="R2", number=11)
    on_day(1)
    service.confirm_clock(base, bank.SUPERVISOR)
    assert days_of_purges(base, on_day, range(1, 40, 2)) == [31, 33]
