"""Our side of the tables in docs/papers.md.

Rows marked "instead" change one of our choices, to show which of them sets a figure apart from the paper's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from sigedge.arrays import Floats
from sigedge.evaluation.dataset import Signatures, Split, read_folder, split
from sigedge.evaluation.held_out import try_on_split
from sigedge.evaluation.methods.attributes import GlobalAttributes
from sigedge.evaluation.methods.catalogue import (
    CHIEF_METHODS,
    CLUSTER_KEYS,
    METHODS,
    Examples,
    Method,
    attributes,
)
from sigedge.evaluation.methods.neighbours import CLUSTERS, Scorer, agglomerate, cut, euclidean, three_nearest
from sigedge.evaluation.methods.scaling import FeatureCaseBase
from sigedge.evaluation.recognisers import FeatureCache, PaperRecogniser
from sigedge.evaluation.trial import Trial
from sigedge.evaluation.wording import summarise
from sigedge.imaging.ink import Ink
from sigedge.progress import silently

REFERENCES = {"utsig": 20, "cedar": 15, "hindi": 15}  # as in the first paper's datasets 3 and 1
TABLE_3 = ("cbr-uncapped", "cbr", "cbr-euclidean-uncapped", "cbr-euclidean")
OFFSET_ANGLES = slice(-7, None, 2)


def with_slopes(ink: Ink) -> Floats:
    """Angles as their tangents, which have no bound."""
    features = attributes(ink)
    for angles in GlobalAttributes._fields.index("global_slant"), OFFSET_ANGLES:
        features[angles] = np.tan(np.radians(features[angles])).clip(-1000, 1000)
    return features


def clustering_people(method: Method) -> Method:
    """Each person lies in one cluster, by the mean of their specimens."""

    def train(examples: Sequence[Examples]) -> Scorer:
        levels = FeatureCaseBase(np.vstack([person.genuine for person in examples])).discretise
        means = np.array([levels(person.genuine)[:, CLUSTER_KEYS].mean(axis=0) for person in examples])
        clusters = cut(agglomerate(means), CLUSTERS)
        centres = np.array([means[clusters == cluster].mean(axis=0) for cluster in range(CLUSTERS)])
        score = method.train(examples)
        return lambda query: np.where(
            clusters == euclidean(centres, levels(query)[CLUSTER_KEYS]).argmin(), score(query), -np.inf
        )

    return replace(method, train=train)


def knn_on_raw_attributes(examples: Sequence[Examples]) -> Scorer:
    people = np.repeat(np.arange(len(examples)), [len(person.genuine) for person in examples])
    return three_nearest(np.vstack([person.genuine for person in examples]), people)


def accuracy(method: Method, data: Split, cache: FeatureCache) -> float:
    recogniser = PaperRecogniser(method, data.training, cache, silently)
    queries = [(writer, picture) for writer, test in data.test.items() for picture in test.genuine]
    return 100 * float(np.mean([recogniser.rank(picture).named == writer for writer, picture in queries]))


def with_known_forgers(writers: dict[str, Signatures]) -> dict[str, Signatures]:
    """Odd forgeries train and even ones test, so that each forger is in both halves."""
    return {
        writer: Signatures(own.genuine, [*own.forged[::2], *own.forged[1::2]])
        for writer, own in writers.items()
    }


def with_unskilled_forgers(writers: dict[str, Signatures]) -> dict[str, Signatures]:
    """The next three writers' own signatures stand in for the forgeries, each writer in both halves."""
    everyone, unskilled = list(writers.values()) * 2, {}
    for number, (writer, own) in enumerate(writers.items(), 1):
        in_turn = zip(*(other.genuine for other in everyone[number : number + 3]), strict=False)
        unskilled[writer] = Signatures(own.genuine, list(chain(*in_turn))[: len(own.forged)])
    return unskilled


def error_rates(trial: Trial) -> str:
    """Over all writers, then from the best writer to the worst as Table IV gives them."""
    summary, rates = summarise(trial), []
    for name, is_genuine in ("far", False), ("frr", True):
        errors: dict[str, list[bool]] = {}
        for claim in trial.claims:
            if claim.is_genuine == is_genuine:
                errors.setdefault(claim.person, []).append(claim.accepted != is_genuine)
        each = [100 * np.mean(wrong) for wrong in errors.values()]
        rates.append(f"{name.upper()} {summary[name]:5.1f} ({min(each):.0f} to {max(each):.0f})")
    return "  ".join(rates)


def report(folder: Path, references: int) -> Iterator[str]:
    yield f"\n{folder.name}, {references} references"
    writers = read_folder(folder, print)
    data, cache = split(writers, references), FeatureCache()
    rows = {name: METHODS[name] for name in CHIEF_METHODS if not METHODS[name].verifies}
    rows |= {f"{name}, slopes instead": replace(METHODS[name], describe=with_slopes) for name in TABLE_3}
    for name in "cbr-global", "cbr-local":
        rows[f"{name}, people clustered instead"] = clustering_people(METHODS[name])
    rows["knn, raw attributes instead"] = replace(METHODS["knn"], train=knn_on_raw_attributes)
    for label, method in rows.items():
        yield f"{label:44}{accuracy(method, data, cache):6.2f}"
    splits = {
        "": data,
        ", known forgers instead": split(with_known_forgers(writers), references),
        ", unskilled forgers instead": split(with_unskilled_forgers(writers), references),
    }
    for name in (name for name in CHIEF_METHODS if METHODS[name].verifies):
        for change, signatures in splits.items():
            yield f"{name + change:44}{error_rates(try_on_split(name, signatures, cache))}"
