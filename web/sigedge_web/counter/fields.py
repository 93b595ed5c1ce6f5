"""Fields that several of the counter's forms have."""

from flask import g, request

from sigedge.counter import service
from sigedge.counter.figures import AmbiguousAmountError, DecimalMark
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.text import written_amount
from sigedge_web.access import scratch
from sigedge_web.state import case_base

_LAYOUT = "counter.layout"


def amount() -> str:
    """One that could be two sums is refused, and the form then offers both as `reading`."""
    try:
        return written_amount(service.read_amount(request.form["amount"]))
    except AmbiguousAmountError as doubt:
        g.readings = {words: words for words in map(written_amount, doubt.readings)}
        if request.form.get("reading") in g.readings:
            return request.form["reading"]
        raise InvalidInputError(_("That amount can be read in two ways. Choose which.")) from doubt


def decimal_mark() -> DecimalMark | None:
    """What the macro `decimal_field` sent."""
    return next((mark for mark in DecimalMark if mark == request.form.get("decimal")), None)


def layout() -> str | None:
    """The next form offers the same."""
    scratch()[_LAYOUT] = chosen = request.form.get("layout", "")
    return chosen or None


def layouts() -> dict[str, object]:
    """For the macro `layout_field`."""
    options = {"": _("Any paper"), **{name: name for name in case_base().layouts.areas()}}
    return {"options": options, "last": scratch().get(_LAYOUT, "")}
