"""What the device advises about one signature, before it is recorded. Nothing here changes the case base."""

from dataclasses import dataclass, replace

from sigedge.casebase import CaseBase, Signature
from sigedge.cases import checking
from sigedge.errors import UnknownPersonError
from sigedge.imaging.ink import Ink
from sigedge.matching.bands import band_of
from sigedge.reasons import Reason
from sigedge.results import Band, Decision


@dataclass(frozen=True)
class Finding:
    """It is never `retry`."""

    ink: Ink
    decision: Decision
    reason: Reason
    score: float | None = None
    person_id: str | None = None  # whom it concerns: the one claimed, or the one found for a match or review
    claimed: bool = False
    resembles: str | None = None  # somebody other than the one claimed, whose specimens it matches
    nearest: str | None = None  # the first candidate, however unlike
    might_be: str | None = None  # under an ID that nobody has: whom it would have been taken for
    least_band: Band | None = None  # what the comparison alone gave

    @property
    def band(self) -> Band | None:
        """It follows the decision and the reason, which a job may have changed."""
        return Band.SERIOUS if self.resembles else band_of(self.decision, self.reason, self.least_band)


def examine(
    base: CaseBase,
    image: Signature,
    person_id: str | None = None,
    *,
    layout: str | None = None,
    leaving_out: str | None = None,
) -> Finding:
    """Identify or, given an ID, verify. Raises NoSignatureError in place of `retry`.

    `leaving_out` is the key of a specimen to verify without.
    """
    query = base.read(image, layout=layout, person_id=person_id)
    ink = query.ink_at(0)
    if person_id is None:
        found = base.identify(query)
        if not found.candidates:
            return Finding(ink, found.decision, found.reason_code)
        first = found.candidates[0]
        concerned = None if found.decision == Decision.NO_MATCH else first.person_id
        advice = found.decision, found.reason_code, first.score
        return Finding(ink, *advice, concerned, nearest=first.person_id, least_band=found.band)
    person_id = base.id_meant(person_id)
    checked = base.verify(person_id, query, leaving_out=leaving_out)
    resembles = nearest = None
    if checked.decision != Decision.MATCH and (found := base.identify(query)).candidates:
        nearest = found.candidates[0].person_id
        resembles = nearest if found.decision == Decision.MATCH and nearest != person_id else None
    verdict = checked.decision, checked.reason_code, checked.score
    return Finding(ink, *verdict, person_id, True, resembles, nearest, least_band=checked.band)


def weighed_with(base: CaseBase, finding: Finding, other_score: float | None) -> Finding:
    """A match, weighed together with the signer's other signature. Any other finding stands as it is."""
    if finding.decision != Decision.MATCH or finding.person_id is None or other_score is None:
        return finding
    with base.reading() as db:
        both = checking.verify(db, finding.person_id, base.read(finding.ink), other_score=other_score)
    if both.decision == Decision.MATCH:
        return finding
    return replace(
        finding,
        decision=both.decision,
        reason=both.reason_code,
        score=both.score,
        least_band=both.band,
        claimed=True,
    )


def examine_discreetly(base: CaseBase, image: Signature, person_id: str | None = None) -> Finding:
    """For the public: an ID that nobody has fails like any other, and takes as long."""
    query = base.read(image, person_id=person_id)
    try:
        return examine(base, query, person_id)
    except UnknownPersonError:
        found = examine(base, query)
        if found.nearest:
            base.verify(found.nearest, query)
        resembles = found.person_id if found.decision == Decision.MATCH else None
        claimed = base.id_meant(person_id or "")
        return Finding(
            found.ink,
            Decision.NO_MATCH,
            Reason.UNKNOWN_ID,
            None,
            claimed,
            True,
            resembles,
            found.nearest,
            found.person_id,
        )
