"""The larger forms, each declared once. The macro `controls` draws fields, and `read` takes the answer."""

from collections.abc import Mapping
from typing import Any, Self

from werkzeug.datastructures import MultiDict
from wtforms import Form

from sigedge import InvalidInputError
from sigedge.language import _


class PageForm(Form):  # type: ignore[misc]
    """Mark labels and descriptions with `N_`. Give `choices` as a function, which translates them."""

    @classmethod
    def read(cls, sent: MultiDict[str, str]) -> Self:
        """It raises at the first field that is wrong, and names it."""
        form = cls(sent)
        if not form.validate():
            wrong = next(field for field in form if field.errors)
            raise InvalidInputError(f"{_(wrong.label.text)}: {wrong.errors[0]}")
        return form


def translated(labels: Mapping[Any, str]) -> list[tuple[str, str]]:
    return [(value, _(label)) for value, label in labels.items()]


def stripped(text: str | None) -> str:
    return (text or "").strip()
