"""A person's specimens over time: confirm, retire, or undo an addition."""

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.language import _
from sigedge.people.additions import additions, undo_addition
from sigedge.people.viewing import specimen_picture, view_specimens
from sigedge.roles import Role
from sigedge_web import problems
from sigedge_web.access import acting, requires
from sigedge_web.paging import page_of
from sigedge_web.people.forms import whose


def add_to(people: Blueprint) -> None:
    @people.get("/<key>/specimens")
    def specimens(key: str) -> str:
        found = whose(key)
        latest_first = list(enumerate(view_specimens(acting(), found.key), 1))[::-1]
        with acting().reading() as db:
            made = additions(db, found.key)
        return render_template(
            "people/specimens.html",
            found=found,
            page=page_of(lambda most, skipping: latest_first[skipping : skipping + most], 24),
            numbers={specimen.key: number for number, specimen in latest_first},
            additions=made[::-1],
        )

    @people.get("/<key>/specimens/<specimen>.png")
    def picture(key: str, specimen: str) -> Response:
        return Response(specimen_picture(acting(), whose(key).key, specimen), mimetype="image/png")

    @people.post("/<key>/specimens/confirm")
    @requires(Role.SUPERVISOR)
    def confirm(key: str) -> ResponseReturnValue:
        with problems.shown():
            acting().confirm(whose(key).person.person_id, request.form["specimen"])
            flash(_("The specimen is confirmed, and is compared from now on."), "done")
        return _back(key)

    @people.post("/<key>/specimens/retire")
    @requires(Role.SUPERVISOR)
    def retire(key: str) -> ResponseReturnValue:
        with problems.shown():
            acting().retire(whose(key).person.person_id, request.form["specimen"])
            flash(_("The specimen is retired, and is no longer compared."), "done")
        return _back(key)

    @people.post("/<key>/specimens/undo")
    @requires(Role.SUPERVISOR)
    def undo(key: str) -> ResponseReturnValue:
        with problems.shown():
            with acting().changing() as changes:
                undo_addition(changes, whose(key).key, request.form["addition"])
            flash(_("The addition is undone: its specimens are retired."), "done")
        return _back(key)


def _back(key: str) -> ResponseReturnValue:
    return redirect(url_for(".specimens", key=key), 303)
