"""LVQ-SMOTE, which carries minority rows from one codebook centre to another."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.neighbours import nearest
from simstudy.samplers.clustering import k_means
from simstudy.samplers.geometry import distance_blocks
from simstudy.samplers.oversampling import USUAL_K, DeadEnd, NewRows, Oversampler, Task
from simstudy.samplers.parameters import whole

_FEWEST_CENTRES = 4


@dataclass(eq=False, repr=False, kw_only=True)
class LVQSMOTE(Oversampler):
    """Minority rows shifted between k-means centres of the minority (after Nakamura et al. 2013).

    Two centres a and b are drawn, and the two others c and d whose difference is most like theirs are found.
    A row x near c gives the new row x + a - c, and is its parent. New rows may repeat.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    k : x is one of this many minority rows nearest to c.
    centres : how many; at most half the distinct minority rows. With fewer than 4, SMOTE takes over.
    """

    k: int = whole(USUAL_K)
    centres: int = whole(10, _FEWEST_CENTRES, 100)

    def new_rows(self, task: Task) -> NewRows:
        X = task.minority
        count = min(self.centres, len({row.tobytes() for row in X + 0.0}) // 2)
        centres = k_means(X, max(count, 1), task.rng).centres
        if len(centres) < _FEWEST_CENTRES:
            raise DeadEnd(f"there were too few distinct minority rows for {_FEWEST_CENTRES} centres")
        if len(centres) < self.centres:
            task.notes.append(
                f"LVQSMOTE used fewer than {self.centres} centres, for lack of distinct minority rows."
            )
        targets, sources = analogies(centres)
        drawn = task.rng.integers(len(targets), size=task.wanted)
        a, c = targets[drawn], sources[drawn]
        bases = task.draw_partners(c, nearest(X, min(self.k, len(X)), centres).positions)
        return NewRows(X[bases] + (centres[a] - centres[c]), np.column_stack([bases, bases]))


def analogies(centres: Floats) -> tuple[Integers, Integers]:
    """For every ordered pair (a, b) of centres, a and the c of the other pair (c, d) nearest to a - b."""
    a, b = np.nonzero(~np.eye(len(centres), dtype=bool))
    differences, c = centres[a] - centres[b], np.empty_like(a)
    for block, distances in distance_blocks(differences, differences):
        for taken in (a[block, None], b[block, None]):
            distances[(taken == a) | (taken == b)] = np.inf
        c[block] = a[distances.argmin(axis=1)]
    return a, c
