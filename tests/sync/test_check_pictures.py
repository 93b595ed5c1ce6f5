"""The pictures of doubtful and rejected checks reach the office, and go again."""

from datetime import timedelta

import pytest

from sigedge import settings
from sigedge.audit import chain
from sigedge.checks import pictures
from sigedge.checks import service as checks
from sigedge.checks.records import Ruling
from sigedge.store import clock
from sigedge.sync import service as fleet
from support.fleet import ADMIN, agree, bytes_in, code_of, enrol, readable_on, sync
from support.writers import picture


@pytest.fixture
def doubt(trio, stick):
    """Made in the second device's hall. It is returned with its file."""
    a, b, _ = trio
    enrol(a, "1", 1)
    sync(stick, a, b)
    check = checks.check(b, ADMIN, picture(7, 0), "1")
    with b.reading() as db:
        return check, pictures.paper_of(db, check.key)


def queue(base):
    return [check.key for check in checks.waiting(base)]


def test_the_office_reviews_a_halls_doubts_and_sees_what_it_rejected(trio, stick, doubt):
    (a, b, c), (check, file) = trio, doubt
    matched, rejected = (checks.check(b, ADMIN, picture(1, n), "1") for n in (10, 11))
    checks.rule(b, ADMIN, rejected.key, Ruling.REJECTED, "Another face")
    sync(stick, b, a)
    assert (file in readable_on(stick, a), file in bytes_in(stick)) == (True, False)
    sync(stick, c)
    assert [queue(each) for each in trio] == [[check.key], [check.key], []]
    assert [checks.get(a, each.key).has_picture for each in (matched, rejected)] == [False, True]
    assert checks.overlay_picture(a, ADMIN, check.key) == checks.overlay_picture(b, ADMIN, check.key)
    checks.rule(a, ADMIN, check.key, Ruling.REJECTED, "Not theirs")
    sync(stick, a, b, c, a)
    assert (queue(a), queue(b), agree(*trio)) == ([], [], True)


@pytest.mark.parametrize("has_arrived", [True, False])
def test_an_erasure_takes_every_copy(trio, stick, doubt, has_arrived):
    (a, b, c), (_, file) = trio, doubt
    sync(stick, b, c, *[a] * has_arrived)
    assert file in bytes_in(c.home)
    a.erase("1")
    assert file not in bytes_in(a.home)
    sync(stick, a)
    assert file not in bytes_in(a.home) + readable_on(stick, a)
    sync(stick, b, c, a)
    assert [(file in bytes_in(each.home), list(chain.faults(each.store))) for each in trio] == [
        (False, [])
    ] * 3


def test_the_fleets_copy_goes_when_one_devices_time_is_up_and_is_not_sent_again(
    trio, stick, doubt, monkeypatch
):
    (a, b, c), (check, file) = trio, doubt
    checks.rule(b, ADMIN, check.key, Ruling.REJECTED, "Not theirs")
    sync(stick, b, a, c)
    settings.change(a, ADMIN, {"picture-days": "1", "appeal-days": "1"})
    pass_days(a, monkeypatch)
    sync(stick, a, b, c, b, a)
    assert [file in bytes_in(each.home) for each in trio] == [False, True, False]


@pytest.mark.parametrize("cause", ["erasure", "time"])
def test_one_that_a_revocation_set_aside_still_goes(trio, stick, monkeypatch, cause):
    a, b, _ = trio
    enrol(a, "1", 1)
    a.suspend("1")
    sync(stick, a, b, a)
    check = checks.check(b, ADMIN, picture(1, 10), None)
    with b.reading() as db:
        file = pictures.paper_of(db, check.key)
    fleet.revoke(a, ADMIN, code_of(b))
    sync(stick, b, a)
    assert file in bytes_in(a.home)
    if cause == "erasure":
        a.erase("1")
    else:
        settings.change(a, ADMIN, {"picture-days": "1"})
        pass_days(a, monkeypatch)
    assert (file in bytes_in(a.home), list(chain.faults(a.store))) == (False, [])


def test_one_that_was_made_before_the_hall_heard_of_the_erasure_goes_too(trio, stick):
    a, b, c = trio
    enrol(a, "1", 1)
    a.suspend("1")
    sync(stick, a, b)
    a.erase("1")
    made = [checks.check(b, ADMIN, picture(1, n), claim) for n, claim in ((10, None), (11, "1"))]
    with b.reading() as db:
        files = [pictures.paper_of(db, check.key) for check in made]
    sync(stick, b, c, a, b, c)
    held = readable_on(stick, a) + b"".join(bytes_in(each.home) for each in trio)
    assert [file in held for file in files] == [False, False]


def pass_days(base, monkeypatch):
    now = clock.now()
    for day in 1, 2, 3:
        monkeypatch.setattr(clock, "now", lambda day=day: now + timedelta(days=day))
        checks.purge_pictures(base)
