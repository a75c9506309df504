import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from support.lab_helpers import assert_script_matches, open_test_view, write_table

from mlscope.labs.common.folds import split_folds


def test_every_transform_is_fitted_inside_each_fold():
    view = open_test_view("preprocessing:model=logistic,imbalance=weights,strategy=mean,step=5")
    data = view.lab.data
    columns = make_column_transformer(
        (SimpleImputer(), [0, 2]),
        (FunctionTransformer(np.log1p), [1]),
        (OneHotEncoder(sparse_output=False), [3, 4]),
    )
    model = make_pipeline(
        columns, StandardScaler(), LogisticRegression(class_weight="balanced", tol=1e-8)
    )
    predicted = np.zeros_like(data.y)
    for fold in split_folds(data, 5, 0):
        predicted[fold.test] = model.fit(data.raw[fold.train], fold.y_train).predict(
            data.raw[fold.test]
        )
    expected = balanced_accuracy_score(data.y_train, predicted[data.train])
    assert view.scene.metrics["cv_score"] == pytest.approx(expected)


def test_target_encoding_outside_the_folds_finds_signal_in_noise(tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"c{rng.integers(80)},{rng.choice(['a', 'b'])}" for _ in range(320)]
    data = write_table(tmp_path, "\n".join(["town,y", *rows]))
    address = f"preprocessing:{data},target=y,encoder=target,imbalance=none,model=logistic"
    metrics = open_test_view(address).scene.metrics
    assert metrics["cv_score"] < 0.58 and metrics["leaked_score"] > 0.68


@pytest.mark.parametrize("settings", ["", "encoder=ordinal,scaler=minmax", "model=linear"])
def test_the_script_agrees(settings, tmp_path, capsys):
    assert_script_matches(f"preprocessing:{settings}", tmp_path, capsys, exact=True)


def test_leak_caption_blames_no_transform_that_changes_nothing():
    caption = open_test_view("preprocessing:data=iris,holdout=0,encoder=target").scene.caption
    assert caption.endswith("so they leak little.")
