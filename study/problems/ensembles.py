"""Problems on bagging, boosting and stacking."""

import math
from random import Random
from statistics import fmean

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_case_choice,
    draw_tenths,
    format_dot_product,
    format_list,
    format_sum,
    format_table,
    format_working,
    make_calculation,
    make_choice,
)


def draw_majority_vote(rng: Random) -> Problem:
    p = rng.randint(60, 85) / 100
    value = p**3 + 3 * p**2 * (1 - p)
    return make_calculation(
        f"Three classifiers of two classes err independently, and each has accuracy {p}. What is "
        "the accuracy of their majority vote?",
        value,
        format_working(
            "P",
            "P(all three right) + P(exactly two)",
            f"{p}^3 + 3 × {p}² × {1 - p:.2f}",
            value=value,
        ),
        {
            p**3: "Two right out of three is enough.",
            p: "A vote beats its members when their errors are independent.",
        },
    )


def draw_bagged_prediction(rng: Random) -> Problem:
    predictions = rng.sample(range(10, 40), 5)
    return make_calculation(
        f"Five bagged regression trees predict {format_list(predictions)}. What does the ensemble "
        "predict?",
        fmean(predictions),
        format_working("ŷ", f"({format_sum(predictions)}) / 5", value=fmean(predictions)),
        {
            sum(predictions): "Boosting adds its trees, but bagging takes their mean.",
            sorted(predictions)[2]: "That is the median.",
        },
    )


def draw_out_of_bag_count(rng: Random) -> Problem:
    n, tree_count = rng.randint(3, 8), rng.choice([10, 20, 50])
    count = tree_count * (1 - 1 / n) ** n
    return make_calculation(
        f"Each of {tree_count} trees gets a bootstrap sample of the {n} training rows. For how "
        "many trees is a given row out of bag, on average?",
        count,
        format_working("trees", "B × (1 − 1/n)ⁿ", f"{tree_count} × ({n - 1}/{n})^{n}", value=count),
        {
            tree_count - count: "Those are the trees that train on the row.",
            tree_count / math.e: "36.8% is the limit for many rows.",
        },
    )


def draw_forest_variance(rng: Random) -> Problem:
    count = rng.choice([4, 5, 10])
    variance = rng.randint(2, 10)
    rho = rng.choice([0.2, 0.4, 0.5, 0.6])
    value = rho * variance + (1 - rho) * variance / count
    return make_calculation(
        f"Each of {count} trees has variance {variance}, and any two have correlation {rho}. What "
        "is the variance of their mean?",
        value,
        format_working(
            "variance",
            "ρσ² + (1 − ρ)σ² / B",
            f"{rho} × {variance} + {1 - rho:.1f} × {variance} / {count}",
            value=value,
        ),
        {
            variance / count: "That holds only for uncorrelated trees.",
            rho * variance: "That is the limit for very many trees.",
        },
    )


def draw_subspace_probability(rng: Random) -> Problem:
    p, m = rng.choice([8, 10, 12, 16, 20]), rng.randint(2, 3)
    return make_calculation(
        f"Each split draws {m} of {p} features as candidates. What is the probability that the "
        "strongest feature is not among them?",
        1 - m / p,
        format_working("P", "1 − m / p", f"1 − {m} / {p}", value=1 - m / p),
        {m / p: "That is the probability that it is drawn."},
    )


def draw_weighted_error(rng: Random) -> Problem:
    weights, wrong_indices = rng.sample([0.05, 0.1, 0.15, 0.3, 0.4], 5), rng.sample(range(5), 2)
    wrong_weights = [weights[index] for index in wrong_indices]
    return make_calculation(
        "What is the weighted error of a learner with these results?"
        + format_table(
            {
                "weight": weights,
                "result": ["wrong" if n in wrong_indices else "right" for n in range(5)],
            }
        ),
        sum(wrong_weights),
        format_working("ε", format_sum(wrong_weights), value=sum(wrong_weights)),
        {
            0.4: "That counts rows: add up their weights.",
            1 - sum(wrong_weights): "That is the weighted accuracy.",
        },
    )


def draw_boosted_score(rng: Random) -> Problem:
    weights, votes = draw_tenths(rng, 3, 3, 19), rng.sample([1, -1, rng.choice([1, -1])], 3)
    score = sum(weight * vote for weight, vote in zip(weights, votes, strict=True))
    return make_calculation(
        "What score does a boosted ensemble of these three learners give the row?"
        + format_table({"weight α": weights, "vote h(x)": votes}),
        score,
        format_working(
            "F(x)", "Σ α h(x)", format_dot_product(weights, votes), value=round(score, 10)
        ),
        {sum(votes): "Weight each vote by its learner's α."},
    )


