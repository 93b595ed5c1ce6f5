"""Back the device up to a stick, and restore it from one."""

from pathlib import Path

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase, InvalidInputError
from sigedge.backup import archive
from sigedge.language import _
from sigedge.progress import Progress
from sigedge.roles import Role
from sigedge.store import clock
from sigedge.tasks import Runner
from sigedge.text import SHORTEST_PASSPHRASE, clean_passphrase
from sigedge_web import files, problems
from sigedge_web.access import acting, requires
from sigedge_web.sync.plugged import named_stick


def routes() -> Blueprint:
    pages, runner = Blueprint("backups", __name__, url_prefix="/staff/backup"), Runner[str]()

    @pages.get("")
    @requires(Role.ADMIN)
    def form() -> str:
        backups = {name: name for name in files.on_sticks(".backup")}
        return render_template(
            "sync/backup.html", task=runner.task, backups=backups, shortest=SHORTEST_PASSPHRASE
        )

    @pages.post("")
    @requires(Role.ADMIN)
    def back_up() -> ResponseReturnValue:
        with problems.shown():
            passphrase = clean_passphrase(request.form["passphrase"])
            if passphrase != request.form["again"]:
                raise InvalidInputError(_("The two passphrases differ."))
            file = files.unused(named_stick(), f"sigedge-{clock.now().astimezone():%F}.backup")

            def work(base: CaseBase, progress: Progress) -> str:
                archive.write(base, file, passphrase)
                return file.name

            runner.start("backup", acting(), work)
            return redirect(url_for(".form"), 303)
        return form()

    @pages.post("/restore")
    @requires(Role.ADMIN)
    def restore() -> ResponseReturnValue:
        with problems.shown():
            file, passphrase = files.one_chosen("backup").source, request.form["its_passphrase"]
            if not isinstance(file, Path) or "replace" not in request.form:
                raise InvalidInputError(_("Choose a backup on a stick, and agree to replace what is here."))

            def work(base: CaseBase, progress: Progress) -> str:
                archive.restore(base.home, file, passphrase, base.actor, replace=True)
                return file.name

            runner.start("restore", acting(), work)
            return redirect(url_for(".form"), 303)
        return form()

    return pages
