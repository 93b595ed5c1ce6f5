"""Search the audit trail, and export what is found."""

import secrets
from functools import partial

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict
from wtforms import DateField, SelectField, StringField
from wtforms.validators import Optional

from sigedge import InvalidInputError
from sigedge.audit import service
from sigedge.audit.entries import AuditEntry
from sigedge.audit.search import AuditSearch
from sigedge.language import N_, _
from sigedge.roles import Permission
from sigedge.topics import LABELS, Topic
from sigedge_web import files, problems
from sigedge_web.access import requires, scratch, signed_in
from sigedge_web.forms import PageForm, translated
from sigedge_web.paging import Page, page_of
from sigedge_web.state import case_base

_IN_THE_ADDRESS = ("staff", "topic", "since", "until")


class AuditForm(PageForm):
    person = StringField(N_("Person's ID or name"), render_kw={"maxlength": 200})
    staff = SelectField(
        N_("Done by"),
        choices=lambda: [("", _("Anybody")), *((actor, actor) for actor in service.actors(case_base()))],
        default="",
        validate_choice=False,
    )
    topic = SelectField(N_("What"), choices=lambda: translated({"": N_("Anything"), **LABELS}), default="")
    since = DateField(N_("First day"), [Optional()])
    until = DateField(N_("Last day"), [Optional()])


def routes() -> Blueprint:
    audit = Blueprint("audit", __name__, url_prefix="/staff/audit")

    @audit.get("")
    @requires(Permission.READ_AUDIT)
    def trail() -> str:
        page, person = Page[AuditEntry]([], 1, False), ""
        with problems.as_notice():
            person = _person(request.args)
            page = page_of(partial(service.find, case_base(), signed_in(), _search(request.args, person)))
        return render_template(
            "audit/trail.html",
            page=page,
            form=AuditForm(request.args, person=person),
            is_narrowed=any(request.args.get(name) for name in (*_IN_THE_ADDRESS, "who", "key")),
        )

    @audit.post("")
    @requires(Permission.READ_AUDIT)
    def ask() -> ResponseReturnValue:
        """What is typed about a person stays out of the address, and so out of the browser's history."""
        asked = {name: request.form.get(name) or None for name in _IN_THE_ADDRESS}
        if person := request.form.get("person", "").strip():
            asked["who"] = token = secrets.token_hex(4)
            scratch().setdefault("audit", {})[token] = person
        return redirect(url_for(".trail", **asked), 303)  # type: ignore[arg-type]

    @audit.post("/export")
    @requires(Permission.EXPORT_AUDIT)
    def hand_out() -> ResponseReturnValue:
        """The button is in the search form, so the file holds what that shows."""
        wanted, to = _search(request.form, request.form.get("person", "").strip()), files.destination()
        return files.handed_out(service.export_spreadsheet(case_base(), signed_in(), wanted, to))

    return audit


def _search(asked: MultiDict[str, str], person: str) -> AuditSearch:
    form = AuditForm.read(asked)
    topic = Topic(form.topic.data) if form.topic.data else None
    return AuditSearch(person, form.staff.data, topic, form.since.data, form.until.data)


def _person(asked: MultiDict[str, str]) -> str:
    """Another page links here with a person's `key`."""
    if key := asked.get("key"):
        return service.person_id(case_base(), key)
    if not (token := asked.get("who")):
        return ""
    if token not in scratch().get("audit", {}):
        raise InvalidInputError(_("That search is too old. Search again."))
    return str(scratch()["audit"][token])
