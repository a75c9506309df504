from operator import sub, truediv

import pytest

from mlscope.labs.core.formatting import format_equation, format_mean, format_number


@pytest.mark.parametrize(
    ("a", "b", "written"),
    [
        (3, -1.5, "3.000 − (-1.500) = 4.500"),
        (2, 2.04372, "2.0000 − 2.0437 = -0.0437"),
        (12_000.126, 11_999, "12,000.126 − 11,999.000 = 1.126"),
        (1, 1 - 1.048e-13, "1.000 − 1.000 ≈ 1.048e-13"),
    ],
)
def test_operands_get_the_digits_that_the_answer_needs(a, b, written):
    assert format_equation("{} − {}", sub, format_number(a - b), a, b) == written


def test_an_undefined_answer_needs_no_digits():
    assert format_equation("{}/{}", truediv, "undefined", 0, 0, digits=4) == "0/0 = undefined"


def test_a_mean_is_worked_from_its_total():
    assert format_mean(1457.218, 14) == "20,401.05/14 = 1,457.218"


@pytest.mark.parametrize(
    ("value", "expected"), [(0.001, "0.00100"), (0.002, "0.00200"), (0.01, "0.0100")]
)
def test_a_small_number_has_three_significant_digits(value, expected):
    assert format_number(value) == expected
