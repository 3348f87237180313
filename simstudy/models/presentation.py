"""How another library's estimator gets a table's factors and missing values."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from simstudy.core.arrays import Floats
from simstudy.core.errors import StudyWarning
from simstudy.data.columns import Columns

_ONE_HOT = "{} does not take factors, so it got a 0/1 column for each level."
_MEDIANS = (
    "{} does not take missing values, so they were filled with the medians of the rows that it was fitted on."
)


class Presentation:
    """As they are, if the estimator takes them. Otherwise coded, and filled from its own training rows."""

    def __init__(self, estimator: Any, columns: Columns, training: Floats, any_missing: bool) -> None:
        self._columns = columns
        self._one_hot = columns.has_factors and not _takes_factors(estimator, columns)
        self._medians = _medians(training) if any_missing and not _takes_missing(estimator) else None
        for needed, note in ((self._one_hot, _ONE_HOT), (self._medians is not None, _MEDIANS)):
            if needed:
                warnings.warn(note.format(_name(estimator)), StudyWarning, stacklevel=1)

    def __call__(self, X: Floats) -> Any:
        n_levels = self._columns.n_levels
        if self._medians is not None:
            # Where each level has a column, a missing level is better left as none of them.
            X = np.where(np.isnan(X) & ~(self._one_hot & (n_levels > 0)), self._medians, X)
        if not self._one_hot:
            return self._columns.decode(X)
        coded = [X[:, [j]] == np.arange(count) if count else X[:, [j]] for j, count in enumerate(n_levels)]
        return np.hstack(coded, dtype=np.float64)


def _name(estimator: Any) -> str:
    """A named model such as "logistic" is a pipeline, which its user need not know."""
    steps = [step for _, step in getattr(estimator, "steps", ())] or [estimator]
    return " + ".join(type(step).__name__ for step in steps)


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


def _takes_factors(model: Any, columns: Columns) -> bool:
    """Whether they reach an encoder, or the end, without meeting a step that needs numbers."""
    for step in _steps(model):
        takes = get_tags(step).input_tags
        if _picks_columns(step) or (
            takes.categorical and hasattr(step, "transform") and len(_steps(step)) == 1
        ):
            return True
        if len(_steps(step)) > 1 or takes.string or _imputes_words(step):
            continue
        # Other imputers, and classifiers with the tag "categorical", take only levels that are numbers.
        if not (takes.categorical or hasattr(step, "missing_values")) or _has_words(columns):
            return False
    return bool(_steps(model))


def _has_words(columns: Columns) -> bool:
    levels = pd.Series([level for levels in columns.levels for level in levels or ()], dtype=object)
    return bool(pd.to_numeric(levels, errors="coerce").isna().any())


def _imputes_words(step: Any) -> bool:
    return hasattr(step, "missing_values") and getattr(step, "strategy", None) in (
        "most_frequent",
        "constant",
    )


def _takes_missing(model: Any) -> bool:
    steps = _steps(model)
    if any(_picks_columns(step) or hasattr(step, "missing_values") for step in steps):
        return True
    innermost = [step for step in steps if len(_steps(step)) == 1]
    return bool(steps) and all(get_tags(step).input_tags.allow_nan for step in innermost)