def draw_adaboost_weight(rng: Random) -> Problem:
    error = rng.randint(5, 45) / 100
    weight = math.log((1 - error) / error)
    return make_calculation(
        f"In two-class AdaBoost, a stump has weighted error {error}. What is its weight α, in the "
        "form with no factor of ½?",
        weight,
        format_working("α", "ln((1 − ε) / ε)", f"ln({1 - error:.2f} / {error})", value=weight),
        {
            weight / 2: "That has the factor of ½ that many textbooks use.",
            -weight: "That ratio is upside down.",
            (1 - error) / error: "Take the logarithm.",
        },
    )


def draw_boosting_update(rng: Random) -> Problem:
    prediction = rng.randint(10, 30)
    residuals = rng.sample(range(4, 15), 2)
    rate = rng.choice([0.1, 0.2, 0.5])
    targets = [prediction + residual for residual in residuals]
    value = prediction + rate * fmean(residuals)
    return make_calculation(
        f"Gradient boosting with squared error predicts {prediction} for two rows whose targets "
        f"are {format_list(targets)}. The next tree puts just those two in one leaf. With a "
        f"learning rate of {rate}, what is their new prediction?",
        value,
        [
            f"leaf = mean residual = ({format_sum(residuals)}) / 2 = {fmean(residuals):g}",
            *format_working("new F", f"{prediction} + {rate} × {fmean(residuals):g}", value=value),
        ],
        {
            fmean(targets): "Multiply the leaf by the learning rate.",
            prediction + rate * fmean(targets): "The tree fits the residuals, and not the targets.",
        },
    )


def draw_xgboost_leaf(rng: Random) -> Problem:
    gradients, strength = rng.sample([-7, -6, -5, -4, -3, 1], 3), rng.choice([1, 2, 5])
    value = -sum(gradients) / (3 + strength)
    return make_calculation(
        f"An XGBoost leaf has three rows, with gradients {format_list(gradients)}. Each hessian "
        f"is 1. With λ = {strength}, what is the leaf's value before the learning rate?",
        value,
        format_working(
            "leaf", "−G / (H + λ)", f"−({format_sum(gradients)}) / (3 + {strength})", value=value
        ),
        {
            -value: "The leaf moves against the gradient.",
            -fmean(gradients): "λ is added to the denominator.",
        },
    )


def draw_stacked_prediction(rng: Random) -> Problem:
    b, weights, predictions = rng.randint(1, 5), draw_tenths(rng, 2), rng.sample(range(10, 40), 2)
    value = b + weights[0] * predictions[0] + weights[1] * predictions[1]
    return make_calculation(
        f"A linear meta-learner has intercept {b} and weights {format_list(weights)}. Its base "
        f"models predict {format_list(predictions)}. What does the stack predict?",
        value,
        format_working("ŷ", f"{b} + {format_dot_product(weights, predictions)}", value=value),
        {
            fmean(predictions): "That is the plain mean, but stacking learns its weights.",
            value - b: "That leaves out the intercept.",
        },
    )


def draw_method_choice(rng: Random) -> Problem:
    cases = {
        "fits its models separately to bootstrap samples, and averages them": "Bagging",
        "fits its models in turn, each to the errors of those before": "Boosting",
        "trains one more model on its base models' predictions": "Stacking",
    }
    return draw_case_choice(rng, "Which ensemble {}?", cases)


def draw_forest_choice(rng: Random) -> Problem:
    return make_choice(
        f"A random forest lets each split see only {rng.randint(2, 5)} of {rng.randint(12, 30)} "
        "features. Why?",
        "To make the trees less correlated",
        "Averaging removes more variance when the trees make different errors.",
        {
            "To make each tree more accurate": "Each tree is usually a little worse alone.",
            "To discard the useless features": (
                "The features are drawn at random, afresh at every split."
            ),
            "To lower the bias of the trees": "Fewer candidates raise the bias slightly.",
        },
    )


def draw_extra_trees_choice(rng: Random) -> Problem:
    count = rng.randint(2, 8)
    return make_choice(
        f"A node of an extra tree draws {count} candidate features. How does it choose its split?",
        f"It takes the best of {count} random thresholds, one for each feature",
        "The thresholds are random, and the gain then chooses among them.",
        {
            f"It takes the best of all the thresholds of those {count} features": (
                "That is a random forest's rule."
            ),
            f"It takes one of the {count} features and its threshold, both at random": (
                "It still compares the candidates' gains."
            ),
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "ensembles": draw_majority_vote,
    "bagging": draw_bagged_prediction,
    "out-of-bag": draw_out_of_bag_count,
    "random-forest": draw_forest_variance,
    "subspace-sampling": draw_subspace_probability,
    "weak-learner": draw_weighted_error,
    "boosting": draw_boosted_score,
    "adaboost": draw_adaboost_weight,
    "gradient-boosting": draw_boosting_update,
    "xgboost": draw_xgboost_leaf,
    "stacking": draw_stacked_prediction,
}
CHOICES: GeneratorsByConcept = {
    "ensembles": draw_method_choice,
    "random-forest": draw_forest_choice,
    "extra-trees": draw_extra_trees_choice,
}
