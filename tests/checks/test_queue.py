from dataclasses import replace
from datetime import timedelta

import pytest

import sigedge
from sigedge import settings
from sigedge.checks import lockout, service
from sigedge.checks.findings import examine
from sigedge.checks.records import Ruling
from sigedge.errors import StaleError
from sigedge.reasons import Reason
from sigedge.results import Band
from sigedge.roles import Role, Staff
from sigedge.store import clock, events
from sigedge.synthetic import Writer
from support.doubts import as_doubt, record_doubts

OPERATOR, ADMIN = Staff("operator1", Role.OPERATOR), Staff("admin1", Role.ADMIN)


@pytest.fixture
def doubts(base, enrol):
    enrol(2)
    return lambda *bands: record_doubts(base, Writer(2).sign(10), "2", *bands)


def keys_of(checks):
    return [check.key for check in checks]


def test_a_doubt_is_graver_the_lower_its_score(base, enrol):
    enrol(1, 5, 6)
    base.set_strictness("strict")
    bands = set()
    for seed in (1, 5, 6):
        results = [base.verify(str(seed), Writer(seed).imitate(number)) for number in range(8)]
        doubted = sorted((each for each in results if each.decision != "match"), key=lambda each: -each.score)
        ranks = [list(Band).index(each.band) for each in doubted]
        assert ranks == sorted(ranks)
        bands |= {each.band for each in doubted}
    assert bands == set(Band)


def test_only_a_doubt_of_the_score_can_be_mild(base, enrol):
    enrol(1, 2)
    own = Writer(2).sign(10)
    assert base.verify("2", own).band is None
    assert base.verify("2", Writer(2).sign(0)).band == "serious"  # a copy
    assert base.verify("1", own).band == "serious"
    finding = examine(base, own, "2")
    mild = as_doubt(finding, "mild")
    assert [replace(mild, reason=Reason.REUSED).band, replace(mild, resembles="1").band] == ["serious"] * 2
    for _ in range(lockout.FAILURES_FOR_ONE_ID):
        service.record(base, mild)
    assert service.check_unattended(base, own, "2", service.record).band == "moderate"
    base.suspend("2")
    assert base.verify("2", own).band == base.identify(own).band == "moderate"
    assert service.check_unattended(base, Writer(51).sign(0), "no such ID", service.record).band is None


def test_the_worst_come_first_and_the_latest_within_a_band(base, doubts):
    keys = doubts("mild", "serious", "moderate", "serious", "mild")
    assert keys_of(service.waiting(base)) == [keys[at] for at in (3, 1, 2, 4, 0)]
    assert keys_of(service.waiting(base, latest_first=True)) == keys[::-1]
    assert keys_of(service.routine(base)) == [keys[0], keys[4]]


def test_many_are_ruled_on_together_or_not_at_all(base, doubts):
    first, second, third, moderate = doubts("mild", "mild", "mild", "moderate")
    shown = service.shown_of(service.routine(base))
    [later] = doubts("mild")

    def accept(*keys, shown=shown):
        return service.rule_on_many(base, OPERATOR, keys, Ruling.ACCEPTED, "Like the specimens", shown)

    service.rule(base, ADMIN, third, Ruling.REJECTED, "No card")
    with pytest.raises(StaleError, match="admin1 has already decided on 2"):
        accept(first, third)
    with pytest.raises(StaleError, match="not on the page"):
        accept(first, later)
    with pytest.raises(sigedge.InvalidInputError, match="its own decision"):
        accept(first, moderate, shown=None)
    with pytest.raises(sigedge.InvalidInputError, match="at least one"):
        accept()
    assert service.get(base, first).is_waiting
    assert [each.ruled_by for each in accept(first, second, first)] == ["operator1"] * 2
    base.suspend("2")
    assert (keys_of(service.waiting(base)), service.routine(base)) == ([moderate, later], [])
    with pytest.raises(sigedge.InvalidInputError, match="its own decision"):
        accept(later, shown=None)


def test_the_evidence_holds_only_signatures_that_stand(base, doubts):
    settings.change(base, ADMIN, {"learning": "off"})
    matched, overruled = (service.check(base, OPERATOR, Writer(2).sign(each), "2").key for each in (11, 12))
    accepted, rejected, _waiting, key = doubts(*["mild"] * 4)
    service.rule(base, ADMIN, accepted, Ruling.ACCEPTED, "Like the specimens")
    for each in (overruled, rejected):
        service.rule(base, ADMIN, each, Ruling.REJECTED, "No card")
    assert keys_of(service.view_evidence(base, OPERATOR, key).accepted) == [accepted, matched]


@pytest.fixture
def kept_on(base, monkeypatch):
    """Which of some checks have their pictures on a day, by a clock that staff have confirmed or not."""
    start = clock.now()

    def kept_on(day, keys, confirmed=True):
        monkeypatch.setattr(clock, "now", lambda: start + timedelta(days=day))
        if confirmed:
            with base.changing() as changes:
                changes.record("clock", events.ClockConfirmed())
        service.purge_pictures(base)
        return [service.get(base, key).has_picture for key in keys]

    return kept_on


def test_a_picture_lasts_until_its_case_is_settled_and_the_appeal_period_is_over(base, doubts, kept_on):
    settings.change(base, ADMIN, {"appeal-days": "50"})
    keys = [service.check(base, OPERATOR, Writer(2).sign(11), "2").key, *doubts(*["mild"] * 3)]
    _matched, rejected, changed, left_open = keys
    for key in (rejected, changed):
        service.rule(base, ADMIN, key, Ruling.REJECTED, "No card")
    assert kept_on(49, keys) == [False, True, True, True]
    service.rule(base, ADMIN, changed, Ruling.ACCEPTED, "Like the specimens")
    assert kept_on(51, keys) == [False, False, True, True]
    assert kept_on(500, keys) == [False, False, False, True]
    service.rule(base, ADMIN, left_open, Ruling.REJECTED, "No card")
    assert kept_on(549, [left_open]) + kept_on(551, [left_open]) == [True, False]


def test_a_ruling_under_a_wrong_clock_does_not_shorten_the_appeal(base, doubts, kept_on):
    keys = doubts("mild")
    kept_on(-400, keys, confirmed=False)
    service.rule(base, ADMIN, keys[0], Ruling.REJECTED, "No card")
    assert kept_on(40, keys) + kept_on(129, keys) + kept_on(131, keys) == [True, True, False]


def test_the_evidence_starts_with_an_enrolled_specimen_and_shows_a_learned_one_once(base, enrol):
    enrol(2)
    [learned] = record_doubts(base, Writer(2).sign(10), "2", "mild")
    [key] = record_doubts(base, Writer(2).sign(11), "2", "mild")
    service.rule_on_many(base, ADMIN, [learned], Ruling.ACCEPTED, "Passport", on_proof=True)
    evidence = service.view_evidence(base, OPERATOR, key)
    assert ([each.origin for each in evidence.specimens[:2]], evidence.accepted) == (
        ["enrolled", "vouched"],
        [],
    )
