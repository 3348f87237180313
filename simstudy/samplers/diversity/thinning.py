"""Greedy thinning by Solow-Polasky diversity: one inversion, then an update for each removal.

With W the inverse of the similarity matrix and w its row sums, removing point i loses w[i]² / W[i, i] and
takes the outer product of column i, over W[i, i], from W (Ulrich & Thiele 2011). The choice of the next point
needs only w and the diagonal, so the outer products are kept as factors, and only the column of a point that
is being removed is ever brought up to date.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.jit import helper, kernel
from simstudy.samplers.diversity.distances import distances
from simstudy.samplers.diversity.lapack import invert_lower

RIDGE = 1e-9


class Thinning(NamedTuple):
    """The workspace of `thin`, and what it leaves behind."""

    inverse: Floats
    factors: Floats  # a row for each removal
    sums: Floats
    diagonal: Floats
    kept: Flags
    removed: Integers  # in order
    diversities: Floats  # before any removal, and after each
    integers: NDArray[np.int32]

    @classmethod
    def for_size(cls, size: int, removals: int) -> "Thinning":
        return cls(
            np.empty((size, size)),
            np.empty((removals, size)),
            np.empty(size),
            np.empty(size),
            np.empty(size, np.bool_),
            np.empty(removals, np.int64),
            np.empty(removals + 1),
            np.empty(3, np.int32),
        )


@kernel
def thin(
    points: Floats, size: int, keep: int, canberra: bool, theta: float, ridge: float, space: Thinning
) -> float:
    """Thin the first `size` columns of `points` to `keep`, and return the diversity of those."""
    while ridge < 1:
        if _invert(points, size, canberra, theta, ridge, space) and _remove(size, size - keep, space):
            return float(space.diversities[size - keep])
        ridge = max(10 * ridge, RIDGE)
    raise FloatingPointError("The similarity matrix cannot be inverted.")


@helper
def _invert(points: Floats, size: int, canberra: bool, theta: float, ridge: float, space: Thinning) -> bool:
    inverse, sums = space.inverse, space.sums
    for i in range(size):
        row = inverse[i]
        distances(points, i, points, canberra, row[:i])
        for j in range(i):
            row[j] = math.exp(-theta * row[j])
        row[i] = 1 + ridge
    if not invert_lower(inverse, size, space.integers):
        return False
    for i in range(size):
        row, total = inverse[i], 0.0
        for j in range(i):
            sums[j] += row[j]
            total += row[j]
        sums[i], space.diagonal[i], space.kept[i] = total + row[i], row[i], True
    space.diversities[0] = sums[:size].sum()
    return True


@helper
def _remove(size: int, removals: int, space: Thinning) -> bool:
    """False if rounding has left a pivot that is not positive."""
    sums, diagonal, kept = space.sums, space.diagonal, space.kept
    for step in range(removals):
        worst, least = 0, np.inf
        for i in range(size):
            if kept[i]:
                if not 0 < diagonal[i] < np.inf:
                    return False
                loss = sums[i] * sums[i] / diagonal[i]
                if loss < least:
                    worst, least = i, loss
        factor, scale = space.factors[step], 1 / math.sqrt(diagonal[worst])
        _current_column(space.inverse, space.factors, size, step, worst)
        weight = sums[worst] * scale
        for i in range(size):
            factor[i] *= scale
            sums[i] -= factor[i] * weight
            diagonal[i] -= factor[i] * factor[i]
        kept[worst], space.removed[step] = False, worst
        space.diversities[step + 1] = space.diversities[step] - least
    return True


@helper
def _current_column(inverse: Floats, factors: Floats, size: int, step: int, at: int) -> None:
    """Into `factors[step]`, column `at` of the inverse after the removals so far."""
    column = factors[step]
    for i in range(size):
        column[i] = inverse[max(i, at), min(i, at)]
    # Four at a time, since storing the column costs more than the arithmetic.
    for t in range(0, step - 3, 4):
        a, b, c, d = factors[t], factors[t + 1], factors[t + 2], factors[t + 3]
        wa, wb, wc, wd = a[at], b[at], c[at], d[at]
        for i in range(size):
            column[i] -= (wa * a[i] + wb * b[i]) + (wc * c[i] + wd * d[i])
    for t in range(step - step % 4, step):
        a, wa = factors[t], factors[t, at]
        for i in range(size):
            column[i] -= wa * a[i]
