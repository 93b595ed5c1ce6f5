"""Describe the branch's slips and cheques: a blank of each, and where it is signed."""

import secrets
from dataclasses import dataclass

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import layouts
from sigedge.confirming import Shown
from sigedge.forms.layout import Area, Layout, preview
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.tone import reduced
from sigedge.language import _
from sigedge.roles import Permission
from sigedge_web import files, problems
from sigedge_web.access import requires, scratch, shown, signed_in
from sigedge_web.state import case_base

_USUAL = Area(55, 60, 97, 92)
_SHOWN_SIDE = 1000


@dataclass
class _LayoutDraft:
    layout: Layout
    name: str | None = None  # of the layout that it will replace
    replacing: Shown | None = None


def routes() -> Blueprint:
    pages = Blueprint("layouts", __name__, url_prefix="/accounts/papers")

    @pages.get("")
    @requires(Permission.CHANGE_LAYOUTS)
    def listing() -> str:
        return render_template("counter/layouts.html", layouts=layouts.every(case_base()))

    @pages.post("")
    @requires(Permission.CHANGE_LAYOUTS)
    def begin() -> ResponseReturnValue:
        with problems.shown():
            if name := request.form.get("change"):
                begun = _LayoutDraft(case_base().layouts.get(name), name, layouts.facts(case_base(), name))
            else:
                begun = _LayoutDraft(Layout.of(files.one_chosen("blank").read(), [_USUAL]))
            _drafts()[key := secrets.token_hex(16)] = begun
            return redirect(url_for(".draft", key=key), 303)
        return listing()

    @pages.get("/removal")
    @requires(Permission.CHANGE_LAYOUTS)
    def removal() -> str:
        if (name := request.args.get("name", "")) not in layouts.every(case_base()):
            raise NotFound
        return render_template(
            "counter/layout_removal.html", name=name, shown=layouts.facts(case_base(), name)
        )

    @pages.post("/removal")
    @requires(Permission.CHANGE_LAYOUTS)
    def remove() -> ResponseReturnValue:
        with problems.shown():
            layouts.remove(case_base(), signed_in(), request.form["name"], shown())
        return redirect(url_for(".listing"), 303)

    @pages.route("/<key>", methods=["GET", "POST"])
    @requires(Permission.CHANGE_LAYOUTS)
    def draft(key: str) -> ResponseReturnValue:
        if not (marked := _drafts().get(key)):
            return redirect(url_for(".listing"), 303)
        with problems.shown():
            if request.method == "POST":
                areas = [Area.parse(each) for each in request.form["areas"].split(";") if each.strip()]
                marked.layout = Layout.of(marked.layout.blank, areas)
            if "save" in request.form:
                name, layout = marked.name or request.form["name"], marked.layout
                layouts.add(
                    case_base(),
                    signed_in(),
                    name,
                    layout.blank,
                    layout.areas,
                    replace=bool(marked.name),
                    shown=marked.replacing,
                )
                del _drafts()[key]
                flash(_("The paper is saved."), "done")
                return redirect(url_for(".listing"), 303)
        return render_template("counter/layout.html", key=key, name=marked.name, areas=marked.layout.areas)

    @pages.get("/<key>.png")
    @requires(Permission.CHANGE_LAYOUTS)
    def picture(key: str) -> Response:
        if not (marked := _drafts().get(key)):
            raise NotFound
        small = Layout(reduced(marked.layout.blank, _SHOWN_SIDE), marked.layout.areas)
        return Response(encode_png(preview(small)), mimetype="image/png")

    return pages


def _drafts() -> dict[str, _LayoutDraft]:
    drafts: dict[str, _LayoutDraft] = scratch().setdefault("counter.layouts", {})
    return drafts
