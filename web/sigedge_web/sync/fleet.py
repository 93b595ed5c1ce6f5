"""Start or join a fleet, approve and revoke its devices, and sync with a stick."""

from contextlib import suppress
from functools import partial

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.language import _
from sigedge.roles import Role
from sigedge.sync import departures, disputes, exchange, fleet, freshness, membership
from sigedge.sync.errors import StickError
from sigedge.sync.requests import Request
from sigedge.sync.sticks import Stick
from sigedge.sync.tally import Tally
from sigedge.tasks import Runner
from sigedge_web import problems
from sigedge_web.access import acting, requires
from sigedge_web.state import kiosk
from sigedge_web.sync.plugged import named_stick

_MOST_DISPUTES = 50


def routes() -> Blueprint:
    pages, runner = Blueprint("fleet", __name__, url_prefix="/staff/fleet"), Runner[Tally]()

    @pages.get("")
    @requires(Role.ADMIN)
    def overview() -> str:
        with acting().reading() as db:
            devices, disputed = freshness.devices(db), disputes.disputed_records(db, _MOST_DISPUTES)
            is_admins, needs_approval = bool(membership.authority(db)), freshness.needs_approval(db)
        return render_template(
            "sync/fleet.html",
            devices=devices,
            disputed=disputed,
            is_admins=is_admins,
            must_join=needs_approval or not devices,
            asking=_asking() if is_admins else [],
            task=runner.task,
        )

    @pages.post("/create")
    @requires(Role.ADMIN)
    def create() -> ResponseReturnValue:
        with problems.shown():
            fleet.create(acting(), request.form.get("name"))
            flash(_("This is now the admin's device. Back it up: only it can approve others."), "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/join")
    @requires(Role.ADMIN)
    def join() -> str:
        code = fleet.join(acting(), Stick(named_stick()), request.form.get("name"))
        return render_template("sync/code.html", step="asked", code=code)

    @pages.post("/approve")
    @requires(Role.ADMIN)
    def approve() -> str:
        stick = Stick(named_stick())
        for asking in fleet.waiting(acting(), stick)[0]:
            if asking.code == request.form["code"]:
                code = fleet.approve(acting(), asking)
                return render_template("sync/code.html", step="approved", code=code, stick=stick.root.name)
        raise InvalidInputError(_("That request is no longer on the stick."))

    @pages.post("/revoke")
    @requires(Role.ADMIN)
    def revoke() -> ResponseReturnValue:
        with problems.shown():
            last = departures.revoke(acting(), request.form["code"], request.form.get("last", type=int))
            words = _("Its entries after number %(last)d are set aside. Sync every device.", last=last)
            flash(words, "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/leave")
    @requires(Role.ADMIN)
    def leave() -> ResponseReturnValue:
        with problems.shown():
            if "sure" not in request.form:
                raise InvalidInputError(_("Agree to leave the fleet first."))
            departures.leave(acting())
            flash(_("This device has left its fleet. Use a blank stick for the next."), "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/preview")
    @requires(Role.ADMIN)
    def preview() -> ResponseReturnValue:
        stick = Stick(named_stick())
        if welcome := fleet.welcome(acting(), stick):
            if request.form.get("code") != welcome.code:
                return render_template(
                    "sync/code.html", step="welcomed", code=welcome.code, stick=stick.root.name
                )
            fleet.trust(acting(), welcome)
        return start("preview", stick)

    @pages.post("/sync")
    @requires(Role.ADMIN)
    def sync() -> ResponseReturnValue:
        return start("sync", Stick(named_stick()))

    @pages.get("/work")
    @requires(Role.ADMIN)
    def work() -> ResponseReturnValue:
        if runner.task is None:
            return redirect(url_for(".overview"), 303)
        return render_template("sync/work.html", task=runner.task, stick=request.args.get("stick"))

    def start(name: str, stick: Stick) -> ResponseReturnValue:
        step = partial(exchange.sync if name == "sync" else exchange.preview, stick=stick)
        runner.start(name, acting(), lambda base, progress: step(base, progress=progress))
        return redirect(url_for(".work", stick=stick.root.name), 303)

    return pages


def _asking() -> list[tuple[str, Request]]:
    found = []
    for stick in kiosk().sticks():
        with suppress(StickError):  # a sync would say what is wrong with it
            found += [(stick.name, asking) for asking in fleet.waiting(acting(), Stick(stick))[0]]
    return found
