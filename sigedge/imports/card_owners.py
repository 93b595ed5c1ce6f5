"""Work out whose each card is: from its number, the name of its file, or a list. Nothing is guessed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from sigedge.errors import InvalidInputError
from sigedge.imaging.number_fields import FieldReading
from sigedge.imports.owners import id_in_name
from sigedge.language import N_, _
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.headings import ID, NAME, Column
from sigedge.spreadsheets.questions import Answers, Question
from sigedge.spreadsheets.roster import Roster, roster_of
from sigedge.spreadsheets.tables import read_records
from sigedge.text import clean_id

CARD = Column("Card", "cardno|cardnumber|file|filename|scan|image", is_code=True)
IDS = Question(
    "ids",
    N_("Where does each card's ID come from?"),
    {
        "number": N_("Its printed number or barcode"),
        "name": N_("The name of its file or folder"),
        "order": N_("The order of the list"),
    },
)
UNLISTED = Question(
    "unlisted",
    N_("Printed numbers that are on no list, so that a misreading would go unnoticed"),
    {"leave": N_("Leave them out"), "take": N_("Take them as read")},
    "leave",
    is_decision=True,
)
_ALIKE_IN_PRINT = str.maketrans("oqilsb", "001158")
_SCANNERS_NAME = re.compile(
    r"(scan|img|image|dsc|doc|document|page|photo|pxl)[\W_]*\d[\d\W_]*", re.IGNORECASE
)
_MOST_IN_A_FOLDER = 5  # cards of one person; more are a box of them
_JOINT = "+"  # between the holders' IDs, in a file's name


@dataclass(frozen=True)
class CardList:
    """A roster, whose rows may say which card is each person's. A card's rows are in its holders' order."""

    roster: Roster = field(default_factory=lambda: Roster({}))
    holders: dict[str, list[str]] = field(default_factory=dict)  # by the plain text of the Card column
    order: list[list[str]] = field(default_factory=list)  # each card's holders

    @classmethod
    def read(cls, file: Path | File, answers: Answers) -> "CardList":
        try:
            records = read_records(file, [ID, NAME, CARD], answers, expected=[NAME])
            cards = [_plain(record[CARD]) for record in records]
        except InvalidInputError as error:
            raise InvalidInputError(
                _("cannot use the list %(file)s: %(error)s", file=file, error=error)
            ) from error
        roster, holders, order = roster_of(file, records), dict[str, list[str]](), []
        nobody = {each.row for each in roster.left_out}
        for record, card in zip(records, cards, strict=True):
            if record.place not in nobody:
                if card not in holders:
                    order.append(holders.setdefault(card, []) if card else [])
                holders.get(card, order[-1]).append(clean_id(record[ID]))
        return cls(roster, holders, order)


@dataclass(frozen=True)
class CardClues:
    """What could say whose one page is."""

    path: PurePath | None  # of its file, inside what was chosen. One from the scanner has none.
    page: int
    numbers: dict[int, FieldReading]  # by holder
    is_card: bool  # or else it has print that is not the layout's


@dataclass(frozen=True)
class Holder:
    """Without a `person_id`, `doubt` says why. `suggestion` is a number that was read but not accepted."""

    person_id: str | None = None
    doubt: str | None = None
    suggestion: str = ""
    is_from_number: bool = False


