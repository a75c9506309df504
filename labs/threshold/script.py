"""The threshold lab's model and confusion matrix in scikit-learn."""

from mlscope.labs.common.estimator_spec import EstimatorSpec, merge_imports
from mlscope.labs.common.model_choice_lab import LIBRARY_DIFFERENCES
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.script import Script

SCRIPT_CODE = """\
model = {model}
model.fit(X[~held_out], y[~held_out])
predicted = (scores := {scores}) >= {threshold!r}
evaluated = held_out if held_out.any() else ~held_out

tn, fp, fn, tp = confusion_matrix(y[evaluated], predicted[evaluated], labels=[0, 1]).ravel()
{counts}
print("accuracy", np.mean(predicted[evaluated] == y[evaluated]))
if tp + fn and fp + tn:
    print("auc", roc_auc_score(y[evaluated], scores[evaluated]))"""
PRINT_COUNTS = """\
for name, count in dict(tp=tp, fp=fp, fn=fn, tn=tn).items():
    print(name, count)"""


def build_threshold_script(
    data: Dataset, spec: EstimatorSpec, threshold: float, step: int, is_exact: bool
) -> Script:
    """With `is_exact`, Newton's method finds the lab's own optimum, so the counts agree too."""
    imports, model = (spec.update(solver="newton-cholesky") if is_exact else spec).format_code()
    imports = merge_imports(
        [imports, "from sklearn.metrics import confusion_matrix, roc_auc_score"]
    )
    has_probabilities = hasattr(spec.make_estimator(), "predict_proba")
    scores = "model.predict_proba(X)[:, 1]" if has_probabilities else "model.decision_function(X)"
    counts = PRINT_COUNTS if is_exact else ""
    code = SCRIPT_CODE.format(model=model, scores=scores, threshold=threshold, counts=counts)
    return Script(data, imports, code, step, 0 if is_exact else 0.05, LIBRARY_DIFFERENCES)
