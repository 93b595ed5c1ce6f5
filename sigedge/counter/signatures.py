"""Find each signature on a slip, and the one signatory whom it is taken for. Nothing here is recorded."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import NamedTuple

from PIL import Image

from sigedge.arrays import Pixels
from sigedge.casebase import CaseBase
from sigedge.cases import checking
from sigedge.checks import findings
from sigedge.checks.findings import Finding
from sigedge.checks.records import in_context
from sigedge.counter import accounts, slips
from sigedge.counter.accounts import UnknownAccountError
from sigedge.counter.figures import SlipFigures
from sigedge.errors import NoSignatureError
from sigedge.features.query import Query
from sigedge.imaging import quality
from sigedge.imaging.decoding import ImageSource, read_pages, read_picture
from sigedge.imaging.ink import Ink
from sigedge.imaging.splitting import Handwriting, find_handwriting
from sigedge.imaging.tone import reduced
from sigedge.language import N_
from sigedge.reasons import Reason
from sigedge.results import Decision, Strictness, Verification
from sigedge.store import learned
from sigedge.store.settings import APPROVAL_ABOVE

_MERIT = {Decision.NO_MATCH: 0, Decision.REVIEW: 1, Decision.MATCH: 2}
_FEW = 4  # signatories
_PAPER_SIDE, _PAPER_QUALITY = 2000, 80  # enough to read its signatures again
NO_ACCOUNT = N_("There is no account with the number in the list.")


@dataclass(frozen=True)
class ExaminedSlip:
    figures: SlipFigures
    findings: list[Finding] = field(default_factory=list)  # each for one signatory
    other_marks: int = 0
    problem: str | None = None
    is_strict: bool = False
    layout: str | None = None
    paper: bytes | None = None  # of a slip in a stack, for staff to see beside its row
    writers: Sequence[str] = ()  # who may have signed the paper, where no finding says
    is_misplaced: bool = False  # these two are as in `Slip`
    other_place: int | None = None


@dataclass(frozen=True, eq=False)
class ScoredWriting:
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


def examine(
    base: CaseBase, figures: SlipFigures, image: ImageSource, layout: str | None = None
) -> ExaminedSlip:
    """Raises NoSignatureError, saying what to do, and UnknownAccountError."""
    wanted = _wanted(base, figures)
    pages = iter(read_pages(image))
    writings = _writings_on(base, pages, layout)
    marks = find_marks(base, writings, wanted.enrolled, wanted.able, wanted.needed, wanted.own_specimens)
    if not marks:
        raise NoSignatureError(Reason.NO_SIGNATURE)
    examined = _attributed(base, figures, wanted, marks)
    # What is on a cheque's back, or on a later page, does not sign for the amount. Staff are told of it.
    return replace(
        examined, layout=layout, other_marks=examined.other_marks + sum(map(_is_written_on, pages))
    )


def examine_page(
    base: CaseBase, figures: SlipFigures, page: ImageSource, layout: str | None, paper: bytes
) -> ExaminedSlip:
    """For a stack, where a fault in one slip must not stop the rest. `paper` is the page's `as_paper`."""
    try:
        examined = examine(base, figures, page, layout)
    except UnknownAccountError:
        examined = ExaminedSlip(figures, problem=NO_ACCOUNT)
    except NoSignatureError as advice:
        examined = ExaminedSlip(figures, problem=str(advice))
    writers = () if examined.findings else _likely_writers(base, page, layout)
    return replace(examined, layout=layout, paper=paper, writers=writers)


def examine_inks(base: CaseBase, figures: SlipFigures, inks: Iterable[Ink]) -> ExaminedSlip:
    """Hold signatures that were found before against other figures. Each gets the score that it had."""
    wanted = _wanted(base, figures)
    finder = _SignatureFinder(base, wanted.enrolled, wanted.own_specimens)
    return _attributed(base, figures, wanted, [finder.scored(Query(ink)) for ink in inks])


def as_paper(image: ImageSource) -> bytes:
    """A JPEG of the first page, small enough that a thousand fit in memory."""
    Image.fromarray(reduced(read_picture(image), _PAPER_SIDE)).save(
        file := io.BytesIO(), "JPEG", quality=_PAPER_QUALITY
    )
    return file.getvalue()


