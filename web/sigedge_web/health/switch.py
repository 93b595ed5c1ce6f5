"""Serve the kiosk or, while its case base is damaged or its disk is full, the rescue screen."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from sigedge import CaseBase, StorageError
from sigedge.doctor import room
from sigedge.errors import DamagedError, DiskFullError
from sigedge.progress import Progress, silently

IN_ENVIRON = "sigedge.switch"
_log = logging.getLogger(__name__)


class Switch:
    """`kiosk` runs the application for as long as a case base is open, and `rescue` makes the other."""

    def __init__(
        self,
        home: Path,
        kiosk: Callable[[CaseBase], AbstractContextManager[WSGIApplication]],
        rescue: Callable[["Switch"], WSGIApplication],
        progress: Progress = silently,
    ) -> None:
        self.home, self._run_kiosk, self._progress = home, kiosk, progress
        self.trouble: StorageError | None = None
        self._opened: tuple[CaseBase, WSGIApplication] | None = None
        self._lock, self._running = threading.RLock(), ExitStack()
        self._rescue = rescue(self)
        self.try_again()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[IN_ENVIRON] = self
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
                with self._opened[0].reading():
                    self.trouble = None
            except StorageError as error:
                if not self.takes_over(error):
                    raise

    @contextmanager
    def case_base_closed(self) -> Iterator[None]:
        """For one repair at a time. The kiosk comes back if the block ends well."""
        with self._lock:
            if not self.trouble:
                raise StorageError("somebody else has put it right already")
            self.close()
            yield
            self.try_again()

    def close(self) -> None:
        self._opened = None
        self._running.close()

    def _open(self) -> tuple[CaseBase, WSGIApplication]:
        with ExitStack() as running:
            base = running.enter_context(CaseBase(self.home, actor="kiosk", progress=self._progress))
            kiosk = running.enter_context(self._run_kiosk(base))
            room.keep_reserve(self.home)
            self._running = running.pop_all()
        return base, kiosk
