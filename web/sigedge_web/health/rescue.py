"""What the screen shows while the case base is damaged or its disk is full, and the ways back.

It is an application of its own, because every page of the kiosk reads the case base.
"""

from collections.abc import Callable
from pathlib import Path

from flask import Flask, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from sigedge import InvalidInputError, SigedgeError
from sigedge.appliance.asking import is_appliance
from sigedge.backup import archive, local
from sigedge.doctor import afresh, backups, device, room
from sigedge.doctor.finding import Level, size
from sigedge.doctor.wardens import Wardens, in_each_copy
from sigedge.errors import DiskFullError
from sigedge.language import ENGLISH, _
from sigedge.roles import Staff
from sigedge_web import language, safety, templating
from sigedge_web.health.switch import Switch

Sticks = Callable[[], list[Path]]


def create_rescue(switch: Switch, sticks: Sticks = list) -> Flask:
    app, wardens = _bare_app(switch.home), Wardens(switch.home)

    @app.get("/")
    @app.get("/<path:address>")
    def page(address: str = "") -> ResponseReturnValue:
        if "polling" in request.args:  # the script of a page that is still open then leaves it
            return "", 401
        is_full = isinstance(switch.trouble, DiskFullError)
        return render_template(
            "health/rescue.html",
            is_full=is_full,
            ways=_ways(switch.home, sticks, is_full=is_full),
            are_admins_known=wardens.are_known(),
            is_appliance=is_appliance(),
        ), 503

    @app.post("/rescue/try-again")
    def try_again() -> ResponseReturnValue:
        switch.try_again()
        if switch.trouble:
            flash(_("Nothing has changed."), "problem")
        return redirect("/", 303)

    @app.post("/rescue")
    def repair() -> ResponseReturnValue:
        admin = wardens.authenticate(request.form.get("name", ""), request.form.get("password", ""))
        with switch.case_base_closed():
            _take(request.form.get("way", ""), switch.home, sticks, admin)
        return redirect("/", 303)

    @app.errorhandler(SigedgeError)
    def refused(error: SigedgeError) -> ResponseReturnValue:
        is_full = isinstance(error, DiskFullError)
        flash(
            _("There is no room for that. Make room first.") if is_full else language.sentence(error),
            "problem",
        )
        return page()

    @app.errorhandler(405)
    @app.errorhandler(CSRFError)
    def from_another_page(error: Exception) -> ResponseReturnValue:
        return ("", 401) if "X-CSRFToken" in request.headers else redirect("/", 303)

    return app


def _bare_app(home: Path) -> Flask:
    app = Flask("sigedge_web")
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    language.translate(app)
    app.add_template_filter(templating.moment)

    @app.before_request
    def choose_language() -> None:
        found = next(
            filter(None, in_each_copy(home, "SELECT value FROM settings WHERE name = 'language'")), None
        )
        g.language = language.loaded(found[0][0] if found else ENGLISH, "staff")

    safety.protect(app)
    app.config.update(SESSION_COOKIE_NAME="sigedge-rescue", MAX_CONTENT_LENGTH=8_000)
    return app


def _ways(home: Path, sticks: Sticks, *, is_full: bool) -> dict[str, str]:
    """In words, the best first."""
    ways, readable = {}, backups.readable(home)
    if not is_full:
        for backup in readable:
            until = templating.moment(backup.until)
            ways[f"local:{backup.file.name}"] = _("Go back to the local backup of %(time)s", time=until)
        ways |= {f"stick:{name}": _("Restore %(file)s", file=name) for name in _on_sticks(sticks)}
        if not readable:
            ways["afresh"] = _("Give up every record, and start empty")
    if is_full or device.disk(home).level != Level.OK:
        if spare := room.spare_files(home):
            freed = size(sum(file.stat().st_size for file in spare))
            ways["room"] = _("Make room: delete the reserve and old copies (%(size)s)", size=freed)
        elif is_full and local.latest(home):
            ways["all-room"] = _("Make room: delete the only local backup")
    return ways


def _take(way: str, home: Path, sticks: Sticks, admin: Staff) -> None:
    kind, _colon, name = way.partition(":")
    local_backups, files = {file.name: file for file in local.available(home)}, _on_sticks(sticks)
    if kind == "local" and name in local_backups:
        local.recover(home, local_backups[name], actor=admin.name)
    elif kind == "stick" and name in files:
        archive.restore(home, files[name], request.form.get("passphrase", ""), admin.name, replace=True)
    elif kind == "afresh":
        afresh.start(home, admin, request.form["password"])
    elif kind in ("room", "all-room"):
        room.make(home, giving_up_backup=kind == "all-room")
    else:
        raise InvalidInputError(_("Choose one of the ways back."))


def _on_sticks(sticks: Sticks) -> dict[str, Path]:
    """Backup files in each stick's top folder."""
    files = (file for stick in sticks() for file in sorted(stick.glob("*")) if file.name.isprintable())
    return {f"{file.parent.name}/{file.name}": file for file in files if archive.is_backup(file)}
