"""The rows as the search sees them, and its two questions: does a row fit a segment, and could that be chance?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.audit.precision import Precision
from simstudy.core.arrays import Flags, Floats, Integers, Singles
from simstudy.core.jit import helper, kernel

_FARTHEST = 1e15  # spreads; squares of it still fit in single precision
_SPARSE = 0.05  # the share of a column's possible values in use, below which rounding seldom makes a tie


class Space(NamedTuple):
    values: Floats  # [row, column], in units of the column's tolerance
    standard: Singles  # [column, row], in units of its spread
    slack: Floats  # its tolerance in those units
    freedom: Floats  # the share of its SD that the columns before it leave unexplained
    sparse: Flags
    ranks: Singles  # [row, column]
    ties: NDArray[np.int32]  # [row, column]: the rows with this value, itself included

    @classmethod
    def of(cls, X: Floats, precision: Precision) -> "Space":
        centred = _centred(X, precision)
        ranks, ties = np.empty(centred.shape, np.float32), np.empty(centred.shape, np.int32)
        columns, distinct = np.ascontiguousarray(centred.T), np.empty(centred.shape[1], np.int64)
        _rank(columns, columns.argsort(axis=1), ranks, ties, distinct)
        standard = centred / precision.spread
        return cls(
            np.ascontiguousarray(centred / precision.tolerance),
            np.ascontiguousarray(standard.T, np.float32),
            precision.tolerance / precision.spread,
            _freedom(standard),
            distinct / 2 * precision.step < _SPARSE * precision.spread,
            ranks,
            ties,
        )

    def widened(self, X: Floats, precision: Precision) -> "Space":
        """The space of the same rows, if only the tolerance differs."""
        values = np.ascontiguousarray(_centred(X, precision) / precision.tolerance)
        return self._replace(values=values, slack=precision.tolerance / precision.spread)

    def take(self, rows: Integers) -> "Space":
        return self._replace(
            values=self.values[rows],
            standard=self.standard.take(rows, axis=1),
            ranks=self.ranks[rows],
            ties=self.ties[rows],
        )


def _centred(X: Floats, precision: Precision) -> Floats:
    centred: Floats = X[:, precision.columns] - precision.origin
    centred[~(np.abs(centred) < _FARTHEST * precision.spread)] = np.nan
    return centred


@kernel
def _rank(
    columns: Floats, orders: Integers, ranks: Singles, ties: NDArray[np.int32], distinct: Integers
) -> None:
    """Equal values share the middle of their ranks. Missing values come last, and count as equal."""
    for j in range(len(columns)):
        column, order, first, distinct[j] = columns[j], orders[j], 0, 0
        for last in range(1, len(order) + 1):
            if last == len(order) or (
                column[order[first]] != column[order[last]] and not np.isnan(column[order[first]])
            ):
                for row in order[first:last]:
                    ranks[row, j], ties[row, j] = (first + last) / 2, last - first
                first, distinct[j] = last, distinct[j] + 1


def _freedom(standard: Floats) -> Floats:
    """Pivoted Cholesky on the correlations. A column that repeats others agrees with them for nothing."""
    present = ~np.isnan(standard)
    filled = np.where(present, standard, 0.0)
    filled = (filled - filled.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present
    # Each pair of columns is correlated on the rows that have both.
    squares = np.square(filled).T @ present
    left = filled.T @ filled / np.maximum(np.sqrt(squares * squares.T), 1e-300)
    freedom = np.zeros(len(left))
    _eliminate(left, np.empty(len(left)), freedom)
    return freedom


@kernel
def _eliminate(left: Floats, pivots: Floats, freedom: Floats) -> None:
    for _ in range(len(left)):
        j = 0
        for i in range(len(left)):
            j = i if left[i, i] > left[j, j] else j
        if left[j, j] < 1e-13:
            break
        freedom[j] = np.sqrt(left[j, j])
        for i in range(len(left)):
            pivots[i] = left[j, i]
        for a in range(len(left)):
            for b in range(len(left)):
                left[a, b] -= pivots[a] * pivots[b] / pivots[j]


@helper
def fits(space: Space, row: int, a: int, b: int) -> bool:
    """Whether one fraction of the way from `a` to `b` gives `row` in every column that it has.

    Each column allows an interval of fractions, so the test is exact. A parent has all that its child has.
    """
    x, start, end = space.values[row], space.values[a], space.values[b]
    low, high = 0.0, 1.0
    for j in range(len(x)):
        if x[j] != x[j]:
            continue
        gone, whole = x[j] - start[j], end[j] - start[j]
        if whole < 0:
            gone, whole = -gone, -whole
        # Rounding keeps order, so it never takes a row a whole step past a parent.
        if not -0.5 <= gone <= whole + 0.5:
            return False
        if whole > 0:
            low, high = max(low, (gone - 1) / whole), min(high, (gone + 1) / whole)
            if low > high:
                return False
    return True


@helper
def chance(space: Space, row: int, near: int) -> float:
    """The probability that some row of the space, unrelated to these two, continues the line from `near`.

    A column counts for more the farther apart the two are in it, and for less where values are tied or follow
    from other columns. The best column only fixes the fraction, and counts for nothing.
    """
    product, least = float(len(space.values)), 1.0
    for j in range(len(space.slack)):
        apart = abs(space.values[row, j] - space.values[near, j])
        if apart > 0:
            ties = space.ties[row, j]
            tied = (ties - 1) / (ties + 2.0 * abs(space.ranks[row, j] - space.ranks[near, j]))
            agrees = max(1 / (1 + apart * space.freedom[j]), tied)
            product *= max(agrees, least)
            least = min(agrees, least)
    return product


@helper
def is_coincidence(space: Space, row: int, a: int, b: int) -> bool:
    """Whether a row only has values that other rows have too, where interpolation would have made new ones."""
    x, start, end = space.values[row], space.values[a], space.values[b]
    inside = differs = False
    for j in range(len(x)):
        differs |= abs(x[j] - start[j]) > 0
        if abs(x[j] - start[j]) > 0 and abs(x[j] - end[j]) > 0:
            if space.ties[row, j] == 1 or not space.sparse[j]:
                return False
            inside = True
    return inside or not differs
