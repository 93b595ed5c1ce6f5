"""Find an account, and see or correct its mandate. Account numbers and IDs stay out of addresses."""

import secrets
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.confirming import Shown
from sigedge.counter import service
from sigedge.counter.accounts import BankAccount
from sigedge.counter.mandate_rows import ENDS, HIGHEST, JOINS, LEAVES, LOWEST, RULE, SIGNATORY, STARTS
from sigedge.language import _
from sigedge.roles import Permission
from sigedge.sync import service as sync
from sigedge_web import problems
from sigedge_web.access import requires, scratch, shown, signed_in
from sigedge_web.counter import fields
from sigedge_web.paging import page_of
from sigedge_web.state import case_base

_SOUGHT = "counter.sought"
# A mandate is written on the page in the same rows as a spreadsheet has.
_FIELDS = {
    SIGNATORY: "ids",
    RULE: "rule",
    LOWEST: "lowest",
    HIGHEST: "highest",
    STARTS: "starts",
    ENDS: "ends",
    JOINS: "joins",
    LEAVES: "leaves",
}


def routes() -> Blueprint:
    accounts = Blueprint("accounts", __name__, url_prefix="/accounts")

    @accounts.get("")
    def listing() -> str:
        words = scratch().get(f"{_SOUGHT}.{request.args.get('found')}", "")
        page = page_of(partial(service.find_accounts, case_base(), words))
        return render_template("counter/accounts.html", page=page, words=words)

    @accounts.post("")
    def search() -> ResponseReturnValue:
        scratch()[f"{_SOUGHT}.{(key := secrets.token_hex(4))}"] = request.form["words"][:100]
        return redirect(url_for(".listing", found=key), 303)

    @accounts.get("/<key>")
    def account(key: str) -> str:
        found = service.account_of_version(case_base(), key)
        slips = service.slips_on_account(case_base(), found.number)
        return render_template("counter/account.html", account=found, slips=slips)

    @accounts.post("/<key>/suspension")
    @requires(Permission.SUSPEND_SIGNATORY)
    def suspend(key: str) -> ResponseReturnValue:
        number, suspending = service.account_of_version(case_base(), key).number, "lift" not in request.form
        with problems.as_notice():
            service.suspend_signatory(case_base(), signed_in(), number, request.form["person_id"], suspending)
            flash(_("Suspended on this account.") if suspending else _("The suspension has ended."), "done")
        return redirect(url_for(".account", key=key), 303)

    @accounts.route("/new", methods=["GET", "POST"])
    @accounts.route("/<key>/correction", methods=["GET", "POST"])
    @requires(Permission.SET_MANDATE)
    def correct(key: str | None = None) -> ResponseReturnValue:
        found = service.account_of_version(case_base(), key) if key else None
        if request.method == "GET":
            written = service.rows_of_mandate(found.mandate) if found else []
            rows = [{_FIELDS[each]: text for each, text in row.items()} for row in written]
            return _form(found, rows or [{}], found.shown if found else {})
        began_with = shown() if found else {}
        if "more" in request.form:
            return _form(found, [*_typed_rows(), {}], began_with)
        with problems.as_notice():
            saved = _save(found, began_with)
            flash(_("The mandate is saved."), "done")
            return redirect(url_for(".account", key=saved.version.key), 303)
        if found and found.shown != began_with:  # they start again, from the mandate as it is now
            return redirect(request.path, 303)
        return _form(found, _typed_rows(), began_with)

    @accounts.post("/<key>/closure")
    @requires(Permission.SET_MANDATE)
    def close(key: str) -> ResponseReturnValue:
        number = service.account_of_version(case_base(), key).number
        with problems.as_notice():
            service.close_account(case_base(), signed_in(), number, shown())
        return redirect(url_for(".account", key=key), 303)

    @accounts.get("/approval")
    @requires(Permission.SET_APPROVAL_AMOUNT)
    def approval() -> str:
        return render_template(
            "counter/approval.html",
            limit=service.approval_limit(case_base()),
            is_admins=sync.is_admins_device(case_base()),
        )

    @accounts.post("/approval")
    @requires(Permission.SET_APPROVAL_AMOUNT)
    def set_approval() -> ResponseReturnValue:
        with problems.as_notice():
            service.set_approval_limit(
                case_base(),
                signed_in(),
                fields.amount(),
                request.form.get("doubts"),
                shown(),
                for_fleet="fleet" in request.form if sync.is_admins_device(case_base()) else None,
            )
            flash(_("The amount is saved."), "done")
            return redirect(url_for(".approval"), 303)
        return approval()

    return accounts


def _form(account: BankAccount | None, rows: list[dict[str, str]], began_with: Shown) -> str:
    return render_template("counter/correction.html", account=account, rows=rows, began_with=began_with)


def _typed_rows() -> list[dict[str, str]]:
    numbers = range(1, 1 + sum(name.startswith("ids-") for name in request.form))
    return [{name: request.form.get(f"{name}-{n}", "").strip() for name in _FIELDS.values()} for n in numbers]


def _save(account: BankAccount | None, began_with: Shown) -> BankAccount:
    rows = {
        number: {column: row[name] for column, name in _FIELDS.items()}
        for number, row in enumerate(_typed_rows(), 1)
        if any(row.values()) and f"remove-{number}" not in request.form
    }
    mandate = service.mandate_of_rows(rows)
    if account:
        return service.set_mandate(case_base(), signed_in(), account.number, mandate, began_with)
    return service.open_account(case_base(), signed_in(), request.form["account"], mandate)
