"""Whether the device is fit for work, at a glance and in full; its clock; and a test capture."""

import secrets
import time
from collections.abc import Callable
from datetime import datetime

from flask import Blueprint, Response, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from sigedge import CaseBase, InvalidInputError
from sigedge.doctor import service
from sigedge.language import _
from sigedge.progress import Progress
from sigedge.roles import Permission, Staff
from sigedge.tasks import Runner
from sigedge_web import camera, files, problems
from sigedge_web.access import requires, scratch, shown, signed_in
from sigedge_web.state import case_base, kiosk


def routes() -> Blueprint:
    status, runner = Blueprint("status", __name__, url_prefix="/staff/status"), Runner[None]()
    status.add_app_template_global(lambda: service.alarms(case_base(), signed_in()), "alarms")

    @status.get("")
    def page() -> str:
        task = runner.task
        running = (
            task.name if task and task.is_running else None
        )  # before the report that it is about to write
        return render_template(
            "doctor/status.html",
            running=running,
            failure=task and task.error,
            status=service.status(case_base(), kiosk().capture),
        )

    @status.post("/check")
    @requires(Permission.RUN_DOCTOR)
    def check() -> ResponseReturnValue:
        return start("doctor", service.examine_in_background)

    @status.post("/back-up")
    @requires(Permission.BACK_UP)
    def back_up() -> ResponseReturnValue:
        return start("maintain", service.maintain_in_background)

    def start(name: str, work: Callable[[CaseBase, Staff, Progress], None]) -> ResponseReturnValue:
        by = signed_in()
        with problems.as_notice():
            runner.start(name, case_base(), lambda base, progress: work(base, by, progress))
        return redirect(url_for(".page", _anchor="report"), 303)

    @status.post("/support-file")
    @requires(Permission.EXPORT_SUPPORT_FILE)
    def support_file() -> ResponseReturnValue:
        now = service.status(case_base(), kiosk().capture)
        findings = [*now.findings.values(), *(now.report.findings if now.report else ())]
        return files.handed_out(
            service.export_support_file(case_base().home, signed_in(), findings, files.destination())
        )

    @status.post("/go-back")
    @requires(Permission.RESTORE)
    def go_back() -> ResponseReturnValue:
        with problems.as_notice():
            service.take_out_of_use(case_base(), signed_in(), shown())
        return page()

    @status.get("/clock")
    def clock() -> str:
        return render_template("doctor/clock.html", **vars(service.read_clock(case_base())))

    @status.post("/clock/confirm")
    def confirm_clock() -> ResponseReturnValue:
        with problems.as_notice():
            service.confirm_clock(case_base(), signed_in(), shown())
            flash(_("The clock is confirmed."), "done")
            return redirect(url_for(".page"), 303)
        return clock()

    @status.post("/clock")
    def set_clock() -> ResponseReturnValue:
        with problems.as_notice():
            service.set_clock(case_base(), signed_in(), _typed_moment(), shown())
            flash(_("The clock is set."), "done")
            return redirect(url_for(".page"), 303)
        return clock()

    @status.get("/capture")
    def capture_form() -> str:
        return render_template("doctor/capture.html")

    @status.post("/capture")
    def capture() -> str:
        with problems.as_notice(), camera.retaking():
            picture, token = camera.pictures()[0], secrets.token_hex(4)
            if findings := service.check_aim(picture):
                kiosk().capture.withdraw()  # the same card is wanted again, once something is adjusted
                return render_template("doctor/aim.html", findings=findings)
            started = time.perf_counter()
            scratch()[f"test capture {token}"] = service.ink_found(picture)
            milliseconds = round(1000 * (time.perf_counter() - started))
            return render_template("doctor/captured.html", milliseconds=milliseconds, token=token)
        return capture_form()

    @status.post("/aiming-card")
    def aiming_card() -> ResponseReturnValue:
        return files.handed_out(service.export_aiming_card(case_base(), signed_in(), files.destination()))

    @status.get("/capture/<token>.png")
    def captured_ink(token: str) -> Response:
        if (
            picture := scratch().pop(f"test capture {token}", None)
        ) is None:  # once: it may be a real signature
            raise NotFound
        return Response(picture, mimetype="image/png")

    return status


def _typed_moment() -> datetime:
    """A field for each part, so that nobody has to guess the order of day and month."""
    try:
        year, month, day, hour, minute = (
            int(request.form[part]) for part in ("year", "month", "day", "hour", "minute")
        )
        return datetime(year, month, day, hour, minute).astimezone()
    except (ValueError, OverflowError) as error:
        raise InvalidInputError(_("There is no such date and time.")) from error
