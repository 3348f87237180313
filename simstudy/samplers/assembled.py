"""Assembled-SMOTE, which keeps apart the stretches of the class border that run in different directions."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.neighbours import nearest
from simstudy.samplers.geometry import nearest_others, principal_axis
from simstudy.samplers.oversampling import USUAL_K, DeadEnd, NewRows, Oversampler, Task
from simstudy.samplers.parameters import number, whole

# Up to 1,000 border rows, all pairs are visited. Beyond that each row's nearest are, and at least 10.
_MOST_PAIRS, _FEWEST_NEIGHBOURS = 1_000_000, 10


@dataclass(eq=False, repr=False, kw_only=True)
class AssembledSMOTE(Oversampler):
    """New rows from border rows towards their own group or the inner minority (Zhou et al. 2013).

    A minority row is on the border if any of its `k` nearest rows is majority. Border rows start alone, and
    their pairs are visited from the closest outwards. The two rows' groups merge if either is small or if they
    run in a similar direction.

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    pop : a group of fewer rows always merges.
    thres : larger groups merge if the absolute cosine between their first principal axes exceeds this.
    """

    k: int = whole(USUAL_K)
    pop: int = whole(2)
    thres: float = number(0.3, 0, 1)

    def new_rows(self, task: Task) -> NewRows:
        on_border = (task.y[nearest_others(task.X, task.minority_rows, self.k)] == 0).any(axis=1)
        border, inner = np.flatnonzero(on_border), np.flatnonzero(~on_border)
        if not len(border):
            raise DeadEnd("no minority row has a majority row among its neighbours")
        k = task.usable_k(self.k)
        candidates = np.full((len(on_border), k), -1)
        for group in assemble(task.minority[border], self.pop, self.thres):
            pool = np.concatenate([border[group], inner])
            found = nearest_others(task.minority[pool], np.arange(len(group)), k)
            candidates[border[group], : found.shape[1]] = pool[found]
        return task.smote(candidates, weights=(candidates[:, 0] >= 0).astype(np.float64))


def assemble(X: Floats, pop: int, thres: float) -> list[Integers]:
    """The rows of each group. One whose rows are all equal has no direction, and merges like a small one."""
    group_of, members = list(range(len(X))), {row: [row] for row in range(len(X))}
    axes: dict[int, Floats | None] = {}

    def similar(a: int, b: int) -> bool:
        for group in (a, b):
            if group not in axes:
                axes[group] = principal_axis(X[members[group]])
        first, second = axes[a], axes[b]
        return first is None or second is None or bool(abs(first @ second) > thres)

    for i, j in _pairs_outwards(X):
        a, b = group_of[i], group_of[j]
        if a == b:
            continue
        if len(members[a]) < len(members[b]):
            a, b = b, a
        if len(members[b]) < pop or similar(a, b):
            for row in members[b]:
                group_of[row] = a
            members[a] += members.pop(b)
            axes.pop(a, None)
            if len(members) == 1:
                break
    return [np.sort(rows) for rows in members.values()]


def _pairs_outwards(X: Floats) -> list[list[int]]:
    k = min(len(X) - 1, max(_MOST_PAIRS // len(X), _FEWEST_NEIGHBOURS))
    found = nearest(X, k, distances=True)
    pairs = np.sort([np.arange(len(X)).repeat(k), found.positions.ravel()], axis=0)
    _, once = np.unique(pairs[0] * len(X) + pairs[1], return_index=True)
    return pairs.T[once[found.squared_distances.ravel()[once].argsort(kind="stable")]].tolist()  # type: ignore[no-any-return]
