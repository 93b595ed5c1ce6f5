"""The sittings, and each one's readiness, check-in, live register and reports."""

import secrets
from datetime import date

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest

from sigedge import InvalidInputError
from sigedge.checks import service as check_service
from sigedge.checks import wording as check_wording
from sigedge.checks.records import Check
from sigedge.exams import service
from sigedge.exams.attendance import EntryKind, RegisterLine
from sigedge.exams.period import ResultsForm
from sigedge.exams.reports import RegisterFile
from sigedge.exams.sittings import Sitting
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.people.consent import Means
from sigedge.people.wording import MEANS
from sigedge.roles import Permission
from sigedge_web import files, problems
from sigedge_web.access import acting_staff, requires, scratch, shown, signed_in
from sigedge_web.paging import page_of
from sigedge_web.state import case_base, kiosk

_NEWCOMERS_ON_A_PAGE = 30


def place_of(check: Check) -> tuple[Sitting, RegisterLine] | None:
    """For the review page, on a device that shows registers."""
    return service.place_of(case_base(), check) if kiosk().job() == Job.EXAMS else None


def add_sitting_routes(exams: Blueprint) -> None:
    @exams.get("")
    def listing() -> str:
        shows_closed = "closed" in request.args
        chosen = [each for each in service.list_sittings(case_base()) if bool(each.closing) == shows_closed]
        ordered = chosen[::-1] if shows_closed else chosen
        page = page_of(lambda most, skipping: ordered[skipping:][:most])
        return render_template(
            "exams/sittings.html",
            page=page,
            counts=service.head_counts(case_base(), page.rows),
            at_door=service.checking_in(case_base()),
            shows_closed=shows_closed,
        )

    @exams.get("/<key>/readiness")
    def readiness(key: str) -> str:
        hall = service.readiness(case_base(), key)
        return render_template(
            "exams/readiness.html",
            sitting=service.get_sitting(case_base(), key),
            hall=hall,
            page=page_of(lambda most, skipping: hall.unready[skipping:][:most]),
        )

    @exams.get("/<key>/door")
    def door(key: str) -> str:
        plan = service.plan_check_in(case_base(), [key], whole_room=True)
        return render_template("exams/door.html", sitting=plan.starting[0], plan=plan)

    @exams.post("/<key>/door")
    def start_check_in(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            keep_others = request.form.get("do") == "add"
            service.start_check_in(
                case_base(), signed_in(), [key], whole_room=True, keep_others=keep_others, shown=shown()
            )
        return _to(".register", key)

    @exams.post("/<key>/door/stop")
    def stop_check_in(key: str) -> ResponseReturnValue:
        service.stop_check_in(case_base(), signed_in(), [key])
        if going_on := service.checking_in(case_base()):
            flash(_("Check-in continues for %(papers)s.", papers="; ".join(map(str, going_on))), "info")
        return _to(".register", key)

    @exams.post("/<key>/remove")
    @requires(Permission.REMOVE_SITTING)
    def remove(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.remove_sitting(case_base(), signed_in(), key, shown())
            flash(_("The sitting is removed. Importing it again brings it back."), "done")
            return redirect(url_for(".listing"), 303)
        return _to(".closing", key)


def add_register_routes(exams: Blueprint) -> None:
    @exams.get("/<key>")
    def register(key: str) -> str:
        found, show = service.get_register(case_base(), key), request.args.get("show")
        sought = scratch().get(f"exams.sought.{request.args.get('found')}", "")
        lines = found.search(sought) if sought else found.showing(show)
        return render_template(
            "exams/register.html",
            sitting=found.sitting,
            register=found,
            page=page_of(lambda most, skipping: lines[skipping:][:most]),
            show=show,
            view=_view(),
            sought=sought,
            at_door=service.checking_in(case_base()),
            plan=found.sitting.is_open and service.plan_check_in(case_base(), [key], whole_room=True),
        )

    @exams.post("/<key>/find")
    def find(key: str) -> ResponseReturnValue:
        """What is sought stays out of the address, and so out of the browser's history."""
        search = secrets.token_hex(8)
        scratch()[f"exams.sought.{search}"] = request.form.get("sought", "")[:200]
        return _to(".register", key, found=search)

    @exams.get("/<key>/line/<line_key>")
    def line(key: str, line_key: str) -> str:
        sitting, found = service.get_sitting(case_base(), key), service.get_line(case_base(), key, line_key)
        may_vouch = EntryKind.PRESENT in found.corrections
        warning = may_vouch and check_service.warning_about(case_base(), found.candidate.person_id)
        return render_template("exams/line.html", sitting=sitting, line=found, view=_view(), warning=warning)

    @exams.post("/<key>/line/<line_key>")
    def correct(key: str, line_key: str) -> ResponseReturnValue:
        if (kind := request.form["way"]) not in list(EntryKind):
            raise BadRequest
        with problems.as_notice():
            person_id = service.get_line(case_base(), key, line_key).candidate.person_id
            reason = request.form.get("reason", "")
            service.correct(case_base(), acting_staff(), key, person_id, EntryKind(kind), reason, shown())
            flash(_("The correction is on the register."), "done")
            return _to(".line", key, line_key=line_key, **_view())
        return line(key, line_key)


def add_newcomer_routes(exams: Blueprint) -> None:
    @exams.get("/<key>/newcomers")
    def newcomers(key: str) -> str:
        found = service.list_newcomers(case_base(), key)
        waiting = [each for each in found if not each.has_consented]
        page = page_of(lambda most, skipping: waiting[skipping:][:most], _NEWCOMERS_ON_A_PAGE)
        return render_template(
            "exams/newcomers.html",
            sitting=service.get_sitting(case_base(), key),
            page=page,
            agreed=len(found) - len(waiting),
            shown={each.line.key: each.shown for each in page.rows},
            means=MEANS,
            is_learning=check_service.is_learning(case_base()),
        )

    @exams.post("/<key>/newcomers")
    def vouch_for_newcomers(key: str) -> ResponseReturnValue:
        if (means := request.form["means"]) not in list(Means):
            raise BadRequest
        with problems.as_notice():
            lines = request.form.getlist("line")
            service.vouch_for_newcomers(case_base(), signed_in(), key, lines, Means(means), shown())
            if service.get_sitting(case_base(), key).closing:
                _learn()
            return _to(".newcomers", key)
        return newcomers(key)


def add_closing_routes(exams: Blueprint) -> None:
    @exams.get("/<key>/closing")
    def closing(key: str) -> str:
        found = service.get_register(case_base(), key)
        unasked = sum(not each.has_consented for each in service.list_newcomers(case_base(), key))
        return render_template("exams/closing.html", sitting=found.sitting, register=found, unasked=unasked)

    @exams.post("/<key>/close")
    def close(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.close(case_base(), signed_in(), key, shown(), even_if_early="early" in request.form)
            _learn()
        return _to(".closing", key)

    @exams.post("/<key>/reopen")
    @requires(Permission.CHANGE_CLOSED_REGISTER)
    def reopen(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.reopen(case_base(), signed_in(), key, shown())
            flash(_("The sitting is open again."), "done")
        return _to(".closing", key)

    @exams.post("/<key>/register.<any(pdf, xlsx):form>")
    def hand_out_register(key: str, form: str) -> ResponseReturnValue:
        return _hand_out(key, RegisterFile(form))

    @exams.post("/<key>/evidence.pdf")
    @requires(Permission.EXPORT_EVIDENCE)
    def hand_out_evidence(key: str) -> ResponseReturnValue:
        return _hand_out(key, RegisterFile.EVIDENCE)


def add_period_routes(exams: Blueprint) -> None:
    @exams.get("/results")
    @requires(Permission.EXPORT_EXAM_RESULTS)
    def results() -> str:
        chosen = []
        with problems.as_notice():
            chosen = service.sittings_between(case_base(), _day("since"), _day("until"))
        return render_template("exams/results.html", sittings=chosen)

    @exams.post("/results.<any(xlsx, csv):form>")
    @requires(Permission.EXPORT_EXAM_RESULTS)
    def hand_out_results(form: str) -> ResponseReturnValue:
        with problems.as_notice():
            days, to = (_day("since"), _day("until")), files.destination()
            return files.handed_out(
                service.export_results(case_base(), signed_in(), *days, ResultsForm(form), to)
            )
        return results()


def _learn() -> None:
    """A hall's signatures take a minute or two, which nobody need wait for."""
    task = kiosk().learner.start("learning", case_base(), check_service.learn, queue=True)
    if task.is_running:
        flash(_("The device is learning from these signatures. You do not need to wait."), "info")
    elif task.result and (said := check_wording.what_was_learned(task.result)):
        flash(said, "done")


def _day(name: str) -> date | None:
    try:
        return date.fromisoformat(typed) if (typed := request.values.get(name, "").strip()) else None
    except ValueError as error:
        raise InvalidInputError(_("Write the date like this: 2027-03-25.")) from error


def _view() -> dict[str, str]:
    """The register's filter, search and page, which Back returns to."""
    return {name: request.args[name] for name in ("show", "found", "page") if name in request.args}


def _hand_out(key: str, file: RegisterFile) -> ResponseReturnValue:
    with problems.as_notice():
        [delivery] = service.export_register(case_base(), signed_in(), key, files.destination(), [file])
        return files.handed_out(delivery)
    return _to(".closing", key)


def _to(endpoint: str, key: str, **values: str) -> ResponseReturnValue:
    return redirect(url_for(endpoint, key=key, **values), 303)  # type: ignore[arg-type]
