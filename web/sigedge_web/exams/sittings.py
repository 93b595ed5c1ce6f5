"""The list of sittings, which of them this device checks in, and who is not ready."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.exams import candidates, corrections, door, sittings
from sigedge.exams.readiness import unready
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import problems
from sigedge_web.access import acting, requires, signed_in
from sigedge_web.paging import page_of


def add_routes(exams: Blueprint) -> None:
    @exams.get("")
    def listing() -> str:
        shows_closed = "closed" in request.args
        with acting().reading() as db:
            chosen = [each for each in sittings.every(db) if bool(each.closing) == shows_closed]
            ordered = chosen[::-1] if shows_closed else chosen
            page = page_of(lambda most, skipping: ordered[skipping:][:most])
            counts = {each.key: candidates.head_count(db, each.key) for each in page.rows}
            at_door = door.sittings_at(db)
        return render_template(
            "exams/sittings.html", page=page, counts=counts, at_door=at_door, shows_closed=shows_closed
        )

    @exams.post("/<key>/door")
    def set_door(key: str) -> ResponseReturnValue:
        with problems.shown(), acting().changing() as changes:
            sitting, at_door = sittings.get(changes.db, key), door.sittings_at(changes.db)
            chosen = {"start": door.alongside(changes.db, sitting), "add": [*at_door, sitting]}
            door.set_sittings(changes, [each.key for each in chosen.get(request.form["do"], [])])
        return redirect(url_for(".register", key=key), 303)

    @exams.get("/<key>/readiness")
    def readiness(key: str) -> str:
        with acting().reading() as db:
            sitting = sittings.get(db, key)
            lacking = unready(db, sitting.key)
        page = page_of(lambda most, skipping: lacking[skipping:][:most])
        lacks = [lack for _who, lack in lacking]
        return render_template("exams/readiness.html", sitting=sitting, lacks=lacks, page=page)

    @exams.post("/<key>/remove")
    @requires(Role.SUPERVISOR)
    def remove(key: str) -> ResponseReturnValue:
        with problems.shown():
            corrections.remove(acting(), key, signed_in())
            flash(_("The sitting is removed. Importing it again brings it back."), "done")
            return redirect(url_for(".listing"), 303)
        return redirect(url_for(".closing", key=key), 303)
