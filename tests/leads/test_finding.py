from datetime import timedelta

import numpy as np
import pytest

from sigedge import InvalidInputError, Status
from sigedge.cases import index
from sigedge.checks import service as checks
from sigedge.checks.records import Ruling
from sigedge.doctor import service as doctor
from sigedge.errors import NotAllowedError, StaleError
from sigedge.features import extraction
from sigedge.imaging.decoding import read_grey
from sigedge.leads import search, service
from sigedge.roles import Role, Staff
from sigedge.store import clock, records
from sigedge.tasks import StoppedError
from support import hall
from support.fleet import ADMIN, bytes_in, enrol, sync
from support.leads import enrol_twice, found, searched, sign
from support.purging import purge_as_confirmed
from support.writers import picture

STRANGER = 6


@pytest.fixture
def people(base):
    for writer in (1, 2, 3, 4):
        enrol(base, str(writer), writer, (0, 1))


def test_honest_people_and_single_doubts_are_no_lead(base, people):
    sign(base, 1, "1", 5, 6)
    sign(base, STRANGER, "2", 0)
    sign(base, 10, "2", 0)
    assert found(base) == []


def test_a_stranger_under_three_ids_is_one_lead(base, people):
    for number, person_id in enumerate("123"):
        sign(base, STRANGER, person_id, number)
    assert found(base) == [("several_ids", "1", "2", "3")]
    exhibits = service.exhibits(base, ADMIN, searched(base)[0])
    assert [(each.party.person_id, each.check.decision) for each in exhibits] == [
        (each, "no_match") for each in "123"
    ]


def test_a_check_is_linked_with_somebody_who_enrols_later(base, people):
    sign(base, STRANGER, "1", 5)
    assert found(base) == []
    enrol(base, "6", STRANGER)
    assert found(base) == [("several_ids", "1", "6")]


def test_a_misfiled_specimen_is_a_lead_until_it_is_retired(base, people):
    base.enrol("1", [picture(2, 5)])
    assert found(base) == [("several_ids", "1", "2")]
    base.retire("1", base.specimens("1")[-1].key)
    assert service.leads(base, ADMIN) == []


def test_a_try_that_staff_set_aside_is_no_lead(base, people):
    [mistyped] = sign(base, 2, "1", 5)
    assert found(base) == [("several_ids", "1", "2")]
    checks.rule(base, ADMIN, mistyped.key, Ruling.TRY_AGAIN, "A mistyped ID")
    assert found(base) == []


def test_an_id_that_nobody_has_counts_only_if_a_sitting_lists_it(base, people):
    hall.import_rows(base, hall.row(7), hall.row(8))
    for number, person_id in enumerate(["C-007", "C-008", "mistyped"]):
        checks.check_unattended(base, picture(STRANGER, number), person_id, checks.record)
    assert found(base) == [("several_ids", "C-007", "C-008")]


def test_two_hands_make_a_dated_strip(base, people, monkeypatch):
    start = clock.now()
    for days, writer in enumerate([STRANGER, 1, STRANGER], 1):
        monkeypatch.setattr(clock, "now", lambda days=days: start + timedelta(days=days))
        sign(base, writer, "1", 4 + days)
    assert found(base) == [("two_hands", "1")]
    strip = service.exhibits(base, ADMIN, searched(base)[0])
    first_day = start.astimezone().date()
    assert [((each.day - first_day).days, each.hand) for each in strip] == [
        (0, 1),
        (0, 1),
        (1, 2),
        (2, 1),
        (3, 2),
    ]


def test_two_hands_are_found_among_specimens_that_staff_confirmed(base, people):
    base.enrol("1", [picture(STRANGER, 0), picture(STRANGER, 1)])
    for specimen in base.specimens("1"):
        base.confirm("1", specimen.key)
    assert found(base) == [("two_hands", "1")]


def test_signatures_that_lay_upside_down_are_no_second_hand(base, people):
    base.suspend("1")  # so that they are doubts
    for number in (5, 6):
        checks.check(base, ADMIN, np.rot90(read_grey(picture(1, number)), 2).copy(), "1")
    assert found(base) == []


def test_a_check_that_became_a_specimen_is_still_one_signature(base):
    enrol(base, "1", 1, (0,))
    [check] = sign(base, STRANGER, "1", 0)
    with base.changing() as changes:
        person = records.key_of(changes.db, "1")
        changes.add_specimen(person, Status.HELD, "digest", picture(STRANGER, 0), check_key=check.key)
        index.revise(changes.db, person, {})
    assert found(base) == []


def test_a_duplicate_is_one_lead_whatever_they_sign(base, people):
    enrol(base, "again", 1, (2, 3))
    base.suspend("1")
    sign(base, 1, "1", 5)
    assert found(base) == [("duplicate", "1", "again")]


