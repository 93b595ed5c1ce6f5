import numpy as np
import pytest

from sigedge.errors import InvalidInputError
from sigedge.evaluation.methods.catalogue import CHIEF_METHODS, METHODS, Examples, method_named


def nearest(name, cases, query):
    return method_named(name).train([Examples(case[None], cases[:0]) for case in cases])(query).argmax()


@pytest.mark.parametrize("name", METHODS)
def test_every_method_tells_distinct_people_apart(name):
    random = np.random.default_rng(0)
    centres = random.normal(size=(3, 63))
    examples = [
        Examples(random.normal(centre, 0.02, (6, 63)), random.normal(centres.mean(axis=0), 1, (6, 63)))
        for centre in centres
    ]
    score = method_named(name).train(examples)
    assert [score(centre).argmax() for centre in centres] == [0, 1, 2]


def test_global_and_local_variants_see_only_their_own_features():
    cases = np.random.default_rng(0).normal(size=(4, 63))
    query = np.concatenate([cases[1, :23], cases[2, 23:]])
    assert (nearest("cbr-global", cases, query), nearest("cbr-local", cases, query)) == (1, 2)


def test_capping_keeps_one_wild_feature_from_deciding():
    cases = np.random.default_rng(0).normal(size=(20, 63))
    query = cases[3].copy()
    cases[3, 0] = 1000
    assert nearest("cbr", cases, query) == 3 != nearest("cbr-uncapped", cases, query)


def test_an_unknown_name_is_answered_with_the_choices():
    assert set(CHIEF_METHODS) <= set(METHODS)
    with pytest.raises(InvalidInputError, match=r"no method 'cnn'.*smo-rbf"):
        method_named("cnn")
