"""Close measurements along a smooth curve lie between their neighbours too, although no sampler made them.

A sampler's segments end at corners, while a curve goes straight on. And a sampler's rows fit to the last digit.
"""

from collections.abc import Callable

import numpy as np

from simstudy.audit.precision import Precision
from simstudy.audit.space import Space
from simstudy.core.arrays import Flags, Floats, Integers

_EXACT = 1e-4  # of the tolerance; a curve's bend uses it all up
_SAMPLE = 40  # rows that are looked at
_STRAIGHT = 0.9  # the cosine of the turn at a row
_MOST = 0.6


def fit_exactly(space: Space, precision: Precision, rows: Integers, ends: Integers) -> Flags:
    """Whether each row is far closer to its segment than it need be. That takes digits to spare."""
    start = space.values[ends[:, 0]]
    gone, whole = space.values[rows] - start, space.values[ends[:, 1]] - start
    whole, gone = np.where(np.isnan(gone), 0, (whole, gone))
    fraction = (gone * whole).sum(axis=1) / np.maximum((whole * whole).sum(axis=1), 1)
    close = (np.abs(gone - fraction[:, None] * whole) < _EXACT).all(axis=1)
    return close & (precision.step < _EXACT * precision.tolerance).all()  # type: ignore[no-any-return]


def follow_curve(X: Floats, precision: Precision, rows: Integers) -> bool:
    """Whether most of these rows have their nearest rows on two sides nearly in line with them."""
    points = (X[:, precision.columns] - precision.origin) / precision.spread
    # Nearer rows than this get their direction from rounding.
    rounding = np.maximum(
        precision.step / precision.spread, np.minimum(precision.tolerance / precision.spread, 0.01)
    )
    return _mostly(lambda row: _is_straight(points, row, 4 * float(np.linalg.norm(rounding))), rows)


def rounding_made_repeats(X: Floats, precision: Precision, repeated: Integers, others: Integers) -> bool:
    """Whether these distinct rows follow a curve in steps so small that rounding is bound to make some equal.

    Coarsely rounded interpolation does that too, so the rows of the other class, `others`, must show
    the curve, or be as crowded.
    """
    if len(precision.columns) < 2:
        return False
    steps = X[:, precision.columns] / precision.step

    def is_crowded(row: int) -> bool:
        return bool(np.sum(~(np.abs(steps - steps[row]) > 1.5).any(axis=1)) > 1)

    return _mostly(is_crowded, repeated) and (
        follow_curve(X, precision, others)
        or (_mostly(is_crowded, others) and follow_curve(X, precision, repeated))
    )


def _mostly(holds: Callable[[int], bool], rows: Integers) -> bool:
    sample = rows[:: 1 + len(rows) // _SAMPLE].tolist()
    misses = 0
    for row in sample:
        misses += not holds(row)
        if misses >= (1 - _MOST) * len(sample):
            return False
    return bool(sample)


def _is_straight(points: Floats, row: int, blur: float) -> bool:
    arms = points - points[row]
    arms[~np.isfinite(arms)] = 0
    lengths = np.sqrt(np.einsum("ij,ij->i", arms, arms))
    lengths[lengths <= blur] = np.inf
    nearest = lengths.argmin()
    ahead = arms @ -arms[nearest]
    beyond = np.where(ahead > 0, lengths, np.inf).argmin()
    return bool(ahead[beyond] > _STRAIGHT * lengths[beyond] * lengths[nearest])
