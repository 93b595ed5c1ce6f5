"""Accuracy on real signers: who signed, and whether it is an imitation."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.signers import Signer, enrolled
from benchmarks.tables import percent, table
from sigedge import CaseBase, Strictness
from sigedge.arrays import Floats, Pixels

SPECIMENS = (1, 3, 8)


@dataclass(frozen=True)
class Claim:
    dataset: str
    specimens: int
    kind: str  # "genuine", "forged" or "other"
    score: float
    decisions: dict[Strictness, str]


def identification(sets: dict[str, list[Signer]]) -> Iterator[str]:
    """Each set is a case base of its own. Then all share one, with every fourth signer left a stranger."""
    rows = ([str(count), *(_first_right(signers, count) for signers in sets.values())] for count in (1, 3))
    yield from table(["Specimens", *sets], rows)
    everyone = [signer for signers in sets.values() for signer in signers]
    strangers = everyone[::4]
    known = [signer for signer in everyone if signer not in strangers]
    headings = ["Specimens", "Signer named", "Named as another", "Stranger named", "Forgery named"]
    yield from table(headings, (_named(known, strangers, count) for count in SPECIMENS))


def verification(sets: dict[str, list[Signer]], plot: Path | None) -> Iterator[str]:
    claims = [claim for signers in sets.values() for count in SPECIMENS for claim in _claims(signers, count)]
    scores = {
        (name, count): [
            [c.score for c in claims if (c.dataset, c.specimens, c.kind) == (name, count, kind)]
            for kind in ("genuine", "forged")
        ]
        for name in sets
        for count in SPECIMENS
    }
    rates = ([equal_error_rate(*scores[name, count]) for name in sets] for count in SPECIMENS)
    rows = (
        [str(n), *(f"{rate:.1f}" for rate in (*row, np.mean(row)))]
        for n, row in zip(SPECIMENS, rates, strict=True)
    )
    yield from table(["Specimens", *sets, "Mean"], rows)
    headings = ["Setting", "Specimens", "Genuine: `match`", "Genuine: `no_match`", "Forgery: `match`"]
    rows = (_decided(claims, strictness, count) for strictness in Strictness for count in SPECIMENS)
    yield from table([*headings, "In the worst set", "Another person: `match`"], rows)
    if plot:
        from benchmarks.plots import plot_error_curves

        plot_error_curves({key: _error_curve(*each) for key, each in scores.items()}, plot)


def equal_error_rate(genuine: list[float], forged: list[float]) -> float:
    curve = _error_curve(genuine, forged)
    return float(50 * curve[:, abs(curve[0] - curve[1]).argmin()].sum())


def _first_right(signers: list[Signer], specimens: int) -> str:
    with enrolled(signers, specimens) as base:
        found = [(s.person_id, base.identify(query)) for s in signers for query in s.queries(specimens, 7)]
    return percent(bool(result.candidates) and result.candidates[0].person_id == own for own, result in found)


def _named(known: list[Signer], strangers: list[Signer], specimens: int) -> list[str]:
    with enrolled(known, specimens) as base:

        def name(picture: Pixels) -> str | None:
            found = base.identify(picture)
            return found.candidates[0].person_id if found.decision == "match" else None

        names = [(s.person_id, name(query)) for s in known for query in s.queries(specimens, 5)]
        return [
            str(specimens),
            percent(given == own for own, given in names),
            percent((given not in (own, None) for own, given in names), digits=2),
            percent((bool(name(query)) for s in strangers for query in s.queries(0, 10)), digits=2),
            percent(bool(name(query)) for s in known for query in s.pictures(s.forged[:4])),
        ]


def _claims(signers: list[Signer], specimens: int) -> Iterator[Claim]:
    forged = [signer for signer in signers if signer.forged]
    with enrolled(forged, specimens) as base:
        for index, signer in enumerate(forged):
            kinds = {
                "genuine": signer.queries(specimens, 10),
                "forged": signer.pictures(signer.forged[:10]),
                "other": (next(forged[index - step].queries(0, 1)) for step in (1, 2, 3)),
            }
            for kind, pictures in kinds.items():
                for picture in pictures:
                    yield Claim(signer.dataset, specimens, kind, *_verdicts(base, signer.person_id, picture))


def _verdicts(base: CaseBase, person_id: str, picture: Pixels) -> tuple[float, dict[Strictness, str]]:
    """Settings differ only in what they match, so most pictures need checking once."""
    decisions: dict[Strictness, str] = {}
    base.set_strictness(Strictness.LENIENT)
    checked = base.verify(person_id, picture)
    for strictness in Strictness:
        if checked.decision == "match" and strictness != Strictness.LENIENT:
            base.set_strictness(strictness)
            checked = base.verify(person_id, picture)
        decisions[strictness] = checked.decision
    return -np.inf if checked.score is None else checked.score, decisions


def _error_curve(genuine_scores: list[float], forged_scores: list[float]) -> Floats:
    """The shares of forgeries accepted and of genuine signatures refused, at every threshold."""
    genuine, forged = np.sort(genuine_scores), np.sort(forged_scores)
    thresholds = np.union1d(genuine, forged)
    return np.array(
        [1 - forged.searchsorted(thresholds) / len(forged), genuine.searchsorted(thresholds) / len(genuine)]
    )


def _decided(claims: list[Claim], strictness: Strictness, specimens: int) -> list[str]:
    def share(kind: str, decision: str, dataset: str | None = None, digits: int = 1) -> str:
        chosen = (
            c for c in claims if (c.kind, c.specimens) == (kind, specimens) and dataset in (None, c.dataset)
        )
        return percent((claim.decisions[strictness] == decision for claim in chosen), digits)

    worst = max((share("forged", "match", name) for name in {claim.dataset for claim in claims}), key=float)
    rates = share("genuine", "match"), share("genuine", "no_match"), share("forged", "match"), worst
    return [f"`{strictness}`", str(specimens), *rates, share("other", "match", digits=2)]
