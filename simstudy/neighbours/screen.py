"""Bounds on distances, in single precision, that leave few rows to be measured exactly.

The screen works in half squared distances, |q|²/2 + |r|²/2 - q.r. A reference's *bound* leaves out the query's
own term. With that term it is at most the true value, and at least the true value less the `margin`.
"""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import (
    WIDTH,
    aligned,
    load,
    load_spread,
    multiply_add,
    smaller,
    spread,
    store,
    transpose,
)

BLOCK = 2 * WIDTH  # references handled at once
_TILE = 4  # queries multiplied at once
BATCH = 64  # queries that go through the leaves together
TINY = 1e-30  # covers underflow
_FAR = 1e15  # a query is brought in to here, where all references look alike and nothing overflows
SCALE, _CENTRE, GAIN, _LOW, _HIGH = range(5)  # the rows of a survey


class Screen(NamedTuple):
    references: Singles  # [block, column, reference]
    norms: Singles
    queries: Singles  # likewise, for one batch, and negated
    query_norms: Singles
    query_rows: Singles  # the same as [query, column]
    bounds: Singles  # [query of a group, reference of a leaf]
    least: Singles  # [query of a group, lane]

    @classmethod
    def for_size(cls, references: int, queries: int, p: int, leaf: int) -> "Screen":
        n, batch, spill = whole_blocks(references), min(BATCH, whole_blocks(queries + 1)), WIDTH * BLOCK
        sizes = n * p + spill, n, batch * p + spill, batch, batch * p + BLOCK, WIDTH * leaf, WIDTH * WIDTH
        room, end = aligned(sum(sizes)), 0
        screen = cls(*[room[end : (end := end + size)] for size in sizes])
        screen.query_rows.fill(0)  # rows that only pad a block must be finite
        return screen


