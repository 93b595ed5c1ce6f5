"""Attacks on a case that learns: one forgery among its specimens, and an imitator who leads it away."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import cv2
import numpy as np

from benchmarks.signers import Role, Signer, read_sets, roles_by_id
from benchmarks.tables import percent, table
from sigedge import CaseBase, NoSignatureError
from sigedge.arrays import Pixels
from sigedge.features.query import Query
from sigedge.imaging.ink import read_ink
from sigedge.matching import decision
from sigedge.matching.case import Case
from sigedge.matching.one_to_one import best_look
from sigedge.matching.screening import Screening
from sigedge.results import Decision, Origin, Status

_TESTED, _STEPS = 6, 12
_SLANT, _WIDENING = 0.9, 0.7  # where the last step ends
_STRANGERS, _ENROLLED_AT_ONCE = 3, 8


def measure(data: Path, seed: int, writers: int | None) -> Iterator[str]:
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    walks: dict[str, list[list[bool]]] = defaultdict(list)
    signers, held = _signers(data, seed, writers), []
    strangers: list[Query] = []
    for signer in signers:
        genuine = _read(signer.pictures(signer.genuine[: 5 + _TESTED]))
        forgery, *forged = _read(signer.pictures(signer.forged[: 1 + _TESTED]))
        for name, case in _cases(genuine, forgery).items():
            for kind, queries in (("genuine", genuine[5:]), ("forged", forged), ("others", strangers)):
                outcomes[name][kind] += [_matches(query, case) for query in queries]
        for name, matched in _walks(signer, genuine[:3]).items():
            walks[name].append(matched)
        screening = Screening.of(dict(enumerate(genuine[:_ENROLLED_AT_ONCE])), [])
        held.append(Status.HELD in screening.statuses.values())
        strangers = [genuine[0], *strangers][:_STRANGERS]
    yield f"{len(signers)} test writers\n"
    yield f"Of {_ENROLLED_AT_ONCE} honest specimens, any is held in {sum(held)} of their enrolments.\n"
    yield from table(
        ["The case", "Genuine matched", "Other forgeries matched", "Other people matched"],
        ([name, *map(percent, found.values())] for name, found in outcomes.items()),
    )
    steps = range(_STEPS // 4, _STEPS + 1, _STEPS // 4)
    yield from table(
        ["The case", *(f"Matched at step {step}" for step in steps)],
        (
            [name, *(percent((each[step - 1] for each in found), 0) for step in steps)]
            for name, found in walks.items()
        ),
    )


def _signers(data: Path, seed: int, most: int | None) -> list[Signer]:
    roles = roles_by_id(data)

    def is_fit(signer: Signer) -> bool:
        has_enough = len(signer.forged) > _TESTED and len(signer.genuine) >= 3 + _STEPS
        return has_enough and roles[signer.person_id] == Role.TEST

    return [each for own in read_sets(data, seed).values() for each in list(filter(is_fit, own))[:most]]


def _read(pages: Iterable[Pixels]) -> list[Query]:
    queries = []
    for page in pages:
        with suppress(NoSignatureError):
            queries.append(Query(read_ink(page)))
    return queries


def _case(queries: Sequence[Query], learned: int = 0) -> Case:
    origins = [Origin.ENROLLED] * (len(queries) - learned) + [Origin.VOUCHED] * learned
    return Case.of([""] * len(queries), np.stack([each.as_specimen() for each in queries]), origins=origins)


def _cases(genuine: list[Query], forgery: Query) -> dict[str, Case]:
    enrolled = [*genuine[:3], forgery]
    statuses = Screening.of(dict(enumerate(enrolled)), []).statuses
    return {
        "Three enrolled": _case(genuine[:3]),
        "Three and a forgery enrolled, with none held": _case(enrolled),
        "Three and a forgery enrolled": _case(
            [enrolled[i] for i in statuses if statuses[i] == Status.ACTIVE] or genuine[:1]
        ),
        "One enrolled and four learned": _case(genuine[:5], 4),
        "The same and a forgery, scored as if enrolled": _case([*genuine[:5], forgery]),
        "The same and a forgery that staff vouched for": _case([*genuine[:5], forgery], 5),
    }


def _matches(query: Query, case: Case) -> bool:
    return decision.is_match(best_look(query, case))


def _walks(signer: Signer, enrolled: list[Query]) -> dict[str, list[bool]]:
    """The imitator is perfect: each day they bring a fresh genuine signature, a little more distorted."""
    found: dict[str, list[bool]] = defaultdict(list)
    fixed, naive = _case(enrolled), list(enrolled)
    with tempfile.TemporaryDirectory() as home, CaseBase(home) as base:
        base.enrol("0", signer.pictures(signer.genuine[:3]))
        for step, page in enumerate(signer.pictures(signer.genuine[3:][:_STEPS]), 1):
            steps = _read([_distorted(page, step / _STEPS)])
            found["It learns nothing"].append(any(_matches(each, fixed) for each in steps))
            matched = [each for each in steps if _matches(each, _case(naive[-8:]))]
            found["It keeps the latest eight matches"].append(bool(matched))
            naive += matched
            is_match = any(base.verify("0", each).decision == Decision.MATCH for each in steps)
            found["It learns as shipped"].append(is_match)
            if is_match:
                base.retain("0", steps[0], signed_on=date.today() - timedelta(_STEPS - step))
    return found


def _distorted(page: Pixels, share: float) -> Pixels:
    height, width = page.shape
    slant, widening = share * _SLANT, 1 + share * _WIDENING
    size = (round(widening * width + slant * height), height)
    warp = np.array([[widening, slant, 0], [0, 1, 0]])
    return cv2.warpAffine(page, warp, size, borderValue=float(np.median(page)))
