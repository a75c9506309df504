"""Problems on decision trees."""

import math
from random import Random
from statistics import fmean

from mlscope.labs.core.formatting import format_number, format_operands
from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    format_dot_product,
    format_list,
    format_table,
    format_working,
    make_calculation,
    make_choice,
    make_term_choice,
)


def _compute_entropy(counts: list[int]) -> float:
    return sum(n / sum(counts) * math.log2(sum(counts) / n) for n in counts if n)


def _compute_gini(counts: list[int]) -> float:
    return 1 - sum((n / sum(counts)) ** 2 for n in counts)


def draw_leaf_accuracy(rng: Random) -> Problem:
    left, right = [rng.randint(6, 12), rng.randint(1, 4)], [rng.randint(1, 4), rng.randint(6, 12)]
    total = sum(left + right)
    accuracy = (left[0] + right[1]) / total
    return make_calculation(
        "A tree has two leaves, with these training rows. What is its training accuracy?"
        + format_table({"": ["yes", "no"], "left": left, "right": right}),
        accuracy,
        [
            "Each leaf predicts its majority class.",
            *format_working("accuracy", f"({left[0]} + {right[1]}) / {total}", value=accuracy),
        ],
        {1 - accuracy: "That is the error rate."},
    )


def draw_entropy(rng: Random) -> Problem:
    counts = rng.sample(range(1, 10), 2)
    terms = " − ".join(f"{n}/{sum(counts)} log₂({n}/{sum(counts)})" for n in counts)
    bits = _compute_entropy(counts)
    return make_calculation(
        f"What is the entropy, in bits, of a node with {counts[0]} yes and {counts[1]} no?",
        bits,
        format_working("H", "−Σ p log₂ p", f"−{terms}", value=bits),
        {
            bits * math.log(2): "That uses the natural logarithm, and bits need log₂.",
            -bits: "The sum has a minus sign.",
            _compute_gini(counts): "That is the Gini impurity.",
        },
        tolerance=0.01,
    )


def draw_gini(rng: Random) -> Problem:
    counts = rng.sample(range(1, 9), rng.choice([2, 3]))
    gini, terms = _compute_gini(counts), " − ".join(f"({n}/{sum(counts)})²" for n in counts)
    return make_calculation(
        f"What is the Gini impurity of a node whose class counts are {format_list(counts)}?",
        gini,
        format_working("Gini", "1 − Σ p²", f"1 − {terms}", value=gini),
        {1 - gini: "Subtract that sum from 1.", _compute_entropy(counts): "That is the entropy."},
    )


def draw_information_gain(rng: Random) -> Problem:
    left, right = [rng.randint(4, 7), rng.randint(0, 1)], [rng.randint(1, 2), rng.randint(4, 7)]
    node = [left[0] + right[0], left[1] + right[1]]
    entropies = [_compute_entropy(counts) for counts in (node, left, right)]

    def compute_gain(parent: float, left_bits: float, right_bits: float) -> float:
        return parent - (sum(left) * left_bits + sum(right) * right_bits) / sum(node)

    gain = compute_gain(*entropies)
    texts = format_operands(compute_gain, format_number(gain), *entropies)
    weighted = f"{sum(left)}/{sum(node)} × {texts[1]} + {sum(right)}/{sum(node)} × {texts[2]}"
    groups = zip(("node", "left", "right"), (node, left, right), texts, strict=True)
    return make_calculation(
        "What is the information gain of this split, in bits?"
        + format_table({"": ["yes", "no"], "left": left, "right": right}),
        gain,
        [
            *(f"H({name}) = H({format_list(counts)}) = {text}" for name, counts, text in groups),
            *format_working("gain", f"{texts[0]} − ({weighted})", value=gain),
        ],
        {
            entropies[0] - fmean(entropies[1:]): "Weight each child by its share of the rows.",
            entropies[0] - gain: "That is the children's entropy: subtract it from the node's.",
        },
        tolerance=0.01,
    )


