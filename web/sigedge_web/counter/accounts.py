"""Find an account and see its mandate. Account numbers and IDs stay out of addresses."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.counter.accounts import Accounts
from sigedge.counter.amounts import parse_amount
from sigedge.counter.approval import approval_above, set_approval_above
from sigedge.counter.ledger import Ledger
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import problems
from sigedge_web.access import acting, requires, scratch, signed_in
from sigedge_web.counter import typed
from sigedge_web.paging import page_of

_SOUGHT = "counter.sought"


def routes() -> Blueprint:
    accounts = Blueprint("accounts", __name__, url_prefix="/accounts")

    @accounts.get("")
    def listing() -> str:
        words = scratch().get(_SOUGHT, "") if "found" in request.args else ""
        page = page_of(partial(Accounts(acting()).find, words))
        return render_template("counter/accounts.html", page=page, words=words)

    @accounts.post("")
    def search() -> ResponseReturnValue:
        scratch()[_SOUGHT] = request.form["words"][:100]
        return redirect(url_for(".listing", found=1), 303)

    @accounts.get("/<key>")
    def account(key: str) -> str:
        found = Accounts(acting()).of_version(key)
        slips = Ledger(acting()).on_account(found.number)
        return render_template("counter/account.html", account=found, slips=slips)

    @accounts.post("/<key>/suspension")
    @requires(Role.SUPERVISOR)
    def suspend(key: str) -> ResponseReturnValue:
        books, suspending = Accounts(acting()), "lift" not in request.form
        with problems.shown():
            books.suspend(books.of_version(key).number, request.form["person_id"], signed_in(), suspending)
            flash(_("Suspended on this account.") if suspending else _("The suspension is lifted."), "done")
        return redirect(url_for(".account", key=key), 303)

    @accounts.get("/approval")
    @requires(Role.ADMIN)
    def approval() -> str:
        with acting().reading() as db:
            above = approval_above(db)
        return render_template("counter/approval.html", above=above)

    @accounts.post("/approval")
    @requires(Role.ADMIN)
    def set_approval() -> ResponseReturnValue:
        with problems.shown():
            set_approval_above(acting(), parse_amount(typed.amount()), signed_in())
            flash(_("The amount is saved."), "done")
            return redirect(url_for(".approval"), 303)
        return approval()

    return accounts
