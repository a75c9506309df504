"""Problems on clustering and dimensionality reduction."""

import math
from random import Random

from mlscope.study.problems.problem import (
    GeneratorsByConcept,
    Problem,
    draw_tenths,
    draw_whole_mean_sample,
    format_dot_product,
    format_list,
    format_operand,
    format_sum,
    format_working,
    make_calculation,
    make_choice,
    make_term_choice,
)


def draw_inertia(rng: Random) -> Problem:
    values = draw_whole_mean_sample(rng, 3)
    mean = sum(values) // 3
    differences = [value - mean for value in values]
    inertia = sum(difference**2 for difference in differences)
    return make_calculation(
        f"A k-means cluster holds the values {format_list(values)}. Once its centroid is updated, "
        "how much does it add to the inertia?",
        inertia,
        [
            f"centroid = ({format_sum(values)}) / 3 = {mean}",
            *format_working("inertia", format_sum(differences, "{}²"), value=inertia),
        ],
        {
            inertia / 3: "Inertia is a sum, not a mean.",
            sum(map(abs, differences)): "Square each distance before adding.",
        },
        f"kmeans:points={';'.join(map(str, values))},n_clusters=1,step=2",
    )


def draw_seeding_probability(rng: Random) -> Problem:
    distances = rng.sample(range(1, 8), 3)
    probability = distances[0] ** 2 / sum(each**2 for each in distances)
    return make_calculation(
        f"The only rows that are not yet centroids lie {format_list(distances)} from their nearest "
        "centroid. With what probability does k-means++ draw the first of them?",
        probability,
        format_working(
            "P", f"{distances[0]}² / ({format_sum(distances, '{}²')})", value=probability
        ),
        {
            distances[0] / sum(distances): "The distances are squared.",
            1 / 3: "That is a uniform draw, but k-means++ favours far rows.",
        },
    )


def draw_silhouette(rng: Random) -> Problem:
    a, b, farther = rng.randint(2, 4), rng.randint(5, 9), rng.randint(10, 16)
    return make_calculation(
        f"A row's mean distance to the rest of its cluster is {a}. To the rows of the two other "
        f"clusters, it is {farther} and {b}. What is its silhouette?",
        (b - a) / b,
        format_working("s", "(b − a) / max(a, b)", f"({b} − {a}) / {b}", value=(b - a) / b),
        {
            (farther - a) / farther: "b is the distance to the nearest other cluster.",
            (a - b) / b: "That is the wrong sign: a well-placed row scores above 0.",
            (b - a) / a: "Divide by the larger of a and b.",
        },
    )


def draw_cut_count(rng: Random) -> Problem:
    heights = sorted(rng.sample(range(2, 30, 2), 6))
    kept_count = rng.randint(1, 5)
    cut = heights[kept_count - 1] + 1
    return make_calculation(
        f"A dendrogram has merges at heights {format_list(heights)}. How many clusters does a cut "
        f"at height {cut} give?",
        7 - kept_count,
        [
            "Six merges join seven rows, and each merge below the cut leaves one cluster fewer.",
            *format_working("clusters", f"7 − {kept_count}", value=7 - kept_count),
        ],
        {
            kept_count: "That counts the merges below the cut.",
            6 - kept_count: "That counts the merges above the cut, and there is one cluster more.",
        },
    )


def draw_average_linkage(rng: Random) -> Problem:
    values = sorted(rng.sample(range(1, 20), 4))
    distances = [high - low for low in values[:2] for high in values[2:]]
    mean = sum(distances) / 4
    return make_calculation(
        f"One cluster holds the values {format_list(values[:2])}, and another "
        f"{format_list(values[2:])}. How far apart are they under average linkage?",
        mean,
        format_working("distance", f"({format_sum(distances)}) / 4", value=mean),
        {
            min(distances): "The nearest pair gives single linkage.",
            max(distances): "The farthest pair gives complete linkage.",
        },
    )


def draw_responsibility(rng: Random) -> Problem:
    weight, densities = rng.choice([0.2, 0.3, 0.4, 0.6, 0.7, 0.8]), draw_tenths(rng, 2)
    weights = [weight, round(1 - weight, 1)]
    joint = weight * densities[0]
    responsibility = joint / (joint + weights[1] * densities[1])
    fraction = f"{weight} × {densities[0]} / ({format_dot_product(weights, densities)})"
    return make_calculation(
        f"Two Gaussian components have weights {format_list(weights)}. Their densities at a row "
        f"are {format_list(densities)}. What is the first one's responsibility for that row?",
        responsibility,
        format_working("r", fraction, value=responsibility),
        {
            densities[0] / sum(densities): "That leaves out the weights.",
            joint: "Divide by the sum of weight × density over both components.",
        },
    )


