"""Write or correct a mandate on the page, in the same rows as a spreadsheet has."""

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.counter import mandate_rows as columns
from sigedge.counter.account import Account
from sigedge.counter.accounts import Accounts
from sigedge.counter.drafting import draft
from sigedge.counter.mandate import Mandate
from sigedge.errors import InvalidInputError
from sigedge.language import _
from sigedge.roles import Role
from sigedge_web import problems
from sigedge_web.access import acting, requires, signed_in

_FIELDS = {
    columns.SIGNATORY: "ids",
    columns.RULE: "rule",
    columns.LOWEST: "lowest",
    columns.HIGHEST: "highest",
    columns.STARTS: "starts",
    columns.ENDS: "ends",
    columns.JOINS: "joins",
    columns.LEAVES: "leaves",
}


def add_to(accounts: Blueprint) -> None:
    @accounts.route("/new", methods=["GET", "POST"])
    @accounts.route("/<key>/correction", methods=["GET", "POST"])
    @requires(Role.SUPERVISOR)
    def correct(key: str | None = None) -> ResponseReturnValue:
        account = Accounts(acting()).of_version(key) if key else None
        if request.method == "GET":
            written = columns.rows_of(account.mandate) if account else []
            return _form(
                account, [{_FIELDS[each]: text for each, text in row.items()} for row in written] or [{}]
            )
        if "more" in request.form:
            return _form(account, [*_rows(), {}])
        with problems.shown():
            saved = _save(key, account)
            flash(_("The mandate is saved."), "done")
            return redirect(url_for(".account", key=saved.version.key), 303)
        return _form(account, _rows())

    @accounts.post("/<key>/closure")
    @requires(Role.SUPERVISOR)
    def close(key: str) -> ResponseReturnValue:
        books = Accounts(acting())
        return redirect(
            url_for(".account", key=books.close(books.of_version(key).number, signed_in()).version.key), 303
        )


def _form(account: Account | None, rows: list[dict[str, str]]) -> str:
    return render_template("counter/correction.html", account=account, rows=rows)


def _rows() -> list[dict[str, str]]:
    numbers = range(1, 1 + sum(name.startswith("ids-") for name in request.form))
    return [{name: request.form.get(f"{name}-{n}", "").strip() for name in _FIELDS.values()} for n in numbers]


def _save(key: str | None, account: Account | None) -> Account:
    if account:
        return Accounts(acting()).set(account.number, _drafted(), signed_in(), replacing=key)
    return Accounts(acting()).add(request.form["account"], _drafted(), signed_in())


def _drafted() -> Mandate:
    grants = []
    for number, row in enumerate(_rows(), 1):
        if any(row.values()) and f"remove-{number}" not in request.form:
            try:
                grants += columns.grants_in({column: row[name] for column, name in _FIELDS.items()})
            except InvalidInputError as error:
                raise InvalidInputError(f"row {number}: {error}") from error
    if not grants:
        raise InvalidInputError(_("A mandate needs at least one row."))
    return draft(grants)
