from datetime import date, timedelta

import numpy as np
import pytest

from sigedge import NoSignatureError, NotAllowedError
from sigedge.checks import service as check_service
from sigedge.counter import service, wording
from sigedge.counter.accounts import UnknownAccountError
from sigedge.counter.assessment import SlipFlag
from sigedge.counter.figures import SlipFigures
from sigedge.forms.layout import Area
from sigedge.imaging.ink import find_inks
from sigedge.synthetic import Writer
from support import letters, scenes
from support.bank import (
    CLERK,
    COLLEAGUE,
    STRANGER,
    SUPERVISOR,
    A,
    B,
    C,
    accept_all,
    check,
    counted,
    load,
    now,
    signature,
)


def test_the_band_decides_who_must_sign_and_what_is_missing_is_said(base):
    assert check(base, "200", B, amount="500.00").state == "clear"
    short = check(base, "200", B, amount="500.01", reference="R2", number=11)
    assert (short.state, wording.summary(short)) == ("not_met", f"Missing: Synthetic writer A ({A}).")
    assert counted(check(base, "200", A, B, amount="500.01", reference="R2", number=12)) == [A, B]
    assert now(base, short).state == "replaced"


def test_one_person_signing_twice_counts_once(base):
    twice = check(base, "300", A, A)
    assert [each.person_id for each in twice.checks] == [A, A]
    assert wording.summary(twice) == f"Missing: any 1 of Synthetic writer B ({B}), Synthetic writer C ({C})."


def test_a_signature_on_a_later_page_does_not_count_but_is_mentioned(base):
    pages = letters.tiff([signature(A), np.full((300, 600), 255, np.uint8), signature(B)])
    view = service.check_slip(base, CLERK, SlipFigures.of("300", "100", "R1"), pages)
    assert (counted(view), view.state, view.slip.other_marks) == ([A], "not_met", 1)


def test_one_person_under_two_ids_does_not_count_as_two(base):
    base.enrol("TWIN", [signature(A, n) for n in range(4, 8)])
    load(base, f"400,{A};TWIN,all")
    assert counted(check(base, "400", A, A)) == []
    once = check(base, "400", A, reference="R2", number=12)
    accept_all(base)
    assert len(counted(now(base, once))) == 1


def test_short_beside_long_signatures_that_paper_alone_takes_for_one(base):
    places = ((A, 620, 380), (B, 300, 880), (C, 380, 1250))
    picture = _side_by_side(*((signature(each), width, x, scenes.BLUE) for each, width, x in places))
    assert len(find_inks(picture)) < 3
    for seed in (5, 6):
        base.enrol(str(seed), Writer(seed).sign(0))
    load(base, f"400,{A};{B};{C};5;6,3 of 5")
    view = service.check_slip(base, CLERK, SlipFigures.of("400", "1", "R1"), picture)
    assert [each.person_id for each in view.checks if each.decision != "no_match"] == [A, B, C]


def test_a_rounded_signature_in_a_second_pen_is_not_lost_as_a_stamp(base):
    base.enrol("ROUND", [Writer(13).sign(number) for number in range(3)])
    load(base, f"400,{A};ROUND,all")
    picture = _side_by_side(
        (signature(A), 560, 320, scenes.BLUE), (Writer(13).sign(10), 300, 880, scenes.BLACK)
    )
    assert len(find_inks(picture)) == 1
    view = service.check_slip(base, CLERK, SlipFigures.of("400", "1", "R1"), picture)
    assert [each.person_id for each in view.checks if each.decision != "no_match"] == [A, "ROUND"]


def test_a_layout_leaves_out_the_writing_outside_its_areas(base):
    chance = np.random.default_rng(0)
    blank = scenes.form(chance)
    base.layouts.add("slip", scenes.scanned(blank, chance), [Area(21, 28, 79, 72)])
    signed = scenes.inked(
        scenes.signed(blank, signature(A)), scenes.cover_of(signature(B), 260, 140), scenes.BLACK, (140, 715)
    )
    view = service.check_slip(
        base, CLERK, SlipFigures.of("300", "1", "R1"), scenes.scanned(signed, chance), "slip"
    )
    assert [each.person_id for each in view.checks] == [A]