def draw_component_mean(rng: Random) -> Problem:
    values, shares = rng.sample(range(1, 12), 3), draw_tenths(rng, 3)
    total = sum(value * share for value, share in zip(values, shares, strict=True))
    fraction = f"({format_dot_product(shares, values)}) / ({format_sum(shares)})"
    return make_calculation(
        f"For the rows {format_list(values)}, a component's responsibilities are "
        f"{format_list(shares)}. What mean does the M step give it?",
        total / sum(shares),
        format_working("mean", fraction, value=total / sum(shares)),
        {
            total / 3: "Divide by the sum of the responsibilities, not by the number of rows.",
            sum(values) / 3: "Weight each row by its responsibility.",
        },
    )


def draw_bic(rng: Random) -> Problem:
    parameter_count, row_count = rng.choice([5, 8, 11, 17]), rng.choice([50, 100, 200, 500])
    log_likelihood = -10 * rng.randint(8, 40)
    penalty = parameter_count * math.log(row_count)
    bic = penalty - 2 * log_likelihood
    expression = f"{parameter_count} × ln {row_count} − 2 × {format_operand(log_likelihood)}"
    return make_calculation(
        f"A model with {parameter_count} parameters has a log-likelihood of {log_likelihood} on "
        f"{row_count} rows. What is its BIC?",
        bic,
        format_working("BIC", "p ln n − 2 ln L", expression, value=bic),
        {
            2 * parameter_count - 2 * log_likelihood: "That is the AIC.",
            penalty + 2 * log_likelihood: "Subtract twice the log-likelihood, which is negative.",
        },
        tolerance=0.5,
    )


def _draw_variances(rng: Random) -> list[int]:
    return sorted(rng.sample(range(1, 16), 4), reverse=True)


def draw_explained_ratio(rng: Random) -> Problem:
    variances = _draw_variances(rng)
    ratio = sum(variances[:2]) / sum(variances)
    return make_calculation(
        f"A table's principal components have variances {format_list(variances)}. What share of "
        "the variance do the first two explain together?",
        ratio,
        format_working(
            "ratio", f"({format_sum(variances[:2])}) / ({format_sum(variances)})", value=ratio
        ),
        {
            variances[1] / sum(variances): "That is the second component alone.",
            1 - ratio: "That is the share that is left out.",
        },
    )


def draw_score(rng: Random) -> Problem:
    loadings = rng.choice([[0.6, 0.8], [0.8, -0.6], [0.28, 0.96], [-0.6, 0.8]])
    means, differences = rng.sample(range(10, 30), 2), rng.sample([-4, -3, -2, 2, 3, 5], 2)
    row = [mean + difference for mean, difference in zip(means, differences, strict=True)]
    score = round(loadings[0] * differences[0] + loadings[1] * differences[1], 10)
    return make_calculation(
        f"A principal component has loadings {format_list(loadings)}, and the features' means are "
        f"{format_list(means)}. What is the score of the row {format_list(row)}?",
        score,
        [
            f"Centered, the row is {format_list(differences)}.",
            *format_working("score", format_dot_product(loadings, differences), value=score),
        ],
        {loadings[0] * row[0] + loadings[1] * row[1]: "Subtract the means first."},
    )


def draw_reconstruction_error(rng: Random) -> Problem:
    variances, row_count = _draw_variances(rng), rng.choice([11, 21, 51, 101])
    dropped = sum(variances[2:])
    expression = f"({row_count} − 1) × ({format_sum(variances[2:])})"
    return make_calculation(
        f"The principal components of {row_count} rows have sample variances "
        f"{format_list(variances)}. If the rows are rebuilt from the first two, what is the sum "
        "of squared residuals?",
        (row_count - 1) * dropped,
        format_working("sum", expression, value=(row_count - 1) * dropped),
        {
            dropped: "That is the dropped variance: multiply it by n − 1.",
            (row_count - 1) * sum(variances[:2]): "That is what the kept components explain.",
        },
    )


