import itertools
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigedge import InvalidInputError
from sigedge.cli.home import at_the_terminal
from sigedge.people import service
from sigedge.people.consent import Means, record_consent
from sigedge.people.profiles import search
from sigedge.people.wording import PeopleFilter
from sigedge.store import clock
from sigedge.synthetic import Writer
from sigedge.text import folded


def listed(base, *people):
    with base.changing() as changes:
        return [changes.add_person(person_id, name) for person_id, name in people]


def found(base, *question, **page):
    with base.reading() as db:
        return [each.person.person_id for each in search(db, *question, **page)]


SPELLINGS = {
    "Écrivain Synthétique": "synthetique ECRIV",
    "Straße Øre Łąka": "strasse ore laka",
    "IŞIK İmza": "ışık imza",
    "Synth-Etic O’Writer": "o'writer synth etic",
    "ΣΥΓΓΡΑΦΈΑΣ": "συγγραφεας",
    "Писатель Ёлка": "елка",
    "كاتِب تجريبيّ": "کاتب تجریبی",
    "نمونه‌نویس ۱۲": "نمونهنویس 12",
    "כּוֹתֵב": "כותב",
    "कृत्रिम लेखक": "लेखक",
    "合成书写者": "书写",
    "ｻﾝﾌﾟﾙ": "さんぷる",
    "합성 필자": "필자",
}


def test_a_name_is_found_however_it_is_typed(base):
    listed(base, *((f"ID{number:02}x", name) for number, name in enumerate(SPELLINGS)))
    for number, (name, typed) in enumerate(SPELLINGS.items()):
        assert found(base, typed) == found(base, name) == [f"ID{number:02}x"], name


def test_any_text_finds_itself_and_folds_once_for_all(base):
    letters = [chr(code) for code in (*range(33, 0x3200), *range(0xFB00, 0xFFEF)) if chr(code).isprintable()]
    ids = map(str, itertools.count())

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(letters), min_size=4, max_size=4).map("".join))
    def check(name):
        listed(base, (person_id := next(ids), name))
        assert person_id in found(base, name)
        assert folded(f"É {name}") == f"e {folded(name)}"

    check()


def test_the_very_id_comes_first_and_the_rest_are_paged(base):
    listed(base, ("0042", None), ("142", None), ("42", None), ("7", "Room 42"), ("8", None))
    assert found(base, "42") == ["42", "0042", "142", "7"]
    assert found(base, "٤٢", most=2, skipping=1) == ["0042", "142"]
    assert found(base, most=2, skipping=3) == ["7", "8"]


@pytest.mark.parametrize("text", ["%", "_", '"', "' OR 1=1 --", ":word0", "*"])
def test_what_is_typed_stays_text(base, text):
    listed(base, ("1", "Plain"), ("2", f"a {text} b"))
    assert found(base, text) == ["2"]


def test_a_search_can_be_limited(base, monkeypatch):
    base.enrol("old", Writer(2).sign(0))
    base.enrol("renewed", Writer(3).sign(0))
    later = clock.now() + timedelta(days=3 * 366)
    monkeypatch.setattr(clock, "now", lambda: later)
    base.enrol("old", Writer(8).sign(0))  # held, which renews nothing
    base.enrol("renewed", Writer(3).sign(1))
    twins = listed(base, ("twin", "One"), ("twin", "Two"))
    base.suspend("renewed")
    with base.changing() as changes:
        for twin in twins:
            record_consent(changes, twin, Means.IN_PERSON)
    assert {among: found(base, "", among) for among in PeopleFilter} == {
        "held": ["old"],
        "renewal_due": ["old"],
        "suspended": ["renewed"],
        "disputed": ["twin", "twin"],
        "no_consent": ["old", "renewed"],
    }
    with base.changing() as changes:
        assert [each.is_renewal_due for each in search(changes.db)] == [True, False, False, False]
        service.set_renewal_years(base, at_the_terminal(), 4)
        with pytest.raises(InvalidInputError, match="1 to 50"):
            service.set_renewal_years(base, at_the_terminal(), 0)
    assert found(base, "", PeopleFilter.RENEWAL_DUE) == []


def test_no_spelling_of_an_erased_name_stays_on_the_disk(base, home):
    listed(base, ("Q-7301", "Zyxwé Qprst"), ("2", "Other"))
    assert found(base, "zyxwe") == ["Q-7301"]
    base.erase("Q-7301")
    stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file()).lower()
    assert b"other" in stored
    assert b"qprst" not in stored
    assert b"q-7301" not in stored
