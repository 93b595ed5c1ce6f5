"""The methods of Sanyal et al.: features, the feature case base, and a classifier."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats, Integers
from sigedge.imaging.ink import Ink
from sigedge.methods.angular_distances import angular_distances
from sigedge.methods.clustering import Merge, agglomerate
from sigedge.methods.decision_tree import decision_tree
from sigedge.methods.distances import cosine, dynamic_time_warping, euclidean, jaccard, manhattan
from sigedge.methods.global_attributes import GlobalAttributes, global_attributes
from sigedge.methods.linear_svm import linear_svm
from sigedge.methods.method import Examples, Method
from sigedge.methods.naive_bayes import gaussian_naive_bayes
from sigedge.methods.neighbours import Scorer, nearest_in_cluster, nearest_neighbour, three_nearest
from sigedge.methods.perceptron import perceptron
from sigedge.methods.preprocessing import identification_skeleton
from sigedge.methods.scaling import LEVELS, FeatureCaseBase

Classifier: TypeAlias = Callable[[Floats, Integers], Scorer]

GLOBAL = slice(len(GlobalAttributes._fields))
LOCAL = slice(GLOBAL.stop, None)
BOTH = slice(None)
CLUSTER_KEYS = [GlobalAttributes._fields.index(key) for key in ("pure_width", "interior_to_exterior_ratio")]


def attributes(ink: Ink) -> Floats:
    """The 23 global attributes, then the 40 local ones."""
    skeleton = identification_skeleton(ink)
    return np.concatenate([global_attributes(skeleton), angular_distances(skeleton)])


def identification_methods() -> Iterator[Method]:
    """Every variant of case-based reasoning (Tables 2 and 3), then the other classifiers of Table 4."""
    distances = {"": manhattan, "-euclidean": euclidean, "-cosine": cosine, "-jaccard": jaccard}
    columns = {"": BOTH, "-global": GLOBAL, "-local": LOCAL}
    for measure, scope, capping in product(distances, columns, ("", "-uncapped")):
        name, distance, capped = f"cbr{measure}{scope}{capping}", distances[measure], not capping
        whole = partial(nearest_neighbour, distance=distance)
        yield Method(name, attributes, partial(_train, whole, columns[scope], capped))
        clustered = partial(nearest_in_cluster, distance=distance, keys=CLUSTER_KEYS, compared=columns[scope])
        train = partial(_train, clustered, BOTH, capped)
        yield Method(f"{name}-clustered", attributes, train, dendrogram=partial(_dendrogram, capped))
    # Section 3.4 gives the DTW system's 93.8% as the result of the global attributes.
    warping = partial(nearest_neighbour, distance=dynamic_time_warping)
    yield Method("dtw", attributes, partial(_train, warping, GLOBAL, True))
    others: dict[str, Classifier] = {
        "mlp": perceptron,
        "svm": linear_svm,
        "naive-bayes": gaussian_naive_bayes,
        "tree": decision_tree,
        "knn": three_nearest,
    }
    for name, classifier in others.items():
        yield Method(name, attributes, partial(_train, classifier, BOTH, True))


def _dendrogram(capped: bool, cases: Floats) -> list[Merge]:
    return agglomerate(FeatureCaseBase(cases, capped).discretise(cases)[:, CLUSTER_KEYS])


def _train(classifier: Classifier, columns: slice, capped: bool, examples: Sequence[Examples]) -> Scorer:
    cases = np.vstack([person.genuine[:, columns] for person in examples])
    people = np.repeat(np.arange(len(examples)), [len(person.genuine) for person in examples])
    feature_base = FeatureCaseBase(cases, capped)
    score = classifier(feature_base.discretise(cases) / LEVELS, people)
    return lambda query: score(feature_base.discretise(query[columns]) / LEVELS)
