"""A trial's worst errors, each with the pictures that explain it."""

from typing import NamedTuple

from sigedge.evaluation.dataset import Picture
from sigedge.evaluation.trial import Claim, Query, Trial

SHOWN = 4


class Mistake(NamedTuple):
    caption: str
    pictures: list[tuple[str, Picture]]


def worst_mistakes(trial: Trial) -> dict[str, list[Mistake]]:
    misnamed = sorted((query for query in trial.queries if query.rank > 1), key=lambda query: -query.rank)
    wrong = sorted(
        (claim for claim in trial.claims if claim.accepted != claim.is_genuine), key=lambda c: c.score
    )
    accepted = [claim for claim in reversed(wrong) if claim.accepted]
    refused = [claim for claim in wrong if not claim.accepted]
    return {
        "Signer not first": [_of_query(trial, query) for query in misnamed[:SHOWN]],
        "Wrongly accepted": [_of_claim(trial, claim) for claim in accepted[:SHOWN]],
        "Genuine, but not accepted": [_of_claim(trial, claim) for claim in refused[:SHOWN]],
    }


def _of_query(trial: Trial, query: Query) -> Mistake:
    pictures = [("Query", query.picture), _specimen(trial, query.signer, query.picture)]
    if query.first is None:
        return Mistake(f"{query.picture.name}: no usable signature", pictures)
    place = f"in place {query.rank}" if query.rank <= len(trial.specimens) else "not a candidate"
    caption = f"{query.picture.name}: taken for {query.first}; the signer is {place}"
    return Mistake(caption, [*pictures, _specimen(trial, query.first, query.picture)])


def _of_claim(trial: Trial, claim: Claim) -> Mistake:
    score = f"score {claim.score:.3g}" if claim.score > float("-inf") else "no score"
    pictures = [("Query", claim.picture), _specimen(trial, claim.person, claim.picture)]
    return Mistake(f"{claim.picture.name} as {claim.person}: {score}", pictures)


def _specimen(trial: Trial, person: str, query: Picture) -> tuple[str, Picture]:
    return f"Specimen of {person}", next(
        picture for picture in trial.specimens[person] if picture is not query
    )
