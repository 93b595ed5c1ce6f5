"""Back the device up to a stick, and restore it from one."""

from pathlib import Path

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from sigedge import CaseBase, InvalidInputError
from sigedge.backup import service
from sigedge.language import _
from sigedge.progress import Progress
from sigedge.roles import Permission
from sigedge.tasks import Runner
from sigedge.text import SHORTEST_PASSPHRASE, clean_passphrase
from sigedge_web import files, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base, kiosk


def routes() -> Blueprint:
    pages, runner = Blueprint("backups", __name__, url_prefix="/staff/backup"), Runner[Path]()

    @pages.get("")
    @requires(Permission.BACK_UP)
    def form() -> str:
        names, mounts = files.on_sticks(".backup"), {stick.name: stick.parent for stick in kiosk().sticks()}
        on_offer = [mounts[stick] / name for name in names if (stick := name.partition("/")[0]) in mounts]
        return render_template(
            "backups/backup.html",
            task=runner.task,
            backups={name: name for name in names},
            facts=service.restore_facts(case_base().home, [file.resolve() for file in on_offer]),
            shortest=SHORTEST_PASSPHRASE,
        )

    @pages.post("")
    @requires(Permission.BACK_UP)
    def back_up() -> ResponseReturnValue:
        with problems.shown():
            by, to, passphrase = (
                signed_in(),
                files.destination(),
                clean_passphrase(request.form["passphrase"]),
            )
            if passphrase != request.form["again"]:
                raise InvalidInputError(_("The two passphrases differ."))
            runner.start(
                "backup", case_base(), lambda base, progress: service.back_up(base, by, to, passphrase)
            )
            return redirect(url_for(".form"), 303)
        return form()

    @pages.post("/restore")
    @requires(Permission.RESTORE)
    def restore() -> ResponseReturnValue:
        with problems.shown():
            file, passphrase = files.one_chosen("backup").source, request.form["its_passphrase"]
            if not isinstance(file, Path) or "replace" not in request.form:
                raise InvalidInputError(_("Choose a backup on a stick, and agree to replace what is here."))
            by, facts = signed_in(), shown()

            def work(base: CaseBase, progress: Progress) -> Path:
                service.restore(base.home, by, file, passphrase, replace=True, shown=facts)
                return file

            runner.start("restore", case_base(), work)
            return redirect(url_for(".form"), 303)
        return form()

    return pages
