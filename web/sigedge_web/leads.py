"""Leads: the list, each one's signatures side by side, and the merging of duplicates."""

from collections.abc import Sequence
from typing import TypeVar

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge.language import _
from sigedge.leads import service, wording
from sigedge.leads.duplicates import DuplicateMerge
from sigedge.people import service as people
from sigedge.roles import Permission
from sigedge.tasks import Runner
from sigedge_web import files, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.paging import Page, page_of
from sigedge_web.state import case_base

Row = TypeVar("Row")


def routes() -> Blueprint:
    leads = Blueprint("leads", __name__, url_prefix="/staff/leads")
    leads.context_processor(lambda: {"wording": wording})
    _lists(leads)
    _one_lead(leads)
    _merging(leads)
    return leads


def _lists(leads: Blueprint) -> None:
    runner = Runner[int]()

    @leads.get("")
    @requires(Permission.FOLLOW_LEADS)
    def listing() -> str:
        view = "dismissed" if request.args.get("view") == "dismissed" else "open"
        found = service.leads(case_base(), signed_in())
        return render_template(
            "leads/listing.html",
            view=view,
            page=_page([lead for lead in found if bool(lead.dismissal) == (view == "dismissed")]),
            task=runner.task,
            is_due=service.is_search_due(case_base()),
        )

    @leads.post("/search")
    @requires(Permission.FOLLOW_LEADS)
    def search() -> ResponseReturnValue:
        by = signed_in()
        with problems.as_notice():
            runner.start(
                "leads", case_base(), lambda base, progress: service.search_for_leads(base, by, progress)
            )
        return redirect(url_for(".listing"), 303)

    @leads.post("/export")
    @requires(Permission.FOLLOW_LEADS)
    def hand_out() -> ResponseReturnValue:
        return files.handed_out(service.export_spreadsheet(case_base(), signed_in(), files.destination()))

    @leads.get("/merged")
    @requires(Permission.FOLLOW_LEADS)
    def merged() -> str:
        page = _page(service.past_merges(case_base(), signed_in()))
        return render_template("leads/merged.html", view="merged", page=page)


def _one_lead(leads: Blueprint) -> None:
    @leads.get("/<key>")
    @requires(Permission.FOLLOW_LEADS)
    def lead(key: str) -> str:
        found, exhibits = service.view(case_base(), signed_in(), key)
        return render_template("leads/lead.html", lead=found, exhibits=exhibits)

    @leads.post("/<key>/dismissal")
    @requires(Permission.FOLLOW_LEADS)
    def dismiss(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.dismiss(case_base(), signed_in(), key, request.form["reason"], shown())
            flash(_("The lead is dismissed."), "done")
            return redirect(url_for(".listing"), 303)
        return lead(key)

    @leads.post("/<key>/reopening")
    @requires(Permission.FOLLOW_LEADS)
    def reopen(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.reopen(case_base(), signed_in(), key, shown())
        return redirect(url_for(".lead", key=key), 303)


def _merging(leads: Blueprint) -> None:
    @leads.get("/<key>/merge")
    @requires(Permission.MERGE_DUPLICATES)
    def merging(key: str) -> ResponseReturnValue:
        """The two records are given by their keys, since an address must not hold an ID."""
        with problems.as_notice():
            lead = service.get(case_base(), signed_in(), key)
            return render_template("leads/merging.html", lead=lead, planned=_planned(key))
        return redirect(url_for(".lead", key=key), 303)

    @leads.post("/<key>/merge")
    @requires(Permission.MERGE_DUPLICATES)
    def merge(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            done = service.merge(case_base(), signed_in(), *_ids(key), shown())
            ids = {"duplicate": done.duplicate.person_id, "main": done.main.person_id}
            flash(_("%(duplicate)s is merged into %(main)s.", **ids), "done")
            return redirect(url_for(".listing"), 303)
        return merging(key)

    @leads.get("/merged/<key>")
    @requires(Permission.MERGE_DUPLICATES)
    def parting(key: str) -> str:
        return render_template(
            "leads/parting.html", planned=service.plan_parting(case_base(), signed_in(), key)
        )

    @leads.post("/merged/<key>")
    @requires(Permission.MERGE_DUPLICATES)
    def part(key: str) -> ResponseReturnValue:
        with problems.as_notice():
            service.part(case_base(), signed_in(), key, shown())
            flash(_("The merge is undone."), "done")
            return redirect(url_for(".merged"), 303)
        return parting(key)


def _planned(key: str) -> DuplicateMerge:
    return service.plan_merge(case_base(), signed_in(), *_ids(key))


def _ids(key: str) -> tuple[str, str]:
    """The one that stays, and the duplicate. In a lead of two, that is simply the other."""
    main = request.args["main"]
    others = (
        each.subject for each in service.get(case_base(), signed_in(), key).parties if each.subject != main
    )
    duplicate = request.args.get("duplicate") or next(others, main)
    return people.id_behind(case_base(), main), people.id_behind(case_base(), duplicate)


def _page(rows: Sequence[Row]) -> Page[Row]:
    return page_of(lambda most, skipping: rows[skipping : skipping + most])