class Attribution:
    """`known` gives an ID as the case base spells it, if it is enrolled or on a list there."""

    def __init__(
        self,
        cards: Sequence[CardClues],
        holders: range,
        listed: CardList,
        known: Callable[[str], str | None],
        answers: Answers,
    ) -> None:
        self._cards, self._listed, self._known, self._answers = cards, listed, known, answers
        self._holders = holders
        self._ids, self._numbered = _by_look(listed.roster.names), _by_look(listed.holders)
        self._in_file = Counter(card.path for card in cards if card.is_card)
        self._in_folder = Counter(card.path.parent for card in cards if card.is_card and card.path)
        self.source = answers.ask(replace(IDS, answer=self._likeliest_source()))
        self._in_order = self._ordered() if self.source == "order" else {}
        # The scanner's own names may look like IDs, so names count only where most of them agree.
        both = [(self._by_number(card, 1, None), self._by_name(card, 1)) for card in cards if card.numbers]
        agree = [
            name.person_id == (read.person_id or read.suggestion)
            for read, name in both
            if read.person_id or read.suggestion
        ]
        self._names_count = sum(agree) > len(agree) / 2

    def of(self, position: int, holder: int) -> Holder:
        card = self._cards[position]
        if self.source == "order":
            return self._unless_contradicted(card, holder, _nth(self._in_order.get(position, []), holder))
        if holders := self._listed_by_file(card):
            return self._unless_contradicted(card, holder, _nth(holders, holder))
        if self.source == "name":
            return self._by_name(card, holder)
        named = self._by_name(card, holder) if self._names_count else Holder()
        if named.person_id:
            return self._unless_contradicted(card, holder, named)
        return self._by_number(card, holder, UNLISTED)

    def _likeliest_source(self) -> str:
        """Numbers may be handwritten, or a code may be the form's own and the same on every card."""
        cards = [card for card in self._cards if card.is_card]
        if not any(card.numbers for card in cards):
            return "name"
        if len(self._holders) > 1 and any(self._by_name(card, 2).person_id for card in cards):
            return "name"  # a joint card's one number is the account's, and neither holder's
        numbers = {number for card in cards for each in card.numbers.values() for number in each.numbers}
        named = sum(self._is_listed(self._by_name(card, 1).person_id) for card in cards)
        return "name" if len(numbers) <= len(cards) / 2 < named else "number"

    def _is_listed(self, person_id: str | None) -> bool:
        return bool(person_id and (person_id in self._listed.roster.names or self._known(person_id)))

    def _ordered(self) -> dict[int, list[str]]:
        """A page that does not fit the layout is a poor scan of a card, or else it is a card's back."""
        order = self._listed.order
        fitting = [position for position, card in enumerate(self._cards) if card.is_card]
        for positions in (fitting, range(len(self._cards))):
            if len(positions) == len(order):
                return dict(zip(positions, order, strict=True))
        self._answers.need(replace(IDS, answer="order"))
        words = N_(
            "the list has %(listed)d cards and the stack has %(fed)d, so they cannot be paired in order"
        )
        raise InvalidInputError(_(words, listed=len(order), fed=len(fitting)))

    def _listed_by_file(self, card: CardClues) -> list[str] | None:
        if not card.path:
            return None
        # Without its ending, a scanner's name for a file could be another card's number.
        names = [str(card.path), card.path.name, *[card.path.stem] * (self.source == "name")]
        keys = [f"{name} page {card.page}" for name in names] + names * (self._in_file[card.path] < 2)
        return next(filter(None, (self._listed.holders.get(_plain(key)) for key in keys)), None)

    def _unless_contradicted(self, card: CardClues, holder: int, given: Holder) -> Holder:
        read = self._by_number(card, holder, None).person_id
        if not (given.person_id and read) or _plain(read) == _plain(given.person_id):
            return given
        words = N_("its number says %(read)s, but its file or the list says %(given)s")
        return Holder(doubt=_(words, read=read, given=given.person_id))

    def _by_name(self, card: CardClues, holder: int) -> Holder:
        if not card.path:
            return Holder(doubt=N_("it came from the scanner, and has no file whose name could be its ID"))
        path = card.path
        # A person's folder may have files that are numbered from 1, so those names count for nothing.
        is_own_folder = path.parent.name and self._in_folder[path.parent] <= _MOST_IN_A_FOLDER
        found = self._in_name(path.parent.name if is_own_folder else path.stem, holder)
        if not found.person_id or self._is_listed(found.person_id):
            return found
        is_a_stack = not is_own_folder and (self._in_file[path] > 1 or path.parent.name)
        if self._listed.roster.names or is_a_stack or _SCANNERS_NAME.fullmatch(found.person_id):
            return Holder(doubt=_("its name, %(name)s, is no ID on any list", name=found.person_id))
        return found

    def _in_name(self, name: str, holder: int) -> Holder:
        part = _nth(name.split(_JOINT) if len(self._holders) > 1 else [name], holder)
        try:
            return Holder(id_in_name(part.person_id, self._listed.roster)) if part.person_id else part
        except InvalidInputError as error:
            return Holder(doubt=str(error))

    def _by_number(self, card: CardClues, holder: int, unlisted: Question | None) -> Holder:
        """A joint card with one number needs the list to say who its holders are."""
        reading = card.numbers.get(holder) or card.numbers.get(1) or FieldReading()
        if not reading.numbers:
            return Holder(doubt=N_("no number could be read on it"))
        found, is_own = set[str | None](), holder in card.numbers
        for number in reading.numbers:
            cards, ids = (_among(each, number, reading) for each in (self._numbered, self._ids))
            found |= {_nth(self._listed.holders[each], holder).person_id for each in cards}
            found |= set(ids or filter(None, [self._known(number)])) if is_own and not cards else set()
        if found == {None} or not (found or is_own):
            return _nth([], holder)
        if len(found) > 1 or (not found and len(reading.numbers) > 1):
            either = " or ".join(sorted(filter(None, found)) or reading.numbers)
            return Holder(doubt=_("its number could be %(either)s", either=either))
        number = (found.pop() if (is_listed := bool(found)) else None) or reading.numbers[0]
        if not reading.is_sure:
            return Holder(
                doubt=_("its number may be %(number)s, but is not clear", number=number), suggestion=number
            )
        is_vouched = is_listed or (reading.is_checked and not self._listed.roster.names)
        if is_vouched or (unlisted and self._answers.ask(unlisted) == "take"):
            return Holder(number, is_from_number=True)
        return Holder(
            doubt=_("its number reads %(number)s, which is on no list", number=number), suggestion=number
        )


def _nth(holders: Sequence[str], holder: int) -> Holder:
    if holder <= len(holders) and holders[holder - 1].strip():
        return Holder(holders[holder - 1])
    return Holder(doubt=_("nothing says who holder %(holder)d is", holder=holder))


def _plain(text: str) -> str:
    """A number may be printed with spaces and dashes that the list lacks."""
    return re.sub(r"[\W_]", "", text).casefold()


def _by_look(ids: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for each in ids:
        found[_plain(each).translate(_ALIKE_IN_PRINT)].append(each)
    return found


def _among(by_look: dict[str, list[str]], number: str, reading: FieldReading) -> list[str]:
    """In print, an O and a nought cannot be told apart. In a code they can."""
    alike = by_look.get(_plain(number).translate(_ALIKE_IN_PRINT), [])
    return [each for each in alike if not reading.is_checked or _plain(each) == _plain(number)]
