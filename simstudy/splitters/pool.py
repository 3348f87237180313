"""The unassigned rows of one class, with a search for the nearest that stays quick as they leave."""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import helper, inline
from simstudy.neighbours.leaves import Leaves, arrange
from simstudy.neighbours.shortlists import insert
from simstudy.neighbours.squares import squares_to


class Pool(NamedTuple):
    """Members count from 0 and lie in leaves. A leaf's last takes the spot of one that leaves, so scans shrink."""

    leaves: Leaves  # its `order` holds the member in each spot
    spots: Integers  # of each member
    values: Floats  # [leaf, column, spot in it]
    sizes: Integers  # of the leaves
    boxes: Floats  # [low or high, column, leaf]
    gaps: Floats  # from the query to each box, squared
    factor: Flags
    awkward: Flags  # factors, and columns with missing values
    query: Floats
    sums: Floats  # for one leaf: the squared distances, and the columns that could not be compared
    nearest: Integers  # members
    distances: Floats

    @classmethod
    def for_size(cls, size: int, factor: Flags, awkward: Flags, k: int) -> "Pool":
        leaves, p = Leaves.for_size(size, size, len(factor), k, cached=1 << 18), len(factor)
        count = len(leaves.cuts)
        return cls(
            leaves,
            np.empty(size, np.int64),
            np.empty((count, p, leaves.size)),
            np.empty(count, np.int64),
            np.empty((2, leaves.width, count)),
            np.empty(count),
            factor,
            awkward,
            np.empty(p),
            np.empty((2, leaves.size)),
            np.empty(k, np.int64),
            np.empty(k),
        )


@helper
def fill(pool: Pool, X: Floats, rows: Rows, gains: Floats) -> int:
    """Make these rows the members, and return the number of leaves."""
    leaves, low, high = pool.leaves, pool.boxes[0], pool.boxes[1]
    for j in range(len(gains)):
        pool.query[j] = 0.0 if pool.awkward[j] else gains[j]
    count = arrange(X, rows, pool.query, leaves)
    for leaf in range(count):
        first = leaf * leaves.size
        pool.sizes[leaf] = max(0, min(leaves.size, len(rows) - first))
        for j in range(leaves.width):
            low[j, leaf], high[j, leaf] = np.inf, -np.inf
        for spot in range(first, first + pool.sizes[leaf]):
            pool.spots[leaves.order[spot]], row = spot, X[rows[leaves.order[spot]]]
            for j in range(len(row)):
                pool.values[leaf, j, spot - first] = row[j]
            for j in range(leaves.width):
                low[j, leaf], high[j, leaf] = min(low[j, leaf], row[j]), max(high[j, leaf], row[j])
    return count


@inline
def remove(pool: Pool, member: int) -> int:
    """The row that leaves becomes the query. Return its leaf."""
    spot, order = pool.spots[member], pool.leaves.order
    leaf, at = divmod(spot, pool.leaves.size)
    pool.sizes[leaf] -= 1
    values, last = pool.values[leaf], pool.sizes[leaf]
    moved = order[spot - at + last]
    order[spot], pool.spots[moved] = moved, spot
    for j in range(len(pool.query)):
        pool.query[j], values[j, at] = values[j, at], values[j, last]
    return int(leaf)


@helper
def find_nearest(pool: Pool, home: int, leaves: int, gains: Floats, count: int) -> None:
    """Put the `count` members nearest to the query in `nearest`. Of equally near ones the earlier comes first."""
    nearest, distances, sums = pool.nearest[:count], pool.distances, pool.sums[0]
    _measure_gaps(pool, leaves, gains)
    held, radius, as_given = 0, np.inf, True
    for j in range(len(gains)):
        as_given &= (gains[j] == 1) & (not pool.awkward[j])
    for step in range(leaves):
        leaf = home ^ step  # nearby leaves have nearby numbers
        if pool.gaps[leaf] > radius or not pool.sizes[leaf]:
            continue
        first = leaf * pool.leaves.size
        if as_given:
            squares_to(pool.query, pool.values[leaf], 0, sums[: pool.sizes[leaf]])
        else:
            _measure(pool, leaf, pool.sizes[leaf], gains)
        for i in range(pool.sizes[leaf]):
            if sums[i] <= radius:
                held = insert(nearest, distances, held, pool.leaves.order[first + i], sums[i])
                radius = distances[count - 1] if held == count else np.inf


@inline
def _measure_gaps(pool: Pool, leaves: int, gains: Floats) -> None:
    """Rounding keeps order, so no gap exceeds the distance to a row in its box."""
    gaps = pool.gaps[:leaves]
    for leaf in range(leaves):
        gaps[leaf] = 0.0
    for j in range(pool.leaves.width):
        low, high, query, gain = pool.boxes[0, j], pool.boxes[1, j], pool.query[j], gains[j]
        for leaf in range(0 if pool.awkward[j] else leaves):
            z = max(low[leaf] - query, query - high[leaf], 0.0) * gain
            gaps[leaf] += z * z


@inline
def _measure(pool: Pool, leaf: int, size: int, gains: Floats) -> None:
    """Fill `sums` with the squared distances from the query to the `size` members of a leaf."""
    sums, lacking, p = pool.sums[0][:size], pool.sums[1][:size], len(gains)
    for i in range(size):
        sums[i] = lacking[i] = 0.0
    plain = True
    for j in range(p):
        values, query, gain = pool.values[leaf, j], pool.query[j], gains[j]
        if pool.awkward[j]:
            plain, factor = False, pool.factor[j]
            for i in range(size):
                z = (values[i] - query) * gain
                known = math.isfinite(z)
                sums[i] += (min(z * z, 1.0) if factor else z * z) if known else 0.0
                lacking[i] += 0.0 if known else 1.0
        elif gain:  # 0 times a difference that overflows would be NaN, which is never nearest
            for i in range(size):
                z = (values[i] - query) * gain
                sums[i] += z * z
    for i in range(0 if plain else size):
        if lacking[i]:
            sums[i] = sums[i] * p / (p - lacking[i]) if lacking[i] < p else np.inf
