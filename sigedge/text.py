"""What an ID, a name and a note may be, and how text is compared, sorted and written."""

import unicodedata
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from sigedge.errors import InvalidInputError
from sigedge.language import N_, _

LONGEST_ID = 64
LONGEST_NAME = 200
LONGEST_NOTE = 1000
SHORTEST_PASSPHRASE = 12

# Letters that Unicode does not take apart, but that people type in more than one way.
_TYPED_AS = str.maketrans(
    {
        **dict(zip("øłđðħı", "olddhi", strict=True)),
        **{"æ": "ae", "œ": "oe", "þ": "th"},
        **dict(zip("\u064a\u0649\u06d2", "\u06cc" * 3, strict=True)),  # Arabic, Persian and Urdu yeh
        **dict(zip("\u0629\u06c1\u06d5", "\u0647" * 3, strict=True)),  # and heh
        **{"\u0643": "\u06a9", "\u0671": "\u0627", "\u0640": ""},  # kaf, alef and the stretching stroke
        **{"\u0901": "\u0902"},  # Devanagari's two nasal signs
        **{chr(katakana): chr(katakana - 0x60) for katakana in range(0x30A1, 0x30F7)},  # as hiragana
        **dict.fromkeys("'’‘ʼʻ", ""),
    }
)


def clean_id(person_id: str) -> str:
    if cleaned := _clean(person_id, N_("an ID"), LONGEST_ID):
        return cleaned
    raise InvalidInputError("an ID cannot be empty")


def clean_name(name: str | None) -> str | None:
    return None if name is None else _clean(name, N_("a name"), LONGEST_NAME) or None


def clean_note(note: str | None) -> str | None:
    return None if note is None else _clean(note, N_("a note"), LONGEST_NOTE) or None


def clean_detail(text: str | None, label: str, longest: int) -> str | None:
    return None if text is None else _clean(text, f"a {label.lower()}", longest) or None


def clean_reason(reason: str) -> str:
    if cleaned := _clean(reason, N_("a reason"), LONGEST_NOTE):
        return cleaned
    raise InvalidInputError("a reason is needed")


def folded(text: str) -> str:
    """For searching: without case, accents, vowel marks or the differences between keyboards."""
    if text.isascii():
        return text.lower().replace("'", "")
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(
        str(unicodedata.decimal(letter, letter))
        for letter in letters.translate(_TYPED_AS)
        if not unicodedata.combining(letter) and unicodedata.category(letter) != "Cf"
    )


def folded_words(text: str) -> list[str]:
    return "".join(" " if unicodedata.category(each)[0] == "P" else each for each in folded(text)).split()


def clean_passphrase(passphrase: str) -> str:
    """Kept as typed, so that the stock age tool takes it too."""
    if len(passphrase.strip()) < SHORTEST_PASSPHRASE:
        raise InvalidInputError(
            _("a passphrase needs %(shortest)s characters or more", shortest=SHORTEST_PASSPHRASE)
        )
    return passphrase


def clean_label(text: str, what: str) -> str:
    """The name of a thing, such as "a room"."""
    if cleaned := _clean(text, what, LONGEST_NAME):
        return cleaned
    raise InvalidInputError(_("%(what)s cannot be empty", what=_(what)))


def clean_layout_name(name: str) -> str:
    if cleaned := _clean(name, N_("a layout's name"), LONGEST_ID):
        return cleaned
    raise InvalidInputError("a layout's name cannot be empty")


def with_stops(sentences: list[str]) -> list[str]:
    """So that a typed reason does not run into the sentence after it."""
    ended = (
        each if unicodedata.category(each[-1]) == "Po" else f"{each}." for each in sentences[:-1] if each
    )
    return [*ended, *sentences[-1:]]


def written_amount(amount: Decimal) -> str:
    """With two decimal places or four, never three, so that it can be read in one way only."""
    return f"{amount:,.2f}" if amount == round(amount, 2) else f"{amount:,.4f}"


def written_size(count: int) -> str:
    """Of bytes."""
    return f"{count / 10**9:.1f} GB" if count >= 10**9 else f"{count / 10**6:.1f} MB"


def written_minute(moment: datetime) -> str:
    """In local time."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def natural_order(text: str) -> Any:
    """A sort key by which A9 comes before A10, in either letter case."""
    return _natural_key()(text)


@cache
def _natural_key() -> Callable[[str], Any]:
    from natsort import natsort_keygen, ns  # slow to load

    return natsort_keygen(alg=ns.IGNORECASE)


def _clean(text: str, what: str, longest: int) -> str:
    if not isinstance(text, str):
        raise InvalidInputError(
            _("%(what)s must be text, not %(name)s", what=_(what), name=type(text).__name__)
        )
    # One spelling for accents and spaces, however the keyboard or the file system composed them.
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) > longest:
        raise InvalidInputError(
            _("%(what)s can have at most %(longest)s characters", what=_(what), longest=longest)
        )
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InvalidInputError(
            _("%(what)s has characters that cannot be used: %(typed)r", what=_(what), typed=text)
        )
    return text