class _Wanted(NamedTuple):
    enrolled: list[str]  # of all the account's signatories
    able: list[str]  # to sign for this amount today
    needed: int
    is_strict: bool
    own_specimens: dict[
        str, str
    ]  # by signatory: what was learned from this very paper, which is no copy of it


def _wanted(base: CaseBase, figures: SlipFigures) -> _Wanted:
    with base.reading() as db:
        account, is_large = accounts.get(db, figures.account), figures.amount > APPROVAL_ABOVE.of(db)
        passed = [
            each for each in slips.under_reference(db, figures.account, figures.reference) if each.passes
        ]
        own = {
            check.person_id or "": specimen
            for slip in passed
            for check in in_context(db, slip.key)
            for specimen in learned.from_check(db, check.key)
        }
    if not (term := account.mandate.term_for(figures.amount, account.day)):
        return _Wanted(list(account.people), [], 0, is_large, own)
    able = [each.person_id or "" for each in term.signatories if not account.ineligibility(each)]
    return _Wanted(list(account.people), able, term.needed, is_large, own)


def _attributed(
    base: CaseBase, figures: SlipFigures, wanted: _Wanted, marks: list[ScoredWriting]
) -> ExaminedSlip:
    taken = list(_recognised(marks))
    unsigned = set(wanted.able) - {person_id for person_id, _ in taken}
    missing = wanted.needed - (len(wanted.able) - len(unsigned))
    taken += _unrecognised([mark for mark in marks if not mark.signer], unsigned, missing)
    found = [_finding(base, person_id, mark, wanted) for person_id, mark in taken]
    return ExaminedSlip(figures, found, len(marks) - len(taken), is_strict=wanted.is_strict)


def _likely_writers(base: CaseBase, page: ImageSource, layout: str | None) -> list[str]:
    try:
        inks = [ink for writing in _writings_on(base, read_pages(page), layout) if (ink := writing.ink())]
    except NoSignatureError:
        return []
    return [each.person_id for ink in inks for each in base.identify(ink).candidates[:1]]


def _recognised(marks: list[ScoredWriting]) -> Iterator[tuple[str, ScoredWriting]]:
    """Each signer's best. A further one is of no use to staff, but a match is kept in case it is copied."""
    for signer in sorted({mark.signer for mark in marks if mark.signer}):
        own = [mark for mark in marks if mark.signer == signer]
        best, *others = sorted(own, key=lambda mark: (mark.is_sure, mark.merit(signer)), reverse=True)
        yield from ((signer, mark) for mark in (best, *(other for other in others if other.is_sure)))


def _unrecognised(
    marks: list[ScoredWriting], unsigned: set[str], missing: int
) -> list[tuple[str, ScoredWriting]]:
    """Where signatures are missing, the likest marks go before staff as the likest signatories'."""
    pairs = [(person_id, mark) for mark in marks for person_id in sorted(unsigned & mark.results.keys())]
    taken: dict[str, ScoredWriting] = {}
    for person_id, mark in sorted(pairs, key=lambda pair: pair[1].merit(pair[0]), reverse=True):
        if len(taken) < missing and person_id not in taken and mark not in taken.values():
            taken[person_id] = mark
    return list(taken.items())


def _finding(base: CaseBase, person_id: str, mark: ScoredWriting, wanted: _Wanted) -> Finding:
    own = wanted.own_specimens.get(person_id)
    finding = findings.examine(base, mark.query, person_id, leaving_out=own)
    ink = replace(finding.ink, pixels=finding.ink.pixels.copy())  # a stack must not hold on to its pages
    if finding.decision == Decision.MATCH and not mark.is_sure:
        return replace(finding, ink=ink, decision=Decision.REVIEW, reason=Reason.SEVERAL_SIGNATORIES)
    if finding.decision == Decision.MATCH and wanted.is_strict:
        with base.reading() as db:
            strictly = checking.verify(db, person_id, mark.query, Strictness.STRICT, leaving_out=own)
            if strictly.decision != Decision.MATCH:
                return replace(finding, ink=ink, decision=Decision.REVIEW, reason=Reason.LARGE_AMOUNT)
    return replace(finding, ink=ink)


def _is_written_on(page: Pixels) -> bool:
    try:
        return bool(find_handwriting(page))
    except NoSignatureError:
        return False


