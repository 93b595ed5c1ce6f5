"""What staff can do with the layouts of forms, which say where a card, a cheque or a slip is signed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sigedge.casebase import CaseBase
from sigedge.confirming import Shown, require_unchanged
from sigedge.exports import Delivery, Destination, Document, deliver
from sigedge.forms.catalogue import Layouts, LayoutSummary
from sigedge.forms.layout import Layout, preview
from sigedge.imaging.decoding import encode_png
from sigedge.language import N_
from sigedge.roles import Permission, Staff
from sigedge.store import events
from sigedge.store.changes import Changes


def every(base: CaseBase) -> dict[str, LayoutSummary]:
    return base.layouts.summaries()


def facts(base: CaseBase, name: str) -> Shown:
    """What replacing or removing a layout rests on."""
    return {N_("place where it is signed"): str(every(base).get(name, ""))}


def add(
    base: CaseBase, by: Staff, name: str, layout: Layout, *, replace: bool = False, shown: Shown | None = None
) -> None:
    # The blank is encoded before the transaction, which checks would have to wait for.
    Layouts(base.store, partial(_changing, base, by, name, shown)).add(name, layout, replace=replace)


def remove(base: CaseBase, by: Staff, name: str, shown: Shown | None = None) -> None:
    with _changing(base, by, name, shown):
        base.layouts.remove(name)


def export(base: CaseBase, by: Staff, name: str, to: Destination) -> Delivery:
    """A PNG of the blank, with its areas and a grid."""
    picture = encode_png(preview(base.layouts.get(name)))
    return deliver(base, by, to, Document("Layout.png", picture, [(name, events.LayoutExported())]))[0]


@contextmanager
def _changing(base: CaseBase, by: Staff, name: str, shown: Shown | None) -> Iterator[Changes]:
    with base.changing(by, Permission.CHANGE_LAYOUTS) as changes:
        require_unchanged(shown, facts(base, name))
        yield changes
