"""Diversity-based oversampling: DADO for compact groups, DIWO for isolated rows, and CDO for both."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts, offsets
from simstudy.data.table import as_table
from simstudy.samplers.base import whole_tables
from simstudy.samplers.clustering import NOISE, dbscan
from simstudy.samplers.diversity.distances import distances, largest_mean_distance
from simstudy.samplers.diversity.evolution import Problem
from simstudy.samplers.diversity.lapack import one_thread
from simstudy.samplers.diversity.nbdos import nbdos
from simstudy.samplers.diversity.noah import Search
from simstudy.samplers.oversampling import DeadEnd, NewRows, Oversampler, Task, shares
from simstudy.samplers.parameters import checked, number, one_of, whole
from simstudy.samplers.ranges import Ranges, auto_or, positive, radius
from simstudy.samplers.recipes import Sets

MOST_WORK = 10**12  # rows x minority rows x columns; each takes about 3 nanoseconds


@dataclass(eq=False, repr=False, kw_only=True)
class DiversitySampler(Search, Oversampler):
    """Searches within each cluster of the minority, and around each row that is in none.

    Columns are mapped to [1, 2] by their range: from 0, Canberra distance puts every other value a full unit away.
    """

    floor: float = number(1.0)

    @abstractmethod
    def _cluster(self, scaled: Floats, y: Labels) -> Integers:
        """Each minority row's cluster, or NOISE, from all rows on range-scaled columns."""

    def _unclustered(self, task: Task) -> None:
        """Called if every row is isolated."""

    def clusters(self, X: Any, y: Any) -> Integers:
        """For each minority row in order, its cluster counted from 0, or -1 if it is treated as isolated."""
        table = as_table(X, y, positive=self.positive)
        sets = whole_tables(table, Parts.runs([len(table.y)]))
        self.check(sets)
        return checked(self)._wide_clusters(Ranges(sets.X).scale(sets.X), sets.y)

    def check(self, sets: Sets) -> None:
        super().check(sets)
        n, n_min, p = int(sets.parts.sizes.max()), int(sets.minority.sizes.max()), sets.X.shape[1]
        if max(self.proportion, 1) * n * n_min * p > MOST_WORK:
            raise InputError(
                f"{type(self).__name__} would take hours on {n:,} rows, {n_min:,} of them minority, by {p:,} "
                f"columns; the limit for the product is {MOST_WORK:,}. Use fewer rows, or the sampler 'smote'."
            )

    def new_rows(self, task: Task) -> NewRows:
        ranges = Ranges(task.X)
        scaled = ranges.scale(task.X)
        points = 1 + scaled[task.minority_rows]
        if not np.ptp(points, axis=0).any():
            raise DeadEnd("all minority rows are equal")
        labels = self._wide_clusters(scaled, task.y)
        n_clusters, isolated = labels.max() + 1, np.flatnonzero(labels == NOISE)
        if not n_clusters:
            self._unclustered(task)
        labels[isolated] = n_clusters + np.arange(len(isolated))
        quotas = shares(np.bincount(labels).astype(np.float64), task.wanted, task.rng)
        new, starts = np.empty((task.wanted, points.shape[1])), offsets(quotas)
        whole_minority = _Box(points, task.minority, ranges)
        with one_thread():
            for group in np.flatnonzero(quotas).tolist():
                if group < n_clusters:
                    box = _Box(points[labels == group], task.minority[labels == group], ranges)
                    problem = box.within_all(self.floor)
                else:
                    box = whole_minority
                    problem = box.around(isolated[group - n_clusters], self.floor)
                new[starts[group] : starts[group + 1]] = box.restore(self._find(problem, quotas[group], task))
        # A row found around one isolated row descends from it. One found within a cluster has no parents.
        if quotas[:n_clusters].any():
            return NewRows(new, None)
        return NewRows(new, np.column_stack([isolated, isolated]).repeat(quotas[n_clusters:], axis=0))

    def _wide_clusters(self, scaled: Floats, y: Labels) -> Integers:
        """A cluster whose rows all coincide leaves no room to search, so its rows count as isolated."""
        labels, points = self._cluster(scaled, y), 1 + scaled[y == 1]
        _, firsts, which = np.unique(labels, return_index=True, return_inverse=True)
        differs = (points != points[firsts[which]]).any(axis=1) & (labels != NOISE)
        wide = np.bincount(which, differs) > 0
        return np.where(wide[which], wide.cumsum()[which] - 1, NOISE)

    def _find(self, problem: Problem, count: int, task: Task) -> Floats:
        found, name = self._solve(problem, int(count), task.rng), type(self).__name__
        if found.repeated:
            task.notes.append(f"{name} found too few distinct new rows, and repeated some.")
        if 0 < problem.floor < (1 - self.progress) * found.bound:
            task.notes.append(
                f"{name}'s search ended above its floor, so some new rows lie farther out than meant."
            )
        return found.points


