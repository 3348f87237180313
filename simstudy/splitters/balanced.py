"""Distribution-balanced folds, which send near neighbours of one class to different folds."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Labels, Rows
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import InputError
from simstudy.core.jit import helper, kernel
from simstudy.core.parts import Parts
from simstudy.models.scaling import inverse_deviations
from simstudy.splitters.base import Labelled, Splitter

MOST_ROWS = 1_000_000
_CHUNK = 256  # rows whose distances stay in the fastest cache while the columns pass


class _Balanced(Splitter):
    reads_features = True
    _chained: ClassVar[bool]

    def __init__(
        self,
        n_splits: int = 5,
        *,
        n_repeats: int = 1,
        standardize: bool = False,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(n_splits, n_repeats=n_repeats, random_state=random_state)
        self.standardize = standardize

    def deal(self, rows: Labelled, sets: Parts, draws: Draws) -> Rows:
        name, size, p = type(self).__name__, int(sets.sizes.max()), rows.X.shape[1]
        if rows.groups is not None:
            raise InputError(
                f"{name} sends similar rows to different folds, so it cannot keep groups whole. Use SCV or, "
                "if the rows are independent, groups=False (--no-group)."
            )
        if size > MOST_ROWS:
            raise InputError(f"{name} takes at most {MOST_ROWS:,} rows, not {size:,}. Use SCV.")
        factor = rows.columns.n_levels > 0
        gains = inverse_deviations(rows.X, sets, factor) if self.standardize else np.ones((len(sets), p))
        pool = _Pool(
            np.empty((p, size)),
            np.empty(size, np.int64),
            factor,
            factor | ~np.isfinite(rows.X).all(axis=0),
            np.empty(p),
            np.empty((2, _CHUNK)),
            np.empty(self.n_splits, np.int64),
            np.empty(self.n_splits),
        )
        folds = np.empty(len(sets.rows), np.uint32)
        (uniforms,) = draws.uniforms(sets.sizes)
        _deal(rows.X, rows.y, sets.rows, sets.starts, gains, uniforms, self._chained, pool, folds)
        return folds


class DOBSCV(_Balanced):
    """Distribution optimally balanced stratified folds (Moreno-Torres et al. 2012).

    Within each class, a random unassigned row goes to the first fold and its nearest unassigned rows to the
    others, until none is left. Every test row thus has near neighbours in training, which makes scores
    optimistic.

    Distance is that of `simstudy.models.KNN`, and of equally near rows the earlier one is taken. Memory grows
    with the rows and time with their square. Groups are refused.

    Parameters
    ----------
    n_splits : the number of folds.
    n_repeats : how often to split afresh.
    standardize : divide each numeric column by its standard deviation before measuring distances.
    random_state : as in scikit-learn, or a NumPy Generator.
    """

    _chained = False


class DBSCV(_Balanced):
    """Distribution-balanced stratified folds (Zeng & Martinez 2000).

    Within each class, a walk starts at a random row and always steps to the nearest unassigned row, dealing
    the rows to the folds in turn. Parameters, distance and the warning about optimism are those of `DOBSCV`.
    """

    _chained = True


class _Pool(NamedTuple):
    """The unassigned rows of one class. The last takes the place of one that leaves, so scans keep shrinking."""

    values: Floats  # [column, slot]
    places: Integers  # of each slot's row among the rows of the sets
    factor: Flags
    awkward: Flags  # factors, and columns with missing values
    query: Floats
    sums: Floats  # for a chunk of slots: the squared distances, and the columns that could not be compared
    nearest: Integers  # slots
    distances: Floats


@kernel
def _deal(
    X: Floats,
    y: Labels,
    rows: Rows,
    starts: Integers,
    gains: Floats,
    uniforms: Floats,
    chained: bool,
    pool: _Pool,
    folds: Rows,
) -> None:
    n_splits = len(pool.nearest)
    for part in range(len(starts) - 1):
        label, dealt = 0, starts[part]
        while dealt < starts[part + 1]:
            left = 0
            for place in range(starts[part], starts[part + 1]):
                if y[rows[place]] == label:
                    pool.places[left] = place
                    for j in range(X.shape[1]):
                        pool.values[j, left] = X[rows[place], j]
                    left += 1
            size = left
            for placed in range(size):
                fold = placed % n_splits
                if placed == 0 or (fold == 0 and not chained):
                    slot = int(uniforms[dealt + placed] * left)
                else:
                    if chained or fold == 1:
                        _find_nearest(pool, left, gains[part], 1 if chained else n_splits - 1)
                    slot = pool.nearest[0 if chained else fold - 1]
                folds[pool.places[slot]] = fold
                left -= 1
                _remove(pool, slot, left)
            label, dealt = label + 1, dealt + size


@helper
def _remove(pool: _Pool, slot: int, last: int) -> None:
    """The row that leaves becomes the query."""
    pool.places[slot] = pool.places[last]
    for j in range(len(pool.query)):
        pool.query[j], pool.values[j, slot] = pool.values[j, slot], pool.values[j, last]
    for i in range(len(pool.nearest)):
        if pool.nearest[i] == last:
            pool.nearest[i] = slot


@helper
def _find_nearest(pool: _Pool, left: int, gains: Floats, count: int) -> None:
    nearest, distances, places = pool.nearest, pool.distances, pool.places
    held, radius = 0, np.inf
    for first in range(0, left, _CHUNK):
        size, sums = min(_CHUNK, left - first), pool.sums[0]
        _measure(pool, first, size, gains)
        for i in range(size):
            if sums[i] > radius:
                continue
            key, at = (sums[i], places[first + i]), held
            while at > 0 and key < (distances[at - 1], places[nearest[at - 1]]):
                nearest[at], distances[at] = nearest[at - 1], distances[at - 1]
                at -= 1
            nearest[at], distances[at] = first + i, sums[i]
            held = min(held + 1, count)
            radius = distances[count - 1] if held == count else np.inf


@helper
def _measure(pool: _Pool, first: int, size: int, gains: Floats) -> None:
    """Fill `sums` with the squared distances from the query to `size` slots."""
    sums, lacking, p = pool.sums[0][:size], pool.sums[1][:size], len(gains)
    for i in range(size):
        sums[i] = lacking[i] = 0.0
    plain = True
    for j in range(p):
        values, query, gain = pool.values[j][first:], pool.query[j], gains[j]
        if pool.awkward[j]:
            plain, factor = False, pool.factor[j]
            for i in range(size):
                z = (values[i] - query) * gain
                known = math.isfinite(z)
                sums[i] += (min(z * z, 1.0) if factor else z * z) if known else 0.0
                lacking[i] += 0.0 if known else 1.0
        else:
            for i in range(size):
                z = (values[i] - query) * gain
                sums[i] += z * z
    for i in range(0 if plain else size):
        if lacking[i]:
            sums[i] = sums[i] * p / (p - lacking[i]) if lacking[i] < p else np.inf
