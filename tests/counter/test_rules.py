"""Seeded properties of mandates and of counting, against plain restatements of the rules."""

import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest

from sigedge import InvalidInputError
from sigedge.counter.assessment import Ineligibility, SignatureStatus, count_signatures
from sigedge.counter.figures import LARGEST, STEP
from sigedge.counter.mandate_rows import grants_in, rows_of
from sigedge.counter.mandates import (
    ALL,
    ALWAYS,
    ANY_ONE,
    AmountBand,
    MandateRow,
    Period,
    Signatory,
    SigningRule,
    Term,
    draft,
    parse_rule,
)

TODAY = date(2030, 6, 15)
DAYS = [TODAY + timedelta(days) for days in range(-2, 3)]
PEOPLE = list("abcdef")
EDGES = [Decimal(edge) for edge in (100, 200, 300)]
AMOUNTS = [STEP, LARGEST, *(edge + step for edge in EDGES for step in (-STEP, 0, STEP, 50))]


def period(chance):
    return (
        Period(*sorted(chance.choices([date.min, *DAYS, date.max], k=2))) if chance.random() < 0.4 else ALWAYS
    )


def cases(seed):
    chance = random.Random(seed)
    for _ in range(1500):
        ids = chance.sample(PEOPLE, chance.randint(1, 5))
        rule = chance.choice([ANY_ONE, ALL, SigningRule(chance.randint(1, len(ids)))])
        term = Term(AmountBand(), ALWAYS, rule, tuple(Signatory(each, period(chance)) for each in ids))
        signatures = [
            (chance.choice(PEOPLE), chance.choice(list(SignatureStatus)))
            for _ in range(chance.randint(0, 14))
        ]
        bars = {each: chance.choice(list(Ineligibility)) for each in PEOPLE if chance.random() < 0.15}
        yield chance, term, signatures, bars


def test_a_term_is_met_just_when_enough_different_people_in_good_standing_have_signed():
    met = 0
    for _, term, signatures, bars in cases(0):
        able = {
            each.person_id for each in term.signatories if each.period.starts <= TODAY <= each.period.ends
        }
        good = {
            who for who, how in signatures if how in (SignatureStatus.MATCHED, SignatureStatus.ACCEPTED)
        } & able - bars.keys()
        tally = count_signatures(term, signatures, bars, TODAY)
        assert tally.missing == max(0, (term.rule.least or len(term.signatories)) - len(good))
        met += not tally.missing
    assert 200 < met < 1300


def test_order_and_signing_again_change_nothing():
    for chance, term, signatures, bars in cases(1):
        again = chance.sample(signatures * 2, 2 * len(signatures))
        assert count_signatures(term, again, bars, TODAY) == count_signatures(term, signatures, bars, TODAY)


def test_barring_erasing_or_expiring_somebody_never_makes_a_term_easier():
    for _, term, signatures, bars in cases(2):
        first, *others = term.signatories
        erased, expired = (
            replace(term, signatories=(each, *others))
            for each in (Signatory(None), replace(first, period=Period(ends=TODAY - timedelta(1))))
        )
        for after in (
            count_signatures(term, signatures, {**bars, first.person_id: Ineligibility.SUSPENDED}, TODAY),
            count_signatures(erased, signatures, bars, TODAY),
            count_signatures(expired, signatures, bars, TODAY),
        ):
            assert after.missing >= count_signatures(term, signatures, bars, TODAY).missing
            assert not after.lines[0].counts
            assert after.missing or term.rule != ALL


def test_a_term_rests_on_an_override_just_when_matches_alone_would_not_meet_it():
    for _, term, signatures, bars in cases(3):
        tally = count_signatures(term, signatures, bars, TODAY)
        alone = count_signatures(
            term, [each for each in signatures if each[1] == SignatureStatus.MATCHED], bars, TODAY
        )
        assert tally.rests_on_override == (not tally.missing and alone.missing > 0)


def drafts(seed):
    chance = random.Random(seed)
    for _ in range(800):
        grants = []
        for _ in range(chance.randint(1, 3)):
            lowest = chance.choice([0, *EDGES, *(edge + STEP for edge in EDGES)])
            highest = chance.choice([each for each in (*EDGES, EDGES[1] - STEP, LARGEST) if each >= lowest])
            band, when, rule = (
                AmountBand(Decimal(lowest), highest),
                period(chance),
                chance.choice([ANY_ONE, ALL, SigningRule(2)]),
            )
            if when.starts == date.max or when.ends == date.min:
                when = ALWAYS
            grants += [
                MandateRow(Signatory(each, when), rule, None, band, when, bool(lowest))
                for each in chance.sample(PEOPLE, 2)
            ]
        try:
            yield chance, grants, draft(grants)
        except InvalidInputError:
            continue


def test_a_drafted_mandate_has_one_rule_at_most_and_grants_no_more_than_its_rows():
    several = 0
    for _, grants, mandate in drafts(4):
        several += len(mandate.terms) > 1
        for day in DAYS:
            gaps = list(mandate.gaps(day))
            for amount in AMOUNTS:
                terms = [term for term in mandate.terms if amount in term.band and day in term.period]
                assert len(terms) + any(amount in gap for gap in gaps) <= 1
                assert terms or amount % 1 or any(amount in gap for gap in gaps) or amount in EDGES
                rows = {
                    (row.rule, row.signatory) for row in grants if amount in row.band and day in row.period
                }
                assert {
                    (term.rule, each) for term in terms for each in term.signatories if day in each.period
                } <= rows
    assert several > 100


def test_rows_in_any_order_or_written_out_again_give_the_same_mandate():
    for chance, grants, mandate in drafts(5):
        assert draft(chance.sample(grants, len(grants))) == mandate
        assert draft([grant for row in rows_of(mandate) for grant in grants_in(row)]) == mandate


@pytest.mark.parametrize(
    ("rule", "spellings"),
    [
        (
            (ANY_ONE, None),
            ["any one", "ANY", "Any 1 to sign", "either or survivor", "1", "sole signatory", "any_one"],
        ),
        ((ALL, None), ["all", "All to sign", "jointly", "all signatories jointly"]),
        (
            (ANY_ONE, None),
            ["Self", "Either or Survivor", "E or S", "E/S", "Any one or survivor(s)", "Proprietor"],
        ),
        ((ANY_ONE, None), ["Anyone or survivors", "jointly and severally"]),
        ((ANY_ONE, 1), ["Former or survivor", "Latter or Survivor", "F/S"]),
        ((ALL, None), ["Jointly or survivor", "Joint"]),
        ((ALL, 2), ["both", "Both must sign"]),
        ((SigningRule(2), 3), ["2 of 3", "any two of the three", "2/3", "2-of-3", "2 out of 3"]),
        ((SigningRule(2), None), ["any two", "two signatures", "any two jointly"]),
    ],
)
def test_rules_as_banks_write_them(rule, spellings):
    assert {parse_rule(text) for text in spellings} == {rule}


@pytest.mark.parametrize("text", ["0", "0 of 3", "none", "most", "A and B", "any one director", "2027-02-03"])
def test_no_rule_is_guessed(text):
    with pytest.raises(InvalidInputError, match="is not a rule"):
        parse_rule(text)
