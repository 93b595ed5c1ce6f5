"""What the reports say, and seeded sequences of staff actions against a plain model of the day's figures."""

import html
import random
import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import pytest

from sigedge.checks import service as check_service
from sigedge.checks.records import Ruling
from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag
from sigedge.counter.figures import SlipFigures
from sigedge.errors import InvalidInputError, NotAllowedError
from support.backups import ADMIN
from support.bank import CLERK, COLLEAGUE, STRANGER, SUPERVISOR, A, B, check, exported, load, slip

DAY = "/staff/counter/day"
LABELS = {"passed": "Passed", "refused": "Refused", "voided": "Voided", "undecided": "Undecided"}


def today(base):
    return service.chosen_period(base).ends


def everywhere(base, client, view):
    """The slip's page, and the day in each of its forms."""
    page = " ".join(
        html.unescape(re.sub("<.*?>", "", client.get(f"/staff/counter/slips/{view.slip.key}").text)).split()
    )
    return [page, *(str(exported(base, form)) for form in ("pdf", "xlsx", "csv"))]


def test_every_override_shows_what_the_device_said_who_overrode_it_and_why(base, staff):
    view = check(base, "200", STRANGER, amount="600")
    [doubted] = view.checks
    check_service.rule(base, SUPERVISOR, doubted.key, Ruling.ACCEPTED, "Injured hand")
    absent = ({A, B} - {doubted.person_id}).pop()
    vouched = service.vouch(base, SUPERVISOR, view.slip.key, absent, "Telephoned").checks_of(absent)[0]
    service.pass_slip(base, CLERK.approved_by(COLLEAGUE), view.slip.key)
    check_service.rule(base, ADMIN, vouched.key, Ruling.REJECTED, "Denies the call")
    said = f"The result was “{doubted.decision.replace('_', ' ')}”."
    facts = [
        said,
        "Accepted",
        "supervisor1",
        "Injured hand",
        "Confirmed",
        "Telephoned",
        "admin1",
        "Denies the call",
    ]
    for text in everywhere(base, staff(), view):
        assert [fact for fact in facts if fact not in text] == []


def test_open_slips_are_carried_over_and_deciding_them_leaves_yesterday_alone(base, staff, days_later):
    waiting, passed = check(base, "100", A, amount="7"), check(base, "200", B, amount="30")
    service.pass_slip(base, CLERK, passed.slip.key)
    yesterday, signed = today(base), exported(base, "xlsx")
    days_later(40)
    assert [(each["amount"], each["state"]) for each in exported(base, "csv")] == [("7.00", "undecided")]
    service.pass_slip(base, CLERK, service.undecided_slips(base)[0].slip.key)
    check_service.rule(base, SUPERVISOR, passed.checks[0].key, Ruling.REJECTED, "The customer denies it")
    assert exported(base, "xlsx", last=yesterday) == signed
    assert re.search(
        "Passed 1 for 7.00.*Signed off.*Passed earlier, rejected since.*The customer denies it",
        exported(base, "pdf"),
    )
    clerk = staff()
    listed = clerk.get(DAY, date=str(yesterday), undecided=1).text
    assert (waiting.slip.key in listed, passed.slip.key in listed) == (True, False)
    assert "No slip is undecided" in clerk.get(DAY, undecided=1).text
    both = clerk.post(f"{DAY}/csv", since=str(yesterday), date=str(today(base)))
    assert [line.split(",")[1] for line in both.text.splitlines()] == [
        "day",
        str(today(base)),
        str(yesterday),
    ]


def test_the_csv_has_the_documented_columns_and_no_formula(base):
    service.enter_unsigned(base, CLERK, SlipFigures.of("100", "1,234.5", "=1+1"))
    [row] = exported(base, "csv")
    manual = (
        (Path(__file__).parents[2] / "docs/counter.md")
        .read_text()
        .partition("### CSV")[2]
        .partition("\n## ")[0]
    )
    documented = [
        name for line in re.findall(r"(?m)^\| (`.*?) \|", manual) for name in re.findall(r"\w+", line)
    ]
    assert (list(row), row["reference"], row["amount"]) == (documented, "'=1+1", "1234.50")


