"""Check a signature against one case, turning it only while there is doubt."""

from collections.abc import Iterator

from sigedge.features.query import Query
from sigedge.matching import copies, turning
from sigedge.matching.assessment import Assessment, assess
from sigedge.matching.case import Case
from sigedge.matching.decision import is_convincing, is_same_design

MOST_TURNS = 3


def best_look(query: Query, case: Case) -> Assessment:
    seen = []
    for look in looks(query, case):
        seen.append(look)
        if is_convincing(look):
            break
    return max(seen, key=lambda look: look.score)


def is_copy(query: Query, original: Query) -> bool:
    """Whether two pictures show one and the same signing."""
    return copies.is_among(query, original.line.imprint[None])


def best_of(assessments: list[Assessment]) -> Assessment:
    return max(assessments, key=lambda assessment: (assessment.is_copy, assessment.score))


def looks(query: Query, case: Case) -> Iterator[Assessment]:
    """As it lies, then as the compass suggests, then with the remaining tilt taken out."""
    seen = [assess(query, 0, case)]
    yield seen[-1]
    if not is_same_design(seen[-1]):
        agreement = (query.compasses @ case.specimens["compass"].T).max(axis=1)
        for turn in turning.likely_turns(agreement, MOST_TURNS):
            seen.append(assess(query, turn, case))
            yield seen[-1]
            if is_same_design(seen[-1]):
                break
    nearest = max(seen, key=lambda look: look.resemblance)
    if abs(nearest.tilt) >= turning.LEAST_TILT:
        yield assess(query, nearest.turn + nearest.tilt, case)
