"""The worked examples of the decision tree pages, recomputed with scipy and scikit-learn."""

import math

import numpy as np
from scipy.stats import entropy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support.lab_helpers import assert_page_contains

from mlscope.content.tables.catalog import load_table

FIVE = np.arange(1, 6)[:, None], [0, 0, 1, 1, 0]


def compute_entropy(*counts):
    return entropy(counts, base=2)


def compute_gini(*counts):
    return 1 - sum((count / sum(counts)) ** 2 for count in counts)


def compute_root_gain(model):
    tree = model.tree_
    return tree.impurity[0] - tree.impurity[1:] @ tree.n_node_samples[1:] / tree.n_node_samples[0]


def test_decision_tree_and_its_rules():
    model = DecisionTreeClassifier().fit(*FIVE)
    low, high = model.tree_.threshold[model.tree_.feature >= 0]
    a, b, c = model.predict([[low], [high], [high + 1]])
    assert_page_contains(
        "decision-tree", f"x ≤ {low}? ├ yes: class {a}", f"x ≤ {high}? ├ yes: class {b}"
    )
    assert_page_contains(
        "decision-tree", f"└ no: class {c}", f"x = {high} answers no, then yes, and gets class {b}"
    )
    assert_page_contains(
        "tree-rules",
        f"{model.get_n_leaves()} leaves",
        f"IF x ≤ {low} THEN {a} IF x > {low} AND x ≤ {high} THEN {b} IF x > {high} THEN {c}",
    )


def test_entropy():
    common, rare = math.log2(4 / 3), math.log2(4)
    assert_page_contains(
        "entropy", f"= {3 / 4 * common:.3f} + {rare / 4:.3f} = {compute_entropy(3, 1):.3f} bits"
    )
    assert_page_contains(
        "entropy",
        f"costs {rare:.0f} bits",
        f"{common:.3f}",
        f"limit of {compute_entropy(1, 1, 1):.3f}",
    )


def test_gini_impurity():
    gain = compute_root_gain(DecisionTreeClassifier().fit([[0]] * 4 + [[1]] * 3, [1] * 6 + [0]))
    assert_page_contains(
        "gini-impurity", f"{compute_gini(6, 1):.3f} − 3/7 × {compute_gini(2, 1):.3f} = {gain:.3f}"
    )
    assert_page_contains("gini-impurity", f"limit of {compute_gini(1, 1, 1):.3f}")


def test_information_gain():
    gain = compute_entropy(4, 4) - 5 / 8 * compute_entropy(4, 1)
    assert_page_contains(
        "information-gain", f"1 − (5/8 × {compute_entropy(4, 1):.3f} + 3/8 × 0) = {gain:.3f} bits"
    )


def test_cart_and_id3():
    table = load_table("picnic")
    sky, yes = table.get_column("sky").values, table.get_column("picnic").values
    clear, cloudy, drizzle = (np.bincount(yes[sky == k].astype(int), minlength=2) for k in range(3))
    assert_page_contains(
        "cart-and-id3", *(f"{y}:{n}" for n, y in (clear, cloudy, drizzle, clear + cloudy))
    )
    clear_entropy, cloudy_entropy = compute_entropy(*clear), compute_entropy(*cloudy)
    gain = 1 - 5 / 14 * clear_entropy - 5 / 14 * cloudy_entropy
    assert_page_contains(
        "cart-and-id3", f"5/14 × {clear_entropy:.3f} − 5/14 × {cloudy_entropy:.3f} = {gain:.3f}"
    )
    assert_page_contains(
        "cart-and-id3",
        f"entropies {compute_entropy(*clear):.3f}, {compute_entropy(*cloudy):.3f} and 0",
    )
    stump = DecisionTreeClassifier(max_depth=1).fit(sky[:, None] == np.arange(3), yes)
    assert_page_contains(
        "cart-and-id3",
        f"10/14 × {compute_gini(*clear + cloudy):.3f} = {compute_root_gain(stump):.3f}",
    )


