"""A confirmation acts on what was shown, or not at all.

A page or a prompt shows some facts, as text under labels. They come back with the confirmation, and the
service compares them with the facts as they are inside its transaction.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import TypeAlias

from sigedge.errors import StaleError
from sigedge.language import _

Shown: TypeAlias = Mapping[str, str]
_FINGERPRINT = "sha256:"


def require_unchanged(shown: Shown | None, now: Shown) -> None:
    """`shown` is None where nothing was shown first, as when a script gives a command."""
    if shown is not None and (changed := [label for label in now if shown.get(label) != now[label]]):
        said = [_("Nothing was done, because something changed after it was shown.")]
        raise StaleError(" ".join(said + [_difference(each, shown.get(each), now[each]) for each in changed]))


def merged_edits(shown: Shown | None, now: Shown, typed: Shown) -> dict[str, str]:
    """The fields of a form that should change. A colleague's edit of an untouched field stands."""
    edits = {
        label: value
        for label, value in typed.items()
        if value != now[label] and (shown is None or value != shown.get(label))
    }
    require_unchanged(shown, {label: now[label] for label in edits})
    return edits


def fingerprint(fact: object) -> str:
    """Stands for a fact that is too long to quote, such as a list. Its `repr` must show all of it."""
    return _FINGERPRINT + hashlib.sha256(repr(fact).encode(errors="replace")).hexdigest()[:32]


def _difference(label: str, was: str | None, now: str) -> str:
    what = re.sub("[-_]", " ", _(label))
    if was is None or now.startswith(_FINGERPRINT):
        return _("The %(what)s is not the same.", what=what)
    return _("The %(what)s was %(was)s, and is now %(now)s.", what=what, was=_quoted(was), now=_quoted(now))


def _quoted(text: str) -> str:
    return f"“{text}”" if text else _("empty")
