"""Samplers that differ from SMOTE in how often a row is the base, and in who its partners are."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.parts import offsets
from simstudy.neighbours import nearest
from simstudy.samplers.clustering import core_distances, reachabilities
from simstudy.samplers.geometry import distance_blocks, nearest_others
from simstudy.samplers.oversampling import USUAL_K, NewRows, Oversampler, Task, shares
from simstudy.samplers.parameters import number, whole


@dataclass(eq=False, repr=False, kw_only=True)
class ProWSyn(Oversampler):
    """More new rows from the minority rows that lie nearer the majority (Barua et al. 2013).

    Every majority row names its `k` nearest minority rows, and those form level 1. The rest are levelled in
    the same way. A partner is any other row of the base's level, or the nearest if the base is alone there.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    k : how many rows each majority row names.
    levels : the most levels; the last takes all rows that are left.
    theta : each level weighs exp(-theta) times the one before.
    """

    k: int = whole(USUAL_K)
    levels: int = whole(5)
    theta: float = number(1.0)

    def new_rows(self, task: Task) -> NewRows:
        level, left = np.zeros(len(task.minority), np.int64), np.arange(len(task.minority))
        for _ in range(self.levels - 1):
            if len(left) <= self.k:
                break
            left = np.delete(left, nearest(task.minority[left], self.k, task.majority).positions.ravel())
            level[left] += 1
        bases = np.arange(len(level)).repeat(shares(np.exp(-self.theta * level), task.wanted, task.rng))
        partners = group_mates(level, bases, task.rng)
        if (alone := partners == bases).any():
            loners, which = np.unique(bases[alone], return_inverse=True)
            partners[alone] = nearest_others(task.minority, loners, 1)[which, 0]
        return task.between(bases, partners)


@dataclass(eq=False, repr=False, kw_only=True)
class SMOBD(Oversampler):
    """Bases weighted by density, without noise, and a fraction of its own for each column (Cao & Wang 2011).

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    eta : a row's weight is `eta` times its core distance plus 1 - `eta` times its number of minority rows
        within `eps`, each as a share of the largest.
    eps : that radius, in the columns' own units.
    t : a row is noise if its core and reachability distances both exceed `t` times their means.
    min_samples : the rows within a core distance, the row itself included, as in OPTICS.
    """

    k: int = whole(USUAL_K)
    eta: float = number(0.5, 0, 1)
    eps: float = number(1.0)
    t: float = number(1.8, above=True)
    min_samples: int = whole(5, 2)

    def new_rows(self, task: Task) -> NewRows:
        X = task.minority
        bases = task.draw_bases(task.wanted, self._weights(task))
        partners = task.draw_partners(bases, task.neighbours(self.k))
        new = X[bases] + task.rng.random((task.wanted, X.shape[1])) * (X[partners] - X[bases])
        return NewRows(new, np.column_stack([bases, partners]))

    def _weights(self, task: Task) -> Floats:
        X = task.minority
        if len(X) < self.min_samples:
            task.notes.append(
                f"min_samples was lowered from {self.min_samples} to the {len(X)} minority rows."
            )
        cores = core_distances(X, min(self.min_samples, len(X)))
        reach = reachabilities(X, cores)
        near = np.concatenate([(block <= self.eps).sum(axis=1) for _, block in distance_blocks(X, X)])
        weights = self.eta * cores / (cores.max() or 1) + (1 - self.eta) * near / near.max()
        return np.where((cores > self.t * cores.mean()) & (reach > self.t * reach.mean()), 0, weights)


def group_mates(groups: Integers, bases: Integers, rng: np.random.Generator) -> Integers:
    """For each base, any other row of its group; the base itself if there is none. Groups count from 0."""
    members, sizes = groups.argsort(kind="stable"), np.bincount(groups)
    first, size = offsets(sizes)[groups[bases]], sizes[groups[bases]]
    step = 1 + (rng.random(len(bases)) * (size - 1)).astype(np.int64)
    places: Integers = members.argsort()[bases] - first
    return members[first + (places + step) % size]