def draw_eigenvalue(rng: Random) -> Problem:
    half_gap, covariance = rng.choice([(3, 4), (4, 3), (0, 2), (0, 3), (6, 8)])
    radius = round(math.hypot(half_gap, covariance))
    mean = radius + rng.randint(1, 6)
    first, second = mean + half_gap, mean - half_gap
    expression = f"({first} + {second})/2 + ({half_gap}² + {covariance}²)^0.5"
    return make_calculation(
        f"Two features have variances {first} and {second}, and covariance {covariance}. What is "
        "the largest eigenvalue of their covariance matrix?",
        mean + radius,
        format_working("λ", "(a + c)/2 + √(((a − c)/2)² + b²)", expression, value=mean + radius),
        {
            first: "That ignores the covariance.",
            mean - radius: "That is the smaller eigenvalue.",
            2 * mean: "That is the total variance, the sum of both eigenvalues.",
        },
    )


def draw_singular_ratio(rng: Random) -> Problem:
    values = sorted(rng.sample(range(1, 10), 3), reverse=True)
    ratio = values[0] ** 2 / sum(value**2 for value in values)
    return make_calculation(
        f"A centered table has singular values {format_list(values)}. What share of its variance "
        "does the first component explain?",
        ratio,
        format_working("ratio", f"{values[0]}² / ({format_sum(values, '{}²')})", value=ratio),
        {values[0] / sum(values): "Variance goes with the square of a singular value."},
    )


def draw_point_type(rng: Random) -> Problem:
    min_samples, kind = rng.randint(4, 8), rng.choice(["Core", "Border", "Noise"])
    other_count = min_samples - 1 if kind == "Core" else rng.randint(2, min_samples - 2)
    return make_term_choice(
        f"In DBSCAN with min_samples = {min_samples}, a row has {other_count} other rows within "
        f"eps, and {'none' if kind == 'Noise' else 'one'} of them is a core point. What kind of "
        "point is it?",
        kind,
        {
            "Core": "A core point has at least min_samples rows within eps, counting itself.",
            "Border": "A border point is not core, but lies within eps of a core point.",
            "Noise": "Noise is not core, and lies within eps of no core point.",
        },
    )


def draw_method_choice(rng: Random) -> Problem:
    goals = {
        "k-means": "split a million rows quickly into exactly five round groups",
        "Hierarchical clustering": "see how small groups nest inside larger ones",
        "DBSCAN": "find groups of irregular shape, and leave outliers out",
        "A Gaussian mixture": "give each row a probability for each of some overlapping groups",
    }
    answer = rng.choice(list(goals))
    definitions = {name: f"{name} is the way to {goal}." for name, goal in goals.items()}
    return make_term_choice(f"You want to {goals[answer]}. Which fits best?", answer, definitions)


def draw_elbow_choice(rng: Random) -> Problem:
    elbow = rng.randint(2, 4)
    gains = [rng.randint(250, 300) if k <= elbow else 40 - 4 * k for k in range(2, 7)]
    inertias = [100 + sum(gains[index:]) for index in range(6)]
    mistakes = {f"k = {k}": "The next cluster still gains a lot." for k in range(1, elbow)}
    mistakes[f"k = {elbow + 1}"] = "That cluster already gains little."
    mistakes["k = 6"] = "The largest k has the lowest inertia on any data."
    return make_choice(
        f"For k = 1 to 6, k-means gives inertias of {format_list(inertias)}. Which k does the "
        "elbow method choose?",
        f"k = {elbow}",
        f"The inertia falls steeply up to k = {elbow}, and slowly after it.",
        mistakes,
    )


def draw_scaling_choice(rng: Random) -> Problem:
    return make_choice(
        f"A table has income in dollars, and {rng.randint(3, 9)} ratings from 1 to 5. Without "
        "scaling, what will its first principal component be?",
        "Almost exactly income",
        "PCA follows variance, and income's is by far the largest.",
        {
            "An equal mix of all the columns": "Only similar variances could give that.",
            "The mean of the ratings": "Their variance is tiny beside income's.",
            "The best predictor of the target": "PCA never sees a target.",
        },
    )


CALCULATIONS: GeneratorsByConcept = {
    "k-means": draw_inertia,
    "k-means-plus-plus": draw_seeding_probability,
    "silhouette": draw_silhouette,
    "hierarchical-clustering": draw_cut_count,
    "linkage": draw_average_linkage,
    "gaussian-mixture": draw_responsibility,
    "expectation-maximization": draw_component_mean,
    "bic": draw_bic,
    "explained-variance": draw_explained_ratio,
    "pca-loadings": draw_score,
    "reconstruction-error": draw_reconstruction_error,
    "eigenvectors": draw_eigenvalue,
    "singular-value-decomposition": draw_singular_ratio,
}
CHOICES: GeneratorsByConcept = {
    "clustering": draw_method_choice,
    "choosing-k": draw_elbow_choice,
    "dbscan": draw_point_type,
    "pca": draw_scaling_choice,
}