def _writings_on(base: CaseBase, pages: Iterable[Pixels], layout: str | None) -> list[Handwriting]:
    """From the first page that has any. Raises NoSignatureError, saying what to do."""
    advice = []
    for page in pages:
        writings, form = [], base.layouts.find(page, layout or None)
        for picture in form[0].cut(page, form[1]) if form else [page]:
            try:
                writings += find_handwriting(picture, has_print=not form)
            except NoSignatureError as error:
                advice.append(error.reason_code)
        if writings:
            return writings
    raise NoSignatureError(quality.most_useful(advice))


def find_marks(
    base: CaseBase,
    writings: list[Handwriting],
    person_ids: Sequence[str],
    able: Sequence[str],
    needed: int,
    leaving_out: Mapping[str, str],
) -> list[ScoredWriting]:
    """No stroke is in two marks. Writing is parted only until enough of those who are `able` are matched."""
    reader = _SignatureFinder(base, person_ids, leaving_out)
    marks = {writing: reader.whole(writing) for writing in writings}
    for is_thorough, writing in product((False, True), writings):
        matched = {mark.signer for found in marks.values() for mark in found if mark.is_sure}
        if len(matched.intersection(able)) < needed:
            marks[writing] = reader.parted(writing, is_thorough)
    return [
        mark for writing, found in marks.items() for mark in found if mark.signer or not writing.may_be_print
    ]


class _SignatureFinder:
    def __init__(self, base: CaseBase, person_ids: Sequence[str], leaving_out: Mapping[str, str]) -> None:
        self._base, self._person_ids, self._leaving_out = base, person_ids, leaving_out
        self._whole: dict[object, list[ScoredWriting]] = {}
        self._parted: dict[object, list[ScoredWriting]] = {}

    def whole(self, writing: Handwriting) -> list[ScoredWriting]:
        """Empty where it could not be a signature."""
        if writing.key not in self._whole:
            ink = writing.ink()
            self._whole[writing.key] = [self.scored(Query(ink), writing.sides is not None)] if ink else []
        return self._whole[writing.key]

    def parted(self, writing: Handwriting, is_thorough: bool) -> list[ScoredWriting]:
        """In the way that best shows more signatures than the whole does, if any way does."""
        if (key := (writing.key, is_thorough)) not in self._parted:
            self._parted[key] = self._best_way(writing, is_thorough)
        return self._parted[key]

    def _best_way(self, writing: Handwriting, is_thorough: bool) -> list[ScoredWriting]:
        """A match may hide a short signature beside it, but only a thorough look goes on after one."""
        best = whole = self.whole(writing)
        for one, other in writing.splits():
            if best and not is_thorough and all(mark.is_sure for mark in best):
                break
            way = self.parted(one, is_thorough) + self.parted(other, is_thorough)
            if _improves(way, whole) and (best is whole or _worth(way) > _worth(best)):
                best = way
        return best

    def scored(self, query: Query, is_part: bool = False) -> ScoredWriting:
        ids = self._person_ids
        if is_part and len(ids) > _FEW:  # there may be dozens of parts, and one search is quicker
            ids = [each.person_id for each in self._base.identify(query).candidates if each.person_id in ids]
        results = {
            each: self._base.verify(each, query, leaving_out=self._leaving_out.get(each)) for each in ids
        }
        return ScoredWriting(
            query, {each: result for each, result in results.items() if result.score is not None}
        )


def _merits(marks: list[ScoredWriting]) -> dict[str, tuple[int, float]]:
    return dict(sorted((signer, mark.merit(signer)) for mark in marks if (signer := mark.signer)))


def _improves(parts: list[ScoredWriting], whole: list[ScoredWriting]) -> bool:
    """Trimming a doubtful signature would give an imitation more chances, so that alone is no reason."""
    before, after = _merits(whole), _merits(parts)
    if has_several := sum(mark.is_sure for mark in parts) > 1:
        # Several signatures taken as one may be a little like somebody who did not sign at all.
        matched = {mark.signer for mark in whole if mark.is_sure}
        before = {each: merit for each, merit in before.items() if each in after or each in matched}
    shows_more = has_several or len(after) > len(before)
    return shows_more and all(after.get(each, (0, 0)) > merit for each, merit in before.items())


def _worth(marks: list[ScoredWriting]) -> tuple[int, int, float]:
    """Matches come first, since a shred of one signature may be a little like somebody else's."""
    merits = _merits(marks).values()
    matches = sum(any(each.decision == Decision.MATCH for each in mark.results.values()) for mark in marks)
    return matches, sum(grade for grade, _ in merits), sum(score for _, score in merits)
