"""Exact nearest neighbours. A fast screen rules most rows out, and the rest are measured in double precision."""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows, Singles
from simstudy.core.jit import inline, kernel
from simstudy.core.lanes import WIDTH, load, lowest_bit, not_below, spread
from simstudy.core.parts import Parts
from simstudy.neighbours.leaves import FEW_COLUMNS, Leaves, arrange, leaf_size, measure_boxes, measure_gaps
from simstudy.neighbours.screen import (
    BLOCK,
    TILE,
    Screen,
    bound_blocks,
    limit_on_bounds,
    pack_queries,
    pack_references,
    reach,
    slots_within,
    survey,
)

# How a column adds to a squared distance. A factor adds 1 where the levels differ; DMwR has that inverted.
NUMERIC, FACTOR, INVERTED_FACTOR = 0, 1, 2
_WORTH_SORTING = 500  # queries


class Neighbours(NamedTuple):
    """For each query, nearest first. Where there are fewer than k rows, -1 and infinity fill the rest."""

    positions: Integers  # among the references of the query's part
    squared_distances: Floats


def nearest(
    X: Floats,
    k: int,
    queries: Floats | None = None,
    *,
    kinds: Integers | None = None,
    by_range: bool = False,
    skip_self: bool = True,
) -> Neighbours:
    """The `k` rows of `X` nearest to each query, or to each row of `X`. See `nearest_in_parts`."""
    X = np.require(X, np.float64, ["C", "W"])
    asked = (
        None if queries is None else (np.require(queries, np.float64, ["C", "W"]), Parts.runs([len(queries)]))
    )
    return nearest_in_parts(
        X, Parts.runs([len(X)]), k, asked, kinds=kinds, by_range=by_range, skip_self=skip_self
    )


def nearest_in_parts(
    X: Floats,
    references: Parts,
    k: int,
    queries: tuple[Floats, Parts] | None = None,
    *,
    kinds: Integers | None = None,
    by_range: bool = False,
    skip_self: bool = True,
) -> Neighbours:
    """Search each part of `references` for the same part of `queries`, by Euclidean distance.

    Without queries the references are the queries, and `skip_self` keeps each out of its own list.
    `by_range` divides each difference by the column's range among the part's references; a constant column
    then adds nothing. Squares are summed left to right, as in R. Two rows are compared on the columns that
    both have, scaled up to the full number of columns.
    """
    Q, asked = queries or (X, references)
    p, most = X.shape[1], int(references.sizes.max())
    kinds, leaf = np.zeros(p, np.int64) if kinds is None else kinds, leaf_size(most, p, k)
    found = Neighbours(np.full((len(asked.rows), k), -1), np.full((len(asked.rows), k), np.inf))
    _search(
        (X, references.rows, references.starts),
        (Q, asked.rows, asked.starts),
        _Metric(
            kinds,
            kinds == NUMERIC,
            by_range,
            skip_self and queries is None,
            np.empty((4, p)),
            np.empty((2, TILE)),
        ),
        Screen.for_size(most, p, leaf, k),
        Leaves.for_size(most, int(asked.sizes.max()), p, leaf),
        found,
    )
    return found


class _Metric(NamedTuple):
    kinds: Integers
    numeric: Flags
    by_range: bool
    skip_self: bool
    space: Floats  # its first row holds the columns' scales
    tile: Floats  # for each query of a tile, the squared radius still of interest and the limit on bounds


