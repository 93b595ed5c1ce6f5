"""Use the account and the reference that are printed on a slip. Its amount is never read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.counter import accounts
from sigedge.counter.accounts import MandateHistory
from sigedge.counter.figures import SlipFigures, clean_account, plain_reference, squeezed
from sigedge.counter.signatures import ExaminedSlip, examine_page
from sigedge.errors import InvalidInputError
from sigedge.imaging.decoding import read_picture
from sigedge.imaging.printed_numbers import SHORTEST, PrintedNumbers, numbers_in
from sigedge.language import N_, _
from sigedge.progress import Progress
from sigedge.results import Decision

_REFERENCE_LABEL = (
    r"(?:cheque|check|chq|slip|serial)\.? ?(?:number|no|#)|ref(?:erence)?(?:\.? ?(?:number|no))?"
)


class UnreadFigureError(InvalidInputError):
    """The paper does not settle a figure that was left empty."""


def filled_in(base: CaseBase, account: str, reference: str, page: Pixels) -> tuple[str, str]:
    """The account and the reference. Whichever is empty is read from the page."""
    printed = PrintedNumbers(page)
    with base.reading() as db:
        shown = printed.known(lambda numbers: accounts.existing(db, map(squeezed, numbers)))
    if account and shown and clean_account(account) not in shown:
        raise UnreadFigureError(_("The paper shows another account. Look again, and type the reference too."))
    if not account and len(shown) != 1:
        raise UnreadFigureError(
            _("The paper shows more than one account. Type the right one.")
            if shown
            else _("No account of this branch could be read on the paper. Type it.")
        )
    account = account or min(shown)
    return account, reference or _reference(printed, clean_account(account))


def _reference(printed: PrintedNumbers, account: str) -> str:
    """No list can confirm it, so it must have a label, or share a code with the account and nothing else."""
    coded = ({squeezed(each) for each in numbers_in(code)} for code in printed.codes)
    beside = {each for numbers in coded if account in numbers for each in numbers - {account}}
    found = beside if len(beside) == 1 else printed.labelled(_REFERENCE_LABEL)
    if len(set(map(plain_reference, found))) != 1:
        raise UnreadFigureError(_("The reference could not be read for certain. Type it."))
    return max(found, key=len)


class StackRows:
    """A stack's list, by place."""

    def __init__(self, rows: Mapping[int, SlipFigures]) -> None:
        self._rows, self._by_reference = rows, defaultdict[str, list[int]](list)
        for place, row in rows.items():
            self._by_reference[plain_reference(row.reference)].append(place)

    def named_on(self, paper: bytes) -> set[int]:
        """The places whose reference the paper shows. Where it shows an account too, that narrows them."""
        if len(self._rows) < 2:
            return set()
        printed = PrintedNumbers(read_picture(paper))
        if any(len(row.reference) >= SHORTEST for row in self._rows.values()):
            return printed.known(self._named)
        return set(self._named(printed.in_codes))

    def checked(self, slip: ExaminedSlip, place: int) -> ExaminedSlip:
        """For a paper that staff have put at this place."""
        return _judged(slip, place, self.named_on(slip.paper)) if slip.paper else slip

    def _named(self, numbers: set[str]) -> list[int]:
        places = [
            at for each in set(map(plain_reference, numbers)) for at in self._by_reference.get(each, [])
        ]
        shown = set(map(squeezed, numbers))
        return [at for at in places if self._rows[at].account in shown] or places


def in_their_places(base: CaseBase, slips: Sequence[ExaminedSlip], progress: Progress) -> list[ExaminedSlip]:
    """Papers that all name each other's rows are put right. Any other that may be out of place is marked."""
    stack = dict(enumerate(slips, 1))
    rows = StackRows({place: slip.figures for place, slip in stack.items()})
    unsettled = progress(_not_settled_by_signatures(base, stack), N_("Reading the references"))
    named = {place: rows.named_on(stack[place].paper or b"") for place in unsettled}
    moves = {place: min(found) for place, found in named.items() if len(found) == 1 and place not in found}
    placed = {place: _judged(slip, place, named.get(place, set())) for place, slip in stack.items()}
    for place, target in moves.items():
        if target in named and named[target] != {target} and not placed[target].is_misplaced:
            placed[target] = replace(placed[target], is_misplaced=True, other_place=place)
    for place in _in_rings(moves):
        slip, target = stack[place], moves[place]
        moved = examine_page(base, stack[target].figures, slip.paper or b"", slip.layout, slip.paper or b"")
        placed[target] = replace(moved, other_place=place)
    return list(placed.values())


def _judged(slip: ExaminedSlip, place: int, named: set[int]) -> ExaminedSlip:
    if not named or place in named:
        return slip
    return replace(slip, is_misplaced=True, other_place=min(named) if len(named) == 1 else None)


def _not_settled_by_signatures(base: CaseBase, stack: Mapping[int, ExaminedSlip]) -> list[int]:
    """A paper signed by somebody who can sign for no other row is in its place, and need not be read."""
    with base.reading() as db:
        rows_of = Counter[str | None](
            person_id
            for slip in stack.values()
            for person_id in MandateHistory.of(db, slip.figures.account).keys_by_id
        )
    return [
        place
        for place, slip in stack.items()
        if not any(each.decision == Decision.MATCH and rows_of[each.person_id] == 1 for each in slip.findings)
    ]


def _in_rings(moves: Mapping[int, int]) -> Iterator[int]:
    """The places from which the moves lead back. Two papers that name one row are in no ring."""
    claims = Counter(moves.values())
    for start in moves:
        place = moves[start]
        while place != start and place in moves and claims[place] == 1:
            place = moves[place]
        if place == start and claims[start] == 1:
            yield start
