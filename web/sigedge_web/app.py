"""Put the application together."""

from collections.abc import Callable
from pathlib import Path

from flask import Flask

from sigedge import CaseBase
from sigedge.capture.client import CaptureClient
from sigedge_web import (
    access,
    accounts,
    audit,
    backups,
    camera,
    cards,
    checking,
    counter,
    enrolling,
    enrolment_sheets,
    exams,
    home,
    imports,
    layouts,
    leads,
    learning,
    people,
    problems,
    reviewing,
    safety,
    settings,
    signing_in,
    templating,
)
from sigedge_web.appliance import box
from sigedge_web.demo import tray
from sigedge_web.doctor import status
from sigedge_web.public import screen
from sigedge_web.sessions import Sessions
from sigedge_web.state import KioskState
from sigedge_web.sync import authority, disputes, fleet, setting_up


def create_app(
    base: CaseBase,
    capture: CaptureClient,
    *,
    sticks: Callable[[], list[Path]] = list,
    demo_folder: Path | None = None,
) -> Flask:
    """`sticks` lists the USB sticks that are plugged in. `demo_folder` brings the demo's buttons."""
    app = Flask("sigedge_web")
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.extensions["sigedge"] = KioskState(base, capture, sticks, Sessions(base))
    templating.furnish(app)
    access.guard(app)
    safety.protect(app)
    problems.explain(app)
    app.register_blueprint(screen.routes(base))
    app.register_blueprint(signing_in.routes())
    app.register_blueprint(home.routes())
    app.register_blueprint(camera.routes())
    app.register_blueprint(reviewing.routes())
    app.register_blueprint(learning.routes())
    app.register_blueprint(leads.routes())
    app.register_blueprint(enrolling.routes())
    app.register_blueprint(enrolment_sheets.routes())
    app.register_blueprint(exams.routes())
    app.register_blueprint(people.routes())
    app.register_blueprint(imports.routes())
    app.register_blueprint(cards.routes())
    app.register_blueprint(layouts.routes())
    app.register_blueprint(checking.routes())
    app.register_blueprint(accounts.routes())
    app.register_blueprint(accounts.own_routes())
    app.register_blueprint(settings.routes())
    app.register_blueprint(audit.routes())
    app.register_blueprint(status.routes())
    app.register_blueprint(box.routes())
    app.register_blueprint(counter.routes())
    app.register_blueprint(fleet.routes())
    app.register_blueprint(setting_up.routes())
    app.register_blueprint(authority.routes())
    app.register_blueprint(disputes.routes())
    app.register_blueprint(backups.routes())
    if demo_folder:
        app.register_blueprint(tray.routes(demo_folder))
    return app
