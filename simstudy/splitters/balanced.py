"""Distribution-balanced folds, which send near neighbours of one class to different folds."""

from typing import ClassVar

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels, Rows
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import InputError
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts
from simstudy.models.scaling import inverse_deviations
from simstudy.splitters.base import Labelled, Splitter
from simstudy.splitters.pool import Pool, fill, find_nearest, remove

MOST_ROWS = 1_000_000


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
        pool = Pool.for_size(size, factor, factor | ~np.isfinite(rows.X).all(axis=0), self.n_splits)
        lists = np.empty((4, size), np.uint32)
        folds = np.empty(len(sets.rows), np.uint32)
        (uniforms,) = draws.uniforms(sets.sizes)
        _deal(rows.X, rows.y, sets.rows, sets.starts, gains, uniforms, self._chained, pool, lists, folds)
        return folds


class DOBSCV(_Balanced):
    """Distribution optimally balanced stratified folds (Moreno-Torres et al. 2012).

    Within each class, a random unassigned row goes to the first fold and its nearest unassigned rows to the
    others, until none is left. Every test row thus has near neighbours in training, which makes scores
    optimistic.

    Distance is that of `simstudy.models.KNN`, and of equally near rows the earlier one is taken. Memory grows
    with the rows and time at most with their square. Groups are refused.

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


@kernel
def _deal(
    X: Floats,
    y: Labels,
    rows: Rows,
    starts: Integers,
    gains: Floats,
    uniforms: Floats,
    chained: bool,
    pool: Pool,
    lists: Rows,
    folds: Rows,
) -> None:
    # A random row is drawn from the urn, in which the last takes the slot of one that leaves.
    n_splits, members, places, urn, slots = len(pool.nearest), lists[0], lists[1], lists[2], lists[3]
    for part in range(len(starts) - 1):
        label, dealt = 0, starts[part]
        while dealt < starts[part + 1]:
            size = 0
            for place in range(starts[part], starts[part + 1]):
                if y[rows[place]] == label:
                    members[size], places[size], urn[size], slots[size] = rows[place], place, size, size
                    size += 1
            leaves, home = fill(pool, X, members[:size], gains[part]), 0
            for placed in range(size):
                fold, left = placed % n_splits, size - placed
                if placed == 0 or (fold == 0 and not chained):
                    member = urn[int(uniforms[dealt + placed] * left)]
                else:
                    if chained or fold == 1:
                        find_nearest(pool, home, leaves, gains[part], 1 if chained else n_splits - 1)
                    member = pool.nearest[0 if chained else fold - 1]
                folds[places[member]], home = fold, remove(pool, member)
                slot, moved = slots[member], urn[left - 1]
                urn[slot], slots[moved] = moved, slot
            label, dealt = label + 1, dealt + size
