"""rpart's Gini arithmetic, in rpart's order: rounding decides between cuts that are equal on paper."""

import numpy as np

from simstudy.core.jit import helper, inline
from simstudy.models.tree.records import LEFT, RIGHT, Record

DOUBLE_ERROR = 1e-12  # for each row; well above the rounding of an improvement

# The best cut of a node so far.
BEST = np.dtype(
    [
        ("improvement", "f8"),
        ("impurity", "f8"),
        ("column", "i8"),
        ("position", "i8"),
        ("below", "i8"),
        ("below_size", "i8"),
    ]
)


@inline
def _term(count: int, size: int) -> float:
    share = count / size
    return size * (share * (1.0 - share))


@helper
def consider(best: Record, column: int, position: int, l0: int, l1: int, n0: int, n1: int) -> None:
    """Offer the cut that has `l0` of the `n0` and `l1` of the `n1` rows below. A column's come lowest first."""
    h0, h1 = n0 - l0, n1 - l1
    low, high = l0 + l1, h0 + h1
    impurity = ((_term(l0, low) + _term(h0, high)) + _term(l1, low)) + _term(h1, high)
    improvement = (_term(n0, n0 + n1) + _term(n1, n0 + n1)) - impurity
    if column == best["column"]:
        wins = impurity < best["impurity"]
    else:
        wins = improvement > best["improvement"] or (
            improvement == best["improvement"] and column < best["column"]
        )
    if wins:
        best["improvement"], best["impurity"] = improvement, impurity
        best["column"], best["position"], best["below_size"] = column, position, low
        best["below"] = LEFT if l1 / low < h1 / high else RIGHT


@inline
def probability(n0: int, n1: int, total0: int, total1: int) -> float:
    """The share of class 1 by way of the priors. Plain n1 / n differs in the last bit, and so in its ties."""
    total = total0 + total1
    t0 = n0 * ((total0 / total) / max(1, total0))
    t1 = n1 * ((total1 / total) / max(1, total1))
    return t1 / (t0 + t1)
