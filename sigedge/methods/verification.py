"""The methods of Saikia et al.: features, min-max scaling, and a verifier for each person."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from sigedge.arrays import Floats
from sigedge.imaging.ink import Ink
from sigedge.methods.geometric_features import geometric_features
from sigedge.methods.kernel_svm import one_class_svm, polynomial_svm, radial_svm
from sigedge.methods.method import Examples, Method
from sigedge.methods.naive_bayes import pairwise_naive_bayes
from sigedge.methods.neighbours import Scorer
from sigedge.methods.preprocessing import verification_skeleton
from sigedge.methods.scaling import MinMax

Verifier: TypeAlias = Callable[[Floats], float]
Learner: TypeAlias = Callable[[Floats, Floats], Verifier]  # from genuine and forged rows


def geometry(ink: Ink) -> Floats:
    return np.array(geometric_features(verification_skeleton(ink)), np.float64)


def verification_methods() -> Iterator[Method]:
    """The three of Table IV, then the one-class machine."""
    learners: dict[str, Learner] = {
        "smo-poly": polynomial_svm,
        "smo-rbf": radial_svm,
        "pairwise-bayes": pairwise_naive_bayes,
    }
    for name, learn in learners.items():
        yield Method(name, geometry, partial(_train, learn), verifies=True, needs_forgeries=True)
    one_class = partial(_train, lambda genuine, _: one_class_svm(genuine))
    yield Method("one-class-svm", geometry, one_class, verifies=True)


def _train(learn: Learner, examples: Sequence[Examples]) -> Scorer:
    verifiers = [_train_one(learn, person) for person in examples]
    return lambda query: np.array([verify(query) for verify in verifiers])


def _train_one(learn: Learner, person: Examples) -> Verifier:
    scale = MinMax.of(np.vstack([person.genuine, person.forged])).scale
    verify = learn(scale(person.genuine), scale(person.forged))
    return lambda query: verify(scale(query))
