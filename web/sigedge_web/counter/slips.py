"""Check a slip, see where it stands, and pass or refuse it."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.counter.accounts import Accounts
from sigedge.counter.grounds import Flag
from sigedge.counter.ledger import Ledger
from sigedge.counter.slips import Entry
from sigedge.counter.standing import Standing
from sigedge.counter.teller import Teller
from sigedge.language import _
from sigedge.roles import Role
from sigedge.text import written_amount
from sigedge_web import camera, problems
from sigedge_web.access import acting, acting_staff, signed_in, with_colleague
from sigedge_web.counter import typed
from sigedge_web.paging import page_of


def routes() -> Blueprint:
    slips = Blueprint("slips", __name__, url_prefix="/slips")

    @slips.get("")
    def form() -> str:
        page = page_of(Ledger(acting()).undecided)
        again = Ledger(acting()).get(key).slip if (key := request.args.get("again")) else None
        return render_template("counter/check.html", page=page, again=again, layouts=typed.layouts())

    @slips.post("")
    def check() -> ResponseReturnValue:
        with problems.shown():
            return redirect(url_for(".slip", key=_checked().slip.key), 303)
        return form()

    @slips.get("/<key>")
    def slip(key: str) -> str:
        is_supervisor = signed_in().is_at_least(Role.SUPERVISOR)
        return render_template(
            "counter/slip.html", standing=Ledger(acting()).get(key), is_supervisor=is_supervisor
        )

    @slips.post("/<key>/pass")
    def pass_slip(key: str) -> ResponseReturnValue:
        with problems.shown():
            approver = with_colleague().approver if "second_name" in request.form else None
            seen = [flag for flag in Flag if flag in request.form.getlist("flag")]
            passed = _teller().pass_slip(key, approver, seen, request.form.get("reason", ""))
            return _onward(passed, _("%(reference)s is passed for %(amount)s."))
        return slip(key)

    @slips.post("/<key>/refuse")
    def refuse(key: str) -> ResponseReturnValue:
        with problems.shown():
            refused = _teller().refuse(key, request.form.get("refusal", ""))
            return _onward(refused, _("%(reference)s, for %(amount)s, is refused."))
        return slip(key)

    @slips.post("/<key>/vouch")
    def vouch(key: str) -> ResponseReturnValue:
        with problems.shown():
            Teller(acting(), acting_staff()).vouch(key, request.form["person_id"], request.form["means"])
            return redirect(url_for(".slip", key=key), 303)
        return slip(key)

    return slips


def _teller() -> Teller:
    return Teller(acting(), signed_in())


def _checked() -> Standing:
    entry = Entry.of(request.form["account"], typed.amount(), request.form["reference"])
    if "unsigned" in request.form:
        return _teller().enter_unsigned(entry)
    Accounts(acting()).get(entry.account)  # a mistyped number must not use up the paper
    with camera.retaking():
        return _teller().check(entry, camera.pictures()[0], typed.layout())


def _onward(standing: Standing, words: str) -> ResponseReturnValue:
    slip = standing.slip
    flash(
        words % {"reference": slip.reference, "amount": written_amount(slip.amount)},
        "done" if slip.passes else "info",
    )
    return redirect(url_for("counter.batches.batch", key=slip.batch) if slip.batch else url_for(".form"), 303)
