"""The paper that has been captured already, so that it is not taken for the next person's."""

from collections import deque

from sigedge.capture.status import CaptureError
from sigedge.capture.view import View
from sigedge.language import public


class History:
    """It lives in memory only, and outlasts the faults of a device."""

    def __init__(self) -> None:
        self._used: deque[View] = deque(maxlen=2)  # the one before counts again if the last is withdrawn
        self._useless: deque[View] = deque(maxlen=4)
        self.may_be_in_view = False

    def is_used(self, view: View) -> bool:
        return bool(self._used) and view.shows_paper_of(self._used[-1])

    def is_useless(self, view: View) -> bool:
        return any(not view.differs_from(useless) for useless in self._useless)

    def use(self, view: View) -> None:
        """Refuses the last paper, unless it has been seen to leave since."""
        if self.may_be_in_view and self.is_used(view):
            raise CaptureError(
                public("This paper has been read already. Take it away and put down the next.")
            )
        self._used.append(view)
        self.may_be_in_view = True

    def ignore(self, view: View) -> None:
        self._useless.append(view)

    def withdraw_last(self) -> None:
        """The last picture held no usable signature, so its paper is welcome again once it is moved."""
        if self._used:
            self.ignore(self._used.pop())
        self.may_be_in_view = False
