"""SMOTE within k-means clusters, and between them."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import whole_number
from simstudy.core.parts import offsets
from simstudy.neighbours import nearest
from simstudy.samplers.clustering import k_means
from simstudy.samplers.geometry import distance_blocks
from simstudy.samplers.oversampling import USUAL_K, DeadEnd, NewRows, Oversampler, Task, shares
from simstudy.samplers.parameters import whole
from simstudy.samplers.ranges import AUTO, auto_or, positive


@dataclass(eq=False, repr=False, kw_only=True)
class KMeansSMOTE(Oversampler):
    """SMOTE within the k-means clusters where the minority leads, most of it in the sparsest (Douzas et al. 2018).

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    clusters : of all rows, on the columns as given.
    threshold : a cluster is used if it has 2 minority rows and (majority + 1) / (minority + 1) is below this.
        "auto" is 1; but if that leaves no cluster, as it often does, the whole table's ratio serves, with a warning.
    """

    k: int = whole(USUAL_K)
    clusters: int = whole(10, 1, 1000)
    threshold: float | str = auto_or(lambda name, value: value if value == np.inf else positive(name, value))

    def new_rows(self, task: Task) -> NewRows:
        labels = k_means(task.X, self.clusters, task.rng).labels
        groups = [np.flatnonzero(labels[task.minority_rows] == label) for label in self._kept(labels, task)]
        logs = np.array([_log_sparsity(task.minority[rows]) for rows in groups])
        if not np.isfinite(logs).any():
            raise DeadEnd("no cluster had enough distinct minority rows")
        quotas = shares(np.exp(logs - logs.max()), task.wanted, task.rng)
        bases, partners = [], []
        for rows, quota in zip(groups, quotas.tolist(), strict=True):
            if quota and len(rows) <= self.k:
                task.notes.append(f"k was lowered from {self.k} in clusters with too few minority rows.")
            drawn = task.rng.integers(len(rows), size=quota)
            neighbours = nearest(task.minority[rows], min(self.k, len(rows) - 1)).positions
            bases.append(rows[drawn])
            partners.append(rows[task.draw_partners(drawn, neighbours)])
        return task.between(np.concatenate(bases), np.concatenate(partners))

    def _kept(self, labels: Integers, task: Task) -> Integers:
        minority = np.bincount(labels, task.y)
        ratios = np.where(minority >= 2, (np.bincount(labels) - minority + 1) / (minority + 1), np.inf)
        kept = ratios < (1 if self.threshold == AUTO else float(self.threshold))
        if self.threshold == AUTO and not kept.any():
            task.notes.append(
                "KMeansSMOTE found no cluster that the minority leads, and used those richest in it."
            )
            kept = ratios <= (len(labels) - minority.sum() + 1) / (minority.sum() + 1)
        return np.flatnonzero(kept)


@dataclass(eq=False, repr=False, kw_only=True)
class MCSMOTE(Oversampler):
    """New rows between neighbouring k-means clusters of the minority, which fills the gaps (Yi et al. 2020).

    A new row lies between a random row of a random cluster and a random row of the cluster nearest to it.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    clusters : at least 2; "auto" is the square root of the number of minority rows.
    """

    clusters: int | str = auto_or(lambda name, value: whole_number(name, value, 2, 10_000))

    def new_rows(self, task: Task) -> NewRows:
        count = max(2, round(len(task.minority) ** 0.5)) if self.clusters == AUTO else int(self.clusters)
        labels, centres = k_means(task.minority, count, task.rng)
        if len(centres) < 2:
            raise DeadEnd("the minority has only one cluster")
        own = task.rng.integers(len(centres), size=task.wanted)
        ends = np.stack([own, nearest(centres, 1).positions[own, 0]])
        sizes = np.bincount(labels)
        return task.between(
            *labels.argsort(kind="stable")[offsets(sizes)[ends] + task.rng.integers(sizes[ends])]
        )


def _log_sparsity(X: Floats) -> float:
    """The mean distance between rows to the power of the columns, over the rows; the power would overflow."""
    n, p = X.shape
    mean = sum(block.sum() for _, block in distance_blocks(X, X)) / (n * (n - 1))
    return float(p * np.log(mean) - np.log(n)) if mean > 0 else -np.inf