class Branch:
    """Does random things, and keeps its own account of each slip: its amount, and its state by day."""

    def __init__(self, base, seed):
        self.base, self.chance, self.amounts, self.states = base, random.Random(seed), {}, {}
        self.people = {}  # by slip: whoever overrode something on it, and why
        self.done = Counter()

    def act(self):
        acts = (
            [self.check] * 3
            + [self.rule, self.vouch, self.pass_] * 2
            + [self.refuse, self.void, self.correct, self.remandate]
        )
        act = self.chance.choice(acts if self.amounts else [self.check])
        with suppress(InvalidInputError, NotAllowedError):
            act()
            self.done[act.__name__] += 1

    def figures(self):
        amount = self.chance.choice(["45", "450.50", "600", "2500"])
        return SlipFigures.of(self.chance.choice(["100", "200"]), amount, str(self.chance.randrange(6)))

    def one(self, state="undecided"):
        """Usually one in that state."""
        keys = [key for key, states in self.states.items() if states[max(states)] == state]
        return service.slip(
            self.base, self.chance.choice(keys if keys and self.chance.random() < 0.9 else list(self.states))
        )

    def becomes(self, key, state):
        self.states.setdefault(key, {})[today(self.base)] = state

    def begins(self, view):
        for other in view.recaptures:
            if self.states[other.key][max(self.states[other.key])] == "undecided":
                self.becomes(other.key, "replaced")
        self.amounts[view.slip.key] = view.slip.amount
        self.becomes(view.slip.key, "undecided")

    def check(self):
        if signer := self.chance.choice([A, A, B, STRANGER, None]):
            picture = slip(signer, number=self.chance.randrange(10, 14))
            return self.begins(service.check_slip(self.base, CLERK, self.figures(), picture))
        return self.begins(service.enter_unsigned(self.base, CLERK, self.figures()))

    def correct(self):
        self.begins(service.correct_slip(self.base, CLERK, self.one().slip.key, self.figures()))

    def rule(self):
        view, by = (
            self.one(self.chance.choice(["undecided", "passed"])),
            self.chance.choice([CLERK, SUPERVISOR]),
        )
        for each in view.checks[:1]:
            ruling, why = (
                self.chance.choice([Ruling.ACCEPTED, Ruling.ACCEPTED, Ruling.REJECTED]),
                self.reason(),
            )
            check_service.rule(self.base, by, each.key, ruling, why)
            self.people.setdefault(view.slip.key, []).append(f"by {by.name}: {why}")

    def vouch(self):
        key, why = self.one().slip.key, self.reason()
        service.vouch(self.base, SUPERVISOR, key, self.chance.choice([A, A, B]), why)
        self.people.setdefault(key, []).append(f"by supervisor1: {why}")

    def pass_(self):
        by = self.chance.choice([CLERK, CLERK.approved_by(COLLEAGUE), *[CLERK.approved_by(SUPERVISOR)] * 3])
        met = [each for each in service.undecided_slips(self.base) if each.assessment.is_met]
        key = min(met, key=lambda each: list(self.states).index(each.slip.key), default=self.one()).slip.key
        service.pass_slip(self.base, by, key, list(SlipFlag), self.reason())
        self.becomes(key, "passed")

    def refuse(self):
        self.becomes(service.refuse_slip(self.base, CLERK, self.one().slip.key, "No").slip.key, "refused")

    def void(self):
        self.becomes(
            service.void_slip(self.base, SUPERVISOR, self.one("passed").slip.key, "No").slip.key, "voided"
        )

    def remandate(self):
        load(self.base, f"200,{A};{B},{self.chance.choice(['any', 'all'])}")
        service.suspend_signatory(self.base, SUPERVISOR, "200", B, self.chance.random() < 0.3)

    def reason(self):
        return f"reason{self.chance.randrange(10**6)}"

    def totals(self, day):
        ended = {key: max(states) for key, states in self.states.items()}
        listed = [
            (self.states[key][last], self.amounts[key])
            for key, last in ended.items()
            if last == day or self.states[key][last] == "undecided"
        ]
        return _summed(listed)


def _summed(rows):
    return {
        state: (len(own := [amount for each, amount in rows if each == state]), sum(own)) for state in LABELS
    }


def _figures(pattern, text):
    found = {state: re.search(pattern.format(label), text) for state, label in LABELS.items()}
    return {
        state: (int(each["slips"]), Decimal(each["sum"].replace(",", ""))) if each else (0, 0)
        for state, each in found.items()
    }


def _reports(base, day):
    printed = re.sub(r"Time of this report \S+ \S+", "", exported(base, "pdf", last=day))
    return printed, exported(base, "xlsx", last=day), exported(base, "csv", last=day)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_staff_do_the_counts_agree_and_a_past_day_never_changes(base, staff, days_later, seed):
    branch, signed = Branch(base, seed), {}
    for later in range(3):
        days_later(later)
        for _ in range(16):
            branch.act()
        day = today(base)
        printed, sheets, records = signed[day] = _reports(base, day)
        states = {label: state for state, label in LABELS.items()}
        for found in (
            _figures(r"<b>(?P<sum>[\d,.]+)</b>{}: (?P<slips>\d+)", staff().get(DAY).text),
            _figures(r"{} (?P<slips>\d+) for (?P<sum>[\d,.]+)", printed),
            {states[label]: (slips, Decimal(str(total))) for _, label, slips, total in sheets["Totals"][1:5]},
            _summed([(states.get(row[4]), Decimal(str(row[3]))) for row in sheets["Slips"][1:]]),
            _summed([(each["state"], Decimal(each["amount"])) for each in records]),
        ):
            assert found == branch.totals(day)
        for record in records:
            for named in branch.people.get(record["slip"], []):
                assert (named in record["overrides"], named.split()[-1] in printed) == (True, True)
            if record["state"] == "passed" and service.slip(base, record["slip"]).assessment.is_override:
                assert record["approved_by"]
    assert min(branch.done[act] for act in ("check", "pass_", "vouch")) > 0

    days_later(
        3
    )  # every state can be left: nothing stays open or passed, and any reference can still be paid
    for key in branch.states:
        if (view := service.slip(base, key)).state == "passed":
            service.void_slip(base, SUPERVISOR, key, "Audit")
        elif not view.slip.outcome:
            service.refuse_slip(base, CLERK, key, "Closing")
    assert (service.undecided_slips(base), check_service.waiting(base)) == ([], [])
    for reference in range(6):
        key = service.enter_unsigned(base, CLERK, SlipFigures.of("100", "1", str(reference))).slip.key
        service.vouch(base, SUPERVISOR, key, A, "Passport")
        assert (
            service.pass_slip(base, CLERK.approved_by(SUPERVISOR), key, list(SlipFlag), "Seen").state
            == "passed"
        )
    assert {day: _reports(base, day) for day in signed} == signed
