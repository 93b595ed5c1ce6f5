import numpy as np

from sigedge.features.capping import Fences
from sigedge.matching.shortlist import OUTLINE, WIDTH, Shortlist


def test_fences_lie_one_and_a_half_ranges_beyond_the_quartiles():
    fences = Fences.of(np.array([[1.0], [2], [3], [4], [100]]))
    assert fences.cap(np.array([[-50.0], [5], [100]])).ravel().tolist() == [-1, 5, 7]


def test_a_feature_without_spread_is_left_alone():
    assert Fences.of(np.array([[3.0]] * 8 + [[9]])).cap(np.array([9.0])) == 9


def test_one_wild_feature_does_not_decide_the_shortlist():
    vectors = np.random.default_rng(0).normal(size=(7, WIDTH)).astype(np.float32)
    vectors[5, 0] = 40
    vectors /= np.linalg.norm(vectors[:, OUTLINE], axis=1, keepdims=True)
    query = vectors[2, OUTLINE].copy()
    query[0] = 3
    shortlist = Shortlist()
    shortlist.add(np.arange(7), vectors)
    assert shortlist.nearest(query, None, 1) == [5]
    assert shortlist.nearest(query, Fences.of(vectors[:, OUTLINE]), 1) == [2]
