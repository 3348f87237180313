"""Distances and directions that the samplers need besides a plain neighbour search."""

import math
from collections.abc import Iterator

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.jit import kernel
from simstudy.neighbours import nearest
from simstudy.neighbours.squares import CHUNK, squares_to

_DISTANCES_AT_ONCE = 1_000_000


def nearest_others(X: Floats, rows: Integers, k: int) -> Integers:
    """For these rows of X, the `k` nearest other rows, or all others if there are fewer."""
    k = min(k, len(X) - 1)
    found = nearest(X, k + 1, X[rows]).positions
    # A row may come after its duplicates, or not be listed at all.
    after_self = np.logical_or.accumulate(found[:, :k] == rows[:, None], axis=1)
    return np.where(after_self, found[:, 1:], found[:, :k])


def distances_to(X: Floats, k: int, queries: Floats | None = None) -> Floats:
    """From each query, or each row of X, to its `k` nearest rows of X, or to all if there are fewer."""
    return np.sqrt(nearest(X, min(k, len(X) - (queries is None)), queries, distances=True).squared_distances)


def distance_blocks(queries: Floats, X: Floats, *, cityblock: bool = False) -> Iterator[tuple[slice, Floats]]:
    """All distances, for a few queries at a time, so that memory stays small."""
    step, columns = max(1, _DISTANCES_AT_ONCE // len(X)), np.array(X.T, order="C")
    for first in range(0, len(queries), step):
        block = slice(first, first + step)
        if cityblock:
            from scipy.spatial.distance import cdist

            yield block, cdist(queries[block], X, "cityblock")
        else:
            distances = np.empty((len(queries[block]), len(X)))
            _euclidean(np.array(queries[block], order="C"), columns, distances)
            yield block, distances


@kernel
def _euclidean(queries: Floats, columns: Floats, distances: Floats) -> None:
    for first in range(0, columns.shape[1], CHUNK):
        for q in range(len(queries)):
            out = distances[q][first : first + CHUNK]
            squares_to(queries[q], columns, first, out)
            for i in range(len(out)):
                out[i] = math.sqrt(out[i])


def centre_of(X: Floats) -> Floats:
    """The mean row, exact in a constant column: a tree would split on the rounding error."""
    return X[0] + (X - X[0]).sum(axis=0) / len(X)  # type: ignore[no-any-return]


def principal_axis(X: Floats) -> Floats | None:
    """The unit direction of largest variance, or None if all rows are equal."""
    centred = X - centre_of(X)
    if (spread := np.abs(centred).max()) == 0:
        return None
    centred /= spread
    if len(X) > X.shape[1]:
        return np.linalg.eigh(centred.T @ centred)[1][:, -1]
    axis = np.linalg.eigh(centred @ centred.T)[1][:, -1] @ centred
    return axis / np.sqrt(axis @ axis)  # type: ignore[no-any-return]
