"""A mandate: for each band of amounts and each period, who may sign and how many of them must."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import combinations

from sigedge.counter.figures import LARGEST, STEP
from sigedge.errors import InvalidInputError
from sigedge.language import N_, _, ngettext
from sigedge.text import written_amount

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_FILLERS = re.compile(r"\b(to sign|must sign|signs?|signatures?|signator(y|ies)|of them|jointly$|the)\b")
_SURVIVOR = r" ?(or|/) ?(survivor(s|\(s\))?|s)"
_ONE = re.compile(
    rf"any|anyone|either|(either|anyone|any|any 1|e|a){_SURVIVOR}|self|sole|solely|single|singly|severally"
    r"|jointly (and|or) severally|(sole )?proprietor|individual|individually"
)
_FIRST = re.compile(f"(former|latter|f|l){_SURVIVOR}")  # only that one signs, for as long as they live
_ALL = re.compile(f"(all|joint|jointly)({_SURVIVOR})?|everyone|everybody")
_SOME = re.compile(r"(?:any )?([1-9]\d?)(?: ?(?:out of|of|/) ?(\d\d?))?", re.ASCII)
MOST_TERMS = 50
MOST_SIGNATORIES = 50
_CENT = Decimal("0.01")
_WORDS = {
    r"all": N_("all"),
    r"any one": N_("any one"),
    r"(?P<least>\d+) of (?P<listed>\d+)": N_("%(least)s of %(listed)s"),
    r"any amount": N_("any amount"),
    r"from (?P<first>\S+) until (?P<last>\S+)": N_("from %(first)s until %(last)s"),
    r"from (?P<day>\d+-\d+-\d+)": N_("from %(day)s"),
    r"until (?P<day>\S+)": N_("until %(day)s"),
    r"from (?P<amount>\S+)": N_("from %(amount)s"),
    r"up to (?P<amount>\S+)": N_("up to %(amount)s"),
    r"over (?P<amount>\S+)": N_("over %(amount)s"),
    r"under (?P<amount>\S+)": N_("under %(amount)s"),
}


def in_words(spelt: object) -> str:
    """A rule, band, period or scope in the screen's language. Slips and files record them in English."""

    def translated(part: str) -> str:
        for pattern, words in _WORDS.items():
            if found := re.fullmatch(pattern, part):
                return _(words, **found.groupdict())
        return part

    return "".join(map(translated, re.split("([,;] )", str(spelt))))


@dataclass(frozen=True)
class SigningRule:
    least: int | None  # None for all

    def needed(self, listed: int) -> int:
        """`listed` counts everybody on the mandate, whether or not they can still sign."""
        return listed if self.least is None else self.least

    def spelt(self, listed: int) -> str:
        return "all" if self.least is None else "any one" if self.least == 1 else f"{self.least} of {listed}"


ANY_ONE, ALL = SigningRule(1), SigningRule(None)


@lru_cache(maxsize=1000)
def parse_rule(text: str) -> tuple[SigningRule, int | None]:
    """The rule, and the number of signatories where it gives one."""
    words = re.findall(r"[^\s_.-]+", text.casefold())
    plain = " ".join(str(_NUMBERS.index(word) + 1) if word in _NUMBERS else word for word in words)
    plain = " ".join(_FILLERS.sub("", plain).split()) or plain
    if _ONE.fullmatch(plain):
        return ANY_ONE, None
    if _FIRST.fullmatch(plain):
        return ANY_ONE, 1
    if _ALL.fullmatch(plain) or plain == "both":
        return ALL, 2 if plain == "both" else None
    if some := _SOME.fullmatch(plain):
        return SigningRule(int(some[1])), int(some[2]) if some[2] else None
    raise InvalidInputError(
        _("%(typed)r is not a rule: write 'any one', 'all' or such as '2 of 3'", typed=text[:60])
    )


