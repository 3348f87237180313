"""The scikit-learn face of our two-class models: one fit of the batch that a study would ask for."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.core.foreign import inherits
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns, encode_features
from simstudy.data.labels import factorize
from simstudy.models.batch import Fits, Predictions


class BinaryClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Takes arrays or DataFrames, with factors and missing values, and one or two classes of any type."""

    @abstractmethod
    def check_parameters(self) -> object:
        """Raise an error if a parameter is out of range."""

    @abstractmethod
    def fit_parts(self, X: Floats, y: Labels, columns: Columns, samples: Parts, families: Integers) -> Fits:
        """Fit to each sample. Those from `families[i]` up to `families[i + 1]` share most of their rows."""

    def fewest_rows(self) -> int:
        """The fewest training rows that a fit needs. A study refuses smaller training parts before it starts."""
        return 1

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the rows of `X`. `classes_` are the labels in sorted order."""
        matrix, self._columns = encode_features(X)
        self.classes_, labels = _encode_classes(y, type(self).__name__)
        if len(labels) != len(matrix):
            raise InputError(
                f"X has {len(matrix):,} rows but y has {len(labels):,}. Give one label for each row."
            )
        self.n_features_in_ = matrix.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        if self._columns.names is not None and all(isinstance(name, str) for name in self._columns.names):
            self.feature_names_in_ = np.array(self._columns.names, object)
        # The fit keeps the rows, so later changes to the caller's array must not reach them.
        matrix = matrix.copy() if matrix is X or not matrix.flags.owndata else matrix
        self._fits = self.fit_parts(
            matrix, labels, self._columns, Parts.runs([len(labels)]), np.array([0, 1])
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted label of each row; the first of `classes_` on a tie."""
        answers = self._ask(X)
        return self.classes_[answers.positive[answers.outcome].view(np.uint8)]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, for each row."""
        answers = self._ask(X)
        second = answers.score[answers.outcome]
        return np.column_stack([1 - second, second][: len(self.classes_)])

    def _ask(self, X: Any) -> Predictions:
        check_is_fitted(self)
        if getattr(X, "ndim", 0) == 2 and X.shape[1] != self.n_features_in_:
            name, expected = type(self).__name__, self.n_features_in_
            raise InputError(
                f"X has {X.shape[1]} features, but {name} is expecting {expected} features as input."
            )
        matrix = self._columns.encode(X)
        return self._fits.predict(matrix, Parts.runs([len(matrix)]))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fits")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def fits_parts(model: Any) -> bool:
    """Whether a study may fit this model in batches."""
    return inherits(model, BinaryClassifier, "fit", "predict", "predict_proba")


def _encode_classes(y: Any, model: str) -> tuple[np.ndarray, Labels]:
    if y is None:
        raise InputError(f"{model} requires y to be passed, but the target y is None.")
    values = y if isinstance(y, pd.Series) else np.asarray(y)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    codes, labels = factorize(values, "y")
    if len(labels) > 2:
        check_classification_targets(np.asarray(values))
        raise InputError(
            f"Only binary classification is supported. The labels have {len(labels):,} classes: "
            "compare one with the rest, or use sklearn.multiclass.OneVsRestClassifier."
        )
    seen = np.array(labels, values.dtype if isinstance(values, np.ndarray) else None)
    if seen.dtype.kind == "f" and not np.isfinite(seen).all():
        raise InputError("y contains infinity, which is no label.")
    order = np.argsort(seen)
    return seen[order], order[codes].astype(np.uint8)
