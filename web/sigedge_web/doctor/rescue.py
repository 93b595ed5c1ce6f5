"""What the screen shows while the case base is damaged or its disk is full, and the ways back.

It is an application of its own, because every page of the kiosk reads the case base.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, flash, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError

from sigedge import CaseBase, SigedgeError, StorageError
from sigedge.appliance.service import is_appliance
from sigedge.doctor import service
from sigedge.doctor.rescue import RescueAdmins
from sigedge.errors import DamagedError, DiskFullError
from sigedge.language import _
from sigedge.progress import Progress, silently
from sigedge_web import language, problems, safety
from sigedge_web.access import shown

_log = logging.getLogger(__name__)


class RescueSwitch:
    """`kiosk` runs the application for as long as a case base is open, and `rescue` makes the other."""

    def __init__(
        self,
        home: Path,
        kiosk: Callable[[CaseBase], AbstractContextManager[WSGIApplication]],
        rescue: Callable[["RescueSwitch"], WSGIApplication],
        progress: Progress = silently,
    ) -> None:
        self.home, self._run_kiosk, self._progress = home, kiosk, progress
        self.trouble: StorageError | None = None
        self._opened: tuple[CaseBase, WSGIApplication] | None = None
        self._lock, self._running = threading.RLock(), ExitStack()
        self._rescue = rescue(self)
        self.try_again()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[problems.RESCUE_SWITCH] = self
        opened = self._opened
        return (opened[1] if opened and not self.trouble else self._rescue)(environ, start_response)

    def takes_over(self, error: StorageError) -> bool:
        """Whether the rescue screen has an answer to this. If so, it shows from now on."""
        if not isinstance(error, DamagedError | DiskFullError):
            return False
        _log.error("%s", error)
        self.trouble = error
        return True

    def try_again(self) -> None:
        """A case base that was open stays so, and staff who were signed in still are."""
        with self._lock:
            try:
                self._opened = self._opened or self._open()
                self._opened[0].head_count()  # raises if it still cannot be read
                self.trouble = None
            except StorageError as error:
                if not self.takes_over(error):
                    raise

    @contextmanager
    def case_base_closed(self) -> Iterator[None]:
        """For one repair at a time. The kiosk comes back if the block ends well."""
        with self._lock:
            if not self.trouble:
                raise StorageError("somebody else has already fixed it")
            self.close()
            yield
            self.try_again()

    def close(self) -> None:
        self._opened = None
        self._running.close()

    def _open(self) -> tuple[CaseBase, WSGIApplication]:
        with ExitStack() as running:
            base = running.enter_context(
                CaseBase(self.home, actor="kiosk", progress=self._progress, catching_up=False)
            )
            kiosk = running.enter_context(self._run_kiosk(base))
            service.keep_reserve(self.home)
            self._running = running.pop_all()
        return base, kiosk


def create_rescue(switch: RescueSwitch, sticks: Callable[[], list[Path]] = list) -> Flask:
    app, admins = _bare_app(switch.home), RescueAdmins(switch.home)

    @app.get("/")
    @app.get("/<path:address>")
    def page(address: str = "") -> ResponseReturnValue:
        if "polling" in request.args:  # the script of a page that is still open then leaves it
            return "", 401
        is_full = isinstance(switch.trouble, DiskFullError)
        return render_template(
            "doctor/rescue.html",
            is_full=is_full,
            ways=service.ways_back(switch.home, sticks(), is_full=is_full),
            are_admins_known=admins.are_known(),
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
        way, name, password, passphrase = (
            request.form.get(field, "") for field in ("way", "name", "password", "passphrase")
        )
        admin = admins.authenticate(name, password)
        with switch.case_base_closed():
            done = service.take_way_back(
                switch.home,
                admin,
                way,
                sticks(),
                is_full=isinstance(switch.trouble, DiskFullError),
                password=password,
                passphrase=passphrase,
                shown=shown(),
            )
        return render_template("doctor/rescue.html", done=done) if done else redirect("/", 303)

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

    @app.before_request
    def choose_language() -> None:
        g.language = language.loaded(service.rescue_language(home), "staff")

    safety.protect(app)
    app.config.update(SESSION_COOKIE_NAME="sigedge-rescue", MAX_CONTENT_LENGTH=64_000)
    return app
