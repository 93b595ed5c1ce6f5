"""The papers' methods by name: each is features, their scaling, and a classifier or a verifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.errors import InvalidInputError
from sigedge.evaluation.methods.attributes import GlobalAttributes, angular_distances, global_attributes
from sigedge.evaluation.methods.classifiers import (
    decision_tree,
    gaussian_naive_bayes,
    pairwise_naive_bayes,
    perceptron,
)
from sigedge.evaluation.methods.geometric_features import geometric_features
from sigedge.evaluation.methods.neighbours import (
    Merge,
    Scorer,
    agglomerate,
    cosine,
    dynamic_time_warping,
    euclidean,
    jaccard,
    manhattan,
    nearest_in_cluster,
    nearest_neighbour,
    three_nearest,
)
from sigedge.evaluation.methods.scaling import LEVELS, FeatureCaseBase, MinMax
from sigedge.evaluation.methods.skeleton import identification_skeleton, verification_skeleton
from sigedge.evaluation.methods.svm import linear_svm, one_class_svm, polynomial_svm, radial_svm
from sigedge.imaging.ink import Ink

Classifier: TypeAlias = Callable[[Floats, Integers], Scorer]

GLOBAL = slice(len(GlobalAttributes._fields))
LOCAL = slice(GLOBAL.stop, None)
BOTH = slice(None)
CLUSTER_KEYS = [GlobalAttributes._fields.index(key) for key in ("pure_width", "interior_to_exterior_ratio")]

Verifier: TypeAlias = Callable[[Floats], float]
Learner: TypeAlias = Callable[[Floats, Floats], Verifier]  # from genuine and forged rows


@dataclass(frozen=True)
class Examples:
    """What a method may learn of one person: a row of features for each signature."""

    genuine: Floats
    forged: Floats


@dataclass(frozen=True)
class Method:
    """`train` returns a function from a signature's features to a score for each person, in their order."""

    name: str
    describe: Callable[[Ink], Floats]
    train: Callable[[Sequence[Examples]], Scorer]
    verifies: bool = False  # a score of 0 or more accepts; other methods only rank
    needs_forgeries: bool = False
    dendrogram: Callable[[Floats], list[Merge]] | None = None  # of the cases, where it clusters them


def attributes(ink: Ink) -> Floats:
    """The 23 global attributes, then the 40 local ones."""
    skeleton = identification_skeleton(ink)
    return np.concatenate([global_attributes(skeleton), angular_distances(skeleton)])


def identification_methods() -> Iterator[Method]:
    """Sanyal et al.: every variant of case-based reasoning (Tables 2 and 3), then the others of Table 4."""
    distances = {"": manhattan, "-euclidean": euclidean, "-cosine": cosine, "-jaccard": jaccard}
    columns = {"": BOTH, "-global": GLOBAL, "-local": LOCAL}
    for measure, scope, capping in product(distances, columns, ("", "-uncapped")):
        name, distance, capped = f"cbr{measure}{scope}{capping}", distances[measure], not capping
        whole = partial(nearest_neighbour, distance=distance)
        yield Method(name, attributes, partial(_train_classifier, whole, columns[scope], capped))
        clustered = partial(nearest_in_cluster, distance=distance, keys=CLUSTER_KEYS, compared=columns[scope])
        train = partial(_train_classifier, clustered, BOTH, capped)
        yield Method(f"{name}-clustered", attributes, train, dendrogram=partial(_dendrogram, capped))
    # Section 3.4 gives the DTW system's 93.8% as the result of the global attributes.
    warping = partial(nearest_neighbour, distance=dynamic_time_warping)
    yield Method("dtw", attributes, partial(_train_classifier, warping, GLOBAL, True))
    others: dict[str, Classifier] = {
        "mlp": perceptron,
        "svm": linear_svm,
        "naive-bayes": gaussian_naive_bayes,
        "tree": decision_tree,
        "knn": three_nearest,
    }
    for name, classifier in others.items():
        yield Method(name, attributes, partial(_train_classifier, classifier, BOTH, True))


def _dendrogram(capped: bool, cases: Floats) -> list[Merge]:
    return agglomerate(FeatureCaseBase(cases, capped).discretise(cases)[:, CLUSTER_KEYS])


def _train_classifier(
    classifier: Classifier, columns: slice, capped: bool, examples: Sequence[Examples]
) -> Scorer:
    cases = np.vstack([person.genuine[:, columns] for person in examples])
    people = np.repeat(np.arange(len(examples)), [len(person.genuine) for person in examples])
    feature_base = FeatureCaseBase(cases, capped)
    score = classifier(feature_base.discretise(cases) / LEVELS, people)
    return lambda query: score(feature_base.discretise(query[columns]) / LEVELS)


def geometry(ink: Ink) -> Floats:
    return np.array(geometric_features(verification_skeleton(ink)), np.float64)


def verification_methods() -> Iterator[Method]:
    """Saikia et al.: the three of Table IV, then the one-class machine."""
    learners: dict[str, Learner] = {
        "smo-poly": polynomial_svm,
        "smo-rbf": radial_svm,
        "pairwise-bayes": pairwise_naive_bayes,
    }
    for name, learn in learners.items():
        yield Method(name, geometry, partial(_train_verifiers, learn), verifies=True, needs_forgeries=True)
    one_class = partial(_train_verifiers, lambda genuine, _: one_class_svm(genuine))
    yield Method("one-class-svm", geometry, one_class, verifies=True)


def _train_verifiers(learn: Learner, examples: Sequence[Examples]) -> Scorer:
    verifiers = [_train_one(learn, person) for person in examples]
    return lambda query: np.array([verify(query) for verify in verifiers])


def _train_one(learn: Learner, person: Examples) -> Verifier:
    scale = MinMax.of(np.vstack([person.genuine, person.forged])).scale
    verify = learn(scale(person.genuine), scale(person.forged))
    return lambda query: verify(scale(query))


METHODS = {method.name: method for method in (*identification_methods(), *verification_methods())}

# The variants of cbr multiply to 48. These are the papers' own, and one for each other choice.
_CHIEF_VARIANTS = (
    "cbr",
    "cbr-uncapped",
    "cbr-euclidean",
    "cbr-euclidean-uncapped",
    "cbr-cosine",
    "cbr-jaccard",
    "cbr-global",
    "cbr-local",
    "cbr-clustered",
    "cbr-global-clustered",
    "cbr-local-clustered",
)
_OTHERS = tuple(name for name in METHODS if not name.startswith("cbr"))
CHIEF_METHODS = _CHIEF_VARIANTS + _OTHERS


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InvalidInputError(
            f"there is no method {name!r}; choose default, {', '.join(_OTHERS)} "
            "or cbr[-euclidean|-cosine|-jaccard][-global|-local][-uncapped][-clustered]"
        )
    return METHODS[name]
