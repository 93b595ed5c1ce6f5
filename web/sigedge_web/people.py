"""The people enrolled. No address or title names one, because a browser's history keeps those."""

import secrets
from functools import partial
from typing import Any

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.language import _, ngettext
from sigedge.people import service
from sigedge.people.consent import Means
from sigedge.people.enrolment import FEWEST
from sigedge.people.wording import FILTERS, MEANS, ORIGINS, PeopleFilter
from sigedge.results import DETAILS, Status
from sigedge.roles import Permission
from sigedge.spreadsheets.formats import SUFFIXES
from sigedge.text import LONGEST_NAME, clean_name
from sigedge_web import files, problems, rosters
from sigedge_web.access import requires, scratch, shown, signed_in
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_LAST_LIST = "people listed"
_MOST_SEARCHES = 50
_MOST_ERASED = 500  # on one page, and in one request


def routes() -> Blueprint:
    people = Blueprint("people", __name__, url_prefix="/staff/people")
    for add_pages in (_finding, _record, _specimens, _privacy):
        add_pages(people)
    people.add_app_template_global(list_with)
    return people


def given_consent() -> Means:
    if (means := request.form.get("consent")) not in list(Means):
        raise InvalidInputError(_("Say how the person agreed to have their signature kept."))
    return Means(str(means))


def translated_means() -> dict[Means, str]:
    return {means: _(words) for means, words in MEANS.items()}


def _finding(people: Blueprint) -> None:
    @people.get("")
    def search() -> str:
        """Its address has a token for the words. Without one, it lists everybody."""
        token = request.args.get("words", "")
        words, only = searches().get(token, ""), request.args.get("only", type=PeopleFilter)
        page = page_of(partial(service.search, case_base(), words, only))
        scratch()[_LAST_LIST] = {found.key: request.full_path for found in page.rows}
        return render_template(
            "people/search.html",
            page=page,
            listing=service.listing_of(case_base(), words),
            years=service.renewal_years(case_base()),
            words=words,
            token=token,
            only=only,
            filters={value: _(label) for value, label in FILTERS.items()},
            longest=LONGEST_NAME,
        )

    @people.post("")
    def seek() -> ResponseReturnValue:
        token, sought = secrets.token_hex(4), searches()
        with problems.as_notice():
            sought[token] = clean_name(request.form.get("words")) or ""
        for oldest in list(sought)[:-_MOST_SEARCHES]:
            sought.pop(oldest, None)
        return _to("search", words=token, only=request.form.get("only", type=PeopleFilter))

    @people.post("/renewal")
    @requires(Permission.CHANGE_SETTINGS)
    def set_renewal() -> ResponseReturnValue:
        with problems.as_notice():
            service.set_renewal_years(
                case_base(), signed_in(), request.form.get("years", 0, type=int), shown()
            )
            flash(_("The renewal period is saved."), "done")
        return _to("search", only=PeopleFilter.RENEWAL_DUE)