@dataclass(frozen=True, order=True, slots=True)
class AmountBand:
    """Both ends belong to it."""

    lowest: Decimal = Decimal(0)
    highest: Decimal = LARGEST

    def __post_init__(self) -> None:
        if self.lowest > self.highest:
            raise InvalidInputError("the band's lowest amount is above its highest")

    def __contains__(self, amount: Decimal) -> bool:
        return self.lowest <= amount <= self.highest

    def __str__(self) -> str:
        start = f"from {written_amount(self.lowest)}" if self.lowest else ""
        end = f"up to {written_amount(self.highest)}" if self.highest < LARGEST else ""
        start = start if self.above is None else f"over {written_amount(self.above)}"
        end = end if self.below is None else f"under {written_amount(self.below)}"
        return ", ".join(filter(None, (start, end))) or "any amount"

    @property
    def above(self) -> Decimal | None:
        """The round sum just before it begins, if there is one."""
        return self.lowest - STEP if self.lowest % _CENT == STEP else None

    @property
    def below(self) -> Decimal | None:
        """The round sum just after it ends, if there is one."""
        return self.highest + STEP if self.highest < LARGEST and not (self.highest + STEP) % _CENT else None

    def overlaps(self, other: "AmountBand") -> bool:
        return max(self.lowest, other.lowest) <= min(self.highest, other.highest)


@dataclass(frozen=True, order=True, slots=True)
class Period:
    """Both days belong to it."""

    starts: date = date.min
    ends: date = date.max

    def __post_init__(self) -> None:
        if self.starts > self.ends:
            raise InvalidInputError(
                _("it ends on %(ends)s, before it starts on %(starts)s", ends=self.ends, starts=self.starts)
            )

    def __contains__(self, day: date) -> bool:
        return self.starts <= day <= self.ends

    def __str__(self) -> str:
        start = f"from {self.starts}" if self.starts > date.min else ""
        return f"{start} until {self.ends}".strip() if self.ends < date.max else start

    def overlaps(self, other: "Period") -> bool:
        return max(self.starts, other.starts) <= min(self.ends, other.ends)


ALWAYS = Period()


@dataclass(frozen=True, slots=True)
class Signatory:
    person_id: str | None  # None once they are erased: their place stays, so that "all" gets no easier
    period: Period = ALWAYS


@dataclass(frozen=True, slots=True)
class Term:
    band: AmountBand
    period: Period
    rule: SigningRule
    signatories: tuple[Signatory, ...]

    @property
    def needed(self) -> int:
        return self.rule.needed(len(self.signatories))

    @property
    def spelt_rule(self) -> str:
        return self.rule.spelt(len(self.signatories))

    @property
    def scope(self) -> str:
        return "; ".join(filter(None, (str(self.band), str(self.period))))


@dataclass(frozen=True, slots=True)
class Mandate:
    """That of a closed account has no terms."""

    terms: tuple[Term, ...] = ()

    @property
    def person_ids(self) -> list[str]:
        return sorted({each.person_id for term in self.terms for each in term.signatories if each.person_id})

    def respelt(self, meant: Callable[[str], str]) -> "Mandate":
        """With each ID in the letter case that it is known by, unless that would list somebody twice."""
        ids = {each: meant(each) for each in self.person_ids}
        listed = ([ids[each.person_id] for each in term.signatories if each.person_id] for term in self.terms)
        if list(ids) == list(ids.values()) or any(len(set(own)) < len(own) for own in listed):
            return self
        terms = []
        for term in self.terms:
            signatories = (
                replace(each, person_id=each.person_id and ids[each.person_id]) for each in term.signatories
            )
            terms.append(
                replace(term, signatories=tuple(sorted(signatories, key=lambda each: each.person_id or "")))
            )
        return Mandate(tuple(terms))

    def term_for(self, amount: Decimal, day: date) -> Term | None:
        return next((term for term in self.terms if amount in term.band and day in term.period), None)

    def require_sound(self) -> None:
        """No amount may have two rules on one day, and every rule must have the people to meet it."""
        if len(self.terms) > MOST_TERMS or len(self.person_ids) > MOST_SIGNATORIES:
            raise InvalidInputError(
                _(
                    "it has over %(most)s bands or %(most2)s signatories",
                    most=MOST_TERMS,
                    most2=MOST_SIGNATORIES,
                )
            )
        for term in self.terms:
            ids = [each.person_id for each in term.signatories]
            if len(set(ids)) < len(ids):
                raise InvalidInputError(
                    _(
                        "in the band '%(band)s', a signatory is listed twice with different dates",
                        band=in_words(term.band),
                    )
                )
            if not 0 < term.needed <= len(ids):
                raise InvalidInputError(
                    _(
                        "in the band '%(band)s', %(needed)s must sign but it lists %(count)s",
                        band=in_words(term.band),
                        needed=term.needed,
                        count=len(ids),
                    )
                )
        for one, other in combinations(self.terms, 2):
            if one.band.overlaps(other.band) and one.period.overlaps(other.period):
                shared = written_amount(max(one.band.lowest, other.band.lowest))
                raise InvalidInputError(
                    _(
                        "its bands overlap: %(shared)s comes under both '%(spelt_rule)s' (%(scope)s) and "
                        "'%(spelt_rule2)s' (%(scope2)s)",
                        shared=shared,
                        spelt_rule=in_words(one.spelt_rule),
                        scope=in_words(one.scope),
                        spelt_rule2=in_words(other.spelt_rule),
                        scope2=in_words(other.scope),
                    )
                )

    def gaps(self, day: date) -> Iterator[AmountBand]:
        """The amounts that no term covers on that day. Less than a cent between bands is no gap."""
        start = Decimal(0)
        for band in sorted(term.band for term in self.terms if day in term.period):
            if band.lowest - start > _CENT:
                yield AmountBand(start, band.lowest - STEP)
            start = band.highest + STEP
        if start <= LARGEST:
            yield AmountBand(start)