class _Box:
    """The bounding box of some minority rows. Columns that are constant in it are left out of the search."""

    def __init__(self, points: Floats, given: Floats, ranges: Ranges) -> None:
        self._free = np.ptp(points, axis=0) > 0
        self._points = np.array(points.T[self._free], order="C")
        self._walls = self._points.min(axis=1), self._points.max(axis=1)
        self._given_walls = given.min(axis=0), given.max(axis=0)
        self._ranges = ranges

    def within_all(self, floor: float) -> Problem:
        """DADO's: a new row is to be as central as the least central of the rows."""
        farthest = largest_mean_distance(self._points, False, np.empty(self._points.shape[1]))
        return Problem(self._points, *self._walls, floor * farthest, False)

    def around(self, row: int, floor: float) -> Problem:
        """DIWO's: a new row is to be within half the distance from this row to the next that differs."""
        gaps = np.empty(self._points.shape[1])
        distances(self._points, row, self._points, True, gaps)
        return Problem(self._points[:, [row]].copy(), *self._walls, floor * gaps[gaps > 0].min() / 2, True)

    def restore(self, found: Floats) -> Floats:
        """In the table's own columns and units."""
        scaled = np.zeros((len(found), len(self._free)))
        scaled[:, self._free] = found - 1
        return np.clip(self._ranges.low + scaled * self._ranges.span, *self._given_walls)  # type: ignore[no-any-return]


@dataclass(eq=False, repr=False, kw_only=True)
class DADO(DiversitySampler):
    """Diverse new rows with a small mean Euclidean distance to the minority (Khorshidi & Aickelin 2021).

    A reconstruction. The rows have no parents, so a study's `leak` is missing.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    floor : the search stops closing in at this multiple of the least central minority row's mean distance.
    generations, survivors, progress, patience, rounds, cycles, theta, min_population, run_size : as in `NOAH`.
    """

    def _cluster(self, scaled: Floats, y: Labels) -> Integers:
        return np.zeros(np.count_nonzero(y), np.int64)


@dataclass(eq=False, repr=False, kw_only=True)
class DIWO(DiversitySampler):
    """Diverse new rows around each minority row, by Canberra distance (Khorshidi & Aickelin 2021).

    A reconstruction. A new row's parent is the row around which it was sought.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    floor : the search stops closing in at this multiple of half the distance to the next minority row.
    generations, survivors, progress, patience, rounds, cycles, theta, min_population, run_size : as in `NOAH`.
    """

    def _cluster(self, scaled: Floats, y: Labels) -> Integers:
        return np.full(np.count_nonzero(y), NOISE)


@dataclass(eq=False, repr=False, kw_only=True)
class CDO(DiversitySampler):
    """`DADO` within each cluster of the minority, and `DIWO` around the other rows (Yang et al. 2023).

    A reconstruction. Rows made in a cluster have no parents, so a study's `leak` is missing wherever there is one.

    Parameters
    ----------
    proportion : as in `SMOTE`. Every minority row carries an equal share.
    clustering : "dbscan" on the minority alone, or "nbdos", which looks at both classes.
    eps : DBSCAN's radius on range-scaled columns; "auto" makes half the rows core points. The paper has 0.05.
    min_size : DBSCAN's `min_pts`, or the fewest rows of an NBDOS cluster.
    k, core_share : in NBDOS, a soft core has at least this share of minority rows among its `k` neighbours.
    floor : as in `DADO` and `DIWO`. The paper has none, and with 0 the new rows shrink onto single points.
    generations, survivors, progress, patience, rounds, cycles, theta, min_population, run_size : as in `NOAH`.
    """

    clustering: str = one_of("dbscan", "nbdos")
    eps: float | str = auto_or(positive)
    min_size: int = whole(5, 2)
    k: int = whole(6)
    core_share: float = number(0.5, 0, 1, above=True)

    def _cluster(self, scaled: Floats, y: Labels) -> Integers:
        if self.clustering == "nbdos":
            return nbdos(scaled, y, self.k, self.core_share, self.min_size)
        minority = scaled[y == 1]
        return dbscan(minority, radius(minority, self.eps, self.min_size), self.min_size)

    def _unclustered(self, task: Task) -> None:
        task.notes.append(f"CDO found no cluster with {self.clustering.upper()}, so DIWO made all new rows.")
