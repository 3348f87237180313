"""How much two classes overlap."""

from typing import Any, NamedTuple

import numpy as np

from simstudy.core.errors import InputError, whole_number
from simstudy.data.labels import factorize
from simstudy.data.table import as_table
from simstudy.neighbours import FACTOR, NUMERIC, nearest


class Overlap(NamedTuple):
    """Both run from 0, for classes that lie apart, to 1."""

    R: float
    AUG_R: float


def overlap(X: Any, y: Any, *, k: int = 5, theta: int = 2, positive: Any = None) -> Overlap:
    """The share of rows with more than `theta` of their `k` nearest rows in the other class.

    `R` counts all rows alike. `AUG_R` weights the share within each class by the other class's size,
    so that the minority decides it (Borsos et al. 2018). Distance is Euclidean on the columns as given, as in
    `simstudy.models.KNN`. `positive` is needed only to set one class against several.
    """
    k = whole_number("k", k, 1)
    theta = whole_number("theta", theta, 0, k - 1)
    if positive is None and len(labels := factorize(y, "y")[1]) == 2:
        positive = labels[0]  # either gives the same result, and the counts may be equal
    table = as_table(X, y, positive=positive)
    if len(table.y) <= k:
        raise InputError(f"k is {k}, but each row has only {len(table.y) - 1} others. Lower it.")
    found = nearest(table.X, k, kinds=np.where(table.columns.n_levels, FACTOR, NUMERIC))
    overlapped = (table.y[found.positions] != table.y[:, None]).sum(axis=1) > theta
    sizes = np.bincount(table.y)
    within = np.bincount(table.y, overlapped) / sizes
    return Overlap(float(overlapped.mean()), float(np.average(within, weights=sizes[::-1])))
