"""The `scaling` setting, and the scaler that it switches on."""

from mlscope.algorithms.preprocessing.scaling import StandardScaler
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.settings import BoolSetting, Dynamic


def make_scaling_setting(default: Dynamic[bool] = True, when: Dynamic[bool] = True) -> BoolSetting:
    description = "Standardize each feature to mean 0 and standard deviation 1 on the training rows"
    return BoolSetting(default, description, when=when)


def fit_scaler(data: Dataset, scaling: bool) -> StandardScaler:
    """Return a scaler fitted to the training rows. With `scaling` off, it changes nothing."""
    return StandardScaler(with_mean=scaling, with_std=scaling).fit(data.X_train)
