"""Find each signature on a slip, and the one signatory whom it is taken for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from sigedge.casebase import CaseBase
from sigedge.errors import NoSignatureError
from sigedge.features.query import Query
from sigedge.imaging import quality
from sigedge.imaging.decoding import ImageSource, read_pages
from sigedge.imaging.splitting import Handwriting, find_handwriting
from sigedge.results import Decision, Verification

_MERIT = {Decision.NO_MATCH: 0, Decision.REVIEW: 1, Decision.MATCH: 2}
_FEW = 4  # signatories


@dataclass(frozen=True, eq=False)
class Mark:
    """A piece of handwriting, as it stands against each signatory who has specimens."""

    query: Query
    results: dict[str, Verification]

    def merit(self, person_id: str) -> tuple[int, float]:
        result = self.results[person_id]
        return _MERIT[result.decision], result.score or 0

    @property
    def signer(self) -> str | None:
        """None where it is like nobody's."""
        nearest = max(self.results, key=self.merit, default=None)
        return nearest if nearest and self.results[nearest].decision != Decision.NO_MATCH else None

    @property
    def is_sure(self) -> bool:
        """A match that no other signatory rivals, as one would who is the same person under another ID."""
        like = [result for result in self.results.values() if result.decision != Decision.NO_MATCH]
        like.sort(key=lambda result: result.score or 0, reverse=True)
        return [at for at, result in enumerate(like) if result.decision == Decision.MATCH] == [0]


def writings_on(base: CaseBase, image: ImageSource, layout: str | None) -> list[Handwriting]:
    """From the first page that has any. Raises NoSignatureError, saying what to do."""
    form, advice = layout and base.layouts.get(layout), []
    for page in read_pages(image):
        writings = []
        for picture in form.cut(page) if form else [page]:
            try:
                writings += find_handwriting(picture, has_print=not form)
            except NoSignatureError as error:
                advice.append(error.reason_code)
        if writings:
            return writings
    raise NoSignatureError(quality.most_useful(advice))


def find_marks(
    base: CaseBase, writings: list[Handwriting], person_ids: Sequence[str], able: Sequence[str], needed: int
) -> list[Mark]:
    """No stroke is in two marks. Writing is parted only until enough of those who are `able` are matched."""
    reader = _Reader(base, person_ids)
    marks = {writing: reader.whole(writing) for writing in writings}
    for is_thorough, writing in product((False, True), writings):
        matched = {mark.signer for found in marks.values() for mark in found if mark.is_sure}
        if len(matched.intersection(able)) < needed:
            marks[writing] = reader.parted(writing, is_thorough)
    return [
        mark for writing, found in marks.items() for mark in found if mark.signer or not writing.may_be_print
    ]


class _Reader:
    def __init__(self, base: CaseBase, person_ids: Sequence[str]) -> None:
        self._base, self._person_ids = base, person_ids
        self._whole: dict[object, list[Mark]] = {}
        self._parted: dict[object, list[Mark]] = {}

    def whole(self, writing: Handwriting) -> list[Mark]:
        """Empty where it could not be a signature."""
        if writing.key not in self._whole:
            ink = writing.ink()
            self._whole[writing.key] = [self._mark(Query(ink), writing.sides is not None)] if ink else []
        return self._whole[writing.key]

    def parted(self, writing: Handwriting, is_thorough: bool) -> list[Mark]:
        """In the way that best shows more signatures than the whole does, if any way does."""
        if (key := (writing.key, is_thorough)) not in self._parted:
            self._parted[key] = self._best_way(writing, is_thorough)
        return self._parted[key]

    def _best_way(self, writing: Handwriting, is_thorough: bool) -> list[Mark]:
        """A match may hide a short signature beside it, but only a thorough look goes on after one."""
        best = whole = self.whole(writing)
        for one, other in writing.splits():
            if best and not is_thorough and all(mark.is_sure for mark in best):
                break
            way = self.parted(one, is_thorough) + self.parted(other, is_thorough)
            if _improves(way, whole) and (best is whole or _worth(way) > _worth(best)):
                best = way
        return best

    def _mark(self, query: Query, is_part: bool) -> Mark:
        ids = self._person_ids
        if is_part and len(ids) > _FEW:  # there may be dozens of parts, and one search is quicker
            ids = [each.person_id for each in self._base.identify(query).candidates if each.person_id in ids]
        results = {each: self._base.verify(each, query) for each in ids}
        return Mark(query, {each: result for each, result in results.items() if result.score is not None})


def _merits(marks: list[Mark]) -> dict[str, tuple[int, float]]:
    return dict(sorted((signer, mark.merit(signer)) for mark in marks if (signer := mark.signer)))


def _improves(parts: list[Mark], whole: list[Mark]) -> bool:
    """Trimming a doubtful signature would give an imitation more chances, so that alone is no reason."""
    before, after = _merits(whole), _merits(parts)
    shows_more = len(after) > len(before) or sum(mark.is_sure for mark in parts) > 1
    return shows_more and all(after.get(each, (0, 0)) > merit for each, merit in before.items())


def _worth(marks: list[Mark]) -> tuple[int, float]:
    merits = _merits(marks).values()
    return sum(grade for grade, _ in merits), sum(score for _, score in merits)
