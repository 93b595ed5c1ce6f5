"""What a person may ask for: all that is held on them, or its erasure. `key` may be a listing's."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.language import _
from sigedge.people.export import export_person
from sigedge.people.profiles import id_behind, profile_by_id
from sigedge.roles import Role
from sigedge.text import clean_passphrase
from sigedge_web import files, problems
from sigedge_web.access import acting, requires
from sigedge_web.people.finding import forget_words


def add_to(people: Blueprint) -> None:
    @people.get("/<key>/privacy")
    @requires(Role.ADMIN)
    def privacy(key: str) -> str:
        person_id = _id_behind(key)
        with acting().reading() as db:
            found = profile_by_id(db, person_id)
        return render_template("people/privacy.html", key=key, person_id=person_id, found=found)

    @people.post("/<key>/export")
    @requires(Role.ADMIN)
    def export(key: str) -> ResponseReturnValue:
        with problems.shown():
            if request.form.get("stick"):  # or the trail would show an export that never left
                clean_passphrase(request.form.get("passphrase", ""))
            content = export_person(acting(), _id_behind(key))
            return files.hand_out(f"record-{key[:8]}.zip", content, holds_specimens=True)
        return redirect(url_for(".privacy", key=key), 303)

    @people.post("/<key>/erase")
    @requires(Role.ADMIN)
    def erase(key: str) -> ResponseReturnValue:
        person_id = _id_behind(key)
        with problems.shown():
            if "is_sure" not in request.form:
                raise InvalidInputError(_("Tick the box to erase this person."))
            forget_words()
            acting().erase(person_id)
            flash(_("The person is erased. Other devices erase them at their next sync."), "done")
            return redirect(url_for(".search"), 303)
        return privacy(key)


def _id_behind(key: str) -> str:
    with acting().reading() as db:
        return id_behind(db, key)
