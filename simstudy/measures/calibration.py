"""Whether predicted probabilities can be taken at face value."""

import math

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.jit import helper, kernel
from simstudy.measures.tally import Tally

_MOST_STEPS = 200
_LONGEST_STEP = 5.0  # in log odds, at any row; a flat likelihood would send Newton's method far astray


def calibration_intercept(tally: Tally) -> Floats:
    """The shift in log odds that makes the mean prediction right. Below 0, risks are overstated."""
    return _recalibrate(tally, False)


def calibration_slope(tally: Tally) -> Floats:
    """The slope of the outcome's log odds on the predicted log odds. Below 1, predictions are too extreme."""
    return _recalibrate(tally, True)


def _recalibrate(tally: Tally, slope: bool) -> Floats:
    """A probability of 0 or 1 stays so under any shift and any positive slope.

    Where it is right it adds nothing to the likelihood. Where it is wrong, no fit exists.
    """
    chance = tally.probability
    unsure = (chance > 0) & (chance < 1)
    logits = np.log(chance[unsure]) - np.log1p(-chance[unsure])
    starts = np.searchsorted(tally.set_of[unsure], np.arange(tally.sets + 1))
    fitted = np.empty(tally.sets)
    _fit_sets(logits, tally.n0[unsure], tally.n1[unsure], starts, slope, fitted)
    impossible = tally.total(tally.n1 * (chance == 0) + tally.n0 * (chance == 1)) > 0
    if slope:
        impossible |= (fitted <= 0) & (tally.total(np.where(unsure, 0.0, 1.0)) > 0)
    return np.where(impossible, np.nan, fitted)


@kernel
def _fit_sets(logits: Floats, n0: Floats, n1: Floats, starts: Integers, slope: bool, fitted: Floats) -> None:
    for i in range(len(fitted)):
        first, last = starts[i], starts[i + 1]
        x, negatives, positives = logits[first:last], n0[first:last], n1[first:last]
        (low0, high0), (low1, high1) = _span(x, negatives), _span(x, positives)
        # The maximum exists only with both classes and, for a slope, if no cut separates them.
        exists = (low1 < high0 and low0 < high1) if slope else (low0 <= high0 and low1 <= high1)
        fitted[i] = (
            _fit(x, negatives, positives, slope, min(low0, low1), max(high0, high1)) if exists else np.nan
        )


@helper
def _span(x: Floats, counts: Floats) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(x)):
        if counts[i]:
            low, high = min(low, x[i]), max(high, x[i])
    return low, high


@helper
def _fit(x: Floats, n0: Floats, n1: Floats, slope: bool, low: float, high: float) -> float:
    """Newton's method for log odds a + b (x - centre), halving any step that passes the maximum by far."""
    centre, rows, events = 0.0, 0.0, 0.0
    for i in range(len(x)):
        centre, rows, events = centre + x[i] * (n0[i] + n1[i]), rows + n0[i] + n1[i], events + n1[i]
    centre /= rows
    a, b = math.log(events / (rows - events)), 0.0 if slope else 1.0
    step_a, step_b, best = 0.0, 0.0, -np.inf
    for _ in range(_MOST_STEPS):
        likelihood = score_a = score_b = aa = ab = bb = 0.0
        for i in range(len(x)):
            z, count = x[i] - centre, n0[i] + n1[i]
            odds = math.exp(-abs(a + b * z))
            likely, unlikely = (n1[i], n0[i]) if a + b * z > 0 else (n0[i], n1[i])
            likelihood -= count * math.log1p(odds) + unlikely * abs(a + b * z)
            residual = (
                math.copysign(1.0, a + b * z if a + b * z else -1.0) * (likely * odds - unlikely) / (1 + odds)
            )
            weight = count * odds / (1 + odds) ** 2
            score_a, score_b = score_a + residual, score_b + residual * z
            aa, ab, bb = aa + weight, ab + weight * z, bb + weight * z * z
        if likelihood < best - 1e-12 * abs(best):
            step_a, step_b = step_a / 2, step_b / 2
            a, b = a - step_a, b - step_b
            continue
        if not slope and abs(score_a) < 1e-15 * rows:  # all that is left is rounding
            return a - centre
        best = likelihood
        step_b = (aa * score_b - ab * score_a) / (aa * bb - ab * ab) if slope else 0.0
        step_a = (score_a - ab * step_b) / aa
        if not slope:
            step_a = max(min(step_a, _LONGEST_STEP), -_LONGEST_STEP)
        a, b = a + step_a, b + step_b
        if abs(step_a) + abs(step_b) * (high - low) < 1e-6 * (1 + abs(b) * (high - low) * slope):
            return b if slope else a - centre
    return np.nan
