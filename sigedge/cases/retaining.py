"""Learn from checked signatures: which to keep, which make room for them, and which to take back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

import cv2
import numpy as np
from sqlite_utils import Database

from sigedge.cases import index
from sigedge.cases.measuring import Offer
from sigedge.features.query import Query
from sigedge.imaging.decoding import encode_png
from sigedge.imaging.ink import on_paper
from sigedge.matching import decision, outliers
from sigedge.matching.assessment import Assessment, assess
from sigedge.matching.case import Case
from sigedge.matching.comparison import HAND, compare
from sigedge.matching.one_to_many import Search
from sigedge.matching.one_to_one import best_look
from sigedge.reasons import Reason
from sigedge.results import Origin, Retention, Specimen, Status
from sigedge.store import learned, records
from sigedge.store.changes import Changes
from sigedge.store.learned import Withdrawal
from sigedge.store.settings import LEARNING

MOST_LEARNED = 7
ENOUGH_SPECIMENS = 5  # until then, a case keeps ordinary matches too
STALE_AFTER = timedelta(days=180)
_POORER = 0.75  # of the new picture's resolution
_FINEST = 3  # pixels kept for each that the matcher uses


@dataclass(frozen=True)
class Signing:
    """A checked signature, and what is known about it."""

    person_id: str
    query: Query
    vouched: bool
    signed_on: date
    check_key: str | None = None

    @property
    def resolution(self) -> float:
        """As a share of what the matcher can use."""
        return float(self.query.at(0)["resolution"])


@dataclass(frozen=True)
class Appraisal:
    reason: Reason
    specimens: list[Specimen]  # as they were when it was made
    turn: int = 0
    displaced: str | None = None

    @property
    def keeps(self) -> bool:
        return self.reason in (Reason.KEPT_VOUCHED, Reason.KEPT_MATCHED)


def appraise(db: Database, cases: index.CaseIndex, signing: Signing) -> Appraisal:
    """The quick refusals come first, since most signatures meet one."""
    key = records.key_of(db, signing.person_id)
    person, specimens = records.person(db, key), records.specimens(db, key)
    if not LEARNING.of(db):
        return Appraisal(Reason.LEARNING_OFF, specimens)
    if person.suspended or person.disputed:
        return Appraisal(Reason.NOT_IN_STANDING, specimens)
    if any(each.signed_on == signing.signed_on for each in specimens if each.status != Status.RETIRED):
        return Appraisal(Reason.ONE_A_DAY, specimens)

    looks = [best_look(signing.query, case) for case in index.cases_of(db, key)]
    if any(look.is_copy for look in looks):
        return Appraisal(Reason.COPY, specimens)
    look = next((look for look in looks if not look.case.held), None)
    is_sure = look is not None and _satisfies(decision.is_convincing, look)
    if not (is_sure or signing.vouched or (look and _is_needed(db, signing.person_id, look))):
        return Appraisal(Reason.NOT_BEYOND_DOUBT, specimens)
    if not is_sure and _passes_for_another(cases.recall(db), key, signing.query):
        return Appraisal(Reason.LIKE_ANOTHER, specimens)

    kept = Appraisal(
        Reason.KEPT_VOUCHED if signing.vouched else Reason.KEPT_MATCHED, specimens, look.turn if look else 0
    )
    if sum(each.origin.is_learned for each in specimens) < MOST_LEARNED:
        return kept
    worth_less = _worth_less(db, key, specimens, signing, look if is_sure else None)
    return replace(kept, displaced=worth_less) if worth_less else Appraisal(Reason.NOTHING_NEW, specimens)


def offer_of(query: Query, turn: int = 0) -> Offer:
    """The ink alone, the right way up and no larger than it need be. Raises NoSignatureError."""
    page, scale = on_paper(query.ink_at(turn)), _FINEST * query.canvas_at(0).scale
    if scale < 1:
        page = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Offer.of("A signature", encode_png(page))


def retain(
    changes: Changes, cases: index.CaseIndex, signing: Signing, appraisal: Appraisal, offer: Offer
) -> Retention:
    """The appraisal is made again only if the person has changed since."""
    db, key = changes.db, records.key_of(changes.db, signing.person_id)
    person = records.person(db, key)
    if person.suspended or person.disputed or records.specimens(db, key) != appraisal.specimens:
        appraisal = appraise(db, cases, signing)
    if not appraisal.keeps:
        return Retention(appraisal.reason)
    if signing.check_key and learned.is_discredited(db, signing.check_key):
        return Retention(Reason.NOT_BEYOND_DOUBT)
    if offer.digest in records.digests(db, key):  # staff have retired it
        return Retention(Reason.COPY)
    if appraisal.displaced:
        learned.withdraw(changes, key, appraisal.displaced, Withdrawal.DISPLACED)
    specimen = learned.add(
        changes,
        key,
        offer.file,
        digest=offer.digest,
        origin=Origin.VOUCHED if signing.vouched else Origin.MATCHED,
        signed_on=signing.signed_on,
        resolution=signing.resolution,
        check_key=signing.check_key,
    )
    index.revise(db, key, index.features_of(index.cases_of(db, key)) | {specimen: offer.features})
    return Retention(appraisal.reason, specimen)


def withdraw_discredited(changes: Changes, check_key: str | None = None) -> None:
    """Take back what came from a check that has been turned down, or by default from any such."""
    db = changes.db
    for person, key in learned.discredited(db, check_key):
        if not (specimen := next((each for each in records.specimens(db, person) if each.key == key), None)):
            continue
        if specimen.origin.is_learned:
            learned.withdraw(changes, person, key, Withdrawal.DISCREDITED)
        else:
            changes.set_status(person, key, Status.RETIRED)
        withdraw_unsupported(changes, person)


def withdraw_unsupported(changes: Changes, person: str) -> None:
    """Once a specimen has gone out of use, what was kept only for matching it goes too."""
    doubted = [
        key for case in _revise(changes.db, person) if not case.held for key in outliers.unsupported(case)
    ]
    for key in doubted:
        learned.withdraw(changes, person, key, Withdrawal.UNSUPPORTED)
    if doubted:
        _revise(changes.db, person)


def withdraw_lost(changes: Changes) -> None:
    for person, key in learned.lost(changes.db):
        learned.withdraw(changes, person, key, Withdrawal.LOST)
        _revise(changes.db, person)


def withdraw_surplus(changes: Changes, person: str) -> None:
    """Devices that learn unknown to each other may pass the limits together. Each drops the same ones."""
    latest_first = _in_order_of_going(records.specimens(changes.db, person))[::-1]
    one_a_day = {(each.signed_on, each.status == Status.RETIRED): each for each in latest_first[::-1]}
    kept = [each for each in latest_first if each in one_a_day.values()][:MOST_LEARNED]
    for specimen in latest_first:
        if specimen not in kept:
            learned.withdraw(changes, person, specimen.key, Withdrawal.DISPLACED)


def _is_needed(db: Database, person_id: str, look: Assessment) -> bool:
    """A small case that kept only doubts and sure matches would miss how the person usually signs."""
    is_small = len(look.case.keys) < ENOUGH_SPECIMENS
    return is_small and not records.is_guarded(db, person_id) and _satisfies(decision.is_match, look)


def _satisfies(test: Callable[[Assessment], bool], look: Assessment) -> bool:
    """It must satisfy the trusted specimens by themselves too, or an imitator could lead a case away."""
    places = outliers.trusted(look.case)
    if not (places and test(look)):
        return False
    return len(places) == len(look.case.keys) or test(assess(look.query, look.turn, look.case.only(places)))


def _passes_for_another(recall: index.Recall, person: str, query: Query) -> bool:
    """Staff may have vouched under a mistyped ID, or for somebody who signed on the wrong line."""
    ranking = Search(query, recall).quick()
    return bool(ranking and next(iter(ranking.scores)) != person and decision.could_pass_for(ranking.leader))


def _rank(specimen: Specimen) -> tuple[bool, bool, date, str]:
    """The lowest is the first to go."""
    is_in_use, is_vouched = specimen.status != Status.RETIRED, specimen.origin == Origin.VOUCHED
    return is_in_use, is_vouched, specimen.signed_on or date.min, specimen.key


def _in_order_of_going(specimens: list[Specimen]) -> list[Specimen]:
    return sorted((each for each in specimens if each.origin.is_learned), key=_rank)


def _worth_less(
    db: Database, person: str, specimens: list[Specimen], signing: Signing, sure: Assessment | None
) -> str | None:
    """The learned specimen to give up for a new one. `sure` is None where the case did not know the new one.

    The least typical is never preferred among the vouched ones: a mistake would then stay for ever.
    """
    going = _in_order_of_going(specimens)
    if going[0].status == Status.RETIRED or (going[0].origin == Origin.MATCHED and signing.vouched):
        return going[0].key
    if sure is None:
        return going[0].key if (going[0].signed_on or date.min) < signing.signed_on else None
    resolutions = learned.resolutions(db, person)
    rivals = [each for each in going if signing.vouched or each.origin == Origin.MATCHED]
    for each in rivals:
        is_stale = signing.signed_on - (each.signed_on or date.min) > STALE_AFTER
        if is_stale or resolutions.get(each.key, 0) < _POORER * signing.resolution:
            return each.key
    return _more_redundant(sure, [each.key for each in rivals if each.origin == Origin.MATCHED])


def _more_redundant(look: Assessment, keys: list[str]) -> str | None:
    """Of these, the one nearest to another specimen, if it is nearer than the new signature is to any."""
    case = look.case
    likeness = np.where(np.eye(len(case.keys), dtype=bool), -np.inf, case.pairs[..., HAND]).max(axis=1)
    nearest = {key: likeness[i] for i, key in enumerate(case.keys) if key in keys}
    new = compare(look.query.at(look.turn), case.specimens).evidence[:, HAND].max()
    return max(nearest, key=nearest.__getitem__) if nearest and max(nearest.values()) > new else None


def _revise(db: Database, person: str) -> list[Case]:
    return index.revise(db, person, index.features_of(index.cases_of(db, person)))
