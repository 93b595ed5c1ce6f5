"""The device's settings."""

from flask import Blueprint, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import settings
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import language, problems
from sigedge_web.access import acting, requires, signed_in


def routes() -> Blueprint:
    blueprint = Blueprint("settings", __name__, url_prefix="/staff/settings")

    @blueprint.get("")
    @requires(Role.ADMIN)
    def form() -> str:
        values = settings.current(acting())
        return render_template("settings/form.html", values=values, languages=language.offered())

    @blueprint.post("")
    @requires(Role.ADMIN)
    def save() -> ResponseReturnValue:
        before = settings.current(acting())
        wanted = {name: request.form[name].strip() for name in before} | {"source": _source(before["source"])}
        with problems.shown():
            settings.change(acting(), signed_in(), wanted)
            g.pop("language", None)
            flash(_("The settings are saved."), "done")
            return redirect(url_for(".form"), 303)
        return form()

    return blueprint


def _source(before: str) -> str:
    kind, place = request.form["source"], request.form.get("place", "").strip()
    old_kind, _colon, old_place = before.partition(":")
    is_left_over = kind != old_kind and place == old_place
    return kind if is_left_over or not place else f"{kind}:{place}"
