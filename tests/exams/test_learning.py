from datetime import timedelta

import pytest

from sigedge import NotAllowedError, settings, tasks
from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.errors import StaleError
from sigedge.exams import service
from sigedge.exams.attendance import EntryKind
from sigedge.exams.sittings import Sitting
from sigedge.people import service as people
from sigedge.people.consent import Means
from support.fleet import ADMIN, sync
from support.hall import (
    HERE,
    OPERATOR,
    START,
    SUPERVISOR,
    USUAL,
    arrive,
    attendance,
    close,
    id_of,
    import_rows,
    line,
    open_door,
    row,
    signed,
)

NEW, OTHER = 8, 9


def origins(base, writer):
    return [each.origin for each in base.specimens(id_of(writer))]


def vouch(base, by=OPERATOR):
    lines = [each.line.key for each in service.list_newcomers(base, HERE.key)]
    service.vouch_for_newcomers(base, by, HERE.key, lines, Means.IN_PERSON)


def conclude(base, sitting=HERE):
    close(base, sitting)
    return check_service.learn(base)


@pytest.fixture
def with_newcomer(hall):
    import_rows(hall, *USUAL, row(NEW))
    assert arrive(hall, signed(NEW, 1), NEW).outcome == "once_more"
    return hall


def test_a_hall_learns_only_at_closing_and_dates_it_by_the_sitting(base):
    last_week = Sitting.of("Maths", "Hall A", START - timedelta(weeks=1))
    import_rows(base, row(2, sitting=last_week), row(3, sitting=last_week))
    open_door(base, last_week)
    for writer in (2, 3):
        arrive(base, signed(writer), writer)
    assert not check_service.learn(base)
    assert conclude(base, last_week) == {"kept": 2}
    assert base.specimens(id_of(2))[-1].signed_on == last_week.start.date()
    service.correct(base, SUPERVISOR, last_week.key, id_of(3), EntryKind.ABSENT, "The seat was empty")
    assert (origins(base, 2)[4:], origins(base, 3)[4:]) == (["matched"], [])


def test_a_door_learns_once_it_hears_that_another_device_closed_the_sitting(trio, stick):
    office, door, _ = trio
    office.enrol(id_of(2), [signed(2, number) for number in range(3)])
    import_rows(office, row(2))
    sync(stick, office, door)
    open_door(door, HERE)
    arrive(door, signed(2), 2)
    sync(stick, door, office)
    assert not conclude(office)
    sync(stick, office, door)
    assert check_service.learn(door) == {"kept": 1}


def test_a_newcomer_is_enrolled_at_closing_from_both_signatures(with_newcomer):
    hall = with_newcomer
    arrive(hall, signed(NEW, 2), NEW)
    vouch(hall)
    assert (attendance(hall)[-1], check_service.learn(hall)) == ("present", {})
    assert conclude(hall) == {"enrolled": 1}
    found = people.find(hall, id_of(NEW))
    assert (found.person.name, found.consent.taken_by) == (f"Synthetic writer {NEW}", "operator1")
    assert origins(hall, NEW) == ["first_sitting"] * 2
    assert hall.verify(id_of(NEW), signed(NEW, 3)).decision == "match"
    assert attendance(hall)[-1] == "present"

    check_service.rule(hall, SUPERVISOR, line(hall, NEW).checks[-1].key, Ruling.REJECTED, "A false card")
    assert hall.verify(id_of(NEW), signed(NEW, 3)).reason_code == "no_specimen"
    assert hall.retain(id_of(NEW), signed(OTHER), vouched=True)


def test_without_consent_nobody_is_enrolled_and_afterwards_it_takes_a_supervisor(with_newcomer):
    hall = with_newcomer
    check_service.rule(hall, OPERATOR, line(hall, NEW).checks[0].key, Ruling.ACCEPTED, "Photo ID seen")
    assert not conclude(hall)
    with pytest.raises(NotAllowedError):
        vouch(hall)
    vouch(hall, SUPERVISOR)
    assert check_service.learn(hall) == {"enrolled": 1}


def test_where_the_next_in_the_queue_signed_for_a_newcomer_neither_hand_is_trusted(with_newcomer):
    arrive(with_newcomer, signed(OTHER), NEW)
    vouch(with_newcomer)
    conclude(with_newcomer)
    assert [each.status for each in with_newcomer.specimens(id_of(NEW))] == ["held"] * 2


def test_somebody_enrolled_or_unlisted_is_no_newcomer(hall):
    import_rows(hall, *USUAL, row(NEW))
    arrive(hall, signed(6), NEW)
    arrive(hall, signed(OTHER), OTHER)
    assert service.list_newcomers(hall, HERE.key) == []


def test_consent_is_refused_for_a_line_that_changed_and_does_nothing_with_learning_off(with_newcomer):
    hall, [seen] = with_newcomer, service.list_newcomers(with_newcomer, HERE.key)
    arrive(hall, signed(NEW, 2), NEW)
    with pytest.raises(StaleError):
        service.vouch_for_newcomers(
            hall, OPERATOR, HERE.key, [seen.line.key], Means.IN_PERSON, {seen.line.key: seen.shown}
        )
    vouch(hall)
    settings.change(hall, ADMIN, {"learning": "off"})
    conclude(hall)
    assert hall.head_count() == 6


def test_the_commands_enrol_a_newcomer(with_newcomer, exam):
    assert "is not waiting" in exam("newcomers", HERE.key, id_of(1), "--consent", "in_person", status=1)
    [listed] = exam("newcomers", HERE.key, id_of(NEW), "--consent", "in_writing", "--json")
    assert (listed["person_id"], listed["consent"]) == (id_of(NEW), True)
    assert "Candidates enrolled: 1." in exam("close", HERE.key, "reports", "--yes")


def test_an_invigilator_enrols_a_newcomer_at_the_kiosk(with_newcomer, accounts, one_browser, monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE_SECONDS", 60)
    browser = one_browser
    arrive(with_newcomer, signed(NEW, 2), NEW)
    browser.sign_in("operator1")
    browser.open(f"/staff/sittings/{HERE.key}/closing")
    browser.press("Candidates who could be enrolled")
    browser.audit("newcomers")
    browser.press("Tick all")
    browser.press("Agreed in person")
    browser.see("To be enrolled when the sitting is closed: 1.")
    browser.open(f"/staff/sittings/{HERE.key}/closing")
    browser.press("Close it early")
    browser.press("Close the sitting")
    browser.see("Candidates enrolled: 1.")
    browser.open(f"/staff/people/{people.find(with_newcomer, id_of(NEW)).key}/specimens")
    browser.see("Signed at their first sitting")
    browser.audit("first-sitting-specimens")


def test_a_newcomers_review_gives_the_listed_name_and_offers_no_likeness_to_specimens(with_newcomer, staff):
    arrive(with_newcomer, signed(NEW, 2), NEW)
    page = staff().get(f"/staff/review/{line(with_newcomer, NEW).checks[0].key}").text
    assert f"Synthetic writer {NEW}" in page
    assert ("Photo ID seen" in page, "ike the specimens" in page) == (True, False)