def draw_variance_reduction(rng: Random) -> Problem:
    left_count = rng.choice([2, 3, 4, 7, 8])
    variances = [rng.randint(20, 40), *rng.sample(range(2, 12), 2)]
    shares = [left_count / 10, 1 - left_count / 10]
    gain = variances[0] - shares[0] * variances[1] - shares[1] * variances[2]
    return make_calculation(
        "By how much does this split of a regression tree lower the variance of the target?"
        + format_table(
            {
                "": ["node", "left", "right"],
                "rows": [10, left_count, 10 - left_count],
                "variance": variances,
            }
        ),
        gain,
        format_working(
            "gain", f"{variances[0]} − ({format_dot_product(shares, variances[1:])})", value=gain
        ),
        {
            variances[0] - fmean(variances[1:]): "Weight each child by its share of the rows.",
            variances[0] - sum(variances[1:]): (
                "Take the children's weighted mean, and not their sum."
            ),
        },
    )


def draw_weighted_gain(rng: Random) -> Problem:
    total = rng.choice([100, 200])
    count = 10 * rng.randint(2, 8)
    gain = rng.choice([0.1, 0.2, 0.3, 0.4])
    return make_calculation(
        f"A node holds {count} of the {total} training rows, and its best split gains {gain}. "
        "What is the largest min_impurity_decrease that still allows the split?",
        count / total * gain,
        format_working(
            "decrease", "(n / N) × gain", f"{count} / {total} × {gain}", value=count / total * gain
        ),
        {gain: "Weight the gain by the node's share of all the rows."},
    )


def draw_best_first_priority(rng: Random) -> Problem:
    counts = [10 * rng.randint(6, 8), 10 * rng.randint(1, 2)]
    gains = [rng.choice([0.15, 0.2]), rng.choice([0.3, 0.4])]
    priorities = [count / 100 * gain for count, gain in zip(counts, gains, strict=True)]
    return make_calculation(
        "A tree of 100 training rows may split one more leaf under max_leaf_nodes, and has these "
        "two candidates. By how much will its overall impurity fall?"
        + format_table({"rows": counts, "gain": gains}),
        max(priorities),
        [
            *(
                f"{n} / 100 × {g} = {p:g}"
                for n, g, p in zip(counts, gains, priorities, strict=True)
            ),
            "It splits the leaf with the larger weighted gain.",
        ],
        {
            gains[1]: "Weight each gain by its leaf's share of the rows.",
            priorities[1]: "That leaf has the larger gain, but few rows.",
        },
    )


def draw_leaf_limit_by_depth(rng: Random) -> Problem:
    depth, row_count = rng.randint(3, 8), 100 * rng.randint(5, 20)
    return make_calculation(
        f"A binary tree has max_depth = {depth} and {row_count} training rows. At most how many "
        "leaves has it?",
        2**depth,
        format_working("leaves", f"2^{depth}", value=2**depth),
        {
            2 * depth: "Each level doubles the leaves.",
            2 ** (depth + 1) - 1: "That counts the inner nodes too.",
            2 ** (depth - 1): "The root is at depth 0.",
        },
    )


def draw_leaf_limit_by_size(rng: Random) -> Problem:
    size, leaf_count = rng.choice([5, 10, 20, 25]), rng.randint(4, 20)
    return make_calculation(
        f"A tree has {size * leaf_count} training rows and min_samples_leaf = {size}. At most how "
        "many leaves has it?",
        leaf_count,
        format_working("leaves", f"{size * leaf_count} / {size}", value=leaf_count),
        {size: "That is the minimum number of rows in a leaf."},
    )


def draw_feature_probability(rng: Random) -> Problem:
    root = rng.randint(3, 12)
    return make_calculation(
        f"A tree has {root**2} features and max_features = sqrt. What is the probability that a "
        "given feature is a candidate at the root?",
        1 / root,
        format_working("P", "m / p", f"{root} / {root**2}", value=1 / root),
        {1 / root**2: f"{root} features are drawn, and not one."},
    )


