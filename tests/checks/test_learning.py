from datetime import date, timedelta

import pytest

from sigedge import NotAllowedError, settings
from sigedge.audit import chain
from sigedge.checks import service
from sigedge.checks.records import Ruling
from sigedge.errors import StaleError
from sigedge.roles import Role, Staff
from sigedge.store import clock
from support.fleet import ADMIN, appoint, sync
from support.writers import old_picture, picture

OPERATOR, SUPERVISOR = Staff("operator1", Role.OPERATOR), Staff("supervisor1", Role.SUPERVISOR)
CHANGED, STEADY = 8, 2


def origins(base, person_id="7"):
    return [each.origin for each in base.specimens(person_id)]


def doubt(base, number=1):
    """Of the first signatures from that number on, one that is doubted."""
    doubted = (picture(CHANGED, n) for n in range(number, number + 9))
    return service.check(
        base, OPERATOR, next(p for p in doubted if base.verify("7", p).decision == "review"), "7"
    )


@pytest.fixture
def changed(base):
    base.enrol("7", old_picture(CHANGED))
    yield base
    assert list(chain.faults(base.store)) == []


@pytest.mark.parametrize(
    ("reason", "on_proof", "is_kept"),
    [("Photo ID seen", False, True), ("Passport", True, True), ("Like the specimens", False, False)],
)
def test_a_doubt_is_kept_only_on_proof_of_who_signed(changed, reason, on_proof, is_kept):
    check = doubt(changed)
    assert not service.learn(changed)
    service.rule(changed, OPERATOR, check.key, Ruling.ACCEPTED, reason, on_proof=on_proof)
    assert origins(changed) == ["enrolled", *["vouched"] * is_kept]


@pytest.mark.parametrize("ruling", list(Ruling))
def test_it_is_withdrawn_when_the_proof_no_longer_stands_and_kept_when_it_does_again(changed, ruling):
    key = doubt(changed).key
    service.rule(changed, OPERATOR, key, Ruling.ACCEPTED, "Photo ID seen")
    service.rule(changed, SUPERVISOR, key, ruling, "The card was not shown after all")
    assert origins(changed) == ["enrolled"]
    service.rule(changed, SUPERVISOR, key, Ruling.ACCEPTED, "Known to staff")
    assert origins(changed) == ["enrolled", "vouched"]


def test_the_public_screen_keeps_a_sure_match_unless_learning_is_off(base):
    base.enrol("7", [picture(STEADY, n) for n in range(3)])
    settings.change(base, ADMIN, {"learning": "off"})
    service.check_unattended(base, picture(STEADY, 10), None, service.record)
    settings.change(base, ADMIN, {"learning": "on"})
    assert not service.learn(base)
    check = service.check_unattended(base, picture(STEADY, 11), None, service.record)
    assert [(each.origin, each.signed_on) for each in base.specimens("7")[3:]] == [("matched", date.today())]
    service.rule(base, SUPERVISOR, check.key, Ruling.REJECTED, "Somebody else was seen to sign")
    assert origins(base) == ["enrolled"] * 3


def test_a_rejection_on_another_device_withdraws_it_everywhere(trio, stick):
    a, b, _ = trio
    a.enrol("7", old_picture(CHANGED))
    key = doubt(a).key
    sync(stick, a, b)
    service.rule(a, OPERATOR, key, Ruling.ACCEPTED, "Photo ID seen")
    sync(stick, a)
    for _ in range(9):  # so that the rejection is the later ruling, though B has not heard of the other
        b.set_note("7", None)
    service.rule(b, SUPERVISOR, key, Ruling.REJECTED, "No other proof")
    sync(stick, b, a)
    assert origins(a) == origins(b) == ["enrolled"]


def test_for_a_signatory_an_operator_only_proposes(changed, monkeypatch):
    appoint(changed, "100", "7")
    first, second = doubt(changed), doubt(changed, 20)
    for check in (first, second):
        service.rule(changed, OPERATOR, check.key, Ruling.ACCEPTED, "Photo ID seen")
    service.learn(changed)
    assert origins(changed) == ["enrolled"]
    assert [each.key for each in service.proposals(changed)] == [first.key, second.key]
    with pytest.raises(NotAllowedError):
        service.confirm_proposals(changed, OPERATOR, [first.key])
    service.decline_proposals(changed, SUPERVISOR, [second.key])
    with pytest.raises(StaleError):
        service.confirm_proposals(changed, SUPERVISOR, [first.key, second.key])
    tomorrow = clock.now() + timedelta(1)
    monkeypatch.setattr(clock, "now", lambda: tomorrow)
    assert service.confirm_proposals(changed, SUPERVISOR, [first.key]) == 1
    assert (changed.specimens("7")[1].signed_on, service.proposals(changed)) == (date.today(), [])


def test_the_commands_vouch_confirm_and_show_where_a_specimen_came_from(changed, run, run_json):
    appoint(changed, "100", "7")
    run("review", "rule", key := doubt(changed).key, "accept", "--reason", "Passport", "--on-proof")
    assert [each["key"] for each in run_json("review", "proposals")] == [key]
    assert run_json("review", "proposals", "--confirm", key) == []
    assert [(each["origin"], each["signed_on"]) for each in run_json("specimens", "7")] == [
        ("enrolled", None),
        ("vouched", str(date.today())),
    ]


def test_the_command_offers_a_signature_from_old_paper(changed, run, run_json, tmp_path):
    (file := tmp_path / "slip.png").write_bytes(picture(CHANGED, 1))
    [answer] = run_json("retain", "7", file, "--vouched", "--signed-on", "2020-02-29")
    assert (answer["reason_code"], changed.specimens("7")[1].signed_on) == ("kept_vouched", date(2020, 2, 29))
    assert run("retain", "7", file, "--vouched").output.startswith("Not kept.")
