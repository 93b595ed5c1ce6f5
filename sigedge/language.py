"""Words that reach a screen. They stay English unless whoever shows them has chosen a catalogue."""

from collections.abc import Callable
from contextvars import ContextVar
from datetime import date
from gettext import NullTranslations
from pathlib import Path

ENGLISH = "en"
CATALOGUES = Path(__file__).parent / "translations"

catalogue: ContextVar[Callable[[], NullTranslations]] = ContextVar("catalogue", default=NullTranslations)


def codes() -> list[str]:
    return [ENGLISH, *sorted(file.parent.name for file in CATALOGUES.glob("*/public.po"))]


def _(text: str, /, **values: object) -> str:
    """As in a template, values fill %(name)s."""
    translated = text and catalogue.get()().gettext(text)  # the empty text would fetch the catalogue's header
    return translated % values if values else translated


def ngettext(one: str, many: str, number: int, /, **values: object) -> str:
    """The number fills %(num)d."""
    return catalogue.get()().ngettext(one, many, number) % {"num": number, **values}


def written_day(day: date, pattern: str = "d MMM y") -> str:
    """With its names in the catalogue's language. The pattern is Unicode's."""
    from babel import Locale, dates  # slow to import, and few commands need it

    locale = Locale.parse(catalogue.get()().info().get("language") or ENGLISH)
    # Without the mark, the day's number would join a Latin name that comes before it.
    mark = "\N{RIGHT-TO-LEFT MARK}" if locale.text_direction == "rtl" else ""
    return mark + dates.format_date(day, pattern, locale)


def N_(text: str) -> str:  # noqa: N802
    """Mark a constant for the catalogue. Pass it through `_` when it is shown."""
    return text


def public(text: str) -> str:
    """As `N_`, for text that the public screen can show. Every language must translate it."""
    return text
