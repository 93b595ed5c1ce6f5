"""The columns in which mandates are written, and what one row of them grants."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache

from sigedge.counter.figures import LARGEST, STEP, DecimalMark, parse_amount
from sigedge.counter.mandates import AmountBand, Mandate, MandateRow, Period, Signatory, parse_rule
from sigedge.errors import InvalidInputError
from sigedge.language import N_
from sigedge.spreadsheets.dates import DateOrder, read_date
from sigedge.spreadsheets.headings import Column
from sigedge.text import clean_id, written_amount

_WHO, _SUM = "(signatory|signatories|signer|customer|person|member|holder)", "(amount|amt|band)"
ACCOUNT = Column("Account", "(account|acct|acc|ac)(no|nr|number|id)?", "iban", required=True, is_code=True)
SIGNATORY = Column(
    "Signatory", f"{_WHO}(ids?|no|number)|ids?|cif", "signatories|signers?", required=True, is_code=True
)
RULE = Column("Rule", "(signing|mandate)rule|mandate(type)?|modeofoperation|mustsign", required=True)
LOWEST = Column("From amount", f"{_SUM}(from|min)|(from|min|minimum|lowest){_SUM}|lowerlimit|min|minimum")
ABOVE = Column(N_("Above"), f"{_SUM}?(above|over){_SUM}?")
HIGHEST = Column("Up to", f"{_SUM}(upto|to|max|limit)|(upto|to|max|maximum|highest){_SUM}|(upper)?limit|max")
BELOW = Column(N_("Below"), f"{_SUM}?(below|under){_SUM}?")
STARTS = Column("Start", "(mandate)?starts?(date|on)?|(valid|effective|date)from|(from|effective)date")
ENDS = Column("End", "(mandate)?(ends?|expiry|expires)(date|on)?|(valid|effective|date)?until|validto|todate")
JOINS = Column(N_("Signatory from"), f"{_WHO}(valid)?(from|since|starts?)(date)?")
LEAVES = Column(N_("Signatory until"), f"{_WHO}(valid)?(until|to|ends?|expiry|expires)(date)?")
AMOUNTS, DATES = (LOWEST, ABOVE, HIGHEST, BELOW), (STARTS, ENDS, JOINS, LEAVES)
COLUMNS = (SIGNATORY, RULE, *AMOUNTS, *DATES)
_OPEN = re.compile(r"[-–—]*|n/?a|none|open|no ?limit|unlimited|and (above|over)", re.IGNORECASE)
_OVER, _UNDER = (re.compile(f"^({words})", re.IGNORECASE) for words in ("over|above|>", "under|below|<"))


def grants_in(
    cells: Mapping[Column, str], order: DateOrder | None = None, mark: DecimalMark | None = None
) -> list[MandateRow]:
    """One for each ID in the row. Raises InvalidInputError."""
    if not (ids := [clean_id(each) for each in re.split(r"[;,|\n]", cells[SIGNATORY]) if each.strip()]):
        raise InvalidInputError("it names no signatory")
    if not cells[RULE]:
        raise InvalidInputError("it has no rule: repeat the rule and its band on each signatory's row")
    rule, out_of = parse_rule(cells[RULE])
    band, has_lowest = _band(mark, *(cells.get(column, "") for column in AMOUNTS))
    period, own = _periods(order, *(cells.get(column, "") for column in DATES))
    return [MandateRow(Signatory(each, own), rule, out_of, band, period, has_lowest) for each in ids]


def rows_of(mandate: Mandate) -> Iterator[dict[Column, str]]:
    """Rows that draft the same mandate again. An erased signatory has one of their own, with no ID."""
    for term in mandate.terms:
        shared = {RULE: term.spelt_rule, **_bounds(term.band), **_days(term.period, STARTS, ENDS)}
        alike = defaultdict(list)
        for each in term.signatories:
            alike[each.period, each.person_id is None].append(each.person_id or "")
        for (period, _), ids in alike.items():
            own = _days(period, JOINS, LEAVES) if period != term.period else {}
            yield {SIGNATORY: "; ".join(filter(None, ids)), **shared, **own}


@lru_cache(maxsize=1000)  # a bank has few bands and rules, on many rows
def _band(
    mark: DecimalMark | None, lowest: str, above: str, highest: str, below: str
) -> tuple[AmountBand, bool]:
    """And whether its lower end is given."""
    starts = [_bound(text, mark, _OVER, STEP, is_beyond) for text, is_beyond in _given(lowest, above)]
    ends = [_bound(text, mark, _UNDER, -STEP, is_beyond) for text, is_beyond in _given(highest, below)]
    return AmountBand(max(starts, default=Decimal(0)), min(ends, default=LARGEST)), bool(starts)


def _given(within: str, beyond: str) -> list[tuple[str, bool]]:
    return [each for each in ((within, False), (beyond, True)) if not _OPEN.fullmatch(each[0])]


@lru_cache(maxsize=1000)
def _periods(order: DateOrder | None, *texts: str) -> tuple[Period, Period]:
    """The row's, and within it the signatory's own."""
    starts, ends, joins, leaves = (
        otherwise if _OPEN.fullmatch(text) else read_date(text, order)
        for text, otherwise in zip(texts, (date.min, date.max) * 2, strict=True)
    )
    return Period(starts, ends), Period(max(starts, joins), min(ends, leaves))


def _bound(
    text: str, mark: DecimalMark | None, beyond: re.Pattern[str], step: Decimal, is_beyond: bool
) -> Decimal:
    """The amount itself is left out of the band where the cell or its heading says so."""
    figures, words = beyond.subn("", text)
    return parse_amount(figures, mark) + (step if words or is_beyond else 0)


def _bounds(band: AmountBand) -> dict[Column, str]:
    lowest = written_amount(band.lowest) if band.above is None else f"over {written_amount(band.above)}"
    highest = written_amount(band.highest) if band.below is None else f"under {written_amount(band.below)}"
    return {LOWEST: lowest, HIGHEST: highest if band.highest < LARGEST else ""}


def _days(period: Period, starts: Column, ends: Column) -> dict[Column, str]:
    days = {starts: period.starts, ends: period.ends}
    return {column: day.isoformat() for column, day in days.items() if date.min < day < date.max}