def test_only_what_has_changed_is_searched_again(base, people):
    assert service.is_search_due(base)
    assert [service.search_for_leads(base, ADMIN) for _ in range(2)] == [4, 0]
    assert sign(base, 2, "2", 5)[0].decision == "match"
    assert not service.is_search_due(base)
    sign(base, STRANGER, "2", 0)
    enrol(base, "5", 5, (0,))
    assert service.is_search_due(base)
    assert service.search_for_leads(base, ADMIN) == 2


def test_a_search_that_was_stopped_carries_on(base, people, monkeypatch):
    def stopping(items, label):
        yield from items[:3]
        raise StoppedError("stopped")

    enrol(base, "again", 4, (2, 3))
    monkeypatch.setattr(search, "_BATCH", 2)
    with pytest.raises(StoppedError):
        service.search_for_leads(base, ADMIN, stopping)
    assert service.search_for_leads(base, ADMIN, most_seconds=0) == 2
    assert service.search_for_leads(base, ADMIN) == 1
    assert found(base) == [("duplicate", "4", "again")]


def test_a_new_extractor_searches_everything_again(base, people, device, monkeypatch):
    sign(base, 2, "1", 5)
    assert found(base) == [("several_ids", "1", "2")]
    monkeypatch.setattr(extraction, "VERSION", "next")
    upgraded = device("home")
    assert service.search_for_leads(upgraded, ADMIN) == 4
    assert found(upgraded) == [("several_ids", "1", "2")]


def test_the_daily_round_searches(base):
    enrol_twice(base, 1, "1", "again")
    doctor.maintain(base, ADMIN)
    assert [list(lead.names) for lead in service.leads(base, ADMIN)] == [["1", "again"]]


def test_a_lead_outlasts_its_pictures_and_their_measurements_do_not(base, people, monkeypatch):
    for check in sign(base, STRANGER, "1", 0) + sign(base, STRANGER, "2", 1):
        checks.rule(base, ADMIN, check.key, Ruling.ACCEPTED, "Photo ID seen")
    searched(base)
    later = clock.now() + timedelta(days=4000)
    monkeypatch.setattr(clock, "now", lambda: later)
    assert purge_as_confirmed(base) == 2
    base.enrol("1", [picture(1, 5)])
    assert found(base) == [("several_ids", "1", "2")]
    with base.reading() as db:
        assert db.table("check_features").count == 0


def test_a_dismissed_lead_stays_dismissed_until_it_gains_an_id(base, people):
    sign(base, STRANGER, "1", 0)
    sign(base, STRANGER, "2", 1)
    [lead] = searched(base)
    with pytest.raises(InvalidInputError, match="reason"):
        service.dismiss(base, ADMIN, lead.key, " ")
    service.dismiss(base, ADMIN, lead.key, "A carer signs for both", lead.shown)
    with pytest.raises(StaleError, match="A carer signs for both"):
        service.dismiss(base, ADMIN, lead.key, "Seen", lead.shown)
    base.enrol("1", [picture(1, 5)])
    assert [each.dismissal.reason for each in searched(base)] == ["A carer signs for both"]

    service.reopen(base, ADMIN, lead.key)
    assert found(base) == [("several_ids", "1", "2")]
    service.dismiss(base, ADMIN, lead.key, "A carer signs for both")
    sign(base, STRANGER, "3", 2)
    assert found(base) == [("several_ids", "1", "2", "3")]


def test_a_dismissal_reaches_the_fleet(trio, stick):
    here, there, _ = trio
    enrol_twice(here, 1, "1", "twin")
    service.dismiss(here, ADMIN, key := searched(here)[0].key, "Twins")
    sync(stick, here, there)
    assert [(lead.key, lead.dismissal.reason) for lead in searched(there)] == [(key, "Twins")]


def test_a_lead_is_erased_with_its_people(base, people):
    enrol(base, "leaver", 5)
    signed = [sign(base, STRANGER, each, number)[0] for number, each in enumerate(["1", "2", "leaver"])]
    service.dismiss(base, ADMIN, searched(base)[0].key, "Asked leaver about it")
    with base.reading() as db:
        measured = db.execute("SELECT outline FROM check_features WHERE check_key = ?", [signed[2].key])
        [outline] = measured.fetchone()
    doctor.maintain(base, ADMIN)  # which makes a backup
    assert outline[:64] in bytes_in(base.home) or outline[-64:] in bytes_in(base.home)

    base.erase("leaver")
    [rest] = service.leads(base, ADMIN)
    assert (list(rest.names), bool(rest.dismissal)) == (["1", "2"], True)
    left = bytes_in(base.home)
    assert not any(each in left for each in (b"leaver", outline[:64], outline[-64:]))
    base.erase("2")
    with base.reading() as db:
        assert db.table("lead_links").count == 0


@pytest.mark.parametrize("action", [service.search_for_leads, service.leads, service.past_merges])
def test_leads_are_not_for_operators(base, action):
    with pytest.raises(NotAllowedError):
        action(base, Staff("operator1", Role.OPERATOR))
