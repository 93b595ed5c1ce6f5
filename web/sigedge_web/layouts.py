"""Describe a site's cards, cheques and slips: show one, draw where it is signed, and see what is kept."""

import secrets
from dataclasses import dataclass, field

import numpy as np
from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import layouts
from sigedge.arrays import Pixels
from sigedge.confirming import Shown
from sigedge.forms.layout import MOST_HOLDERS, Area, Layout, preview, sample_in
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.tone import reduced
from sigedge.language import _
from sigedge.roles import Permission
from sigedge_web import camera, files, problems
from sigedge_web.access import Quotation, requires, scratch, shown, signed_in
from sigedge_web.state import case_base

_SHOWN_SIDE = 1200
_MOST_DRAFTS = 4


@dataclass
class _LayoutDraft:
    """The sample may be somebody's card, so it is only ever in memory."""

    sample: Pixels
    layout: Layout | None = None  # once its areas have been drawn
    name: str | None = None  # of the layout that it will replace
    replacing: Shown | None = None
    areas: list[Area] = field(default_factory=list)  # as they were drawn on the sample
    numbers: list[Area] = field(default_factory=list)
    is_filled_in: bool | None = None  # as the admin has said

    def mark(self, areas: list[Area], numbers: list[Area]) -> None:
        if self.name and self.layout:
            self.layout = self.layout.with_areas(areas, numbers)
        else:
            self.layout = Layout.of(self.sample, areas, numbers, is_filled_in=self.is_filled_in)
        self.areas, self.numbers = areas, numbers


def routes() -> Blueprint:
    pages = Blueprint("layouts", __name__, url_prefix="/staff/papers")
    pages.add_app_template_global(lambda: list(layouts.every(case_base())), "layout_names")

    @pages.get("")
    @requires(Permission.CHANGE_LAYOUTS)
    def listing() -> str:
        return render_template("layouts/listing.html", layouts=layouts.every(case_base()))

    @pages.get("/new")
    @requires(Permission.CHANGE_LAYOUTS)
    def new() -> str:
        return render_template("layouts/new.html")

    @pages.post("")
    @requires(Permission.CHANGE_LAYOUTS)
    def begin() -> ResponseReturnValue:
        with problems.as_notice():
            if name := request.form.get("change"):
                layout = case_base().layouts.get(name)
                begun = _LayoutDraft(
                    layout.blank,
                    layout,
                    name,
                    layouts.facts(case_base(), name),
                    [*layout.areas],
                    [*layout.numbers],
                )
            else:
                begun = _LayoutDraft(sample_in(camera.pictures()[0], is_captured=not files.chosen("picture")))
            drafts = _drafts()
            drafts[key := secrets.token_hex(16)] = Quotation(begun)
            for oldest in list(drafts)[:-_MOST_DRAFTS]:
                del drafts[oldest]
            return redirect(url_for(".draw", key=key), 303)
        return listing() if "change" in request.form else new()

    @pages.get("/removal")
    @requires(Permission.CHANGE_LAYOUTS)
    def removal() -> str:
        if (name := request.args.get("name", "")) not in layouts.every(case_base()):
            raise NotFound
        return render_template("layouts/removal.html", name=name, shown=layouts.facts(case_base(), name))

    @pages.post("/removal")
    @requires(Permission.CHANGE_LAYOUTS)
    def remove() -> ResponseReturnValue:
        with problems.as_notice():
            layouts.remove(case_base(), signed_in(), request.form["name"], shown())
        return redirect(url_for(".listing"), 303)

    _drafting(pages)
    return pages


def _drafting(pages: Blueprint) -> None:
    @pages.route("/<key>", methods=["GET", "POST"])
    @requires(Permission.CHANGE_LAYOUTS)
    def draw(key: str) -> ResponseReturnValue:
        if not (draft := _draft(key)):
            return redirect(url_for(".listing"), 303)
        if "turn" in request.form and not draft.name:
            _drafts()[key] = Quotation(_LayoutDraft(np.ascontiguousarray(np.rot90(draft.sample, -1))))
            return redirect(url_for(".draw", key=key), 303)
        with problems.as_notice():
            if request.method == "POST":
                draft.mark(_drawn("areas"), _drawn("numbers"))
                return redirect(url_for(".check", key=key), 303)
        return render_template(
            "layouts/drawing.html", key=key, draft=draft, holders=range(1, MOST_HOLDERS + 1)
        )

    @pages.route("/<key>/check", methods=["GET", "POST"])
    @requires(Permission.CHANGE_LAYOUTS)
    def check(key: str) -> ResponseReturnValue:
        if not (draft := _draft(key)) or not (layout := draft.layout):
            return redirect(url_for(".draw", key=key), 303)
        with problems.as_notice():
            if sample := request.form.get("sample"):
                draft.is_filled_in = sample == "filled-in"
                draft.mark(draft.areas, draft.numbers)
                return redirect(url_for(".check", key=key), 303)
            if request.method == "POST":
                name, is_changed = draft.name or request.form.get("name", ""), bool(draft.name)
                layouts.add(case_base(), signed_in(), name, layout, replace=is_changed, shown=draft.replacing)
                del _drafts()[key]
                flash(_("The paper is saved."), "done")
                return redirect(url_for(".listing"), 303)
        return render_template("layouts/checking.html", key=key, draft=draft)

    @pages.get("/<key>/<any(sample, kept):which>.png")
    @requires(Permission.CHANGE_LAYOUTS)
    def picture(key: str, which: str) -> Response:
        if not (draft := _draft(key)):
            raise NotFound
        seen = preview(draft.layout, has_grid=False) if which == "kept" and draft.layout else draft.sample
        return Response(encode_png(reduced(seen, _SHOWN_SIDE)), mimetype="image/png")


def _drawn(field: str) -> list[Area]:
    return [Area.parse(each) for each in request.form.get(field, "").split(";") if each.strip()]


def _draft(key: str) -> _LayoutDraft | None:
    return kept.content if (kept := _drafts().get(key)) else None


def _drafts() -> dict[str, Quotation]:
    drafts: dict[str, Quotation] = scratch().setdefault("layouts", {})
    return drafts
