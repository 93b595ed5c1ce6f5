"""Whose each card is, from what was read on it and around it."""

from pathlib import PurePath

import pytest

from sigedge import InvalidInputError
from sigedge.imaging.number_fields import FieldReading
from sigedge.imports.card_owners import Attribution, CardClues, CardList
from sigedge.spreadsheets.formats import File
from sigedge.spreadsheets.questions import Answers


def card(path, *numbers, page=1, coded=False, sure=True, fits=True):
    readings = {1: FieldReading(numbers, coded, sure)} if numbers else {}
    return CardClues(path and PurePath(path), page, readings, fits)


def owners(cards, rows=None, holders=1, known=(), **given):
    """Each holder's ID, or else the doubt."""
    answers, every = Answers(given), range(1, holders + 1)
    listed = (
        CardList.read(File("list.csv", rows.replace(";", "\n").encode()), answers) if rows else CardList()
    )
    found = Attribution(cards, every, listed, lambda each: each if each in known else None, answers)
    return [
        (one := found.of(at, holder)).person_id or one.doubt for at in range(len(cards)) for holder in every
    ]


def test_a_printed_number_needs_a_list_and_a_code_does_not():
    cards = [card("a.png", "101"), card("b.png", "102"), card("c.png", "103", coded=True)]
    assert owners(cards, known=["101"]) == ["101", "its number reads 102, which is on no list", "103"]
    assert owners(cards, unlisted="take") == ["101", "102", "103"]
    assert owners(cards, "ID;101;102")[2] == "its number reads 103, which is on no list"


def test_a_number_is_never_chosen_from_two():
    cards = [card(None, "AB1O"), card(None, "201", "202"), card(None, "S-1O5"), card(None, "201", sure=False)]
    assert owners(cards, "ID;AB10;ABIO;201;202;S105") == [
        "its number could be AB10 or ABIO",
        "its number could be 201 or 202",
        "S105",
        "its number may be 201, but is not clear",
    ]


def test_file_names_count_only_where_most_agree_with_the_numbers():
    named = [card("101.png", "101"), card("102.png", "102"), card("103.png", "104"), card("105.png")]
    assert owners(named, "ID;101;102;103;104;105") == [
        "101",
        "102",
        "its number says 104, but its file or the list says 103",
        "105",
    ]
    counted = [card("101.png", "103"), card("102.png", "104"), card("103.png")]
    assert owners(counted, "ID;101;102;103;104") == ["103", "104", "no number could be read on it"]


def test_a_file_or_folder_is_named_by_its_holders_unless_it_is_a_stack():
    assert owners([card("A+B.png"), card("C/front.png")], holders=2) == [
        "A",
        "B",
        "C",
        "nothing says who holder 2 is",
    ]
    stack = [card("box.pdf"), card("box.pdf", page=2)]
    assert owners(stack) == 2 * ["its name, box, is no ID on any list"]
    assert owners([card("IMG_0042.jpg")]) == ["its name, IMG_0042, is no ID on any list"]
    box = [card(f"box 1/{number}.png") for number in range(101, 107)]
    assert owners(box, known=["101"])[:2] == ["101", "its name, 102, is no ID on any list"]
    assert owners(stack, "File,ID;box.pdf page 2,B;box.pdf page 1,A") == ["A", "B"]


def test_a_list_in_order_must_be_as_long_as_the_stack():
    stack = [card("s.pdf"), card("s.pdf", page=2, fits=False), card("s.pdf", page=3)]
    assert owners(stack, "ID;A;B;C", ids="order")[::2] == ["A", "C"]
    assert owners(stack, "ID;A;B", ids="order")[::2] == ["A", "B"]
    with pytest.raises(InvalidInputError, match="the list has 4 cards and the stack has 2"):
        owners(stack, "ID;A;B;C;D", ids="order")
    swapped = [card("s.pdf", "102"), card("s.pdf", "101", page=2)]
    assert (
        owners(swapped, "ID;101;102", ids="order")[0]
        == "its number says 102, but its file or the list says 101"
    )


def test_a_joint_card_that_is_named_by_its_holders_is_not_given_to_its_accounts_number():
    assert owners([card("41+42.png", "7001", coded=True)], holders=2) == ["41", "42"]


def test_listed_names_serve_where_every_card_has_the_same_code():
    cards = [card(f"{each}.png", "FORM-7", coded=True) for each in "ABC"]
    assert owners(cards, "ID;A;B;C") == ["A", "B", "C"]
