"""What a clerk types for a slip: its account number, its amount and its reference.

Amounts are read exactly, and one that could be two different sums is asked about.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Self

from sigedge.errors import InvalidInputError
from sigedge.language import N_, _
from sigedge.text import LONGEST_ID, written_amount

STEP = Decimal("0.001")  # some currencies have three decimal places
LARGEST = Decimal(10**15) - STEP
_LONGEST = 60
_MARKS = str.maketrans({"٫": ".", "٬": "'", "’": "'", "．": ".", "，": ","})
_CURRENCY = re.compile(r"^(?:[A-Z]{3}|Rs\.?|[A-Z]{0,2}¤) ?| ?(?:[A-Z]{3}|¤)$")
_NO_FRACTION = re.compile(r"[.,/]-$")  # as on a cheque: 500.- or 500/-
_AS_PRINTED = re.compile(r"[1-9]\d{0,2},\d{3}", re.ASCII)  # a thousand, as every page and report writes it
_DECIMAL_COMMA = re.compile(r".*,\d\d?|0,\d+|.*\..*,\d+", re.ASCII)
_GROUPED = r"[1-9]\d{0,2}(?:#\d{3})+|[1-9]\d?(?:#\d\d)+#\d{3}"  # in thousands, or in lakhs and crores


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


_NOT_WITH = {
    DecimalMark.POINT: N_("%(typed)r cannot be read with a decimal point"),
    DecimalMark.COMMA: N_("%(typed)r cannot be read with a decimal comma"),
}
_SPELLINGS = [
    (mark, re.compile(rf"(\d+|{_GROUPED.replace('#', f'[{group}]')})(?:[{sign}](\d+))?", re.ASCII))
    for mark, sign, groups in ((DecimalMark.POINT, ".", ", '"), (DecimalMark.COMMA, ",", ". '"))
    for group in groups
]


class AmbiguousAmountError(InvalidInputError):
    """`readings` are the sums that it could be, the larger first. A `DecimalMark` settles it too."""

    def __init__(self, message: str, readings: Sequence[Decimal] = ()) -> None:
        super().__init__(message)
        self.readings = readings


@dataclass(frozen=True)
class SlipFigures:
    account: str
    amount: Decimal
    reference: str

    @classmethod
    def of(cls, account: str, amount: str, reference: str, mark: DecimalMark | None = None) -> Self:
        figures = cls(clean_account(account), parse_amount(amount, mark), clean_reference(reference))
        if not figures.amount:
            raise InvalidInputError("the amount must be more than zero")
        return figures


def parse_amount(text: str, mark: DecimalMark | None = None) -> Decimal:
    """Zero or more. A currency's sign or code is passed over: every amount is in the account's own."""
    text = " ".join(text.split())
    figures = _figures(text) if len(text) <= _LONGEST else ""
    mark = mark or (DecimalMark.POINT if _AS_PRINTED.fullmatch(figures) else None)
    spelt = [(own, found) for own, spelling in _SPELLINGS if (found := spelling.fullmatch(figures))]
    if mark and spelt and not (spelt := [each for each in spelt if each[0] == mark]):
        raise InvalidInputError(_(_NOT_WITH[mark], typed=text))
    readings = sorted({Decimal(re.sub(r"\D", "", each[1]) + "." + (each[2] or "0")) for _, each in spelt})
    if len(readings) > 1:
        either = " or ".join(map(written_amount, readings[::-1]))
        raise AmbiguousAmountError(
            _("%(typed)r could be %(either)s: say which", typed=text, either=either), readings[::-1]
        )
    if not readings:
        raise InvalidInputError(
            _("%(typed)r is not an amount: write it in numbers, such as 1250.50", typed=text[:_LONGEST])
        )
    if (amount := readings.pop()) > LARGEST:
        raise InvalidInputError(
            _("%(typed)r is too large: an amount has at most 15 figures before the point", typed=text)
        )
    if amount != amount.quantize(STEP):
        raise InvalidInputError(_("%(typed)r has more than three decimal places", typed=text))
    return amount.quantize(STEP)


def require_one_reading(amounts: Iterable[str]) -> None:
    """For a file with no stated decimal mark. Beside 12,50, the amount 1,250 need not be in thousands."""
    written = {
        _figures(text) for each in set(amounts) for text in re.findall(r"\d[\d.,' ]*\d", each[:_LONGEST])
    }
    if any(map(_DECIMAL_COMMA.fullmatch, written)) and (
        doubts := sorted(filter(_AS_PRINTED.fullmatch, written))
    ):
        raise AmbiguousAmountError(
            _(
                "%(doubts)r could be read in two ways, as other amounts have a decimal comma: say which",
                doubts=doubts[0],
            )
        )


def _figures(text: str) -> str:
    plain = "".join(map(_plain, text.translate(_MARKS)))
    if currency := _CURRENCY.search(plain):
        if re.fullmatch("[A-Z]{3}", code := currency[0].strip()) and not _is_currency(code):
            return ""
        plain = plain[: currency.start()] + plain[currency.end() :]
    return _NO_FRACTION.sub("", plain)


def _plain(character: str) -> str:
    if unicodedata.category(character) == "Sc" and character not in "¢￠":  # cents are another unit
        return "¤"
    return str(unicodedata.decimal(character, character))


def _is_currency(code: str) -> bool:
    from babel.numbers import is_currency  # slow to load, and seldom needed

    return is_currency(code)


def clean_account(number: str) -> str:
    """Spaces and letter case do not matter. Leading zeros do."""
    return squeezed(_clean(number, _("an account number")))


def clean_reference(reference: str) -> str:
    return _clean(reference, "a reference")


def plain_reference(reference: str) -> str:
    """What two spellings of one reference share: cheque 000123 is cheque 123."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"[\W_]", "", squeezed(reference))) or reference


def squeezed(text: str) -> str:
    letters = "".join(unicodedata.normalize("NFKC", text).split()).upper()
    return letters if letters.isascii() else "".join(str(unicodedata.decimal(c, c)) for c in letters)


def _clean(text: str, what: str) -> str:
    """Direction marks and the like are dropped: what cannot be seen must not tell two references apart."""
    text = " ".join("".join(each for each in text if unicodedata.category(each) != "Cf").split())
    if not text:
        raise InvalidInputError(_("%(what)s is needed", what=what))
    if len(text) > LONGEST_ID:
        raise InvalidInputError(
            _("%(what)s can have at most %(longest)s characters", what=what, longest=LONGEST_ID)
        )
    if not text.isprintable():
        raise InvalidInputError(
            _("%(what)s has characters that cannot be used: %(typed)r", what=what, typed=text)
        )
    return text
