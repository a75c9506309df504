"""Arithmetic on columns."""

import random

import numpy as np
import pytest

from mlscope.content.errors import UserError
from mlscope.content.tables.columns import make_coded_column, make_number_column
from mlscope.content.tables.derived_columns import add_derived_columns
from mlscope.content.tables.table import Table

X, Y = np.array([1.0, 2, 4]), np.array([3.0, 7, 5])
NUMBERS = {"x": X, "y": Y, "Mass (g)": 10 * Y, "x-y": X * Y, "1st.floor": Y, "2020": X, "年龄": X}
TABLE = Table(
    "test",
    (
        *(make_number_column(name, values) for name, values in NUMBERS.items()),
        make_number_column("partial", [0, np.nan, -1]),
        make_coded_column("student", [0, 1, 1], ["No", "Yes"]),
        make_coded_column("town", [0, 1, 2], ["Bath", "Oban", "York"]),
    ),
)


def compute_values(text):
    return add_derived_columns(TABLE, None, [text]).get_column(text).values


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log(x+1)", np.log(X + 1)),
        (" LOG10( Y ) ", np.log10(Y)),
        ("x*y", X * Y),
        ("-x^2", -(X**2)),
        ("2^x**2", 2 ** (X**2)),
        ("x^-1", 1 / X),
        ("y - x - 1e-1", Y - X - 0.1),
        ("y/x/2", Y / X / 2),
        ("(x + y) × .5", (X + Y) / 2),
        ("sqrt(Mass (g))/1st.floor", np.sqrt(10 * Y) / Y),
        ("x-y", X * Y),
        ("x-y+1", X * Y + 1),
        ("`x`-y", X - Y),
        ("`2020`/年龄+02020", 2021),
        ("y*student", Y * [0, 1, 1]),
        ("partial^0", [1, np.nan, 1]),
        ("1/(1/partial)", [np.nan, np.nan, -1]),
        ("exp(300*x)", [np.exp(300), np.exp(600), np.nan]),
    ],
)
def test_values(text, expected):
    np.testing.assert_allclose(compute_values(text), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("log(partal)", "no column 'partal'. Did you mean 'partial'"),
        ("Mas (g)", r"no column 'Mas \(g\)'. Did you mean 'Mass \(g\)'"),
        ("lg(x)", "no function 'lg'. Did you mean 'log'"),
        ("print(x)", "no function 'print'"),
        ("x.real", "no column 'x.real'"),
        ("log(x", "unbalanced parentheses"),
        ("x*", "complete arithmetic"),
        ("x//y", "complete arithmetic"),
        ("(x)(y)", "complete arithmetic"),
        ("log(2)", "uses no column"),
        ("x/2020", "number or the column"),
        ("x*1e999", "too large"),
        ("x*town", "town has values such as 'Bath'"),
        ("log(-x)", "undefined or missing in every row"),
        pytest.param("x+" * 5000 + "x", "at most 200", id="long"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(UserError, match=message):
        compute_values(text)


def test_undefined_results_and_coded_categories_are_reported():
    assert add_derived_columns(
        TABLE, None, ["sqrt(partial)", "x*student", "y*student"]
    ).changes == (
        "sqrt(partial) is undefined in 1 row, and missing there.",
        "In arithmetic, student is 1 for Yes and 0 for No.",
    )


def test_the_inputs_of_a_target_are_features_only_when_named():
    table = add_derived_columns(TABLE, "y/x", ["x"])
    assert table.get_column("y").exclusion_reason == "used to compute the target"
    assert table.get_column("x").exclusion_reason is None
    with pytest.raises(UserError, match="it uses the target y"):
        add_derived_columns(TABLE, "y", ["y/x"])


def test_random_expressions_match_numpy():
    rng = random.Random(0)

    def generate_expression(depth):
        if not depth:
            return rng.choice([("x", X), ("y", Y), ("Mass (g)", 10 * Y)])
        (left, a), (right, b) = generate_expression(depth - 1), generate_expression(depth - 1)
        return rng.choice(
            [(f"({left} + {right})", a + b), (f"{left}*{right}", a * b), (f"sqrt({left})", a**0.5)]
        )

    for _ in range(100):
        text, expected = generate_expression(3)
        np.testing.assert_allclose(compute_values(text), expected)
