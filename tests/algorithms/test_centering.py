import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlscope.algorithms.centering import CenteredMatrix

RNG = np.random.default_rng(0)
DEVIATIONS = RNG.integers(-50, 50, (3000, 3)).astype(float)  # Exact at any of the offsets.
Y = RNG.normal(size=3000)


@pytest.mark.parametrize("offset", [0, 60, 1e4, 1e12])
@pytest.mark.parametrize("weights", [None, RNG.integers(0, 4, 3000).astype(float)])
def test_products_keep_their_digits_at_any_offset(offset, weights):
    actual = CenteredMatrix(DEVIATIONS + offset, weights)
    mean = np.average(DEVIATIONS, axis=0, weights=weights)
    expected = DEVIATIONS - mean
    weighted = expected if weights is None else expected * weights[:, None]
    assert_allclose(actual.mean, mean + offset, rtol=1e-12)
    assert_allclose(actual.to_array(), expected, atol=1e-12)
    assert_allclose(actual.gram, weighted.T @ expected, rtol=1e-10)
    assert_allclose(actual.sum_products(Y), Y @ weighted, rtol=1e-10)
    assert_allclose(actual.project(np.eye(3)[:2]), expected.T[:2], atol=1e-12)


@pytest.mark.parametrize("value", [0, 0.1, 1e9])
def test_a_constant_column_has_no_variance(value):
    assert not CenteredMatrix(np.c_[DEVIATIONS, np.full(3000, value)]).gram[-1].any()
