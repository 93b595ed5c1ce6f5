"""Questions about pictures that need no case base."""

from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource
from sigedge.imaging.ink import read_ink
from sigedge.matching.case import Case
from sigedge.matching.one_to_one import looks


def is_copy(image: ImageSource, original: ImageSource) -> bool:
    """Whether two pictures show the very same signing: one file, a rescan or a photocopy, at any angle."""
    case = Case.of(["original"], Query(read_ink(original)).as_specimen()[None])
    return any(look.is_copy for look in looks(Query(read_ink(image)), case))
