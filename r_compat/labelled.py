"""Predictors and a response as R holds them: numbers and level codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError
from simstudy.data.columns import Columns, encode_features
from simstudy.data.labels import factorize


@dataclass(frozen=True, eq=False)
class Labelled:
    """`y` holds positions in `classes`: the labels that occur."""

    X: Floats
    y: Integers
    columns: Columns
    classes: np.ndarray
    given_y: Any

    @classmethod
    def of(cls, X: Any, y: Any, *, sort: bool = False) -> "Labelled":
        """Classes are sorted, except that a categorical keeps its own order unless `sort`."""
        matrix, columns = encode_features(X)
        codes, labels = factorize(y, "y")
        if len(codes) != len(matrix):
            raise InputError(
                f"X has {len(matrix):,} rows but y has {len(codes):,}. Give one label for each row."
            )
        categorical = not sort and isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        seen = np.array(labels, y.dtype if isinstance(y, np.ndarray) else None)
        order = np.argsort(y.dtype.categories.get_indexer(labels) if categorical else seen)
        return cls(matrix, np.argsort(order)[codes], columns, seen[order], y)

    def restore(self, X: Floats, y: Integers) -> tuple[Any, Any]:
        """Other rows in the form that these were given in."""
        labels: Any = self.classes[y]
        if isinstance(self.given_y, pd.Series):
            labels = pd.Series(labels, dtype=self.given_y.dtype, name=self.given_y.name)
        elif isinstance(self.given_y, pd.Categorical):
            labels = pd.Categorical(labels, dtype=self.given_y.dtype)
        return self.columns.decode(X), labels
