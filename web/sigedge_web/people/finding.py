"""Search. The words are kept with the sign-in, and not in the address."""

from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.language import _
from sigedge.people import renewal
from sigedge.people import search as searching
from sigedge.people.among import Among
from sigedge.people.profiles import sole_listing
from sigedge.roles import Role
from sigedge.text import LONGEST_NAME, clean_name
from sigedge_web import problems
from sigedge_web.access import acting, requires, scratch
from sigedge_web.paging import page_of
from sigedge_web.people.wording import kinds_of_people

_WORDS = "people sought"


def add_to(people: Blueprint) -> None:
    @people.get("")
    def search() -> str:
        words, among = scratch().get(_WORDS, ""), request.args.get("only", type=Among)
        with acting().reading() as db:
            page = page_of(partial(searching.search, db, words, among))
            listing, years = sole_listing(db, words), renewal.years(db)
        form = {"words": words, "only": among, "kinds": kinds_of_people(), "longest": LONGEST_NAME}
        return render_template("people/search.html", page=page, listing=listing, years=years, **form)

    @people.post("")
    def seek() -> ResponseReturnValue:
        with problems.shown():
            scratch()[_WORDS] = clean_name(request.form.get("words")) or ""
        return redirect(url_for(".search", only=request.form.get("only", type=Among)), 303)

    @people.post("/renewal")
    @requires(Role.ADMIN)
    def set_renewal() -> ResponseReturnValue:
        with problems.shown(), acting().changing() as changes:
            renewal.set_years(changes, request.form.get("years", 0, type=int))
            flash(_("The renewal period is saved."), "done")
        return redirect(url_for(".search", only=Among.RENEWAL_DUE), 303)


def forget_words() -> None:
    scratch().pop(_WORDS, None)
