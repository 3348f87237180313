"""Standardising the columns within each of many parts."""

import math

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts

_ROUNDING = 1e-13  # a deviation below this share of the mean is rounding error in a constant column


def inverse_deviations(X: Floats, parts: Parts, factor: Flags) -> Floats:
    """1 / SD of the finite values as [part, column]; 0 for a constant column, and 1 for a factor."""
    gains = np.empty((len(parts), X.shape[1]))
    _inverse_deviations(X, parts.rows, parts.starts, np.empty((3, X.shape[1])), gains)
    gains[:, factor] = 1
    return gains


def scaled_copies(X: Floats, parts: Parts, gains: Floats) -> tuple[Floats, Parts]:
    """The rows of each part times its gains, end to end."""
    copies = X.take(parts.rows, axis=0)
    _scale(copies, parts.starts, gains)
    return copies, Parts.runs(parts.sizes)


@kernel
def _inverse_deviations(X: Floats, rows: Rows, starts: Integers, space: Floats, gains: Floats) -> None:
    counts, means, squares = space[0], space[1], space[2]
    p = X.shape[1]
    for part in range(len(gains)):
        members = rows[starts[part] : starts[part + 1]]
        for j in range(p):
            counts[j] = means[j] = squares[j] = 0.0
        for row in members:
            for j in range(p):
                known = math.isfinite(X[row, j])
                counts[j] += 1.0 if known else 0.0
                means[j] += X[row, j] if known else 0.0
        for j in range(p):
            means[j] /= counts[j]
        # The offsets' own mean takes the rounding error of a long sum out of the variance.
        offsets = gains[part]
        for j in range(p):
            offsets[j] = 0.0
        for row in members:
            for j in range(p):
                offset = X[row, j] - means[j] if math.isfinite(X[row, j]) else 0.0
                offsets[j] += offset
                squares[j] += offset * offset
        for j in range(p):
            deviation = math.sqrt(max(squares[j] / counts[j] - (offsets[j] / counts[j]) ** 2, 0.0))
            gains[part, j] = 1 / deviation if deviation > _ROUNDING * abs(means[j]) else 0.0


@kernel
def _scale(X: Floats, starts: Integers, gains: Floats) -> None:
    for part in range(len(gains)):
        for i in range(starts[part], starts[part + 1]):
            for j in range(X.shape[1]):
                X[i, j] *= gains[part, j]
