"""Combined cleaning and resampling, the one sampler that moves rows."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.samplers.geometry import distance_blocks, distances_to
from simstudy.samplers.oversampling import NewRows, Oversampler, Task, appended, shares
from simstudy.samplers.parameters import number
from simstudy.samplers.recipes import Sample


@dataclass(eq=False, repr=False, kw_only=True)
class CCR(Oversampler):
    """Clear an L1 ball around each minority row, and put the new rows in the balls (Koziarski & Woźniak 2017).

    Majority rows inside a ball are pushed to its edge. Smaller balls get more new rows. In the lineage a pushed
    row is synthetic, and its former self is its parent. A constant column stays constant.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    energy : what a ball may spend, in the columns' own units. A unit of radius costs 1, and 1 more for each
        majority row inside.
    """

    energy: float = number(0.25, 1e-100, 1e100)

    def sample_task(self, task: Task) -> Sample:
        radii, pushes = clear(task, self.energy)
        sample, pushed = appended(task, _fill(task, radii)), pushes.any(axis=1)
        moved = np.flatnonzero(task.y == 0)[pushed]
        sample.rows[moved] = len(sample.rows) + np.arange(len(moved))
        return sample._replace(
            new_X=np.concatenate([sample.new_X, task.X[moved] + pushes[pushed]]),
            new_y=np.concatenate([sample.new_y, task.y[moved]]),
            parents=np.concatenate([sample.parents, np.column_stack([moved, moved])]),
        )


def clear(task: Task, energy: float) -> tuple[Floats, Floats]:
    """Each minority row's radius, and the sum of the pushes on each majority row."""
    minority, majority = task.minority, task.majority
    radii, pushes = np.full(len(minority), energy), np.zeros_like(majority)
    # No radius exceeds the energy, and no L1 distance is below the Euclidean, which is quicker to search.
    crowded = np.flatnonzero(distances_to(majority, 1, minority)[:, 0] < energy)
    for block, distances in distance_blocks(minority[crowded], majority, cityblock=True):
        centres = crowded[block]
        radii[centres] = _radii(distances, energy)
        ball, row = np.nonzero(distances < radii[centres, None])
        distance, radius = distances[ball, row], radii[centres[ball]]
        directions = (majority[row] - minority[centres[ball]]) / np.where(distance, distance, 1)[:, None]
        if (coincide := distance == 0).any():
            random = _in_unit_ball(task, int(coincide.sum()))
            directions[coincide] = random / np.maximum(np.abs(random).sum(axis=1, keepdims=True), 1e-300)
        np.add.at(pushes, row, (radius - distance)[:, None] * directions)
    return radii, pushes


def _radii(distances: Floats, energy: float) -> Floats:
    # Radius r costs r + sum(r - d) over the rows inside. Counting any other number of the nearest rows
    # as inside understates that cost, so the true radius is the least of the solutions.
    spent = np.sort(distances, axis=1).cumsum(axis=1)
    return np.minimum(energy, ((energy + spent) / np.arange(2, spent.shape[1] + 2)).min(axis=1))  # type: ignore[no-any-return]


def _fill(task: Task, radii: Floats) -> NewRows:
    bases = np.arange(len(radii)).repeat(shares(1 / radii, task.wanted, task.rng))
    new = task.minority[bases] + radii[bases, None] * _in_unit_ball(task, task.wanted)
    return NewRows(new, np.column_stack([bases, bases]))


def _in_unit_ball(task: Task, count: int) -> Floats:
    """Each coordinate, in a random order, is uniform within the radius that those before it have left."""
    varying = (task.X[0] != task.X).any(axis=0)
    steps = task.rng.uniform(-1, 1, (count, np.count_nonzero(varying)))
    steps[:, 1:] *= np.cumprod(1 - np.abs(steps[:, :-1]), axis=1)
    points = np.zeros((count, len(varying)))
    points[:, varying] = task.rng.permuted(steps, axis=1)
    return points