@dataclass(frozen=True)
class MandateRow:
    """One row. `out_of` is the n of "k of n"."""

    signatory: Signatory
    rule: SigningRule
    out_of: int | None
    band: AmountBand
    period: Period
    has_lowest: bool = True


def draft(grants: Sequence[MandateRow]) -> Mandate:
    """Raises InvalidInputError where the rows disagree. Their order does not matter."""
    if len(grants) > MOST_TERMS * MOST_SIGNATORIES:
        raise InvalidInputError(
            _("it has over %(most)s bands or %(most2)s signatories", most=MOST_TERMS, most2=MOST_SIGNATORIES)
        )
    scopes = {(grant.band, grant.period) for grant in grants}
    alike = defaultdict(list)
    for grant in grants:
        alike[_narrowed(grant, scopes), grant.rule].append(grant)
    terms = [_term(band, rows) for (band, _), same in alike.items() for rows in _spells(same)]
    mandate = Mandate(tuple(sorted(terms, key=lambda term: (term.period, term.band))))
    mandate.require_sound()
    return mandate


def _narrowed(grant: MandateRow, scopes: set[tuple[AmountBand, Period]]) -> AmountBand:
    """An end that is left empty reaches as far as the next band."""
    band = grant.band
    others = [other for other, period in scopes if period.overlaps(grant.period)]
    below = [other.highest + STEP for other in others if other.highest < band.highest]
    if below and not grant.has_lowest:
        band = replace(band, lowest=max(below))
    above = [other.lowest - STEP for other in others if other.lowest > band.lowest]
    return replace(band, highest=min(above)) if above and band.highest == LARGEST else band


def _spells(grants: list[MandateRow]) -> Iterator[list[MandateRow]]:
    """Rows whose dates overlap are one term, and a later run of rows is its successor."""
    spell: list[MandateRow] = []
    ends = date.max
    for grant in sorted(grants, key=lambda grant: grant.period):
        if grant.period.starts > ends:
            yield spell
            spell = []
        ends = max(ends, grant.period.ends) if spell else grant.period.ends
        spell.append(grant)
    yield spell


def _term(band: AmountBand, grants: list[MandateRow]) -> Term:
    signatories = sorted({grant.signatory for grant in grants}, key=lambda each: each.person_id or "")
    for grant in grants:
        if grant.out_of not in (None, len(signatories)):
            meant = ngettext("%(num)d person", "%(num)d people", grant.out_of or 0)
            meant = _("one person, who signs alone,") if grant.out_of == 1 else meant
            raise InvalidInputError(
                _(
                    "in the band '%(band)s', the rule is for %(meant)s but it lists %(count)s",
                    band=in_words(band),
                    meant=meant,
                    count=len(signatories),
                )
            )
    period = Period(grants[0].period.starts, max(grant.period.ends for grant in grants))
    return Term(band, period, grants[0].rule, tuple(signatories))