def test_a_strange_hand_goes_to_the_queue_only_where_a_signature_is_missing(base):
    assert check(base, "200", A, STRANGER).slip.other_marks == 1
    assert check_service.waiting(base) == []
    waiting = check(base, "200", A, STRANGER, amount="600", reference="R2", number=11)
    assert waiting.state == "waiting"
    assert [(each.person_id, each.decision) for each in check_service.waiting(base)] == [(B, "no_match")]
    service.refuse_slip(base, CLERK, waiting.slip.key, "Not the customer's hand")
    assert check_service.waiting(base) == []


def test_blank_paper_and_an_unknown_account_record_nothing(base):
    with pytest.raises(NoSignatureError):
        service.check_slip(base, CLERK, SlipFigures.of("100", "1", "R1"), np.full((300, 600), 255, np.uint8))
    with pytest.raises(UnknownAccountError):
        check(base, "0100", A)
    assert service.undecided_slips(base) == []


@pytest.mark.parametrize(
    ("bar", "act"),
    [
        ("suspended", lambda base: base.suspend(B)),
        ("suspended", lambda base: service.suspend_signatory(base, SUPERVISOR, "200", B)),
        ("expired", lambda base: load(base, f"200,{A},all", f"200,{B},all,,,,,2020-01-01")),
        ("not yet in force", lambda base: load(base, f"200,{A},all", f"200,{B},all,,,2999-01-01")),
        ("disputed", lambda base: _enrolled_elsewhere(base, B)),
        ("erased", lambda base: base.erase(B)),
    ],
)
def test_a_barred_signatory_never_counts_and_is_still_needed(base, bar, act):
    before = check(base, "200", A, B, amount="600")
    assert before.state == "clear"
    act(base)
    accept_all(base)
    after = now(base, before)
    assert (after.state, [line.ineligibility for line in after.assessment.count.lines]) == (
        "not_met",
        [None, bar],
    )
    with pytest.raises(NotAllowedError, match="not met"):
        service.pass_slip(base, SUPERVISOR.approved_by(CLERK), before.slip.key, list(SlipFlag), "They insist")


def test_nobody_can_vouch_for_a_barred_signatory(base):
    load(base, "400,NEW,any")
    key = service.enter_unsigned(base, CLERK, SlipFigures.of("400", "1", "R1")).slip.key
    with pytest.raises(NotAllowedError, match="even by override: not enrolled"):
        service.vouch(base, SUPERVISOR, key, "NEW", "Passport")


def test_a_closed_or_lapsed_mandate_meets_nothing(base):
    view = check(base, "100", A)
    load(base, f"100,{A},any,,,,2020-01-01")
    assert wording.summary(now(base, view)) == "No rule of the mandate covers this amount today."
    service.close_account(base, SUPERVISOR, "100")
    assert (now(base, view).state, wording.summary(now(base, view))) == (
        "not_met",
        "The account is closed.",
    )


def test_a_clock_that_falls_behind_revives_nobody_and_is_flagged(base, days_later):
    soon = date.today() + timedelta(5)
    days_later(10)
    load(base, f"400,{A},any,,,,,{soon}", f"400,{B},any")
    days_later(1)
    assert check(base, "400", A).assessment.count.lines[0].ineligibility == "expired"
    flagged = check(base, "400", B, reference="R2")
    assert (flagged.state, flagged.assessment.flags) == ("flagged", (SlipFlag.CLOCK,))
    with pytest.raises(NotAllowedError, match="clock"):
        service.pass_slip(base, CLERK.approved_by(COLLEAGUE), flagged.slip.key)
    assert check(base, "100", A, number=11).state == "clear"  # it has no dates


def _side_by_side(*signatures):
    paper = scenes.blank((1500, 400))
    for picture, width, x, pen in signatures:
        paper = scenes.inked(paper, scenes.cover_of(scenes.cropped(picture), width, 260), pen, (x, 200))
    return scenes.scanned(paper, np.random.default_rng(0))


def _enrolled_elsewhere(base, person_id):
    with base.changing() as changes:
        changes.add_person(person_id, None)
