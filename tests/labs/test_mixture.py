import numpy as np
import pytest
from scipy.stats import norm
from support.lab_helpers import assert_script_matches, get_panel, open_test_view


@pytest.mark.parametrize("covariance_type", ["full", "tied", "diag", "spherical"])
def test_the_likelihood_rises_to_scikit_learns(covariance_type, tmp_path, capsys):
    state = f"mixture:data=iris,covariance_type={covariance_type}"
    assert_script_matches(state, tmp_path, capsys)
    view = open_test_view(state)
    assert (np.diff(view.lab.result.log_likelihoods) > 0).all()
    assert get_panel(view, "BIC").layers[0].y[2] == pytest.approx(view.scene.metrics["bic"])


def test_typed_points_follow_the_textbook_steps():
    state, x = "mixture:points=1;2;4;6;7,means=2;5,variance=4", np.array([1, 2, 4, 6, 7])
    joint = 0.5 * norm.pdf(x[:, None], [2, 5], 2)
    expected = joint / joint.sum(axis=1, keepdims=True)
    view = open_test_view(f"{state},step=1")
    assert view.scene.metrics["log_likelihood"] == pytest.approx(np.log(joint.sum(axis=1)).sum())
    actual = [row[1:] for row in get_panel(view, "Responsibilities").rows]
    assert np.array(actual) == pytest.approx(expected, abs=1e-4)
    weights, means, _ = get_panel(open_test_view(f"{state},step=2"), "Parameters").rows
    assert weights[1:] == pytest.approx(expected.mean(axis=0))
    assert means[1:] == pytest.approx(x @ expected / expected.sum(axis=0))


def test_an_ellipse_lies_two_standard_deviations_from_its_mean():
    view = open_test_view("mixture")
    model, ellipse = view.lab.result.model, get_panel(view, "Components").layers[1]
    differences = np.column_stack([ellipse.x, ellipse.y]) - model.means_[0]
    assert (differences @ np.linalg.inv(model.covariances_[0]) * differences).sum(
        axis=1
    ) == pytest.approx(4)


def test_only_a_collapsed_component_gets_a_notice():
    for state, expected in ("mixture", False), ("mixture:points=1;2;3;4;9,means=2;9", True):
        summaries = [notice.summary for notice in open_test_view(state).notices]
        assert ("a component collapsed" in summaries) == expected
