from datetime import timedelta

import pytest

import sigedge
from sigedge.checks import pictures, service
from sigedge.checks.findings import examine
from sigedge.checks.records import Ruling
from sigedge.roles import Role, Staff
from sigedge.store import clock, events
from sigedge.synthetic import Writer

OPERATOR, SUPERVISOR = Staff("operator1", Role.OPERATOR), Staff("supervisor1", Role.SUPERVISOR)


@pytest.fixture
def enrolled(base):
    for seed in (1, 2):
        base.enrol(str(seed), map(Writer(seed).sign, range(3)), name=f"Synthetic writer {seed}")
    return base


def checked(enrolled, seed, claiming=None):
    return service.record(enrolled, examine(enrolled, Writer(seed).sign(10), claiming))


def test_a_match_is_accepted_and_does_not_wait(enrolled):
    check = checked(enrolled, 2)
    assert (check.person_id, check.name, check.is_accepted) == ("2", "Synthetic writer 2", True)
    assert service.waiting(enrolled) == []


def test_a_wrong_claim_waits_and_says_whose_it_is(enrolled):
    check = checked(enrolled, 2, claiming="1")
    assert (check.person_id, check.decision, check.resembles) == ("1", "no_match", "2")
    assert service.waiting(enrolled) == [check]


def test_overriding_no_match_takes_a_supervisor_and_a_reason(enrolled):
    key = checked(enrolled, 2, claiming="1").key
    with pytest.raises(sigedge.NotAllowedError, match="supervisor"):
        service.rule(enrolled, OPERATOR, key, Ruling.ACCEPTED, "Known to me")
    with pytest.raises(sigedge.InvalidInputError, match="reason"):
        service.rule(enrolled, SUPERVISOR, key, Ruling.ACCEPTED, " ")
    check = service.rule(enrolled, SUPERVISOR, key, Ruling.ACCEPTED, "Passport seen")
    assert (check.is_override, check.ruled_by, service.calls(enrolled).waiting) == (True, "supervisor1", 0)
    with pytest.raises(sigedge.NotAllowedError, match="changing a decision"):
        service.rule(enrolled, OPERATOR, key, Ruling.REJECTED, "On second thoughts")


def test_a_stranger_cannot_be_accepted_as_nobody(enrolled):
    with pytest.raises(sigedge.InvalidInputError, match="ask for an ID"):
        service.rule(enrolled, SUPERVISOR, checked(enrolled, 7).key, Ruling.ACCEPTED, "Looks fine")


def test_a_suspended_person_never_matches(base, enrolled):
    base.suspend("2")
    assert [checked(enrolled, 2, claim).decision for claim in (None, "2")] == ["review", "review"]
    base.suspend("2", False)
    assert checked(enrolled, 2).decision == "match"


def test_the_kept_ink_checks_as_the_paper_did(enrolled):
    check = checked(enrolled, 2, claiming="2")
    assert examine(enrolled, service.ink(enrolled, check.key), "2").score == check.score
    assert examine(enrolled, pictures.drawn(service.ink(enrolled, check.key))).person_id == "2"


def test_an_erasure_takes_the_picture_signed_under_another_id(base, enrolled):
    key = checked(enrolled, 2, claiming="1").key
    base.erase("2")
    assert (service.get(enrolled, key).has_picture, service.get(enrolled, key).resembles) == (False, None)


def test_an_id_that_is_only_listed_can_be_erased(base, enrolled, home):
    assert service.by_other_means(enrolled, OPERATOR, "ID-TO-ERASE", "Card of ID-TO-ERASE seen").is_accepted
    base.erase("ID-TO-ERASE")
    assert not any(b"TO-ERASE" in file.read_bytes() for file in home.iterdir())


def test_pictures_are_purged_in_time_but_never_under_a_doubtful_clock(base, enrolled, monkeypatch):
    start = clock.now()

    def purged_on(day):
        monkeypatch.setattr(clock, "now", lambda: start + timedelta(days=day))
        with base.changing() as changes:
            return pictures.purge(changes)

    checked(enrolled, 1)
    assert [purged_on(29), purged_on(400), purged_on(-100)] == [0, 0, 0]
    assert checked(enrolled, 2).clock_in_doubt
    assert purged_on(31) == 0
    with base.changing() as changes:
        changes.record("clock", events.ClockConfirmed())
    assert [purged_on(31), sum(map(purged_on, range(33, 61, 3))), purged_on(62)] == [1, 0, 1]
