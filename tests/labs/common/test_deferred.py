import pytest

from mlscope.labs.core.address import Address
from mlscope.labs.core.conditions import resolve_name
from mlscope.labs.core.panels import DeferredPanel
from mlscope.labs.core.view import clear_run_cache, open_view


def list_deferred_titles(view):
    return [panel.title for panel in view.scene.panels if isinstance(panel, DeferredPanel)]


@pytest.mark.parametrize(
    ("state", "titles", "metric"),
    [
        ("kmeans:step=1", ["Elbow", "Silhouette", "Starts"], "best_k"),
        ("mixture:step=1", ["BIC"], "best_k"),
        ("knn:step=1", ["Dimensions"], "noisy_test_score"),
        ("tuning:search=random,step=last", ["Learning curve", "Nested CV"], "nested_score"),
    ],
)
def test_secondary_fits_are_computed_on_demand_and_kept(state, titles, metric):
    clear_run_cache()
    address = Address.parse(state)
    first_view = open_view(address, defer=True)
    assert list_deferred_titles(first_view) == titles
    value, full_view = resolve_name(metric, first_view), open_view(address)
    assert value == full_view.scene.metrics[metric]
    assert [p.id for p in first_view.scene.panels] == [p.id for p in full_view.scene.panels]
    assert list_deferred_titles(open_view(address, defer=True)) == []
