"""A metric's name in the words that a learner reads."""

LABELS = {
    "adjusted_rand": "adjusted Rand index",
    "cluster_count": "clusters",
    "log_likelihood": "log-likelihood",
    "n_clusters": "clusters",
    "noise_count": "noise points",
    "nonzero": "nonzero weights",
    "p_value": "p-value",
    "support_vector_count": "support vectors",
}
WORD_LABELS = {
    **{word: word.upper() for word in ("bic", "f1", "map", "mle", "rmse")},
    **{"cv": "CV", "knn": "k-NN", "oob": "out-of-bag", "r2": "R²"},
}


def format_metric_name(name: str) -> str:
    """Return "test R²" for test_r2."""
    return LABELS.get(name) or " ".join(WORD_LABELS.get(word, word) for word in name.split("_"))
