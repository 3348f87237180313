"""Lower bounds on squared distances, in single precision, that leave few rows to be measured exactly."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import (
    WIDTH,
    count_bits,
    load,
    load_spread,
    multiply_add,
    not_below,
    smaller,
    spread,
    store,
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
    bounds: Singles  # [query, reference], without the query's own norm
    minima: Singles  # [query, position in a block]: the least bound over all blocks

    @classmethod
    def for_size(cls, references: int, p: int) -> "Screen":
        padded = references + BLOCK
        singles = [np.empty(size, np.float32) for size in (padded * p, padded, TILE * p)]
        bounds, minima = np.empty(TILE * padded, np.float32), np.empty(TILE * BLOCK, np.float32)
        return cls(np.empty(p, np.int64), np.empty(p), np.empty(p), *singles, np.empty(TILE), bounds, minima)  # type: ignore[call-arg, arg-type]


@inline
def rounding(width: int) -> float:
    """Bounds the rounding error of a squared distance, as a share of the two squared norms."""
    return (width + 8) * 2.0**-22


@helper
def pack_references(X: Floats, rows: Rows, width: int, screen: Screen) -> None:
    for i in range(-(-len(rows) // BLOCK) * BLOCK):
        packed = screen.references[i // BLOCK * BLOCK * width + i % BLOCK :]
        row = X[rows[min(i, len(rows) - 1)]]
        norm = 0.0
        for j in range(width):
            z = (row[screen.columns[j]] - screen.centre[j]) * screen.gain[j]
            packed[j * BLOCK] = z
            norm += z * z
        screen.norms[i] = norm * (1 - rounding(width)) if i < len(rows) else np.inf


@helper
def bound_tile(Q: Floats, rows: Rows, blocks: int, width: int, screen: Screen) -> None:
    """Fill `bounds` and `minima` for the first TILE of `rows`, as |r|^2 - 2 q.r."""
    references, queries, bounds, minima = screen.references, screen.queries, screen.bounds, screen.minima
    for t in range(TILE):
        row = Q[rows[min(t, len(rows) - 1)]]
        norm = 0.0
        for j in range(width):
            z = (row[screen.columns[j]] - screen.centre[j]) * screen.gain[j]
            queries[j * TILE + t] = -2 * z
            norm += z * z
        screen.query_norms[t] = norm
    for at in range(0, TILE * BLOCK, WIDTH):
        store(minima, at, spread(np.inf))
    for block in range(blocks):
        a0 = a1 = a2 = a3 = load(screen.norms, block * BLOCK)
        b0 = b1 = b2 = b3 = load(screen.norms, block * BLOCK + WIDTH)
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
        _keep(bounds, minima, block, blocks, 0, a0, b0)
        _keep(bounds, minima, block, blocks, 1, a1, b1)
        _keep(bounds, minima, block, blocks, 2, a2, b2)
        _keep(bounds, minima, block, blocks, 3, a3, b3)


@inline
def _keep(bounds: Singles, minima: Singles, block: int, blocks: int, t: int, a: Singles, b: Singles) -> None:
    store(bounds, (t * blocks + block) * BLOCK, a)
    store(bounds, (t * blocks + block) * BLOCK + WIDTH, b)
    store(minima, t * BLOCK, smaller(a, load(minima, t * BLOCK)))
    store(minima, t * BLOCK + WIDTH, smaller(b, load(minima, t * BLOCK + WIDTH)))


@inline
def reach(screen: Screen, t: int, count: int, width: int) -> float:
    """A squared distance from query `t` within which lie at least `count` references."""
    a, b = load(screen.minima, t * BLOCK), load(screen.minima, t * BLOCK + WIDTH)
    bound = np.inf
    for at in range(t * BLOCK, (t + 1) * BLOCK):
        x = load_spread(screen.minima, at)
        enough = count_bits(not_below(x, a)) + count_bits(not_below(x, b)) >= count
        bound = min(bound, screen.minima[at] if enough else np.inf)
    error = rounding(width)
    if error > 0.1 or screen.query_norms[t] > 1e30:
        return np.inf
    return float(bound + screen.query_norms[t] * (1 + 6 * error)) / (1 - 4 * error)
