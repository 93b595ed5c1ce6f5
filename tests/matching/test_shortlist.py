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


def test_a_large_shortlist_finds_the_nearest_and_forgets_the_dropped():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(6000, WIDTH)).astype(np.float32)
    shortlist = Shortlist()
    for start in range(0, 6000, 1500):
        shortlist.add(np.arange(start, start + 1500) // 3, vectors[start : start + 1500])
        shortlist.drop([start // 3])
    for row in [*rng.integers(6000, size=50).tolist(), 1, 1501]:
        query = vectors[row, OUTLINE] + rng.normal(size=OUTLINE.stop).astype(np.float32)
        assert (shortlist.nearest(query, None, 5)[0] == row // 3) == (row % 1500 >= 3)
