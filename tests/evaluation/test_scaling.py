import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler

from sigedge.evaluation.methods.scaling import FeatureCaseBase, MinMax

# Quartiles 2 and 4, so fences at -1 and 7; then a feature with IQR = 0; then a constant.
CASES = np.array([[1, 0, 5], [2, 0, 5], [3, 0, 5], [4, 0, 5], [50, 2, 5]], float)


@pytest.mark.parametrize(
    ("features", "capped", "uncapped"),
    [
        ([3, 1, 5], [50, 50, 0], [50, 50, 0]),
        ([15, 4, 6], [100, 100, 0], [200, 200, 100]),
        ([-3, 0, 5], [0, 0, 0], [-25, 0, 0]),
        ([1.01, 0, 5], [25, 0, 0], [25, 0, 0]),
    ],
)
def test_discretised_values(features, capped, uncapped):
    assert list(FeatureCaseBase(CASES).discretise(np.array(features))) == capped
    assert list(FeatureCaseBase(CASES, capped=False).discretise(np.array(features))) == uncapped


def test_min_max_agrees_with_scikit_learn():
    queries = np.random.default_rng(0).normal(size=(5, 3))
    assert MinMax.of(CASES).scale(queries) == pytest.approx(MinMaxScaler().fit(CASES).transform(queries))
