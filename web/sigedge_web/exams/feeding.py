"""Scans are read beside the requests, and more may be sent while the first are still being read."""

from collections.abc import Callable

from sigedge import CaseBase, SigedgeError
from sigedge.exams.stack import Page, Stack
from sigedge.imaging.decoding import ImageSource
from sigedge.progress import Progress
from sigedge.tasks import Runner, Task

_RUNNER = Runner[None]()

Scan = tuple[str, ImageSource]  # with the name of its file


class Feed:
    """The pages that one member of staff has had read for one sitting, the latest last."""

    def __init__(self) -> None:
        self.pages: list[tuple[str, Page]] = []
        self._tasks: list[Task[None]] = []

    @property
    def is_busy(self) -> bool:
        return any(task.is_running for task in self._tasks)

    @property
    def errors(self) -> list[SigedgeError]:
        """Each cut the reading of some scans short."""
        return [task.error for task in self._tasks if task.error]

    def add(self, base: CaseBase, open_stack: Callable[[CaseBase], Stack], scans: list[Scan]) -> None:
        def read(own: CaseBase, progress: Progress) -> None:
            stack = open_stack(own)
            for name, scan in scans:
                for page in stack.read(scan):
                    self.pages.append((name, page))

        self._tasks = [task for task in self._tasks if task.is_running]
        self._tasks.append(_RUNNER.start("Reading attendance sheets", base, read, queue=True))
