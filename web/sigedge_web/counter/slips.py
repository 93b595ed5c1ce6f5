"""Check a slip, see where it stands, and pass or refuse it. The end of the day lists them all."""

from datetime import timedelta
from functools import partial

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.counter import service
from sigedge.counter.assessment import SlipFlag, SlipState
from sigedge.counter.figures import SlipFigures
from sigedge.counter.mandates import Period
from sigedge.counter.printed_figures import UnreadFigureError
from sigedge.counter.slips import Slip, SlipView
from sigedge.jobs import Job
from sigedge.language import _
from sigedge.text import written_amount
from sigedge_web import camera, files, problems
from sigedge_web.access import acting_staff, shown, signed_in
from sigedge_web.counter import fields
from sigedge_web.paging import page_of
from sigedge_web.state import case_base, kiosk

_LOOKED_AT = 100


def routes() -> Blueprint:
    slips = Blueprint("slips", __name__, url_prefix="/slips")

    @slips.get("")
    def form() -> str:
        page = page_of(partial(service.undecided_slips, case_base()))
        again = service.find_slip(case_base(), request.args.get("again", ""))
        return render_template("counter/check.html", page=page, again=again, layouts=fields.layouts())

    @slips.post("")
    def check() -> ResponseReturnValue:
        with problems.as_notice():
            return redirect(url_for(".slip", key=_checked().slip.key), 303)
        return form()

    @slips.get("/<key>")
    def slip(key: str) -> str:
        return render_template("counter/slip.html", view=service.slip(case_base(), key))

    @slips.post("/<key>/pass")
    def pass_slip(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            seen = [flag for flag in SlipFlag if flag in request.form.getlist("flag")]
            reason = request.form.get("reason", "")
            passed = service.pass_slip(case_base(), acting_staff(), key, seen, reason, shown())
            return _onward(passed.slip, _("%(reference)s is passed for %(amount)s."))
        return slip(key)

    @slips.post("/<key>/refuse")
    def refuse(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            refused = service.refuse_slip(
                case_base(), signed_in(), key, request.form.get("refusal", ""), shown()
            )
            return _onward(refused.slip, _("%(reference)s, for %(amount)s, is refused."))
        return slip(key)

    @slips.post("/<key>/vouch")
    def vouch(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            person_id, means = request.form["person_id"], request.form["means"]
            service.vouch(case_base(), acting_staff(), key, person_id, means, shown())
            return redirect(url_for(".slip", key=key), 303)
        return slip(key)

    @slips.post("/<key>/correction")
    def correct(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            corrected = service.correct_slip(case_base(), signed_in(), key, _typed_figures(), shown())
            flash(_("The details are corrected."), "done")
            return redirect(url_for(".slip", key=corrected.slip.key), 303)
        return slip(key)

    @slips.post("/<key>/swap")
    def swap(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            swapped = service.swap_slips(
                case_base(), signed_in(), key, request.form.get("number", 0, int), shown()
            )
            flash(_("The two papers are swapped."), "done")
            return redirect(url_for("counter.stacks.stack", key=swapped.slip.batch), 303)
        return slip(key)

    @slips.post("/<key>/void")
    def void(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.void_slip(case_base(), acting_staff(), key, request.form.get("voiding", ""), shown())
            return redirect(url_for(".slip", key=key), 303)
        return slip(key)

    @slips.get("/<key>/paper.jpg")
    def paper(key: str) -> Response:
        return Response(service.paper_picture(case_base(), key), mimetype="image/jpeg")

    return slips


def day_routes() -> Blueprint:
    days = Blueprint("days", __name__, url_prefix="/day")

    @days.get("")
    def day() -> str:
        period, undecided_only = _chosen_period(), "undecided" in request.args
        return render_template(
            "counter/day.html",
            period=period,
            eve=period.starts - timedelta(days=1),
            totals=service.period_totals(case_base(), period),
            undecided_only=undecided_only,
            page=page_of(partial(service.period_slips, case_base(), period, undecided_only=undecided_only)),
        )

    @days.post("/<any(pdf, xlsx, csv):kind>")
    def export(kind: str) -> ResponseReturnValue:
        to = files.destination()
        return files.handed_out(service.export_report(case_base(), signed_in(), _chosen_period(), kind, to))

    return days


def held_slips() -> list[SlipView]:
    """For the review queue: the latest slips that need staff for something other than a signature."""
    latest = service.undecided_slips(case_base(), _LOOKED_AT) if kiosk().job() == Job.COUNTER else []
    return [each for each in latest if each.state not in (SlipState.CLEAR, SlipState.WAITING)]


def slip_of(context: str | None) -> Slip | None:
    """For a check's page."""
    return service.find_slip(case_base(), context) if context and kiosk().job() == Job.COUNTER else None


def _chosen_period() -> Period:
    return service.chosen_period(case_base(), request.values.get("since"), request.values.get("date"))


def _typed_figures() -> SlipFigures:
    return SlipFigures.of(request.form["account"], fields.amount(), request.form["reference"])


def _checked() -> SlipView:
    if "unsigned" in request.form:
        return service.enter_unsigned(case_base(), signed_in(), _typed_figures())
    account, amount, reference = request.form["account"], fields.amount(), request.form["reference"]
    if account.strip():  # a mistyped figure must not use up the paper
        service.account(case_base(), SlipFigures.of(account, amount, reference.strip() or "-").account)
    with camera.retaking(UnreadFigureError):
        picture = camera.pictures()[0]
        figures = service.figures_on(case_base(), picture, account, amount, reference)
        view = service.check_slip(case_base(), signed_in(), figures, picture, fields.layout())
    if not (account.strip() and reference.strip()):
        flash(_("Check the account and the reference against the paper."), "info")
    return view


def _onward(slip: Slip, words: str) -> ResponseReturnValue:
    said = words % {"reference": slip.reference, "amount": written_amount(slip.amount)}
    flash(said, "done" if slip.passes else "info")
    return redirect(url_for("counter.stacks.stack", key=slip.batch) if slip.batch else url_for(".form"), 303)
