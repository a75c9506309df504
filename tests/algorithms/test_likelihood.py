import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mlscope.algorithms.likelihood import (
    Beta,
    compute_likelihood,
    compute_log_likelihood,
    compute_posterior,
    mle,
)

THETA = np.arange(1001) / 1000


@pytest.mark.parametrize(("heads", "tails"), [(7, 3), (0, 4), (4, 0), (0, 0)])
def test_likelihood_is_the_binomial_without_its_coefficient(heads, tails):
    expected = stats.binom.pmf(heads, heads + tails, THETA) / math.comb(heads + tails, heads)
    assert_allclose(compute_likelihood(THETA, heads, tails), expected, strict=True)


def test_the_logarithm_is_finite_where_the_likelihood_underflows():
    assert compute_likelihood(0.5, 1400, 600) == 0
    assert THETA[compute_log_likelihood(THETA, 1400, 600).argmax()] == mle(1400, 600) == 0.7


@pytest.mark.parametrize(("a", "b"), [(1, 1), (2, 5), (0.5, 0.5), (1, 3), (900, 400)])
def test_beta_agrees_with_scipy(a, b):
    assert_allclose(
        Beta(a, b).compute_log_density(THETA), stats.beta.logpdf(THETA, a, b), atol=1e-9
    )
    assert Beta(a, b).mean == pytest.approx(stats.beta.mean(a, b))


def test_the_posterior_is_prior_times_likelihood():
    product = np.exp(Beta(2, 5).compute_log_density(THETA)) * compute_likelihood(THETA, 7, 3)
    posterior = np.exp(compute_posterior(7, 3, Beta(2, 5)).compute_log_density(THETA))
    assert_allclose(posterior, product / product.sum() * 1000)


def test_no_flips_give_no_estimate():
    assert math.isnan(mle(0, 0))


@pytest.mark.parametrize(
    "call", [lambda: Beta(0, 1), lambda: mle(-1, 2), lambda: compute_likelihood(1.1, 1, 1)]
)
def test_invalid_input_is_refused(call):
    with pytest.raises(ValueError):
        call()
