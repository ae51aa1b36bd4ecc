"""The classifiers and the regressor. Their parameters are the Rust settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_is_fitted

from .. import _native
from .._call import Floats, Progress, floats, to_json
from ._base import Classifier, RandomState, Trees


@dataclass(eq=False, repr=False, kw_only=True)
class _Boost(Trees):
    rounds: int = 100
    eta: float = 0.3
    max_depth: int = 6
    reg_lambda: float = 1.0
    reg_alpha: float = 0.0
    gamma: float = 0.0
    min_child_weight: float = 1.0
    max_delta_step: float = 0.0
    subsample: float = 1.0
    colsample_bytree: float = 1.0
    colsample_bylevel: float = 1.0
    colsample_bynode: float = 1.0
    max_bin: int = 256
    random_state: RandomState = 0


@dataclass(eq=False, repr=False, kw_only=True)
class BoostClassifier(Classifier, _Boost):
    """Gradient-boosted trees. The parameters mean what they do in XGBoost.

    With `early_stopping_rounds`, a fifth of the rows is held back to stop by.
    """

    _method = "boost"

    scale_pos_weight: float = 1.0
    early_stopping_rounds: int | None = None


class BoostRegressor(RegressorMixin, _Boost):  # type: ignore[misc]
    """Gradient-boosted trees with squared error, and XGBoost's parameters."""

    def fit(
        self, X: ArrayLike, y: ArrayLike, *, progress: Progress | None = None
    ) -> Self:
        """Fits the model."""
        rows, targets = self._training_rows(X, y, y_numeric=True)
        settings = to_json(self._settings() | {"objective": "squared_error"})
        numbers = floats(targets, "y", 1).tolist()
        self.model_ = _native.Estimator.regress(settings, rows, numbers, progress)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """Each row's prediction."""
        rows = self._rows(X)
        return self.model_.predict(rows, None)


@dataclass(eq=False, repr=False, kw_only=True)
class ForestClassifier(Classifier, Trees):
    """A random forest. A split tries `max_features`, by default the root of all."""

    _method = "forest"

    trees: int = 300
    max_depth: int = 128
    min_samples_leaf: int = 1
    max_features: int | None = None
    random_state: RandomState = 0


@dataclass(eq=False, repr=False, kw_only=True)
class AdaBoostClassifier(Classifier, Trees):
    """AdaBoost on shallow trees."""

    _method = "adaboost"

    rounds: int = 50
    learning_rate: float = 1.0
    max_depth: int = 1


@dataclass(eq=False, repr=False, kw_only=True)
class LogisticClassifier(Classifier):
    """Logistic regression with a ridge penalty, whose strength is 1 / `c`."""

    _method = "logistic"

    c: float = 1.0
    tolerance: float = 1e-8
    max_iterations: int = 100

    @property
    def coef_(self) -> Floats:
        """The coefficients, as one row."""
        check_is_fitted(self)
        return np.array([self.model_.linear()[0]])

    @property
    def intercept_(self) -> Floats:
        """The intercept, as an array of one."""
        check_is_fitted(self)
        return np.array([self.model_.linear()[1]])


@dataclass(eq=False, repr=False, kw_only=True)
class SvmClassifier(Classifier):
    """A support vector machine with calibrated probabilities. Scale its features.

    `kernel` is "radial", "linear", `{"polynomial": {"degree": 3, "offset": 0}}` or
    `{"sigmoid": {"offset": 0}}`.
    """

    _method = "svm"

    c: float = 1.0
    kernel: str | Mapping[str, Any] = "radial"
    gamma: float | None = None
    tolerance: float = 1e-3
    max_iterations: int = 10_000_000
    cache_megabytes: int = 200
    random_state: RandomState = 0


@dataclass(eq=False, repr=False, kw_only=True)
class NetworkClassifier(Classifier):
    """A neural network, with a head for each of `fit`'s `tasks`. Scale its features.

    It stops after `patience` epochs without progress on rows that it holds back.
    """

    _method = "network"

    multi_task: bool = True
    hidden: Sequence[int] = (64, 32)
    activation: Literal["relu", "sigmoid"] = "relu"
    dropout: float = 0.4
    learning_rate: float = 0.003
    beta1: float = 0.9
    beta2: float = 0.999
    batch_size: int = 64
    epochs: int = 200
    patience: int | None = 15
    random_state: RandomState = 0
