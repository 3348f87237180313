"""Exact nearest neighbours. A fast screen rules most rows out, and the rest are measured in double precision."""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, inline, kernel
from simstudy.core.lanes import WIDTH, load, lowest_bit, not_below, spread
from simstudy.core.parts import Parts
from simstudy.neighbours.screen import BLOCK, TILE, Screen, bound_tile, pack_references, reach, rounding

# How a column adds to a squared distance. A factor adds 1 where the levels differ; DMwR has that inverted.
NUMERIC, FACTOR, INVERTED_FACTOR = 0, 1, 2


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
    p = X.shape[1]
    found = Neighbours(np.full((len(asked.rows), k), -1), np.full((len(asked.rows), k), np.inf))
    _search(
        (X, references.rows, references.starts),
        (Q, asked.rows, asked.starts),
        np.zeros(p, np.int64) if kinds is None else kinds,
        by_range,
        skip_self and queries is None,
        np.empty((4, p)),
        Screen.for_size(int(references.sizes.max()), p),
        found,
    )
    return found


@kernel
def _search(
    references: tuple[Floats, Rows, Integers],
    queries: tuple[Floats, Rows, Integers],
    kinds: Integers,
    by_range: bool,
    skip_self: bool,
    space: Floats,
    screen: Screen,
    found: Neighbours,
) -> None:
    (X, all_rows, starts), (Q, all_asked, asked_starts) = references, queries
    k, scale = found.positions.shape[1], space[0]
    for part in range(len(starts) - 1):
        rows = all_rows[starts[part] : starts[part + 1]]
        asked = all_asked[asked_starts[part] : asked_starts[part + 1]]
        if len(rows) == 0 or k == 0:
            continue
        width, unit = _survey(X, rows, Q, asked, kinds, by_range, space, screen)
        plain, blocks = width == len(kinds), -(-len(rows) // BLOCK)
        pack_references(X, rows, width, screen)
        for i in range(len(asked)):
            t, query = i % TILE, Q[asked[i]]
            if t == 0:
                bound_tile(Q, asked[i:], blocks, width, screen)
            positions = found.positions[asked_starts[part] + i]
            distances = found.squared_distances[asked_starts[part] + i]
            # The screen sees only some columns of other tables, so it bounds their distances from below alone.
            radius = reach(screen, t, k + 1 if skip_self else k, width) if plain else np.inf
            shift = 1e-30 - screen.query_norms[t] * (1 - rounding(width))
            limit = spread(radius + shift)
            held = 0
            for first in range(0, blocks * BLOCK, BLOCK):
                at = t * blocks * BLOCK + first
                bits = not_below(limit, load(screen.bounds, at))
                bits |= not_below(limit, load(screen.bounds, at + WIDTH)) << WIDTH
                while bits:
                    position = first + lowest_bit(bits)
                    bits &= bits - 1
                    if position >= len(rows) or (skip_self and position == i):
                        continue
                    distance = _squared_distance(query, X[rows[position]], scale, kinds, plain)
                    if held == k and not distance < distances[k - 1]:
                        continue
                    held = min(held + 1, k)
                    _insert(positions, distances, held - 1, position, distance)
                    if held == k:
                        limit = spread(min(radius, distances[k - 1] * unit * unit) + shift)


@helper
def _survey(
    X: Floats,
    rows: Rows,
    Q: Floats,
    asked: Rows,
    kinds: Integers,
    by_range: bool,
    space: Floats,
    screen: Screen,
) -> tuple[int, float]:
    """Set the columns' scales and the screen's columns. Return their number, and the screen's unit of length."""
    scale, low, high, total = space[0], space[1], space[2], space[3]
    p = len(kinds)
    for j in range(p):
        low[j], high[j], total[j] = np.inf, -np.inf, 0.0
    for row in rows:
        for j in range(p):
            x = X[row, j]
            total[j] += x
            low[j] = x if -np.inf < x < low[j] else low[j]
            high[j] = x if high[j] < x < np.inf else high[j]
    for row in asked:
        for j in range(p):
            total[j] += Q[row, j] * 0.0  # NaN unless it is finite
    width, widest = 0, 1e-150
    for j in range(p):
        span = high[j] - low[j]
        scale[j] = 1.0 if not by_range else span if span > 0 else np.inf
        if kinds[j] == NUMERIC and math.isfinite(total[j]) and math.isfinite(span):
            screen.columns[width], screen.centre[width] = j, total[j] / len(rows)
            widest = max(widest, span / scale[j])
            width += 1
    for j in range(width):
        screen.gain[j] = 1 / widest / scale[screen.columns[j]]
    return width, 1 / widest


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
def _insert(positions: Integers, distances: Floats, at: int, position: int, distance: float) -> None:
    while at > 0 and distance < distances[at - 1]:
        positions[at], distances[at] = positions[at - 1], distances[at - 1]
        at -= 1
    positions[at], distances[at] = position, distance
