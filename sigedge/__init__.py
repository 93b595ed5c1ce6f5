"""An offline appliance that says whose signature is on a piece of paper."""

from typing import TYPE_CHECKING

from sigedge.errors import (
    InvalidInputError,
    NoSignatureError,
    SigedgeError,
    StorageError,
    UnknownPersonError,
    UnreadableImageError,
)
from sigedge.results import (
    Candidate,
    Decision,
    Enrolment,
    Identification,
    Person,
    Specimen,
    Status,
    Strictness,
    Verification,
)

if TYPE_CHECKING:
    from sigedge.casebase import CaseBase
else:

    def __getattr__(name: str) -> type:
        """Load numpy and OpenCV on first use, so that `sigedge --help` does not wait for them."""
        if name != "CaseBase":
            raise AttributeError(f"module 'sigedge' has no attribute {name!r}")
        from sigedge.casebase import CaseBase

        return CaseBase


__all__ = [
    "Candidate",
    "CaseBase",
    "Decision",
    "Enrolment",
    "Identification",
    "InvalidInputError",
    "NoSignatureError",
    "Person",
    "SigedgeError",
    "Specimen",
    "Status",
    "StorageError",
    "Strictness",
    "UnknownPersonError",
    "UnreadableImageError",
    "Verification",
]
