"""Hold the IDs that were read on a sheet against the order of the list.

In a run of student numbers, a misread figure makes another student's ID. The neighbouring rows show that.
"""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import pairwise

from sigedge.errors import SheetError
from sigedge.forms.sign_in_sheet import ALIKE_IDS, PrintedId, SignInRow
from sigedge.language import _

_NEIGHBOURS, _AGREEING = 4, 3


def paired(rows: Sequence[SignInRow], orders: Sequence[list[str]]) -> list[str | None]:
    """Each row's ID, or None for one that is not a listed candidate's. Raises SheetError where in doubt.

    `orders` are the list's IDs, in each order that the sheet may have.
    """
    read = {at: row.printed.person_id for at, row in enumerate(rows) if row.printed.person_id}
    for person_id, count in Counter(read.values()).items():
        if count > 1:
            raise SheetError(
                _("Two rows seem to have the ID %(id)s. Scan the page again, with more detail.", id=person_id)
            )
    order = max(orders, key=lambda order: _steps_in_order(order, read))
    offsets = {at: order.index(person_id) - at for at, person_id in read.items() if person_id in order}
    elsewhere = set(order) - set(read.values())
    found: list[str | None] = []
    for at, row in enumerate(rows):
        printed, expected = row.printed, _expected(order, offsets, at)
        is_like_expected = expected in elsewhere and _are_alike(
            printed.person_id or printed.text, expected or ""
        )
        if printed.person_id and not is_like_expected:
            found.append(printed.person_id)
        elif expected in elsewhere and _is_borne_out(printed, expected or "", offsets, at):
            found.append(expected)
        elif is_like_expected or (
            not printed.is_clear and _may_be_listed(printed, elsewhere, at, list(read))
        ):
            raise SheetError(
                _(
                    "The ID on row %(number)s cannot be read for certain. Scan the page again, with more "
                    "detail.",
                    number=row.number,
                )
            )
        else:
            found.append(None)
    return found


def _steps_in_order(order: list[str], read: dict[int, str]) -> int:
    following = dict(pairwise(order))
    return sum(following.get(person_id) == read.get(at + 1, "") for at, person_id in read.items())


def _expected(order: list[str], offsets: dict[int, int], at: int) -> str | None:
    """Whom the nearest rows would put on this one."""
    nearest = sorted(offsets.keys() - {at}, key=lambda other: abs(other - at))[:_NEIGHBOURS]
    match Counter(offsets[other] for other in nearest).most_common(1):
        case [(offset, count)] if count >= _AGREEING and 0 <= at + offset < len(order):
            return order[at + offset]
    return None


def _is_borne_out(printed: PrintedId, expected: str, offsets: dict[int, int], at: int) -> bool:
    """Some look read that very ID, or else the rows on both sides leave room for no other that is like it."""
    if printed.person_id or printed.is_clear:
        return False
    is_held = at - 1 in offsets and offsets[at - 1] == offsets.get(at + 1)
    return printed.glimpsed == {expected} or (is_held and printed.is_like(expected))


def _may_be_listed(printed: PrintedId, unseen: set[str], at: int, read: list[int]) -> bool:
    """Below the printed rows, latecomers write their own."""
    is_among_printed = bool(printed.text) and read[0] < at < read[-1]
    is_like_one = printed.glimpsed & unseen or get_close_matches(printed.text, unseen, 1, ALIKE_IDS)
    return bool(unseen and (is_among_printed or is_like_one))


def _are_alike(text: str, person_id: str) -> bool:
    return SequenceMatcher(None, text.upper(), person_id.upper()).ratio() >= ALIKE_IDS
