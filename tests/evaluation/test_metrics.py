from math import inf

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support, roc_curve

from sigedge.evaluation.dataset import SignatureFile
from sigedge.evaluation.metrics import error_curve, figures, rank_curve
from sigedge.evaluation.trial import Claim, Impostors, Trial, TrialQuery

PICTURE = SignatureFile("blank", bytes)


def figures_of(signers=(), firsts=(), claims=()):
    pairs = zip(signers, firsts, strict=True)
    queries = [
        TrialQuery(signer, PICTURE, first, 1 if first == signer else inf, 0.002) for signer, first in pairs
    ]
    return figures(Trial("any", {}, 1, Impostors.FORGERIES, queries, list(claims)))


def claims_of(genuine, forged):
    scored = [(True, score) for score in genuine] + [(False, score) for score in forged]
    return [Claim(str(n % 7), PICTURE, kind, score, score >= 0) for n, (kind, score) in enumerate(scored)]


def test_precision_recall_and_f1_are_macro_averages():
    random = np.random.default_rng(0)
    signers = random.choice(list("abcde"), 200, p=[0.05, 0.1, 0.15, 0.3, 0.4]).tolist()
    firsts = [s if s != "a" and random.random() < 0.7 else str(random.choice(list("bcdz"))) for s in signers]
    found = figures_of(signers, firsts)
    expected = precision_recall_fscore_support(
        signers, firsts, labels=list("abcde"), average="macro", zero_division=0
    )
    assert [found[name].value / 100 for name in ("precision", "recall", "f1")] == pytest.approx(expected[:3])
    assert found["accuracy"].value == pytest.approx(100 * np.mean(np.equal(signers, firsts)))
    assert found["query_ms"] == pytest.approx((2, 2, 2))


def test_no_errors_still_leave_wilsons_interval():
    low = binomtest(20, 20).proportion_ci(method="wilson").low
    assert figures_of(list("abcd") * 5, list("abcd") * 5)["accuracy"] == pytest.approx((100, 100 * low, 100))


def test_errors_that_share_a_writer_widen_the_interval():
    signers = sorted(list("abcdefghij") * 10)
    spread = figures_of(signers, [s if n % 10 else None for n, s in enumerate(signers)])["accuracy"]
    bunched = figures_of(signers, [s if s != "a" else None for s in signers])["accuracy"]
    assert spread.value == bunched.value == pytest.approx(90)
    assert bunched.low < spread.low - 5


@pytest.mark.parametrize(
    ("genuine", "forged", "far", "frr", "eer"),
    [
        ([1, 2, 3, -2], [-1, -3, -4, 0.5], 25, 25, 25),
        ([-1, -2], [-3, -4], 0, 100, 0),
        ([1, 1], [1, 1], 100, 0, 50),
        ([1, -inf], [-inf, -inf], 0, 50, 100 / 3),
    ],
)
def test_error_rates(genuine, forged, far, frr, eer):
    found = figures_of(claims=claims_of(genuine, forged))
    assert [found[name].value for name in ("far", "frr", "eer")] == pytest.approx([far, frr, eer])
    assert found["eer"].low <= eer <= found["eer"].high


def test_without_impostors_there_is_no_far_or_eer():
    found = figures_of(claims=claims_of([1, -1], []))
    assert (found["far"], found["eer"], found["frr"].value) == (None, None, 50)


def test_the_error_curve_is_scikit_learns_roc():
    claims = claims_of(*np.random.default_rng(0).normal([[1], [0]], 1, (2, 50)).round(1))
    accepted, hits, _ = roc_curve(
        [claim.is_genuine for claim in claims], [claim.score for claim in claims], drop_intermediate=False
    )
    assert np.array(error_curve(claims)) == pytest.approx(np.array([accepted, 1 - hits]))


def test_rank_curve():
    queries = [TrialQuery("a", PICTURE, "a", rank, 0) for rank in (1, 1, 3, inf)]
    assert list(rank_curve(queries, 4)) == [0.5, 0.5, 0.75, 0.75]