@kernel
def _search(
    references: tuple[Floats, Rows, Integers],
    queries: tuple[Floats, Rows, Integers],
    metric: _Metric,
    screen: Screen,
    leaves: Leaves,
    found: Neighbours,
) -> None:
    (X, all_rows, starts), (Q, all_asked, asked_starts) = references, queries
    k, radii, limits = found.positions.shape[1], metric.tile[0], metric.tile[1]
    for part in range(len(starts) - 1):
        rows, asked = (
            all_rows[starts[part] : starts[part + 1]],
            all_asked[asked_starts[part] : asked_starts[part + 1]],
        )
        if len(rows) == 0 or k == 0:
            continue
        width, unit = survey(X, rows, Q, asked, metric.numeric, metric.by_range, metric.space, screen)
        plain, n_leaves = width == X.shape[1], -(-len(rows) // leaves.size)
        boxed = width if n_leaves > 1 and width <= FEW_COLUMNS and len(asked) >= _WORTH_SORTING else 0
        order, query_order = leaves.order[: len(rows)], leaves.query_order[: len(asked)]
        arrange(X, rows, order, leaves.size, boxed, screen, leaves)
        arrange(Q, asked, query_order, leaves.size // 8, boxed, screen, leaves)
        pack_references(X, rows, order, width, screen)
        measure_boxes(len(rows), boxed, screen, leaves)
        for start in range(0, len(asked), TILE):
            tile = query_order[start : start + TILE]
            pack_queries(Q, asked, tile, width, screen)
            home = measure_gaps(n_leaves, boxed, screen, leaves) if boxed else 0
            for step in range(n_leaves):
                leaf = home ^ step if home ^ step < n_leaves else step  # nearby leaves have nearby numbers
                if (
                    step
                    and boxed
                    and _all_beyond(leaves.gaps[leaf :: len(leaves.gaps) // TILE], limits[: len(tile)])
                ):
                    continue
                members = order[leaf * leaves.size : (leaf + 1) * leaves.size]
                blocks = -(-len(members) // BLOCK)
                bound_blocks(leaf * leaves.size // BLOCK, blocks, width, screen)
                for t in range(len(tile)):
                    if step == 0:
                        # The screen sees only some columns of other tables, so it cannot bound them from above.
                        radii[t] = reach(screen, t, k + metric.skip_self, width) if plain else np.inf
                        limits[t] = limit_on_bounds(screen, t, radii[t], width)
                    elif slots_within(screen, t, limits[t]) == 0:
                        continue
                    at = asked_starts[part] + tile[t]
                    positions, distances, query = (
                        found.positions[at],
                        found.squared_distances[at],
                        Q[asked[tile[t]]],
                    )
                    for first in range(0, blocks * BLOCK, BLOCK):
                        limit, at = spread(limits[t]), t * blocks * BLOCK + first
                        bits = not_below(limit, load(screen.bounds, at))
                        bits |= not_below(limit, load(screen.bounds, at + WIDTH)) << WIDTH
                        while bits:
                            i = first + lowest_bit(bits)
                            bits &= bits - 1
                            if i < len(members) and not (metric.skip_self and members[i] == tile[t]):
                                row = X[rows[members[i]]]
                                distance = _squared_distance(query, row, metric.space[0], metric.kinds, plain)
                                _insert(positions, distances, members[i], distance)
                                radii[t] = min(radii[t], distances[k - 1] * unit * unit)
                                limits[t] = limit_on_bounds(screen, t, radii[t], width)


@inline
def _all_beyond(gaps: Singles, limits: Floats) -> bool:
    beyond = True
    for t in range(len(limits)):
        beyond &= gaps[t] > limits[t]
    return beyond


@inline
def _squared_distance(a: Floats, b: Floats, scale: Floats, kinds: Integers, plain: bool) -> float:
    total, shared = 0.0, len(a)
    for j in range(len(a)):
        z = (b[j] - a[j]) / scale[j]
        if not plain:
            if not (math.isfinite(a[j]) and math.isfinite(b[j])):
                z, shared = 0.0, shared - 1
            elif kinds[j] != NUMERIC:
                z = 1.0 if (a[j] == b[j]) == (kinds[j] == INVERTED_FACTOR) else 0.0
        total += z * z
    if shared == len(a):
        return total
    return total * len(a) / shared if shared else np.inf


@inline
def _insert(positions: Integers, distances: Floats, position: int, distance: float) -> None:
    """Keep the list in order of distance, and then of position. An empty place comes last."""
    at = len(positions)
    while at > 0 and (
        distance < distances[at - 1]
        or (distance == distances[at - 1] and not 0 <= positions[at - 1] < position)
    ):
        if at < len(positions):
            positions[at], distances[at] = positions[at - 1], distances[at - 1]
        at -= 1
    if at < len(positions):
        positions[at], distances[at] = position, distance
