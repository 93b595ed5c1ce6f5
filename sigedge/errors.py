"""Every expected failure. Each message is one line that names the cause."""

from sigedge.language import _
from sigedge.reasons import Reason


class SigedgeError(Exception):
    """The base of every error that sigedge raises on purpose."""

    command = ""  # one that helps. Only a terminal shows it, since a box has no shell

    def __str__(self) -> str:
        return _(super().__str__())


class UnreadableImageError(SigedgeError):
    """The file or array is not a picture that can be read."""


class NoSignatureError(SigedgeError):
    """The picture holds no usable signature. The message says what to do."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason_code = reason
        self.is_at_camera = False  # only whoever took the picture knows

    def __str__(self) -> str:
        return self.reason_code.at_camera if self.is_at_camera else self.reason_code.sentence


class SheetError(NoSignatureError):
    """A whole sheet cannot be read, or is not the one expected."""

    def __init__(self, advice: str) -> None:
        super().__init__(Reason.UNREADABLE_SHEET)
        self.args = (advice,)

    def __str__(self) -> str:
        return _(self.args[0])


class UnknownPersonError(SigedgeError):
    """Nobody is enrolled under this ID."""


class InvalidInputError(SigedgeError):
    """An ID, a name, a setting or another value cannot be used as given."""


class NotAllowedError(SigedgeError):
    """This takes a higher role, or a second member of staff."""


class StaleError(InvalidInputError):
    """Something has changed since it was shown, so the confirmation was not acted on."""


class ApplianceError(SigedgeError):
    """The box cannot do what was asked of it."""


class StorageError(SigedgeError):
    """The case base cannot be opened, read or written."""


class DamagedError(StorageError):
    """The case base is damaged or has gone. A backup is the way back."""

    command = "recover"


class DiskFullError(StorageError):
    """There is no room for a change, which was not made."""
