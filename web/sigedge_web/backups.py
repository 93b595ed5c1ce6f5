"""Back the device up to a stick, restore or mend it from one, and look after replaced case bases."""

import secrets
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Unauthorized

from sigedge import InvalidInputError
from sigedge.backup import service
from sigedge.backup.service import Mending, Replacement, WrittenBackup
from sigedge.doctor import service as doctor
from sigedge.folders import PICTURE_SUFFIXES
from sigedge.language import _
from sigedge.roles import Permission
from sigedge.tasks import Runner, Work
from sigedge.text import SHORTEST_PASSPHRASE, clean_passphrase
from sigedge_web import files, problems
from sigedge_web.access import requires, shown, signed_in
from sigedge_web.state import case_base, kiosk

_OWN_PAGE = ("backup", "mend")  # any other task replaces the case base, and is named by a secret


def routes() -> Blueprint:
    pages = Blueprint("backups", __name__, url_prefix="/staff/backup")
    runner = Runner[WrittenBackup | Mending | Replacement]()

    @pages.get("")
    @requires(Permission.BACK_UP)
    def form() -> str:
        names, mounts = files.on_sticks(".backup"), {stick.name: stick.parent for stick in kiosk().sticks()}
        on_offer = [mounts[stick] / name for name in names if (stick := name.partition("/")[0]) in mounts]
        base, task = case_base(), runner.task
        damaged = doctor.damaged_pictures(base)
        sources = files.on_sticks(",".join([".backup", *PICTURE_SUFFIXES])) if damaged else []
        return render_template(
            "backups/backup.html",
            task=task if task and (task.name in _OWN_PAGE or task.is_running) else None,
            backups={name: name for name in names},
            facts=service.restore_facts(base.home, [file.resolve() for file in on_offer]),
            shortest=SHORTEST_PASSPHRASE,
            last_taken_away=service.last_taken_away(base),
            damaged=damaged,
            sources={"": _("None")} | {name: name for name in sources},
            replaced=service.replaced_here(base.home),
            replaced_facts=service.replaced_facts(base.home),
        )

    @pages.post("")
    @requires(Permission.BACK_UP)
    def back_up() -> ResponseReturnValue:
        with problems.as_notice():
            by, to = signed_in(), files.destination()
            passphrase = clean_passphrase(request.form["passphrase"])
            if passphrase != request.form["again"]:
                raise InvalidInputError(_("The two passphrases are not the same."))
            runner.start(
                "backup", case_base(), lambda base, progress: service.back_up(base, by, to, passphrase)
            )
            return redirect(url_for(".form"), 303)
        return form()

    @pages.post("/mend")
    @requires(Permission.BACK_UP)
    def mend() -> ResponseReturnValue:
        with problems.as_notice():
            by, passphrase = signed_in(), request.form.get("its_passphrase", "")
            chosen = [each.source for each in files.chosen("source") if isinstance(each.source, Path)]
            runner.start(
                "mend", case_base(), lambda base, progress: doctor.mend(base, by, chosen, lambda: passphrase)
            )
            return redirect(url_for(".form"), 303)
        return form()

    @pages.post("/restore")
    @requires(Permission.RESTORE)
    def restore() -> ResponseReturnValue:
        with problems.as_notice():
            file, passphrase = _chosen_backup()
            if "replace" not in request.form:
                raise InvalidInputError(_("Choose a backup on a stick, and agree to replace what is here."))
            by, facts = signed_in(), shown()
            return replace(
                lambda base, progress: service.restore(
                    base.home, by, file, passphrase, replace=True, shown=facts, progress=progress
                )
            )
        return form()

    @pages.post("/replaced/go-back")
    @requires(Permission.RESTORE)
    def go_back() -> ResponseReturnValue:
        with problems.as_notice():
            by, name, facts = signed_in(), request.form["name"], shown()
            return replace(lambda base, progress: service.recover(base.home, by, name, progress, facts))
        return form()

    @pages.post("/replaced/delete")
    @requires(Permission.RESTORE)
    def delete_replaced() -> ResponseReturnValue:
        with problems.as_notice():
            if "for_good" not in request.form:
                raise InvalidInputError(_("Tick the box to delete them permanently."))
            count = service.delete_replaced(case_base(), signed_in(), shown())
            flash(_("Replaced databases that were deleted: %(count)s.", count=count), "done")
            return redirect(url_for(".form"), 303)
        return form()

    @pages.route("/empty-device", methods=["GET", "POST"])
    def empty_device() -> ResponseReturnValue:
        if not service.may_restore_unasked(case_base()):
            raise Unauthorized
        if request.method == "POST":
            with problems.as_notice():
                file, passphrase = _chosen_backup()
                return replace(
                    lambda base, progress: service.restore_empty_device(base, file, passphrase, progress)
                )
        names = files.on_sticks(".backup")
        return render_template("backups/empty_device.html", backups={name: name for name in names})

    def replace(work: Work[Replacement]) -> ResponseReturnValue:
        task = runner.start(secrets.token_hex(16), case_base(), work)
        return redirect(url_for(".replacing", secret=task.name), 303)

    @pages.get("/replacing/<secret>")
    def replacing(secret: str) -> str:
        """Whoever began it follows it by its secret, because their account may go with the case base."""
        task = runner.task
        if (
            not task
            or task.name in _OWN_PAGE
            or not secrets.compare_digest(secret.encode(), task.name.encode())
        ):
            raise Unauthorized
        return render_template(
            "backups/replacing.html",
            task=task,
            is_running=task.is_running,
            is_empty=service.may_restore_unasked(case_base()),
        )

    return pages


def _chosen_backup() -> tuple[Path, str]:
    if not isinstance(file := files.one_chosen("backup").source, Path):
        raise InvalidInputError(_("Choose a backup on a stick."))
    return file, request.form["its_passphrase"]
