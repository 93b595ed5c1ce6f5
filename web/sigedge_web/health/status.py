"""Whether the device is fit for work, at a glance and in full."""

from datetime import date

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase
from sigedge.doctor import backups, device, last_report, support
from sigedge.doctor.finding import Finding, Level, size
from sigedge.errors import DamagedError
from sigedge.roles import Role
from sigedge.store import clock, records
from sigedge.sync import freshness, membership
from sigedge_web import files, problems
from sigedge_web.access import requires, signed_in
from sigedge_web.health import timekeeping, trying_out
from sigedge_web.health.errands import Errands
from sigedge_web.state import kiosk


def routes(base: CaseBase) -> Blueprint:
    status, errands = Blueprint("status", __name__, url_prefix="/staff/status"), Errands(base.home)
    timekeeping.add_routes(status)
    trying_out.add_routes(status)

    @status.get("")
    def page() -> str:
        running, failure = errands.running, errands.failure  # before the report that it may be about to write
        with base.reading() as db:
            facts = {
                "people": records.head_count(db),
                "is_in_fleet": membership.roll(db) is not None,
                "last_sync": freshness.last_sync(db),
            }
        return render_template(
            "health/status.html",
            findings={finding.topic: finding for finding in _at_a_glance(base)},
            report=last_report.read(base.home),
            size=size(device.case_base_bytes(base.home)),
            running=running,
            failure=failure,
            **facts,
        )

    @status.post("/check")
    @requires(Role.SUPERVISOR)
    def check() -> ResponseReturnValue:
        return start("doctor")

    @status.post("/back-up")
    @requires(Role.ADMIN)
    def back_up() -> ResponseReturnValue:
        return start("maintain")

    def start(command: str) -> ResponseReturnValue:
        with problems.shown():
            errands.start(command)
        return redirect(url_for(".page", _anchor="full-check"), 303)

    @status.post("/support-file")
    @requires(Role.SUPERVISOR)
    def support_file() -> ResponseReturnValue:
        report = last_report.read(base.home)
        findings = [*_at_a_glance(base), *(report.findings if report else ())]
        return files.hand_out(f"sigedge-support-{date.today()}.json", support.report(base.home, findings))

    @status.post("/go-back")
    @requires(Role.ADMIN)
    def go_back() -> ResponseReturnValue:
        """The way back is on the screen that damage brings up."""
        raise DamagedError("an admin has taken the case base out of use, to go back to a backup")

    @status.app_template_global()
    def health_alarms() -> dict[str, bool]:
        """For the notices on every staff page."""
        report = last_report.read(base.home) if signed_in().is_at_least(Role.SUPERVISOR) else None
        with base.reading() as db:
            is_in_doubt = clock.doubt(db) is not None
        return {
            "clock": is_in_doubt,
            "disk": device.disk(base.home).level != Level.OK,
            "fault": report is not None and report.has_fault,
        }

    return status


def _at_a_glance(base: CaseBase) -> list[Finding]:
    store = base.store
    return [
        device.camera(kiosk().capture),
        device.disk(store.home),
        device.clock(store),
        backups.finding(store),
    ]
