"""The first paper's classifiers, against scikit-learn and SciPy."""

from functools import cache

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sigedge.errors import InvalidInputError
from sigedge.evaluation.methods import neighbours
from sigedge.evaluation.methods.classifiers import (
    ADDED_VARIANCE,
    decision_tree,
    gaussian_naive_bayes,
    perceptron,
)
from sigedge.evaluation.methods.neighbours import (
    agglomerate,
    cut,
    nearest_in_cluster,
    nearest_neighbour,
    three_nearest,
)
from sigedge.evaluation.methods.svm import linear_svm

RANDOM = np.random.default_rng(1)
CENTRES = RANDOM.random((5, 6))
PEOPLE = RANDOM.permutation(np.repeat(np.arange(5), [12, 20, 15, 9, 18]))
CASES = CENTRES[PEOPLE] + RANDOM.normal(0, 0.2, (len(PEOPLE), 6))
QUERIES = CENTRES[np.arange(100) % 5] + RANDOM.normal(0, 0.2, (100, 6))


def scores_of(scorer, queries=QUERIES):
    return np.array([scorer(query) for query in queries])


@pytest.mark.parametrize(
    ("distance", "metric"),
    [(neighbours.manhattan, "cityblock"), (neighbours.euclidean, "euclidean"), (neighbours.cosine, "cosine")],
)
def test_nearest_neighbour(distance, metric):
    scores = scores_of(nearest_neighbour(CASES, PEOPLE, distance))
    reference = KNeighborsClassifier(1, metric=metric).fit(CASES, PEOPLE)
    assert list(scores.argmax(axis=1)) == list(reference.predict(QUERIES))
    assert -scores.max(axis=1) == pytest.approx(cdist(QUERIES, CASES, metric).min(axis=1))


def test_jaccard_is_that_of_the_sets_of_levels_reached():
    levels = np.random.default_rng(0).integers(-4, 9, (20, 7))
    sets = np.dstack([levels[..., None] > np.arange(9), levels[..., None] < -np.arange(4)]).reshape(20, -1)
    assert neighbours.jaccard(levels, levels[0]) == pytest.approx(cdist(sets[:1], sets, "jaccard")[0])


def test_dynamic_time_warping_is_the_shortest_path_through_the_grid_of_differences():
    step = np.eye(6, k=1)
    moves = np.kron(step, np.eye(6)) + np.kron(np.eye(6), step) + np.kron(step, step)
    grids = np.abs(CASES[:, :, None] - QUERIES[0]).reshape(len(CASES), -1)
    shortest = [grid[0] + dijkstra(moves * grid, indices=0)[-1] for grid in grids]
    assert neighbours.dynamic_time_warping(CASES, QUERIES[0]) == pytest.approx(shortest)


def test_three_nearest_vote_and_the_nearest_breaks_a_tie():
    reference = KNeighborsClassifier(3).fit(CASES, PEOPLE)
    tied = reference.predict_proba(QUERIES).max(axis=1) < 0.5
    nearest = PEOPLE[cdist(QUERIES, CASES).argmin(axis=1)]
    expected = np.where(tied, nearest, reference.predict(QUERIES))
    assert tied.any()
    assert list(scores_of(three_nearest(CASES, PEOPLE)).argmax(axis=1)) == list(expected)


def test_gaussian_naive_bayes():
    reference = GaussianNB(priors=[0.2] * 5, var_smoothing=ADDED_VARIANCE / CASES.var(axis=0).max())
    expected = reference.fit(CASES, PEOPLE).predict_joint_log_proba(QUERIES) - np.log(0.2)
    assert scores_of(gaussian_naive_bayes(CASES, PEOPLE)) == pytest.approx(expected)


def test_linear_svm():
    expected = SVC(kernel="linear", tol=1e-6).fit(CASES, PEOPLE).decision_function(QUERIES)
    assert scores_of(linear_svm(CASES, PEOPLE)) == pytest.approx(expected, abs=0.01)


def test_linear_svm_refuses_more_pairs_than_it_can_hold():
    with pytest.raises(InvalidInputError, match="at most 1000, not 1001"):
        linear_svm(np.zeros((1001, 2)), np.arange(1001))


def test_decision_tree_agrees_wherever_ties_between_splits_do_not_matter():
    @cache
    def reference(seed):
        return DecisionTreeClassifier(random_state=seed).fit(CASES, PEOPLE).predict(QUERIES)

    settled = np.all([reference(seed) == reference(0) for seed in range(60)], axis=0)
    tree = decision_tree(CASES, PEOPLE)
    assert settled.sum() > 60
    assert list(scores_of(tree).argmax(axis=1)[settled]) == list(reference(0)[settled])
    assert list(scores_of(tree, CASES).argmax(axis=1)) == list(PEOPLE)


def test_a_leaf_is_shared_by_people_whose_cases_are_identical():
    tree = decision_tree(np.array([[0.0], [0.0], [1.0]]), np.arange(3))
    assert np.exp(tree(np.array([0.2]))) == pytest.approx([0.5, 0.5, 0])


def test_perceptron_learns_what_no_straight_line_can():
    points = np.random.default_rng(0).random((900, 2))
    points = np.hstack([points, np.zeros((900, 10))])  # the hidden layer's width follows the inputs
    quadrant = ((points[:, 0] > 0.5) ^ (points[:, 1] > 0.5)).astype(int)
    reference = MLPClassifier((7,), "logistic", solver="lbfgs", alpha=0.01, max_iter=2000, random_state=0)
    expected = reference.fit(points[:600], quadrant[:600]).predict(points[600:])
    scores = scores_of(perceptron(points[:600], quadrant[:600]), points[600:])
    assert np.exp(scores).sum(axis=1) == pytest.approx(1)
    assert np.mean(scores.argmax(axis=1) == expected) > 0.9
    assert np.mean(scores.argmax(axis=1) == quadrant[600:]) > 0.9


def test_ward_clustering():
    merges, reference = agglomerate(CASES), hierarchy.ward(CASES)
    assert [merge.height for merge in merges] == pytest.approx(reference[:, 2])
    assert adjusted_rand_score(cut(merges, 3), hierarchy.fcluster(reference, 3, "maxclust")) == 1


@pytest.mark.parametrize(("points", "sizes"), [(1, [1]), (2, [1, 1])])
def test_there_are_never_more_clusters_than_points(points, sizes):
    assert list(np.bincount(cut(agglomerate(np.zeros((points, 2))), 3))) == sizes


def test_only_the_nearest_cluster_is_searched():
    cases = np.array([[0, 5], [1, 7], [10, 0], [20, 0]], float)
    search = nearest_in_cluster(cases, np.arange(4), neighbours.manhattan, keys=[0], compared=slice(1, 2))
    assert list(search(np.array([2.0, 0.0]))) == [-5, -7, -np.inf, -np.inf]
