"""Questions about pictures that need no case base."""

from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource
from sigedge.imaging.ink import read_ink
from sigedge.matching import copies


def is_copy(image: ImageSource, original: ImageSource) -> bool:
    """Whether two pictures show the very same signing: one file, a rescan, a photocopy or a tracing."""
    return bool(copies.originals(Query(read_ink(image)), [copies.imprint_of(Query(read_ink(original)))]))
