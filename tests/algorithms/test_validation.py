import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlscope.algorithms.validation import check_features, encode_classes


@pytest.mark.parametrize(
    "y",
    [[3, 0, 3, 1], [True, False, True], [True], [-1, 1, -1], [10**12, 0], np.int8([2, 0, 2])],
    ids=str,
)
def test_encode_classes_matches_np_unique(y):
    classes, codes = encode_classes(y, len(y))
    expected_classes, expected_codes = np.unique(y, return_inverse=True)
    assert_array_equal(classes, expected_classes, strict=True)
    assert_array_equal(codes, expected_codes, strict=True)


def test_a_value_whose_square_overflows_is_finite():
    assert check_features([[1e300, -1e300]]).tolist() == [[1e300, -1e300]]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_non_finite_value_is_refused_in_a_strided_view(value):
    X = np.ones((4, 6))
    X[2, 2] = value
    check_features(X[:, 1::2])
    with pytest.raises(ValueError, match="NaN or infinity"):
        check_features(X[:, ::2])