def test_greedy_search():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 2)
    y = X[:, 0] ^ X[:, 1]
    X_with_z = np.c_[X, y ^ (np.arange(8) < 2)]
    for name, column in zip(["x1", "x2", "z"], X_with_z.T, strict=True):
        gain = compute_root_gain(DecisionTreeClassifier().fit(column[:, None], y))
        assert_page_contains("greedy-search", f"{name}: 0.5 − {0.5 - gain:.3f} = {gain:g}")
    greedy, best = (
        DecisionTreeClassifier(max_depth=2).fit(Z, y).score(Z, y) for Z in (X_with_z, X)
    )
    assert_page_contains("greedy-search", f"gets {8 * greedy:.0f} of 8", f"get all {8 * best:.0f}")


def test_weighted_gains():
    assert_page_contains(
        "stopping-criteria", *(f"{n}/200 × 0.08 = {n / 200 * 0.08:.3f}" for n in (50, 20))
    )
    leaves = (80, 0.05), (20, 0.15)
    assert_page_contains(
        "max-leaf-nodes", *(f"{n}/100 × {gain} = {n / 100 * gain:.3f}" for n, gain in leaves)
    )


def test_max_depth():
    x = np.arange(1024)
    for depth in 3, 5, 10:
        leaves = DecisionTreeRegressor(max_depth=depth).fit(x[:, None], x).get_n_leaves()
        assert_page_contains("max-depth", f"{depth} {leaves:,} {1024 // leaves} ")


def test_min_samples_split():
    four, three = (DecisionTreeClassifier(min_samples_split=n).fit(*FIVE) for n in (4, 3))
    assert_page_contains(
        "min-samples-split", f"stops, and the tree has {four.get_n_leaves()} leaves"
    )
    left, right = three.tree_.n_node_samples[-2:]
    assert_page_contains(
        "min-samples-split", f"{left} rows and {right}, and the tree has {three.get_n_leaves()}"
    )


def test_min_samples_leaf():
    X, y = np.arange(1, 7)[:, None], [1, 0, 0, 0, 0, 0]
    assert_page_contains("min-samples-leaf", f"Gini is {compute_gini(1, 5):.3f}")
    for min_samples_leaf in 1, 2, 3:
        stump = DecisionTreeClassifier(min_samples_leaf=min_samples_leaf, max_depth=1).fit(X, y)
        _, left, right = stump.tree_.n_node_samples
        row = f"x ≤ {stump.tree_.threshold[0]} {left} + {right} {compute_root_gain(stump):.3f}"
        assert_page_contains("min-samples-leaf", row)
    assert DecisionTreeClassifier(min_samples_leaf=4).fit(X, y).get_n_leaves() == 1


def test_max_features():
    p = len(load_table("wine").columns) - 1
    m = DecisionTreeClassifier(max_features="sqrt").fit(np.eye(p), np.arange(p) % 2).max_features_
    missed = math.comb(p - 1, m) / math.comb(p, m)
    assert_page_contains(
        "max-features", f"√{p} = {p**0.5:.3f}, so m = {m}", f"{m}/{p} = {1 - missed:.3f}"
    )
    assert_page_contains("max-features", f"({p - m}/{p})³ = {missed**3:.3f}")


def test_pruning():
    _, root = DecisionTreeClassifier().cost_complexity_pruning_path(*FIVE).ccp_alphas
    assert_page_contains(
        "pruning", f"3/5 × {compute_gini(2, 1):.3f} / 1 = {3 / 5 * compute_gini(2, 1):.3f}"
    )
    assert_page_contains("pruning", f"{compute_gini(3, 2):.3f} / 2 = {root:.3f}")


def test_regression_tree():
    y = np.array([1, 3, 8, 12])
    gains = [y.var() - (k * y[:k].var() + (4 - k) * y[k:].var()) / 4 for k in (1, 2, 3)]
    assert_page_contains("regression-tree", f"mean is {y.mean():g}, and their variance {y.var():g}")
    assert_page_contains(
        "regression-tree", *(f"mean {s.mean():g}, variance {s.var():g}" for s in (y[:2], y[2:]))
    )
    assert_page_contains(
        "regression-tree", f"4) = {gains[1]:g}", f"gain {gains[0]:.3f} and {gains[2]:g}"
    )
