"""Long work, such as a sync or an import, runs beside the kiosk's requests, while a page follows it."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from typing import Any, Generic, TypeAlias, TypeVar
from weakref import WeakSet

from sigedge.casebase import CaseBase
from sigedge.errors import InvalidInputError, SigedgeError
from sigedge.language import N_, _, catalogue
from sigedge.progress import Item, Progress

Result = TypeVar("Result")
Work: TypeAlias = Callable[[CaseBase, Progress], Result]

PATIENCE_SECONDS = 1  # quick work shows its result with no page of progress between
_tasks: "WeakSet[Task[Any]]" = WeakSet()


class StoppedError(SigedgeError):
    """The work was told to stop, and did so between two items."""


class Task(Generic[Result]):
    """The work gets a connection of its own, so that checks wait for nothing but its short writes."""

    def __init__(self, name: str, pool: futures.Executor, base: CaseBase, work: Work[Result]) -> None:
        self.name, self.step, self.done, self.total = name, "", 0, 0
        self.result: Result | None = None
        self.error: SigedgeError | None = None
        self._is_told_to_stop = False
        self._texts = catalogue.get()()  # so that it reports in the language of the page that began it
        self._future = pool.submit(self._run, base, work)
        _tasks.add(self)

    @property
    def is_running(self) -> bool:
        """Or waiting its turn."""
        return not self._future.done()

    def wait(self, seconds: float | None = None) -> None:
        futures.wait([self._future], seconds)

    def stop(self) -> None:
        """After the item in hand. What has been done stays done."""
        self._is_told_to_stop = True

    def _run(self, base: CaseBase, work: Work[Result]) -> None:
        catalogue.set(lambda: self._texts)
        try:
            self._stop_if_told()
            with CaseBase(base.home, actor=base.actor, catching_up=False) as own:
                self.result = work(own, self._progress)
        except SigedgeError as error:
            self.error = error.with_traceback(None)  # its frames may hold an upload's pictures
        except Exception:
            logging.getLogger(__name__).exception("%s failed", self.name)
            self.error = SigedgeError(N_("that did not finish: please try again"))

    def _progress(self, items: Sequence[Item], label: str, /) -> Iterator[Item]:
        self.step, self.done, self.total = label, 0, len(items)
        for item in items:
            self._stop_if_told()
            yield item
            self.done += 1

    def _stop_if_told(self) -> None:
        if self._is_told_to_stop:
            raise StoppedError(N_("that was stopped before it had finished"))


class Runner(Generic[Result]):
    """One task at a time. A task outlives the sign-in that began it."""

    def __init__(self) -> None:
        self.task: Task[Result] | None = None  # the latest
        self._pool, self._starting = futures.ThreadPoolExecutor(max_workers=1), threading.Lock()

    def start(self, name: str, base: CaseBase, work: Work[Result], *, queue: bool = False) -> Task[Result]:
        """While another task runs, this one is refused or, with `queue`, waits its turn."""
        with self._starting:
            if self.task and self.task.is_running and not queue:
                raise InvalidInputError(_("Other work is still running. Wait until it has finished."))
            self.task = task = Task(name, self._pool, base, work)
        task.wait(PATIENCE_SECONDS)
        return task


def stop_all() -> None:
    """A process does not exit while a task runs, so a server that is shutting down calls this."""
    for task in list(_tasks):
        task.stop()
