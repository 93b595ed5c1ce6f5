"""Odd values, and ways to spoil good ones."""

from random import Random
from typing import Any

_NUMBERS = [
    "0",
    "-1",
    "1e999",
    "nan",
    "inf",
    "1.5",
    "1,000",
    "²",
    "٣",
    "½",
    "2147483648",
    "9" * 20,
    "9" * 5000,
]
_DAYS = ["9999-12-31", "0001-01-01", "1900-01-01", "2027-02-30", "31/12/9999 23:59", "1/2/27", "24:00"]
_MARKS = [
    "",
    " ",
    "\0",
    "\n",
    "\r",
    '"',
    "'",
    "\\",
    "%s",
    "%(a)s",
    "{0}",
    "<b>",
    "=1+1",
    "#REF!",
    "..",
    "/",
    "*",
]
_LETTERS = ["İ", "ß", "ﬃ", "\u202e", "\ufeff", "\uffff", "e" + "\u0301" * 300, "نویسنده", "書き手", "🖊"]
_LONG = ["x" * 65, "x" * 201, "x " * 600, "1," * 2000, "[" * 3000, "-" * 20_000]
TEXTS = [*_NUMBERS, *_DAYS, *_MARKS, *_LETTERS, *_LONG]
VALUES: list[Any] = [
    *(None, True, 0, -1, 1.5, float("nan"), float("inf"), 2**31, 2**40, 2**63 - 1, 2**63, -(2**70)),
    *("", "x", "\0", "\ud800", "0" * 64, "f" * 128, "{}", "[]", "[" * 3000, "9999-12-31T23:59:59-23:00"),
    *([], [[]], [None], [-1, -1], ["x"], [2**40] * 3, {}, {"": None}, {"x": -1}, {"x": 2**70}),
    *({"\ud800": 1}, {"\ud800": "f" * 128}, {"x": "f" * 128}),
]


def text(good: str, chance: Random) -> str:
    """A few pieces are replaced, dropped or repeated."""
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, len(good))
        end = min(len(good), start + chance.choice([0, 0, 1, 3, len(good)]))
        pieces = [chance.choice(TEXTS), chance.choice("0123456789.,:/- "), "", good[start:end] * 2]
        good = good[:start] + chance.choice(pieces) + good[end:]
    return good


def content(good: bytes, chance: Random) -> bytes:
    """Most formats keep their structure near the ends, so most of the damage goes there."""
    for _ in range(chance.randint(1, 3)):
        near = chance.randint(0, min(250, len(good)))
        at = chance.choice([near, len(good) - near, chance.randint(0, len(good))])
        piece = chance.choice([chance.randbytes(1), bytes([chance.randrange(16)]), b"\xff" * 4, bytes(4)])
        rest = chance.choices([good[at + len(piece) :], good[at:], b""], [10, 1, 1])[0]
        good = good[:at] + piece + rest
    return good


def fields(good: dict[str, Any], chance: Random) -> dict[str, Any]:
    """One of them is odd, or missing."""
    name = chance.choice(list(good) or ["other"])
    others = {key: value for key, value in good.items() if key != name}
    return others if chance.random() < 0.1 else {**others, name: chance.choice(VALUES)}