def draw_pruning_cost(rng: Random) -> Problem:
    impurity = rng.randint(5, 20) / 100
    leaf_count = rng.randint(4, 12)
    alpha = rng.choice([0.01, 0.02, 0.05])
    cost = impurity + alpha * leaf_count
    return make_calculation(
        f"A binary tree has {leaf_count - 1} splits and a total leaf impurity of {impurity}. With "
        f"α = {alpha}, what is its cost in cost-complexity pruning?",
        cost,
        [
            f"{leaf_count - 1} splits make {leaf_count} leaves.",
            *format_working(
                "cost", "R(T) + α × leaves", f"{impurity} + {alpha} × {leaf_count}", value=cost
            ),
        ],
        {cost - alpha: "The penalty counts leaves, and there is one more than there are splits."},
    )


def draw_purity_choice(rng: Random) -> Problem:
    half = rng.randint(6, 12)
    even, *uneven = (f"{half - n} yes and {half + n} no" for n in (0, half // 2, half - 1, half))
    return make_choice(
        "Which node has the highest entropy?",
        even,
        "An even mix of classes is the least pure, with 1 bit for two classes.",
        dict.fromkeys(uneven, "One class dominates that node, so it is purer."),
    )


def draw_split_size_choice(rng: Random) -> Problem:
    limit = rng.randint(10, 30)
    size, small = rng.choice([limit - 3, limit + 5]), rng.randint(1, 3)
    return make_term_choice(
        f"With min_samples_split = {limit} and no other limit, may a node of {size} rows be split "
        f"into {small} and {size - small}?",
        "Yes" if size >= limit else "No, the node is too small",
        {
            "Yes": "A node may be split if it has at least min_samples_split rows.",
            "No, the node is too small": (
                "A node is too small only if it has fewer than min_samples_split rows."
            ),
            "No, a child is too small": (
                "min_samples_leaf bounds the children, and this setting does not."
            ),
        },
    )


def draw_rule_count(rng: Random) -> Problem:
    count = rng.randint(3, 12)
    return make_choice(
        f"A binary tree has {count} splits. How many IF-THEN rules does it make?",
        str(count + 1),
        "Each leaf is one rule, and each split adds one leaf to the root's one.",
        {
            str(count): "A rule is a path to a leaf, and not a single split.",
            str(2 * count + 1): "That counts every node, but only leaves predict.",
        },
    )


def draw_branch_count(rng: Random) -> Problem:
    count, method = rng.randint(3, 7), rng.choice(["CART", "ID3"])
    return make_term_choice(
        f"{method} splits a node on a feature with {count} categories. How many branches does it "
        "make?",
        "2" if method == "CART" else str(count),
        {"2": "CART always splits in two.", str(count): "ID3 makes one branch for each category."},
    )


def draw_greedy_choice(rng: Random) -> Problem:
    return make_choice(
        f"A tree may grow to depth {rng.randint(3, 9)}. Which split does it put at the root?",
        "The one with the largest gain at the root",
        "The search is greedy: it looks at one node, and never goes back.",
        {
            "The one that leads to the best finished tree": "That would mean trying every tree.",
            "The one that divides the rows most evenly": (
                "The children's purity matters, and not their equal size."
            ),
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "decision-tree": draw_leaf_accuracy,
    "entropy": draw_entropy,
    "gini-impurity": draw_gini,
    "information-gain": draw_information_gain,
    "stopping-criteria": draw_weighted_gain,
    "max-depth": draw_leaf_limit_by_depth,
    "max-leaf-nodes": draw_best_first_priority,
    "min-samples-leaf": draw_leaf_limit_by_size,
    "max-features": draw_feature_probability,
    "pruning": draw_pruning_cost,
    "regression-tree": draw_variance_reduction,
}
CHOICES: GeneratorsByConcept = {
    "entropy": draw_purity_choice,
    "min-samples-split": draw_split_size_choice,
    "tree-rules": draw_rule_count,
    "cart-and-id3": draw_branch_count,
    "greedy-search": draw_greedy_choice,
}
