"""An offline appliance that says whose signature is on a piece of paper."""

from importlib import import_module
from typing import TYPE_CHECKING

from sigedge.errors import (
    InvalidInputError,
    NoSignatureError,
    NotAllowedError,
    SigedgeError,
    StorageError,
    UnknownPersonError,
    UnreadableImageError,
)
from sigedge.reasons import Reason
from sigedge.results import (
    Band,
    Candidate,
    Caution,
    Concern,
    Decision,
    Enrolment,
    Identification,
    Origin,
    Person,
    Retention,
    Specimen,
    Status,
    Strictness,
    Verification,
)

_LAZY = {"CaseBase": "sigedge.casebase", "is_copy": "sigedge.pictures"}

if TYPE_CHECKING:
    from sigedge.casebase import CaseBase
    from sigedge.pictures import is_copy
else:

    def __getattr__(name: str) -> object:
        """Load numpy and OpenCV on first use, so that `sigedge --help` does not wait for them."""
        if name not in _LAZY:
            raise AttributeError(f"module 'sigedge' has no attribute {name!r}")
        return getattr(import_module(_LAZY[name]), name)


__all__ = [
    "Band",
    "Candidate",
    "CaseBase",
    "Caution",
    "Concern",
    "Decision",
    "Enrolment",
    "Identification",
    "InvalidInputError",
    "NoSignatureError",
    "NotAllowedError",
    "Origin",
    "Person",
    "Reason",
    "Retention",
    "SigedgeError",
    "Specimen",
    "Status",
    "StorageError",
    "Strictness",
    "UnknownPersonError",
    "UnreadableImageError",
    "Verification",
    "is_copy",
]
