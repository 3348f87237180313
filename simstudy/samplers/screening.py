"""Samplers that propose SMOTE rows and keep those that pass a test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError
from simstudy.neighbours import nearest
from simstudy.samplers.geometry import centre_of
from simstudy.samplers.mixture import Mixture, best_mixture
from simstudy.samplers.numeric import limit_pairs
from simstudy.samplers.oversampling import USUAL_K, NewRows, Oversampler, Task
from simstudy.samplers.parameters import number, whole
from simstudy.samplers.recipes import Sets

_PATIENCE = 1000  # rejections in a row before Lee's level is raised
_PROPOSALS_PER_ROW = 50
_OUTLIER_WEIGHT = 0.1
_MOST_COLUMNS = 2000  # a covariance matrix has their square, and takes their cube in time
_VALUES_AT_ONCE = 2_000_000


@dataclass(eq=False, repr=False, kw_only=True)
class Lee(Oversampler):
    """SMOTE rows that do not lie among the majority (Lee et al. 2015).

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    level : a row is kept if the majority's share of its `k` nearest given rows is below this. After 1,000
        rejections in a row it is raised by 0.1, with a warning.
    """

    k: int = whole(USUAL_K)
    level: float = number(0.5, 0, 1, above=True)

    def new_rows(self, task: Task) -> NewRows:
        neighbours, k = task.neighbours(self.k), min(self.k, len(task.y))
        limit_pairs(task.wanted, len(task.y))
        kept: list[NewRows] = []
        level, rejected, found, proposed = self.level, 0, 0, 0
        while found < task.wanted:
            batch = task.smote(neighbours, _batch_size(task, found, proposed))
            share = np.count_nonzero(task.y[nearest(task.X, k, batch.X).positions] == 0, axis=1) / k
            passed = np.flatnonzero(share < level)[: task.wanted - found]
            ends = passed if found + len(passed) == task.wanted else np.append(passed, len(share))
            runs = np.diff(ends, prepend=-1 - rejected) - 1
            rejected = runs[-1]
            if runs.max() >= _PATIENCE:
                passed, level, rejected = passed[: np.argmax(runs >= _PATIENCE)], round(level + 0.1, 10), 0
            kept.append(_taken(batch, passed))
            found, proposed = found + len(passed), proposed + len(share)
            limit_pairs(task.wanted * min(proposed // (found + 1), _PATIENCE), len(task.y))
        if level != self.level:
            task.notes.append(f"Lee's level was raised from {self.level:g} to {level:g} to find enough rows.")
        return _joined(kept)


@dataclass(eq=False, repr=False, kw_only=True)
class GMMSMOTE(Oversampler):
    """SMOTE rows at which the minority's Gaussian mixture is at least as dense as the majority's.

    A reconstruction of the G-SMOTE that Szeghalmy & Fazekas (2023) describe without formulas. Outliers of the
    minority's mixture are bases a tenth as often. If 50 proposals for each wanted row are not enough, the best
    of the rejected fill up, with a warning.

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    components : the most in a class's mixture; BIC chooses, with at most one for every five rows.
    """

    k: int = whole(USUAL_K)
    components: int = whole(4, 1, 100)

    def check(self, sets: Sets) -> None:
        super().check(sets)
        if (p := sets.X.shape[1]) > _MOST_COLUMNS:
            raise InputError(f"GMMSMOTE takes at most {_MOST_COLUMNS:,} columns, not {p:,}. Select fewer.")

    def new_rows(self, task: Task) -> NewRows:
        densities = ClassDensities.of(task, self.components)
        own = densities.minority.log_density(densities.standardised(task.minority))
        low, high = np.quantile(own, [0.25, 0.75])
        weights = np.where(own < low - 1.5 * (high - low), _OUTLIER_WEIGHT, 1.0)
        neighbours, most = task.neighbours(self.k), _PROPOSALS_PER_ROW * task.wanted
        best, merits = task.smote(neighbours, 0), np.empty(0)
        found = proposed = 0
        while found < task.wanted and proposed < most:
            batch = task.smote(neighbours, min(_batch_size(task, found, proposed), most - proposed), weights)
            # All that pass are equally good, so the stable sort keeps the first of them.
            merits = np.concatenate([merits, np.minimum(densities.log_ratio(batch.X), 0)])
            order = np.argsort(-merits, kind="stable")[: task.wanted]
            best, merits = _taken(_joined([best, batch]), order), merits[order]
            found, proposed = int(np.count_nonzero(merits == 0)), proposed + len(batch.X)
        if found < task.wanted:
            task.notes.append("GMMSMOTE accepted too few rows, and filled up with the best of the rejected.")
        return best


@dataclass(frozen=True)
class ClassDensities:
    """A mixture for each class, on standardised columns."""

    centre: Floats
    scale: Floats
    minority: Mixture
    majority: Mixture

    @classmethod
    def of(cls, task: Task, components: int) -> "ClassDensities":
        centre = centre_of(task.X)
        scale = (task.X - centre).std(axis=0)
        scale[scale == 0] = 1
        minority, majority = (
            best_mixture((X - centre) / scale, max(1, min(components, len(X) // 5)), task.rng)
            for X in (task.minority, task.majority)
        )
        return cls(centre, scale, minority, majority)

    def standardised(self, X: Floats) -> Floats:
        return (X - self.centre) / self.scale

    def log_ratio(self, X: Floats) -> Floats:
        Z = self.standardised(X)
        return self.minority.log_density(Z) - self.majority.log_density(Z)


def _batch_size(task: Task, found: int, proposed: int) -> int:
    """Enough proposals to finish at the rate seen so far, within a bound on memory."""
    needed = 1.1 * (task.wanted - found) * (proposed + 1) / (found + 1)
    return int(min(needed, 4 * proposed + task.wanted, _VALUES_AT_ONCE / task.X.shape[1])) + 32


def _taken(rows: NewRows, which: Integers) -> NewRows:
    return NewRows(rows.X[which], np.asarray(rows.parents)[which])


def _joined(pieces: Sequence[NewRows]) -> NewRows:
    return NewRows(*map(np.concatenate, zip(*pieces, strict=True)))
