"""One person's record: what it says, and changing it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.language import _
from sigedge.people.consent import record_consent
from sigedge.people.draft import FEWEST
from sigedge.roles import Role
from sigedge.text import LONGEST_NAME, LONGEST_NOTE, clean_name, clean_note
from sigedge_web import problems
from sigedge_web.access import acting, requires
from sigedge_web.people.forms import given_consent, whose
from sigedge_web.people.wording import means_of_consent


def add_to(people: Blueprint) -> None:
    @people.get("/<key>")
    def person(key: str) -> str:
        return render_template(
            "people/person.html", found=whose(key), means=means_of_consent(), fewest=FEWEST
        )

    @people.post("/<key>/consent")
    def consent(key: str) -> ResponseReturnValue:
        with problems.shown(), acting().changing() as changes:
            record_consent(changes, whose(key).key, given_consent())
        return redirect(url_for(".person", key=key), 303)

    @people.post("/<key>/suspension")
    @requires(Role.SUPERVISOR)
    def suspend(key: str) -> ResponseReturnValue:
        acting().suspend(whose(key).person.person_id, request.form["suspended"] == "yes")
        return redirect(url_for(".person", key=key), 303)

    @people.get("/<key>/edit")
    @requires(Role.SUPERVISOR)
    def edit(key: str) -> str:
        lengths = {"longest_name": LONGEST_NAME, "longest_note": LONGEST_NOTE}
        return render_template("people/edit.html", found=whose(key), **lengths)

    @people.post("/<key>/edit")
    @requires(Role.SUPERVISOR)
    def save(key: str) -> ResponseReturnValue:
        with problems.shown():
            _save_what_changed(key)
            flash(_("The changes are saved."), "done")
            return redirect(url_for(".person", key=key), 303)
        return edit(key)


def _save_what_changed(key: str) -> None:
    """A field that was left alone must not outrank another device's edit of it."""
    base, always_review = acting(), "always_review" in request.form
    name, note = clean_name(request.form["name"]), clean_note(request.form["note"])
    with base.changing():
        person = whose(key).person
        if name != person.name:
            base.rename(person.person_id, name)
        if (note, always_review) != (person.note, person.always_review):
            base.set_note(person.person_id, note, always_review=always_review)