def whole_blocks(rows: int) -> int:
    return -(-rows // BLOCK) * BLOCK


@inline
def rounding(p: int) -> float:
    """Rounding moves a bound by at most three quarters of this share of the two norms."""
    return (p + 8) * 2.0**-22


@inline
def margin(bound: float, norm: float, largest_norm: float, p: int) -> float:
    """For a query of this norm, and references with at most this bound, which cannot lie far beyond it."""
    error = rounding(p)
    return 2 * error * (norm + min(largest_norm, 6 * norm + 2.5 * bound)) + TINY if error < 0.05 else np.inf


@helper
def survey(
    X: Floats, rows: Rows, Q: Floats, asked: Rows, screened: Flags, by_range: bool, columns: Floats
) -> tuple[bool, float]:
    """Fill in the columns' scales, and the centres and gains that bring the references within [-1, 1].

    The gain is 0 unless a column is to be `screened` and is finite in every row. Return whether all are,
    and what the screen makes of a squared distance of 1.
    """
    scale, total, gain = columns[SCALE], columns[_CENTRE], columns[GAIN]
    low, high, p, last = columns[_LOW], columns[_HIGH], X.shape[1], len(rows) - 1
    for j in range(p):
        low[j], high[j], total[j] = np.inf, -np.inf, 0.0
    for i in range(0, len(rows), 2):
        one, other = X[rows[i]], X[rows[min(i + 1, last)]]
        for j in range(p):
            a, b = one[j], other[j]
            # Adding zero keeps the stores from being masked, which is slow.
            low[j], high[j] = min(low[j], min(a, b)) + 0.0, max(high[j], max(a, b)) + 0.0
            total[j] += a + b
    for j in range(p if by_range else 0):
        if not math.isfinite(total[j]):
            low[j], high[j] = np.inf, -np.inf
            for row in rows:
                if math.isfinite(X[row, j]):
                    low[j], high[j] = min(low[j], X[row, j]), max(high[j], X[row, j])
    for row in asked:
        for j in range(p):
            total[j] += Q[row, j] * 0.0  # NaN unless it is finite
    plain, widest, share = True, 1.0 if by_range else 1e-100, 1 / (len(rows) + len(rows) % 2)
    for j in range(p):
        span = high[j] - low[j]
        scale[j] = 1.0 if not by_range else span if span > 0 else np.inf
        usable = screened[j] & math.isfinite(total[j]) & (span < 1e100) & (scale[j] > 1e-100)
        gain[j], total[j] = 1 / scale[j] if usable else 0.0, total[j] * share
        plain &= usable
    for j in range(0 if by_range else p):
        widest = max(widest, high[j] - low[j] if gain[j] else 0.0)
    for j in range(0 if by_range else p):
        gain[j] /= widest
    return plain, 0.5 / widest / widest


@helper
def pack(
    X: Floats,
    rows: Rows,
    order: Rows,
    sign: float,
    columns: Floats,
    by_row: Singles,
    blocks: Singles,
    norms: Singles,
) -> None:
    """Write rows as blocks, and their norms. `by_row` keeps the queries, and is only passed through otherwise."""
    centre, gain, p = columns[_CENTRE], columns[GAIN], X.shape[1]
    for first in range(0, len(order), BLOCK):
        start, count = first * p if sign < 0 else 0, min(BLOCK, len(order) - first)
        for i in range(count):
            row, packed = X[rows[order[first + i]]], by_row[start + i * p :]
            for j in range(p):
                z = (row[j] - centre[j]) * gain[j] * sign
                packed[j] = z if abs(z) < _FAR else _FAR if gain[j] else 0.0
        # The last square spills into the next block, which is written later.
        for half in range(0, BLOCK, WIDTH):
            for j in range(0, p, WIDTH):
                transpose(by_row, start + half * p + j, p, blocks, first * p + j * BLOCK + half, BLOCK)
        a = b = spread(0.0)
        for at in range(first * p, (first + BLOCK) * p, BLOCK):
            x, y = load(blocks, at), load(blocks, at + WIDTH)
            a, b = multiply_add(x, x, a), multiply_add(y, y, b)
        store(norms, first, a * spread(0.5 - 0.5 * rounding(p)))
        store(norms, first + WIDTH, b * spread(0.5 - 0.5 * rounding(p)))
        for i in range(count, BLOCK):
            norms[first + i] = np.inf


@inline
def bound_leaf(group: Integers, first: int, size: int, p: int, screen: Screen) -> None:
    """Fill `bounds` and `least` for up to WIDTH queries and `size` references, whole blocks from `first` on."""
    references, queries, last = screen.references, screen.query_rows, len(group) - 1
    for t in range(0, len(group), _TILE):
        q0, q1 = group[t] * p, group[min(t + 1, last)] * p
        q2, q3 = group[min(t + 2, last)] * p, group[min(t + 3, last)] * p
        least0 = least1 = least2 = least3 = spread(np.inf)
        for i in range(0, size, BLOCK):
            a0 = a1 = a2 = a3 = load(screen.norms, first + i)
            b0 = b1 = b2 = b3 = load(screen.norms, first + i + WIDTH)
            for j in range(p):
                at = (first + i) * p + j * BLOCK
                a, b = load(references, at), load(references, at + WIDTH)
                q = load_spread(queries, q0 + j)
                a0, b0 = multiply_add(q, a, a0), multiply_add(q, b, b0)
                q = load_spread(queries, q1 + j)
                a1, b1 = multiply_add(q, a, a1), multiply_add(q, b, b1)
                q = load_spread(queries, q2 + j)
                a2, b2 = multiply_add(q, a, a2), multiply_add(q, b, b2)
                q = load_spread(queries, q3 + j)
                a3, b3 = multiply_add(q, a, a3), multiply_add(q, b, b3)
            least0 = _keep(screen.bounds, t * size + i, a0, b0, least0)
            least1 = _keep(screen.bounds, (t + 1) * size + i, a1, b1, least1)
            least2 = _keep(screen.bounds, (t + 2) * size + i, a2, b2, least2)
            least3 = _keep(screen.bounds, (t + 3) * size + i, a3, b3, least3)
        store(screen.least, t * WIDTH, least0)
        store(screen.least, (t + 1) * WIDTH, least1)
        store(screen.least, (t + 2) * WIDTH, least2)
        store(screen.least, (t + 3) * WIDTH, least3)


@inline
def _keep(bounds: Singles, at: int, a: Singles, b: Singles, least: Singles) -> Singles:
    store(bounds, at, a)
    store(bounds, at + WIDTH, b)
    return smaller(smaller(a, b), least)
