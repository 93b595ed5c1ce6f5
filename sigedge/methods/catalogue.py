"""The papers' methods by name."""

from sigedge.errors import InvalidInputError
from sigedge.methods.identification import identification_methods
from sigedge.methods.method import Method
from sigedge.methods.verification import verification_methods

METHODS = {method.name: method for method in (*identification_methods(), *verification_methods())}

# The variants of cbr multiply to 48. These are the papers' own, and one for each other choice.
_CHIEF_VARIANTS = (
    "cbr",
    "cbr-uncapped",
    "cbr-euclidean",
    "cbr-euclidean-uncapped",
    "cbr-cosine",
    "cbr-jaccard",
    "cbr-global",
    "cbr-local",
    "cbr-clustered",
    "cbr-global-clustered",
    "cbr-local-clustered",
)
_OTHERS = tuple(name for name in METHODS if not name.startswith("cbr"))
CHIEF_METHODS = _CHIEF_VARIANTS + _OTHERS


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InvalidInputError(
            f"there is no method {name!r}; choose default, {', '.join(_OTHERS)} "
            "or cbr[-euclidean|-cosine|-jaccard][-global|-local][-uncapped][-clustered]"
        )
    return METHODS[name]
