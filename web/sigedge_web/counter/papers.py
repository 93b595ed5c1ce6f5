"""Describe the branch's slips and cheques: a blank of each, and where it is signed."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge.forms.layout import Area, Layout, preview
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.tone import reduced
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import files, problems
from sigedge_web.access import acting, requires, scratch

_DRAFT = "counter.paper"
_USUAL = Area(55, 60, 97, 92)
_SHOWN_SIDE = 1000


def add_to(accounts: Blueprint) -> None:
    @accounts.route("/papers", methods=["GET", "POST"])
    @requires(Role.ADMIN)
    def papers() -> ResponseReturnValue:
        with problems.shown():
            if "remove" in request.form:
                acting().layouts.remove(request.form["remove"])
                return redirect(request.path, 303)
            if request.method == "POST":
                name = request.form.get("change")
                scratch()[_DRAFT] = name, acting().layouts.get(name) if name else _from_file()
                return redirect(url_for(".paper"), 303)
        return render_template("counter/papers.html", layouts=acting().layouts.areas())

    @accounts.route("/papers/draft", methods=["GET", "POST"])
    @requires(Role.ADMIN)
    def paper() -> ResponseReturnValue:
        if _DRAFT not in scratch():
            return redirect(url_for(".papers"), 303)
        with problems.shown():
            if request.method == "POST" and _mark():
                flash(_("The paper is saved."), "done")
                return redirect(url_for(".papers"), 303)
        name, layout = scratch()[_DRAFT]
        return render_template("counter/paper.html", name=name, areas="; ".join(map(str, layout.areas)))

    @accounts.get("/papers/draft.png")
    @requires(Role.ADMIN)
    def paper_picture() -> Response:
        if _DRAFT not in scratch():
            raise NotFound
        layout = scratch()[_DRAFT][1]
        shown = preview(Layout(reduced(layout.blank, _SHOWN_SIDE), layout.areas))
        return Response(encode_png(shown), mimetype="image/png")


def _from_file() -> Layout:
    return Layout.of(files.one_chosen("blank").read(), [_USUAL])


def _mark() -> bool:
    """Put the typed areas on the draft. Says whether it was also saved."""
    name, layout = scratch()[_DRAFT]
    areas = [Area.parse(each) for each in request.form["areas"].split(";") if each.strip()]
    scratch()[_DRAFT] = name, Layout.of(layout.blank, areas)
    if "save" in request.form:
        acting().layouts.add(name or request.form["name"], layout.blank, areas, replace=bool(name))
        del scratch()[_DRAFT]
    return "save" in request.form
