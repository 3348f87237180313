"""Lower bounds on squared distances, in single precision, that leave few rows to be measured exactly."""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import (
    WIDTH,
    aligned,
    count_bits,
    larger,
    largest,
    load,
    load_spread,
    multiply_add,
    not_below,
    smaller,
    spread,
    store,
    zero_unless_at_least,
)

BLOCK = 2 * WIDTH  # references handled at once
TILE = 4  # queries handled at once


class Screen(NamedTuple):
    columns: Integers  # those that the screen may use: numeric, and finite in every row
    centre: Floats
    gain: Floats  # brings the references within [-1, 1], far from overflow
    references: Singles  # [block, column, reference]
    norms: Singles
    queries: Singles  # [column, query], times -2
    query_norms: Floats
    bounds: Singles  # [query, reference of one leaf], without the query's own norm
    minima: Singles  # [query, slot]: the references take the slots in turn, and each keeps its least bound

    @classmethod
    def for_size(cls, references: int, p: int, leaf: int, k: int) -> "Screen":
        return cls(
            columns=np.empty(p, np.int64),
            centre=np.empty(p),
            gain=np.empty(p),
            references=aligned((references + BLOCK) * p),
            norms=aligned(references + BLOCK),
            queries=aligned(TILE * p),
            query_norms=np.empty(TILE),
            bounds=aligned(TILE * leaf),
            minima=aligned(TILE * BLOCK * (1 + k // 6)),
        )


@inline
def rounding(width: int) -> float:
    """Bounds the rounding error of a squared distance, as a share of the two squared norms."""
    return (width + 8) * 2.0**-22


@helper
def survey(
    X: Floats,
    rows: Rows,
    Q: Floats,
    asked: Rows,
    numeric: Flags,
    by_range: bool,
    space: Floats,
    screen: Screen,
) -> tuple[int, float]:
    """Put the columns' scales in `space[0]`. Return how many the screen can use, and its unit of length."""
    scale, low, high, total = space[0], space[1], space[2], space[3]
    p = len(numeric)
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
        if numeric[j] and math.isfinite(total[j]) and span < 1e150 and (span > 1e-150 or not by_range):
            screen.columns[width], screen.centre[width] = j, total[j] / len(rows)
            widest = max(widest, span / scale[j])
            width += 1
    for j in range(width):
        screen.gain[j] = 1 / widest / scale[screen.columns[j]]
    return width, 1 / widest


@inline
def coordinate(row: Floats, j: int, screen: Screen) -> float:
    return float((row[screen.columns[j]] - screen.centre[j]) * screen.gain[j])


@inline
def pack_references(X: Floats, rows: Rows, order: Rows, width: int, screen: Screen) -> None:
    for i in range(-(-len(order) // BLOCK) * BLOCK):
        packed = screen.references[i // BLOCK * BLOCK * width + i % BLOCK :]
        row = X[rows[order[min(i, len(order) - 1)]]]
        norm = 0.0
        for j in range(width):
            z = packed[j * BLOCK] = coordinate(row, j, screen)
            norm += z * z
        screen.norms[i] = norm * (1 - rounding(width)) if i < len(order) else np.inf


@inline
def pack_queries(Q: Floats, rows: Rows, order: Rows, width: int, screen: Screen) -> None:
    """The first TILE of `order`; the last one fills any places left."""
    for t in range(TILE):
        row = Q[rows[order[min(t, len(order) - 1)]]]
        norm = 0.0
        for j in range(width):
            z = coordinate(row, j, screen)
            screen.queries[j * TILE + t] = -2 * z
            norm += z * z
        screen.query_norms[t] = norm


@helper
def bound_blocks(first: int, blocks: int, width: int, screen: Screen) -> None:
    """Fill `bounds` and `minima` with |r|^2 - 2 q.r, for the packed queries and these blocks of references."""
    references, norms = screen.references[first * BLOCK * width :], screen.norms[first * BLOCK :]
    queries, slots, slot = screen.queries, len(screen.minima) // TILE, 0
    for at in range(0, TILE * slots, WIDTH):
        store(screen.minima, at, spread(np.inf))
    for block in range(blocks):
        a0 = a1 = a2 = a3 = load(norms, block * BLOCK)
        b0 = b1 = b2 = b3 = load(norms, block * BLOCK + WIDTH)
        for j in range(width):
            at = (block * width + j) * BLOCK
            a, b = load(references, at), load(references, at + WIDTH)
            q = load_spread(queries, j * TILE)
            a0, b0 = multiply_add(q, a, a0), multiply_add(q, b, b0)
            q = load_spread(queries, j * TILE + 1)
            a1, b1 = multiply_add(q, a, a1), multiply_add(q, b, b1)
            q = load_spread(queries, j * TILE + 2)
            a2, b2 = multiply_add(q, a, a2), multiply_add(q, b, b2)
            q = load_spread(queries, j * TILE + 3)
            a3, b3 = multiply_add(q, a, a3), multiply_add(q, b, b3)
        _keep(screen, block * BLOCK, slot, a0, b0)
        _keep(screen, (blocks + block) * BLOCK, slots + slot, a1, b1)
        _keep(screen, (2 * blocks + block) * BLOCK, 2 * slots + slot, a2, b2)
        _keep(screen, (3 * blocks + block) * BLOCK, 3 * slots + slot, a3, b3)
        slot = slot + BLOCK if slot + BLOCK < slots else 0


@inline
def _keep(screen: Screen, at: int, slot: int, a: Singles, b: Singles) -> None:
    store(screen.bounds, at, a)
    store(screen.bounds, at + WIDTH, b)
    store(screen.minima, slot, smaller(a, load(screen.minima, slot)))
    store(screen.minima, slot + WIDTH, smaller(b, load(screen.minima, slot + WIDTH)))


@inline
def slots_within(screen: Screen, t: int, limit: float) -> int:
    """How many of query `t`'s slots have a reference whose bound is at most `limit`."""
    slots, count = len(screen.minima) // TILE, 0
    for at in range(t * slots, (t + 1) * slots, WIDTH):
        count += count_bits(not_below(spread(limit), load(screen.minima, at)))
    return count


@inline
def reach(screen: Screen, t: int, count: int, width: int) -> float:
    """A squared distance from query `t` within which lie at least `count` of the references just bounded."""
    slots, error, norm = len(screen.minima) // TILE, rounding(width), screen.query_norms[t]
    farthest = spread(0.0)
    for at in range(t * slots, (t + 1) * slots, WIDTH):
        distance = load(screen.minima, at) + spread(norm)
        farthest = larger(zero_unless_at_least(distance, spread(1e38), distance), farthest)
    low, high = -norm, largest(farthest) * (1 + error) - norm * (1 - error)
    if error > 0.1 or slots_within(screen, t, high) < count:
        return np.inf
    for _ in range(6 if count < BLOCK else 10):
        middle = (low + high) / 2
        enough = slots_within(screen, t, middle) >= count
        low, high = low if enough else middle, middle if enough else high
    return float(high + norm * (1 + 8 * error)) / (1 - 5 * error)


@inline
def limit_on_bounds(screen: Screen, t: int, radius: float, width: int) -> float:
    """No reference within this squared distance of query `t` has a larger bound."""
    norm = screen.query_norms[t]
    return (
        float(radius * (1 + rounding(width)) - norm * (1 - rounding(width)) + 1e-30)
        if norm < 1e30
        else np.inf
    )
