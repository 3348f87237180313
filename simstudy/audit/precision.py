"""How finely each column was kept, read from its values. That sets how closely a row must fit a segment."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers

_MOST_COLUMNS = 256  # searched for segments; more add time and no certainty
_MOST_CODES = 10  # a column with no more values may hold categories, which samplers copy or vote on
_DIGITS = 12
_POWERS = np.array([[10.0**count] for count in range(_DIGITS)])
_AT_ONCE = 2048  # values whose digits are counted together
_SINGLE = 2.0**-21  # a few operations in single precision
_DOUBLE = 2e-14  # R and Excel write 15 digits
# Allowed in any column, as a share of its spread: rounding that a later rescaling has hidden.
_HIDDEN = 2e-5
# With few columns that allowance shrinks, so that a fit by chance stays this rare.
_FIT_BY_CHANCE = 1e-12


class Precision(NamedTuple):
    """The columns that are searched for segments, and how each was rounded."""

    columns: Integers
    origin: Floats  # a value near the middle
    spread: Floats
    step: Floats  # between the values that the column can hold
    tolerance: Floats  # the most by which a row can miss the segment that it was drawn on

    def only(self, chosen: Integers | Flags) -> "Precision":
        return Precision(*(field[chosen] for field in self))  # type: ignore[arg-type]

    def rounded(self, X: Floats) -> Floats:
        """New rows as the table would have kept them."""
        kept = X.copy()
        kept[:, self.columns] = (
            self.origin + np.round((X[:, self.columns] - self.origin) / self.step) * self.step
        )
        return kept


def infer_precision(X: Floats, numeric: Flags) -> Precision:
    """Leave out constant columns and codes, and find the rounding step of the others."""
    candidates = np.flatnonzero(numeric)
    if len(candidates) > _MOST_COLUMNS:
        counts = (np.diff(np.sort(X[:, candidates], axis=0), axis=0) > 0).sum(axis=0)
        candidates = np.sort(candidates[np.argsort(-counts, kind="stable")[:_MOST_COLUMNS]])
    found = []
    for j in candidates:
        values = distinct_values(X[:, j])
        if len(values) < 3:
            continue
        spread = spread_of(values)
        step = rounding_step(values)
        if len(values) > min(_MOST_CODES, len(X) / 3) or step < 0.01 * spread:
            found.append((j, values[len(values) // 2], spread, step))
    columns, origin, spreads, steps = np.array(found).reshape(-1, 4).T
    hidden = min(_HIDDEN, _FIT_BY_CHANCE ** (1 / max(len(found) - 1, 1)))
    # Half a step for the row, and half a step for its parents.
    return Precision(columns.astype(np.int64), origin, spreads, steps, steps + hidden * spreads)


def distinct_values(column: Floats) -> Floats:
    values = np.sort(column[np.isfinite(column)])
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def spread_of(values: Floats) -> float:
    """The interquartile range of sorted distinct values."""
    return float(values[-1 - len(values) // 4] - values[len(values) // 4]) if len(values) else 0.0


def rounding_step(values: Floats) -> float:
    """The step of sorted distinct values: decimals, significant digits, or a grid that was rescaled later."""
    written, gaps = _written_step(values), np.sort(values[1:] - values[:-1])
    # The grid may be exact, as in steps of 0.5, or rounded once more when it was written.
    return max(written, _grid_step(gaps, _DOUBLE * np.abs(values).max()), _grid_step(gaps, written))


def _written_step(values: Floats) -> float:
    sizes = np.sort(np.abs(values[values != 0]))
    with np.errstate(over="ignore"):
        single = (sizes.astype(np.float32) == sizes).all() and (sizes % 1).any()
    error = _SINGLE if single else _DOUBLE
    decades = np.floor(np.maximum(np.log10(sizes * (1 + error)), -300))
    leading = sizes / 10.0**decades
    digits = np.full(len(sizes), _DIGITS + 4)
    for first in range(0, len(sizes), _AT_ONCE):
        scaled = leading[first : first + _AT_ONCE] * _POWERS
        whole = np.abs(scaled - np.rint(scaled)) <= error * scaled
        np.copyto(digits[first : first + _AT_ONCE], whole.argmax(axis=0) + 1, where=whole.any(axis=0))
    if 7 <= digits.max() <= 9 and (sizes % 1).any():
        error = _SINGLE  # single precision, written as text
    last_decimal = (decades - digits).min() + 1
    # With a fixed number of digits, the large values have fewer decimals than the small ones.
    last_digit = decades - digits.max() + 1
    by_digits = last_digit[int(0.98 * (len(sizes) - 1))] > last_decimal
    return float(max(10.0 ** (last_digit[-1] if by_digits else last_decimal), error * sizes[-1]))


@lru_cache(64)
def _evenly(count: int) -> Integers:
    return np.linspace(0, count - 1, min(count, 40)).astype(np.int64)


def _grid_step(gaps: Floats, noise: float) -> float:
    """The greatest common divisor of sorted gaps that are each off by up to `noise`, or 0 if it drowns in that."""
    step, error = float(gaps[0]), noise
    for gap in gaps[_evenly(len(gaps))].tolist():
        larger, larger_error = gap, noise
        while step > error:
            times = round(larger / step)
            larger, larger_error, step, error = (
                step,
                error,
                abs(larger - times * step),
                larger_error + times * error,
            )
        if larger < 10 * noise or larger < 4 * larger_error:
            return 0.0
        times = max(round(gap / larger), 1)
        step, error = gap / times, noise / times
    multiples = np.round(gaps / step)
    return step if math.isfinite(step) and np.all(np.abs(gaps - multiples * step) <= 2 * noise) else 0.0
