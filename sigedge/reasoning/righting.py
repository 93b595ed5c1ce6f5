"""Turn round the odd slip that was put down the other way, which enrolment would take for another hand."""

from collections.abc import Sequence
from itertools import islice
from statistics import mode

import numpy as np

from sigedge.features.query import Query
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.imaging.ink import read_ink
from sigedge.matching.case import Case
from sigedge.matching.fitted import fitted
from sigedge.matching.one_to_one import looks


def same_way_up(images: Sequence[ImageSource]) -> list[ImageSource]:
    """One person's signatures, all lying as most of them do, or in a tie as the first does."""
    first, *others = (Query(read_ink(image)) for image in images)
    case = Case.of(["first"], first.as_specimen()[None])
    quarters = [0, *(_quarter_turns(query, case) for query in others)]
    usual = mode(turns for turns in quarters if turns is not None)
    return [
        image if turns is None or turns == usual else _turned(image, turns - usual)
        for image, turns in zip(images, quarters, strict=True)
    ]


def _quarter_turns(query: Query, case: Case) -> int | None:
    """Clockwise, to lie as the case does. None where it looks like another hand at every turn."""
    nearest = max(looks(query, case), key=lambda look: look.resemblance)
    return round(nearest.turn / 90) % 4 if nearest.resemblance > fitted().other_hand else None


def _turned(image: ImageSource, quarter_turns: int) -> ImageSource:
    """A file of several pages is left as it is, since an array holds only one."""
    page, *more = islice(read_pages(image), 2)
    return image if more else np.rot90(page, -quarter_turns)
