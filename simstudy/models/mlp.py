"""A neural network whose hidden layer may be sized by the number of columns."""

import warnings
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from simstudy.core.errors import InputError, whole_number


class MLP(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One hidden layer of ReLU units, trained by Adam for at most `epochs`.

    The layer has `units` units or, if `units_per_column` is given, that many for each column, rounded down
    and at least 1.
    """

    def __init__(
        self,
        units: int = 10,
        units_per_column: float | None = None,
        epochs: int = 200,
        random_state: Any = None,
    ) -> None:
        self.units = units
        self.units_per_column = units_per_column
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        network = MLPClassifier(
            (self._width(np.shape(X)[1]),),
            max_iter=whole_number("epochs", self.epochs, 1),
            random_state=self.random_state,
        )
        # Stopping after a fixed number of epochs is part of the model.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.network_ = network.fit(X, y)
        self.classes_ = network.classes_
        return self

    def predict(self, X: Any) -> Any:
        return self.network_.predict(X)

    def predict_proba(self, X: Any) -> Any:
        return self.network_.predict_proba(X)

    def _width(self, columns: int) -> int:
        if self.units_per_column is None:
            return whole_number("units", self.units, 1)
        if not isinstance(self.units_per_column, Real) or not 0 < float(self.units_per_column) < np.inf:
            raise InputError(f"units_per_column must be a number above 0, not {self.units_per_column!r}.")
        return max(int(self.units_per_column * columns), 1)
