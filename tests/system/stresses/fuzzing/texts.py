"""What staff type: dates, times, amounts, rules, areas, IDs and codes."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

from sigedge import text
from sigedge.counter.amounts import DecimalMark, parse_amount
from sigedge.counter.rules import parse_rule
from sigedge.forms.layout import Area
from sigedge.importing import dates
from sigedge.sync import codes
from system.stresses.fuzzing import odd
from system.stresses.fuzzing.harness import Case

_DATES = ["2027-03-25", "25/03/27", "Thu, 25th of March 2027 at 9:30 am", "Mar 25, 2027", "20270325T0930"]
_AMOUNTS = ["1,250.50", "EUR 1.250,50", "₹ 12,50,000/-", "١٢٥٠٫٥", "999999999999999.999"]
_PARSERS: list[tuple[Callable[[str], object], list[str]]] = [
    (dates.read_date, _DATES),
    (partial(dates.read_date, order=dates.DateOrder.MONTH_FIRST), _DATES),
    (lambda each: dates.order_of([each, dates.time_in(each)]), _DATES),
    (dates.read_time, ["09:30", "2.30 p.m.", "9h30 to 11h30", "0930 hrs"]),
    (parse_amount, _AMOUNTS),
    (partial(parse_amount, mark=DecimalMark.COMMA), _AMOUNTS),
    (parse_rule, ["any one", "two out of three to sign", "2/3", "jointly"]),
    (Area.parse, ["55,60,97,92", "0%, 0.5%, 100%, 1e2"]),
    (lambda each: text.folded_words(text.clean_id(each)), ["0042", "Zoë ۴۲"]),
    (codes.tidied, ["ABCD-EFGH-2345"]),
]


def cases(folder: Path, chance: Random, rounds: int) -> Iterator[Case]:
    for _ in range(rounds):
        for parse, examples in _PARSERS:
            yield (typed := odd.text(chance.choice(examples), chance)), partial(parse, typed)
