"""The second paper's classifiers, against scikit-learn."""

from itertools import combinations, product

import numpy as np
import pytest
from sklearn.metrics import hinge_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import SVC, OneClassSVM

from sigedge.evaluation.methods.classifiers import pairwise_naive_bayes
from sigedge.evaluation.methods.svm import best_first, one_class_svm, polynomial_svm, radial_svm

RANDOM = np.random.default_rng(2)
GENUINE = RANDOM.normal(0.4, 0.12, (20, 8))
FORGED = RANDOM.normal(0.55, 0.25, (20, 8))
QUERIES = RANDOM.normal(0.5, 0.2, (30, 8))


def labelled(genuine, forged):
    return np.vstack([genuine, forged]), [1] * len(genuine) + [-1] * len(forged)


@pytest.mark.parametrize(("forgeries", "offset"), [(20, 0), (13, 1)])
def test_polynomial_svm(forgeries, offset):
    machine = polynomial_svm(GENUINE, FORGED[:forgeries])
    reference = SVC(kernel="poly", C=machine.cost, degree=machine.kernel.degree, gamma=1, coef0=offset)
    expected = reference.fit(*labelled(GENUINE, FORGED[:forgeries])).decision_function(QUERIES)
    assert [machine(query) for query in QUERIES] == pytest.approx(expected, abs=0.02)


def test_radial_svm():
    machine = radial_svm(GENUINE, FORGED)
    reference = SVC(C=machine.cost, gamma=machine.kernel.gamma).fit(*labelled(GENUINE, FORGED))
    assert [machine(query) for query in QUERIES] == pytest.approx(
        reference.decision_function(QUERIES), abs=0.01
    )


def test_the_search_is_led_by_five_fold_cross_validation():
    cases, labels = labelled(GENUINE, FORGED[:13])
    costs, gammas = np.linspace(0.5, 3, 6), np.linspace(0.02, 0.1, 5)

    def errors(cell):
        machine = SVC(C=costs[cell[0]], gamma=gammas[cell[1]])
        folds = PredefinedSplit(np.arange(33) % 5)
        outputs = cross_val_predict(machine, cases, labels, cv=folds, method="decision_function")
        return (np.sign(outputs) != labels).sum(), hinge_loss(labels, outputs)

    cost, gamma = best_first((6, 5), errors)
    machine = radial_svm(GENUINE, FORGED[:13])
    assert (cost, gamma) != (0, 0)
    assert (machine.cost, machine.kernel.gamma) == pytest.approx((costs[cost], gammas[gamma]))


def test_one_class_svm():
    reference = OneClassSVM(nu=0.1, gamma=0.1, tol=1e-6).fit(GENUINE)
    expected = reference.decision_function(QUERIES) / reference.dual_coef_.sum()
    machine = one_class_svm(GENUINE)
    assert [machine(query) for query in QUERIES] == pytest.approx(expected, abs=0.002)


def test_pairwise_naive_bayes_is_bernoulli_naive_bayes_on_pairs():
    medians = np.median(np.vstack([GENUINE, FORGED]), axis=0)
    genuine, forged = medians < GENUINE, medians < FORGED
    pairs = labelled(
        [a == b for a, b in combinations(genuine, 2)], [a == b for a, b in product(genuine, forged)]
    )
    reference = BernoulliNB(fit_prior=False).fit(*pairs)
    expected = [
        np.diff(reference.predict_log_proba(genuine == (query > medians))).mean() for query in QUERIES
    ]
    verify = pairwise_naive_bayes(GENUINE, FORGED)
    assert [verify(query) for query in QUERIES] == pytest.approx(expected)


@pytest.mark.parametrize("learn", [polynomial_svm, radial_svm])
def test_one_signature_of_each_kind_is_enough(learn):
    verify = learn(np.ones((1, 8)), np.zeros((1, 8)))
    assert verify(np.ones(8)) > 0 > verify(np.zeros(8))


def test_best_first_search_crosses_a_ridge_but_does_not_try_everything():
    errors = [5, 6, 7, 1, 8, 8, 8, 8, 8, 8, 8, 8, 0]
    assert best_first((len(errors),), lambda cell: errors[cell[0]]) == (3,)
