"""DBSMOTE: new rows along the shortest paths to the middle of each dense cluster."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.jit import kernel
from simstudy.samplers.clustering import core_distances, dbscan
from simstudy.samplers.diversity.distances import distances
from simstudy.samplers.oversampling import DeadEnd, NewRows, Oversampler, Task
from simstudy.samplers.parameters import whole
from simstudy.samplers.ranges import Ranges, auto_or, positive, radius


@dataclass(eq=False, repr=False, kw_only=True)
class DBSMOTE(Oversampler):
    """New rows on the paths from clustered minority rows to their cluster's middle (Bunkhumpornpat et al. 2012).

    DBSCAN clusters the minority on range-scaled columns. A new row takes one edge of one row's shortest path to
    the row nearest the cluster's mean, and lies anywhere in the box that the edge spans. Noise rows give none.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    eps : DBSCAN's radius; "auto" makes half the rows core points.
    min_pts : the rows within `eps` of a core point, itself included.
    """

    eps: float | str = auto_or(positive)
    min_pts: int = whole(3, 2)

    def new_rows(self, task: Task) -> NewRows:
        following, edges = self._paths(Ranges(task.X).scale(task.minority))
        if not edges.any():
            raise DeadEnd("DBSCAN found no cluster")
        bases = task.draw_bases(task.wanted, (edges > 0).astype(np.float64))
        steps = (task.rng.random(task.wanted) * edges[bases]).astype(np.int64)
        for step in range(steps.max()):
            bases = np.where(steps > step, following[bases], bases)
        starts, ends = task.minority[bases], task.minority[following[bases]]
        new = starts + task.rng.random(starts.shape) * (ends - starts)
        return NewRows(new, np.column_stack([bases, following[bases]]))

    def _paths(self, X: Floats) -> tuple[Integers, Integers]:
        """Each row's next on the way to its cluster's middle, and the edges of that way; none for noise."""
        eps = radius(X, self.eps, self.min_pts)
        labels, is_core = dbscan(X, eps, self.min_pts), core_distances(X, self.min_pts) <= eps
        following, edges = np.zeros((2, len(X)), np.int64)
        for cluster in range(labels.max() + 1):
            rows = np.flatnonzero(labels == cluster)
            middle = int(np.square(X[rows] - X[rows].mean(axis=0)).sum(axis=1).argmin())
            tree, points = np.zeros((2, len(rows)), np.int64), np.array(X[rows].T, order="C")
            _dijkstra(points, is_core[rows], eps, middle, np.full((2, len(rows)), np.inf), tree)
            following[rows], edges[rows] = rows[tree[0]], tree[1]
        return following, edges


@kernel
def _dijkstra(points: Floats, is_core: Flags, eps: float, at: int, space: Floats, tree: Integers) -> None:
    """Edges are found as they are needed, since a dense cluster has too many to store."""
    lengths, gaps, following, edges = space[0], space[1], tree[0], tree[1]
    lengths[at] = 0.0
    while at >= 0:
        distances(points, at, points, False, gaps)
        so_far, lengths[at], nearest = lengths[at], -1.0, -1  # a negative length marks a finished row
        for i in range(len(gaps)):
            if gaps[i] <= eps and (is_core[at] or is_core[i]) and so_far + gaps[i] < lengths[i]:
                lengths[i], following[i], edges[i] = so_far + gaps[i], at, edges[at] + 1
            if 0 <= lengths[i] < (np.inf if nearest < 0 else lengths[nearest]):
                nearest = i
        at = nearest
