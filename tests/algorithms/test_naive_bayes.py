import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import datasets, naive_bayes

from mlscope.algorithms import CategoricalNB, GaussianNB, MultinomialNB
from mlscope.algorithms.naive_bayes import MixedNB
from mlscope.algorithms.sparse import CsrMatrix

X, y = datasets.load_wine(return_X_y=True)
rng = np.random.default_rng(0)
COUNTS, WEIGHTS = rng.poisson(0.3, (len(y), 12)).astype(float), rng.uniform(0.5, 2, len(y))


@pytest.mark.parametrize("params", [{}, {"priors": [0.1, 0.2, 0.7]}, {"var_smoothing": 0.01}])
def test_gaussian_agrees_with_scikit_learn(params):
    actual, reference = GaussianNB(**params).fit(X, y), naive_bayes.GaussianNB(**params).fit(X, y)
    assert_allclose([actual.theta_, actual.var_], [reference.theta_, reference.var_])
    many = np.tile(X, (12, 1))
    assert_allclose(actual.predict_log_proba(many), reference.predict_log_proba(many), atol=1e-9)
    assert_allclose(actual.predict_proba(X), reference.predict_proba(X))
    assert_array_equal(actual.predict(X), reference.predict(X))


def test_gaussian_weights_agree_with_scikit_learn():
    actual = GaussianNB(var_smoothing=0).fit(X, y, WEIGHTS)
    reference = naive_bayes.GaussianNB(var_smoothing=0).fit(X, y, WEIGHTS)
    assert_allclose(actual.predict_proba(X), reference.predict_proba(X))


def test_gaussian_terms_lead_from_prior_to_posterior():
    model = GaussianNB().fit(X, y)
    terms = model.compute_log_likelihood_terms(X[60])
    assert_allclose(terms.T, stats.norm.logpdf(X[60], model.theta_, np.sqrt(model.var_)))
    path = model.compute_posteriors(terms)
    assert_allclose(path[0], np.bincount(y) / len(y))
    assert_allclose(path[4], GaussianNB().fit(X[:, :4], y).predict_proba(X[[60], :4])[0], rtol=0.1)
    assert_allclose(path[-1], model.predict_proba(X[[60]])[0])


def test_constant_features_leave_the_prior():
    rows, labels = np.full((10, 2), 0.1), [0] * 3 + [1] * 7
    assert_allclose(GaussianNB().fit(rows, labels).predict_proba(rows[:1]), [[0.3, 0.7]])
    with pytest.raises(ValueError, match="raise var_smoothing"):
        GaussianNB(var_smoothing=0).fit(rows, labels)


@pytest.mark.parametrize("layout", [np.asarray, CsrMatrix.from_matrix])
@pytest.mark.parametrize(
    "params", [{}, {"alpha": 0.1}, {"fit_prior": False}, {"class_prior": [0.1, 0.2, 0.7]}]
)
def test_multinomial_agrees_with_scikit_learn(params, layout):
    actual = MultinomialNB(**params).fit(layout(COUNTS), y, WEIGHTS)
    reference = naive_bayes.MultinomialNB(**params).fit(COUNTS, y, WEIGHTS)
    assert_allclose(actual.feature_log_prob_, reference.feature_log_prob_)
    assert_allclose(actual.predict_proba(layout(COUNTS)), reference.predict_proba(COUNTS))
    path = actual.compute_posteriors(actual.compute_log_likelihood_terms(layout(COUNTS)[5]))
    assert_allclose(path[-1], reference.predict_proba(COUNTS)[5])


@pytest.mark.parametrize("layout", [np.asarray, CsrMatrix.from_matrix])
def test_without_smoothing_one_unseen_word_gives_a_true_zero(layout):
    model = MultinomialNB(alpha=0).fit([[1, 1, 0], [0, 3, 1]], ["ham", "spam"])
    messages = layout(np.array([[0, 1, 0], [1, 50, 0], [1, 0, 1], [0, 0, 0]], dtype=float))
    expected = [[0.4, 0.6], [1, 0], [np.nan, np.nan], [0.5, 0.5]]
    assert_allclose(model.predict_proba(messages), expected)
    assert model.predict_log_proba(messages)[1, 1] == -np.inf
    assert_allclose(
        model.compute_posteriors(model.compute_log_likelihood_terms(messages[1]))[-1], [1, 0]
    )


def test_negative_counts_and_false_priors_are_refused():
    with pytest.raises(ValueError, match="must hold counts"):
        MultinomialNB().fit(-COUNTS, y)
    with pytest.raises(ValueError, match="sum to 1"):
        GaussianNB(priors=[0.5, 0.5, 0.5]).fit(X, y)


@pytest.mark.parametrize(
    "params", [{}, {"alpha": 0.1}, {"fit_prior": False}, {"class_prior": [0.1, 0.2, 0.7]}]
)
def test_categorical_agrees_with_scikit_learn(params):
    actual = CategoricalNB(**params).fit(COUNTS, y, WEIGHTS)
    reference = naive_bayes.CategoricalNB(**params).fit(COUNTS, y, WEIGHTS)
    assert_array_equal(actual.n_categories_, reference.n_categories_)
    assert_allclose(np.hstack(actual.category_count_), np.hstack(reference.category_count_))
    assert_allclose(
        actual.predict_joint_log_proba(COUNTS), reference.predict_joint_log_proba(COUNTS)
    )
    path = actual.compute_posteriors(actual.compute_log_likelihood_terms(COUNTS[5]))
    assert_allclose(path[-1], reference.predict_proba(COUNTS)[5])


def test_an_unseen_category_is_no_evidence_and_a_negative_one_is_refused():
    model = CategoricalNB(alpha=0).fit([[0], [1], [1]], ["a", "b", "b"])
    assert_allclose(model.predict_proba([[0], [7]]), [[1, 0], [1 / 3, 2 / 3]])
    with pytest.raises(ValueError, match="number the categories"):
        model.predict([[-1]])


def test_mixed_features_multiply_with_one_prior():
    table = np.column_stack([10 * COUNTS[:, 0] - 3, X[:, :2], COUNTS[:, 1]])
    actual = MixedNB(categorical_features=[3, 0]).fit(table, y)
    gaussian = naive_bayes.GaussianNB().fit(X[:, :2], y).predict_proba(X[:, :2])
    counts = naive_bayes.CategoricalNB().fit(COUNTS[:, :2], y).predict_proba(COUNTS[:, :2])
    expected = gaussian * counts / np.bincount(y)
    assert_allclose(actual.predict_proba(table), expected / expected.sum(axis=1, keepdims=True))
    terms = actual.compute_log_likelihood_terms([-1, *table[0, 1:]])
    assert not terms[0].any()
    assert_allclose(terms[1], stats.norm.logpdf(X[0, 0], *actual.get_normal_parameters(1)))


def test_a_large_feature_does_not_set_the_smoothing_of_a_small_one():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = np.c_[rng.normal(5e7, 2e7, 200), rng.normal(0.2 + 0.1 * y, 0.005)]
    model = MixedNB().fit(X, y)
    assert model.score(X, y) == 1
    assert GaussianNB().fit(X, y).score(X, y) < 0.6
    variances, epsilon = model.gaussian_.unsmoothed_var_[:, 1], model.gaussian_.epsilon_[1]
    assert_allclose(variances, [X[y == 0, 1].var(), X[y == 1, 1].var()])
    assert_allclose(epsilon, 1e-9 * X[:, 1].var())
