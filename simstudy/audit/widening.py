"""Rounding that the values no longer show, as after PCA. Interpolated rows then miss their segments slightly."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from simstudy.audit.precision import Precision, distinct_values, spread_of
from simstudy.audit.replicas import exceeds
from simstudy.audit.search import Search
from simstudy.audit.segments import NO_PARENT
from simstudy.audit.space import Space
from simstudy.audit.synthetic import raises_alarm, sample_of
from simstudy.core.arrays import Flags, Floats, Integers, Labels

_TOLERANCES = (1e-3, 1e-2, 3e-2, 1e-1)  # of a column's spread in the class
# Rows of a class that are probed. Each costs more in a larger class and at a wider tolerance.
_MOST_PROBED, _FEWEST_PROBED, _WORK = 200, 30, 5_000
_LEVEL = 1e-3  # of the test that one class has more such rows than the other
_MANY = 0.25  # of a class, to make up for fits that could each be chance


class Widening(NamedTuple):
    loose: bool  # whether rows fit only at a wider tolerance
    precision: Precision | None  # at which most do, if that is surely a sampler's work


class _Probe(NamedTuple):
    precision: Precision
    sure: Flags  # for a sample of one class's rows
    fitting: Flags
    alarm: bool


class _Rows:
    """A class's rows, and what all of their probes share."""

    def __init__(self, X: Floats, precision: Precision) -> None:
        self.X, self.precision = X, precision

    @cached_property
    def spreads(self) -> Floats:
        return np.array([spread_of(distinct_values(self.X[:, j])) for j in self.precision.columns])

    @cached_property
    def space(self) -> Space:
        return Space.of(self.X, self.precision)


def find_widening(X: Floats, y: Labels, found: Integers, precision: Precision, search: Search) -> Widening:
    """Search the rows that seem real again, as if they had been rounded more coarsely.

    Rows along a smooth curve are nearly in line too, but in both classes, so each is held against the other.
    `found` counts the interpolated rows already taken from each class. With any, only that class is in question.
    """
    classes = [_Rows(X[y == label], precision) for label in (0, 1)]
    if len(precision.columns) < 2 or not all(len(rows.X) for rows in classes):
        return Widening(False, None)
    loose, best, most = False, None, 0.0
    for share in _TOLERANCES:
        if np.all(2 * precision.tolerance > share * precision.spread):
            continue
        for label in np.flatnonzero(found).tolist() or [0, 1]:
            own, other = classes[label], classes[1 - label]
            mostly_left = found[label] < _MANY * len(own.X)
            if share > _TOLERANCES[1] and not mostly_left:
                continue  # such coarse rounding would not have let so many fit closely
            probe = _probe(own, share, search)
            if probe.alarm and probe.sure.mean() > most:
                loose = True
                if found[label] or exceeds(probe.sure, _probe(other, share, search).sure, _LEVEL):
                    best, most = probe.precision, float(probe.sure.mean())
            elif not loose and probe.fitting.mean() > _MANY and mostly_left:
                # Fits by chance grow with the rows, so both classes get as many.
                size, rng = min(len(own.X), len(other.X)), np.random.default_rng(0)
                mine, theirs = (
                    _probe(_Rows(rows[rng.permutation(len(rows))[:size]], precision), share, search).fitting
                    for rows in (own.X, other.X)
                )
                loose = exceeds(mine, theirs, _LEVEL)
    return Widening(loose, best)


def _probe(own: _Rows, share: float, search: Search) -> _Probe:
    X, precision = own.X, own.precision
    wider = precision._replace(tolerance=np.maximum(precision.tolerance, share * own.spreads))
    count = int(np.clip(_WORK / (share * len(X)), _FEWEST_PROBED, _MOST_PROBED))
    rows = sample_of(np.arange(len(X)), count, np.random.default_rng(0))
    parents, doubtful = search.sure(own.space.widened(X, wider), rows, "Allowing for hidden rounding")
    sure = parents[rows, 0] != NO_PARENT
    return _Probe(wider, sure, sure | doubtful[rows], raises_alarm(parents[rows[sure]], len(rows)))