def _record(people: Blueprint) -> None:
    @people.get("/<key>")
    def person(key: str) -> str:
        return _page("person", key, means=translated_means(), fewest=FEWEST, details=DETAILS)

    @people.post("/<key>/consent")
    def consent(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.take_consent(case_base(), signed_in(), key, given_consent(), shown())
        return _to("person", key=key)

    @people.post("/<key>/suspension")
    @requires(Permission.EDIT_PERSON)
    def suspend(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.suspend(case_base(), signed_in(), key, request.form["suspended"] == "yes", shown())
        return _to("person", key=key)

    @people.get("/<key>/edit")
    @requires(Permission.EDIT_PERSON)
    def edit(key: str) -> str:
        return _page("edit", key, details=DETAILS)

    @people.post("/<key>/edit")
    @requires(Permission.EDIT_PERSON)
    def save(key: str) -> ResponseReturnValue:
        typed = {
            name: request.form[name] if each.longest else name in request.form
            for name, each in DETAILS.items()
        }
        with problems.as_notice(), problems.starting_again():
            service.edit(case_base(), signed_in(), key, typed, shown())
            flash(_("The changes are saved."), "done")
            return _to("person", key=key)
        return edit(key)

    @people.post("/<key>/id")
    @requires(Permission.EDIT_PERSON)
    def correct_id(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            if service.correct_id(case_base(), signed_in(), key, request.form["new_id"], shown()):
                flash(_("Another ID differs from this one only in leading zeros or letter case."), "doubt")
            flash(_("The ID is corrected."), "done")
            return _to("person", key=key)
        return person(key)


def _specimens(people: Blueprint) -> None:
    @people.get("/<key>/specimens")
    def specimens(key: str) -> str:
        history = service.view_specimens(case_base(), signed_in(), key)
        latest_first = list(enumerate(history.specimens, 1))[::-1]
        return _page(
            "specimens",
            key,
            history=history,
            origins=ORIGINS,
            page=page_of(lambda most, skipping: latest_first[skipping : skipping + most], 24),
            numbers={specimen.key: number for number, specimen in latest_first},
        )

    @people.get("/<key>/specimens/<specimen>.png")
    def picture(key: str, specimen: str) -> Response:
        return Response(
            service.specimen_picture(case_base(), signed_in(), key, specimen), mimetype="image/png"
        )

    @people.post("/<key>/specimens/confirm")
    @requires(Permission.CHANGE_SPECIMENS)
    def confirm(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.set_status(
                case_base(), signed_in(), key, request.form["specimen"], Status.ACTIVE, shown()
            )
            flash(_("The specimen is confirmed, and is used from now on."), "done")
        return _to("specimens", key=key)

    @people.post("/<key>/specimens/retire")
    @requires(Permission.CHANGE_SPECIMENS)
    def retire(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.set_status(
                case_base(), signed_in(), key, request.form["specimen"], Status.RETIRED, shown()
            )
            flash(_("The specimen is no longer used."), "done")
        return _to("specimens", key=key)

    @people.post("/<key>/specimens/undo")
    @requires(Permission.CHANGE_SPECIMENS)
    def undo(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.undo_addition(case_base(), signed_in(), key, request.form["addition"], shown())
            flash(_("It is undone. Those specimens are no longer used."), "done")
        return _to("specimens", key=key)


def _privacy(people: Blueprint) -> None:
    """What a person may ask for: all that is held on them, or its erasure. `key` may be a listing's."""

    @people.get("/<key>/privacy")
    @requires(Permission.ERASE)
    def privacy(key: str) -> str:
        held = service.footprint(case_base(), service.id_behind(case_base(), key))
        found = service.profile(case_base(), key if key in held.keys else held.keys[0]) if held.keys else None
        return render_template("people/privacy.html", key=key, held=held, found=found)

    @people.post("/<key>/export")
    @requires(Permission.EXPORT_PERSON)
    def export(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            person_id = service.id_behind(case_base(), key)
            return files.handed_out(
                service.export_person(case_base(), signed_in(), person_id, files.destination(), shown())
            )
        return _to("privacy", key=key)

    @people.post("/<key>/erase")
    @requires(Permission.ERASE)
    def erase(key: str) -> ResponseReturnValue:
        person_id = service.id_behind(case_base(), key)
        with problems.as_notice():
            if "is_sure" not in request.form:
                raise InvalidInputError(_("Tick the box to erase this person."))
            erased = service.erase(case_base(), signed_in(), person_id, shown())
            flash(
                _("The person is erased. Other devices erase them at their next sync.")
                if erased.keys
                else _("That ID is off every list and check. Nobody who is enrolled was erased."),
                "done",
            )
            return _to("search")
        return _to("privacy", key=key)

    @people.get("/erase")
    @requires(Permission.ERASE)
    def erase_many() -> str:
        return render_template("people/erase_many.html", endings=",".join(SUFFIXES))

    @people.post("/erase")
    @requires(Permission.ERASE)
    def preview_erasing() -> str:
        with problems.as_notice():
            if "days" not in request.form:
                return _preview_of_list()
            plan = service.plan_erasing_unseen(
                case_base(), request.form.get("days", 0, type=int), _MOST_ERASED
            )
            return render_template("people/erase_many.html", plan=plan, most=_MOST_ERASED)
        return erase_many()

    @people.post("/erase/confirmed")
    @requires(Permission.ERASE)
    def erase_those() -> ResponseReturnValue:
        with problems.as_notice():
            if "is_sure" not in request.form:
                raise InvalidInputError(_("Tick the box to erase these people."))
            count = service.erase_many(case_base(), signed_in(), request.form["ids"].split("\t"), shown())
            flash(ngettext("%(num)d person is erased.", "%(num)d people are erased.", count), "done")
        return _to("erase_many")


def _preview_of_list() -> str:
    if isinstance(chosen := rosters.chosen(), rosters.OpenQuestions):
        return render_template("people/erase_many.html", questions=chosen)
    roster, warnings = chosen
    plan = service.plan_erasing_listed(case_base(), roster.names, _MOST_ERASED)
    return render_template("people/erase_many.html", plan=plan, most=_MOST_ERASED, warnings=warnings)


def list_with(key: str | None) -> str:
    """Back from a person leads to the last search only if that found them."""
    return str(scratch().get(_LAST_LIST, {}).get(key) or url_for("people.search"))


def searches() -> dict[str, str]:
    """The words of each, by its token."""
    sought: dict[str, str] = scratch().setdefault("people sought", {})
    return sought


def _page(name: str, key: str, **values: object) -> str:
    return render_template(f"people/{name}.html", found=service.profile(case_base(), key), **values)


def _to(page: str, **values: Any) -> ResponseReturnValue:
    return redirect(url_for(f".{page}", **values), 303)
