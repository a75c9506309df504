from math import log

from scipy import optimize, stats
from support.lab_helpers import assert_page_contains


def test_maximum_likelihood():
    assert_page_contains(
        "maximum-likelihood", *(f"= {p**7 * (1 - p) ** 3:.5f}" for p in (0.5, 0.7, 0.9))
    )


def test_log_likelihood():
    heads, tails = -7 * log(0.7), -3 * log(0.3)
    assert_page_contains("log-likelihood", f"−{heads:.3f} − {tails:.3f} = −{heads + tails:.3f}")
    assert_page_contains("log-likelihood", f"−{-10 * log(0.5):.3f}", f"−{-2000 * log(0.5):,.0f}")
    assert 0.5**1074 > 0.5**1075 == 0


def test_iid():
    assert_page_contains("iid", f"= {stats.bernoulli(0.7).pmf([1, 1, 0]).prod():.3f}")


def test_map_estimation():
    for heads, tails in (7, 3), (700, 300):
        posterior = stats.beta(5 + heads, 5 + tails)
        mode = optimize.minimize_scalar(lambda x, b=posterior: -b.logpdf(x), bounds=(0.1, 0.9))
        assert_page_contains("map-estimation", f"= {mode.x:.3f}")
