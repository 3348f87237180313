"""Any scikit-learn classifier as the model of a study."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from simstudy.core.arrays import Floats, Labels
from simstudy.core.draws import Draws
from simstudy.core.errors import StudyWarning
from simstudy.core.foreign import seeded_copy
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns
from simstudy.models.batch import Predictions

ONE_HOT_NOTE = "The model does not take factors, so it got a 0/1 column for each level."
MEDIAN_NOTE = "The model does not take missing values, so they were filled with each training part's medians."


class ForeignFits:
    """A seeded copy of `model` fitted to each sample, with the positive class as 1.

    Factors and missing values reach a model that can take them as they are. For any other they are coded
    and filled from its own training rows, so nothing leaks.
    """

    def __init__(
        self,
        model: Any,
        X: Floats,
        y: Labels,
        columns: Columns,
        samples: Parts,
        draws: Draws,
        labels: tuple[Any, Any],
    ) -> None:
        self._columns = columns
        self._one_hot = columns.has_factors and not _takes_factors(model)
        self._fill = bool(np.isnan(X).any()) and not _takes_missing(model)
        for needed, note in ((self._one_hot, ONE_HOT_NOTE), (self._fill, MEDIAN_NOTE)):
            if needed:
                warnings.warn(note, StudyWarning, stacklevel=1)
        self._fits = []
        for rows, rng in zip(samples, draws.generators(), strict=True):
            fresh, medians = seeded_copy(model, rng, labels), _medians(X[rows]) if self._fill else None
            fresh.fit(self._present(X[rows], medians), y[rows].astype(np.int64))
            self._fits.append((fresh, medians))

    def predict(self, X: Floats, rows: Parts) -> Predictions:
        scores, positives = [], []
        for (fit, medians), part in zip(self._fits, rows, strict=True):
            given = self._present(X[part], medians)
            positives.append(np.asarray(fit.predict(given)) == 1)
            if hasattr(fit, "predict_proba"):
                scores.append(np.asarray(fit.predict_proba(given))[:, 1])
            else:
                scores.append(
                    fit.decision_function(given) if hasattr(fit, "decision_function") else positives[-1]
                )
        score = np.concatenate(scores, dtype=np.float64)
        if np.isnan(score).any():
            raise ValueError("The model gave scores that are NaN.")
        return Predictions.row_by_row(rows, score, np.concatenate(positives))

    def _present(self, X: Floats, medians: Floats | None) -> Any:
        columns = self._columns
        if medians is not None:
            # A missing level is better left as no level at all, where there is a column for each.
            X = np.where(np.isnan(X) & ~(self._one_hot & (columns.n_levels > 0)), medians, X)
        if not self._one_hot:
            return columns.decode(X)
        return np.hstack(
            [
                X[:, [j]] == np.arange(count) if count else X[:, [j]]
                for j, count in enumerate(columns.n_levels)
            ],
            dtype=np.float64,
        )


def _medians(X: Floats) -> Floats:
    """The lower median, which is always a value that occurs; 0 for an empty column."""
    known = np.count_nonzero(~np.isnan(X), axis=0)
    middle: Floats = np.sort(X, axis=0)[np.maximum(known - 1, 0) // 2, np.arange(X.shape[1])]
    return np.nan_to_num(middle)


def _steps(model: Any) -> list[Any]:
    """The model and every estimator inside it, in the order in which a pipeline runs them."""
    nested = model.get_params().values() if hasattr(model, "get_params") else ()
    return [step for step in (model, *nested) if isinstance(step, BaseEstimator)]


def _picks_columns(step: Any) -> bool:
    """A ColumnTransformer is the user's own plan for each column."""
    return hasattr(step, "transformers")


def _takes_factors(model: Any) -> bool:
    return any(
        _picks_columns(step) or get_tags(step).input_tags.categorical or get_tags(step).input_tags.string
        for step in _steps(model)
    )


def _takes_missing(model: Any) -> bool:
    steps = _steps(model)
    if any(_picks_columns(step) or hasattr(step, "missing_values") for step in steps):
        return True
    innermost = [step for step in steps if len(_steps(step)) == 1]
    return bool(steps) and all(get_tags(step).input_tags.allow_nan for step in innermost)
