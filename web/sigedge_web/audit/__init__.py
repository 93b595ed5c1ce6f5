"""Search the audit trail, and export what is found."""

import secrets
from datetime import date

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from sigedge import InvalidInputError
from sigedge.audit import export, lines, search
from sigedge.language import _
from sigedge.people.profiles import id_behind
from sigedge.roles import Role
from sigedge.topics import LABELS, Topic
from sigedge_web import files, problems
from sigedge_web.access import acting, requires, scratch, signed_in
from sigedge_web.paging import Page, page_of

_IN_THE_ADDRESS = ("staff", "topic", "since", "until")


def routes() -> Blueprint:
    audit = Blueprint("audit", __name__, url_prefix="/staff/audit")

    @audit.get("")
    @requires(Role.SUPERVISOR)
    def trail() -> str:
        page, person = Page[lines.Line]([], 1, False), ""
        with acting().reading() as db:
            with problems.shown():
                person = _person(request.args)
                wanted = _search(request.args)
                page = page_of(
                    lambda most, skipping: lines.at(db, search.positions(db, wanted, most, skipping))
                )
            actors = search.actors(db)
        return render_template(
            "audit/trail.html",
            page=page,
            person=person,
            asked={
                name: request.args[name]
                for name in (*_IN_THE_ADDRESS, "who", "key")
                if request.args.get(name)
            },
            actors={"": _("Anybody"), **{actor: actor for actor in actors}},
            topics={"": _("Anything"), **{topic: _(label) for topic, label in LABELS.items()}},
        )

    @audit.post("")
    @requires(Role.SUPERVISOR)
    def ask() -> ResponseReturnValue:
        """What is typed about a person stays out of the address, and so out of the browser's history."""
        asked = {name: request.form.get(name) or None for name in _IN_THE_ADDRESS}
        if person := request.form.get("person", "").strip():
            asked["who"] = token = secrets.token_hex(4)
            scratch().setdefault("audit", {})[token] = person
        return redirect(url_for(".trail", **asked), 303)  # type: ignore[arg-type]

    @audit.post("/export")
    @requires(Role.SUPERVISOR)
    def hand_out() -> ResponseReturnValue:
        file = export.spreadsheet(acting(), _search(request.form), signed_in())
        return files.hand_out(f"audit-{date.today()}.xlsx", file)

    return audit


def _search(asked: MultiDict[str, str]) -> search.Search:
    try:
        topic = Topic(asked["topic"]) if asked.get("topic") else None
        since, until = (
            date.fromisoformat(asked[end]) if asked.get(end) else None for end in ("since", "until")
        )
    except ValueError as error:
        raise InvalidInputError(_("That is not a search that can be made.")) from error
    return search.Search(_person(asked), asked.get("staff", ""), topic, since, until)


def _person(asked: MultiDict[str, str]) -> str:
    """Another page links here with a person's `key`."""
    if key := asked.get("key"):
        with acting().reading() as db:
            return id_behind(db, key)
    if not (token := asked.get("who")):
        return ""
    if token not in scratch().get("audit", {}):
        raise InvalidInputError(_("That search has expired. Make it again."))
    return str(scratch()["audit"][token])
