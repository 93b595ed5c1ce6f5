"""Start or join a fleet, approve and revoke its devices, and sync with a stick."""

from contextlib import suppress
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import InvalidInputError
from sigedge.language import _
from sigedge.roles import Permission
from sigedge.sync import service, wording
from sigedge.sync.membership import JoinRequest
from sigedge.sync.sticks import StickError
from sigedge_web import problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base, kiosk
from sigedge_web.sync import setting_up
from sigedge_web.sync.plugging_in import named_stick, start_sync

_MOST_DISPUTES = 50


def routes() -> Blueprint:
    pages = Blueprint("fleet", __name__, url_prefix="/staff/fleet")

    @pages.get("")
    @requires(Permission.SYNC)
    def overview() -> str:
        by = signed_in()
        status, may_manage = service.status(case_base(), by), by.may(Permission.MANAGE_FLEET)
        return render_template(
            "sync/fleet.html",
            **vars(status),
            own_job=kiosk().job(),
            disputed=service.disputed_ids(case_base(), by, _MOST_DISPUTES)
            if by.may(Permission.SETTLE_DISPUTE)
            else {},
            asking=_join_requests() if status.is_admins and may_manage else [],
            task=kiosk().syncer.task,
            may_manage=may_manage,
            setups={} if status.devices else setting_up.on_sticks(),
            new_authority=_with_a_new_authority(),
            upgrades=_upgrades(),
            unmeasured=service.unmeasured(case_base()),
            wording=wording,
        )

    @pages.post("/create")
    @requires(Permission.MANAGE_FLEET)
    def create() -> ResponseReturnValue:
        with problems.as_notice():
            service.create(case_base(), signed_in(), request.form.get("name"))
            flash(_("This is now the admin's device. Back it up: only it can approve others."), "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/join")
    @requires(Permission.MANAGE_FLEET)
    def join() -> str:
        code = service.join(case_base(), signed_in(), _named_stick(), request.form.get("name"))
        return render_template("sync/code.html", step="asked", code=code)

    @pages.post("/approve")
    @requires(Permission.MANAGE_FLEET)
    def approve() -> str:
        stick = _named_stick()
        code = service.approve(case_base(), signed_in(), stick, request.form["code"])
        return render_template("sync/code.html", step="approved", code=code, stick=stick.name)

    @pages.get("/revoke")
    @requires(Permission.MANAGE_FLEET)
    def revocation() -> ResponseReturnValue:
        with problems.as_notice():
            code, last = request.args["code"], _last()
            planned = service.preview_revocation(case_base(), signed_in(), code, last)
            effects = wording.revocation(planned)
            return render_template("sync/revoke.html", planned=planned, effects=effects, code=code, last=last)
        return redirect(url_for(".overview"), 303)

    @pages.post("/revoke")
    @requires(Permission.MANAGE_FLEET)
    def revoke() -> ResponseReturnValue:
        with problems.as_notice():
            done = service.revoke(case_base(), signed_in(), request.form["code"], _last(), shown())
            words = _("Its entries after number %(last)d are set aside. Sync every device.", last=done.last)
            flash(words, "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/leave")
    @requires(Permission.MANAGE_FLEET)
    def leave() -> ResponseReturnValue:
        with problems.as_notice():
            if "sure" not in request.form:
                raise InvalidInputError(_("Tick the box to leave the fleet."))
            service.leave(case_base(), signed_in())
            flash(_("This device has left its fleet. Use a blank stick for the next."), "done")
        return redirect(url_for(".overview"), 303)

    @pages.post("/preview")
    @requires(Permission.SYNC)
    def preview() -> ResponseReturnValue:
        stick, by = _named_stick(), signed_in()
        if approval := service.approval(case_base(), by, stick):
            if request.form.get("code") != approval.code:
                return render_template(
                    "sync/code.html", step="welcomed", code=approval.code, stick=stick.name
                )
            service.trust(case_base(), by, approval)
        kiosk().syncer.start(
            "preview", case_base(), lambda base, progress: service.preview(base, by, stick, progress)
        )
        return redirect(url_for(".work", stick=stick.name), 303)

    @pages.post("/sync")
    @requires(Permission.SYNC)
    def sync() -> ResponseReturnValue:
        start_sync(kiosk(), signed_in(), stick := _named_stick(), shown())
        return redirect(url_for(".work", stick=stick.name), 303)

    @pages.get("/work")
    @requires(Permission.SYNC)
    def work() -> ResponseReturnValue:
        if (task := kiosk().syncer.task) is None:
            return redirect(url_for(".overview"), 303)
        unwritten = task.error.receipt if isinstance(task.error, service.UnwrittenError) else None
        return render_template(
            "sync/work.html", task=task, unwritten=unwritten, wording=wording, stick=request.args.get("stick")
        )

    return pages


def _named_stick() -> Path:
    return named_stick(request.values.get("stick"))


def _with_a_new_authority() -> list[str]:
    found = []
    for stick in kiosk().sticks():
        with suppress(StickError):
            found += [stick.name] * service.has_new_authority(case_base(), stick)
    return found


def _upgrades() -> dict[str, str]:
    """Each package, as the Box page names it, by its version."""
    found = (service.upgrade_on(stick) for stick in kiosk().sticks())
    return {version: f"{file.parent.name}/{file.name}" for version, file in filter(None, found)}


def _last() -> int | None:
    typed = request.values.get("last", "").strip()
    if typed and not (typed.isdecimal() and len(typed) < 19):
        raise InvalidInputError(_("The last entry to accept is a whole number."))
    return int(typed) if typed else None


def _join_requests() -> list[tuple[str, JoinRequest]]:
    found = []
    for stick in kiosk().sticks():
        with suppress(StickError):  # a sync would say what is wrong with it
            found += [
                (stick.name, each) for each in service.join_requests(case_base(), signed_in(), stick)[0]
            ]
    return found
