import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from support.lab_helpers import assert_script_matches, get_panel, open_test_view

from mlscope.content.errors import UserError
from mlscope.labs.core.view import get_evaluation_address, open_view

METHODS = ["lda", "qda", "bayes", "logistic"]


@pytest.mark.parametrize("method", METHODS)
def test_accuracy_agrees_with_scikit_learn_and_with_evaluation(method, tmp_path, capsys):
    address = f"discriminant:data=wine,method={method}"
    assert_script_matches(address, tmp_path, capsys)
    view = open_test_view(address)
    evaluation = open_view(get_evaluation_address(view), "last")
    assert evaluation.scene.metrics["test_accuracy"] == view.scene.metrics["test_accuracy"]


@pytest.mark.parametrize("method", METHODS[:3])
@pytest.mark.parametrize("data", ["cancer", "penguins"])
def test_the_worked_posterior_is_the_model_s(data, method):
    result = open_test_view(f"discriminant:data={data},method={method}").lab.result
    x = result.data.X[result.example_index]
    expected = result.model.predict_proba(x[None])[0]
    assert softmax(result.compute_bayes_terms(x).scores) == pytest.approx(expected, abs=1e-5)


def test_qda_s_posterior_follows_from_scipy_s_densities():
    view = open_test_view("discriminant:method=qda,row=3")
    data = view.lab.data
    classes = [data.X_train[data.y_train == k] for k in (0, 1)]
    joint = [
        len(X) * multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True)).pdf(data.X[2])
        for X in classes
    ]
    assert view.scene.metrics["posterior"] == pytest.approx(max(joint) / sum(joint))


def test_typed_points_pool_their_variances():
    view = open_test_view("discriminant:points=(0 1) (2 1) (4 2) (8 2),query=3.5")
    assert get_panel(view, "Covariance").values.item() == (1 + 4) / 2
    assert view.scene.metrics["posterior"] == pytest.approx(0.5)


def test_a_singular_covariance_is_shrunk_unless_that_is_turned_off():
    view = open_test_view("discriminant:data=penguins,method=qda")
    assert view.notices[0].summary == "QDA and naive Bayes use reg_param=0.01"
    assert (
        "QDA cannot be fitted"
        in open_test_view("discriminant:data=penguins,reg_param=0").scene.caption
    )
    with pytest.raises(UserError, match="needs a higher reg_param"):
        open_test_view("discriminant:data=penguins,method=qda,reg_param=0")
