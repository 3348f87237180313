"""Rows sorted into compact leaves, so that with few columns a query skips nearly all of them."""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH, aligned, larger, load, load_spread, multiply_add, spread, store
from simstudy.core.sorting import SortSpace, sort_with_rows
from simstudy.neighbours.screen import BLOCK, TILE, Screen, coordinate, rounding

FEW_COLUMNS = 16  # with more, every leaf is near every query


def leaf_size(references: int, p: int, k: int) -> int:
    """Small leaves skip more, and large ones are quicker to go through."""
    size = max(128 if p <= 6 else 512 if p <= FEW_COLUMNS else 2048, 32 * k, 2 * math.isqrt(references))
    return -(-(references if references < 4 * size else size) // BLOCK) * BLOCK or BLOCK


class Leaves(NamedTuple):
    size: int
    order: Rows  # the references' positions, leaf by leaf
    query_order: Rows
    boxes: Singles  # [WIDTH leaves, column, low or high, leaf]
    gaps: Singles  # [query, leaf]: like the screen's bounds, for anything in the leaf's box
    values: Floats
    pending: Integers
    sort_space: SortSpace

    @classmethod
    def for_size(cls, references: int, queries: int, p: int, size: int) -> "Leaves":
        padded, sortable = (
            (references // size // WIDTH + 1) * WIDTH,
            max(references, queries) * (references > size),
        )
        return cls(
            size,
            np.empty(references, np.uint32),
            np.empty(queries, np.uint32),
            aligned(2 * padded * min(p, FEW_COLUMNS)),
            aligned(TILE * padded),
            np.empty(sortable),
            np.empty(128, np.int64),
            SortSpace.for_size(sortable),
        )


@helper
def arrange(
    X: Floats, rows: Rows, order: Rows, size: int, width: int, screen: Screen, leaves: Leaves
) -> None:
    """Halve the rows along their widest column until at most `size` are together. No width, no halving."""
    for i in range(len(order)):
        order[i] = i
    pending, top = leaves.pending, 2 if width else 0
    pending[0], pending[1] = 0, len(order)
    while top:
        top -= 2
        first, last = pending[top], pending[top + 1]
        if last - first <= size:
            continue
        run, column, widest = order[first:last], 0, -1.0
        for j in range(width):
            spreads, step = 0.0, 1 + len(run) // 64
            for i in range(step, len(run), step):
                spreads += abs(
                    coordinate(X[rows[run[i]]], j, screen) - coordinate(X[rows[run[i // 2]]], j, screen)
                )
            if spreads > widest:
                column, widest = screen.columns[j], spreads
        for i in range(len(run)):
            leaves.values[i] = X[rows[run[i]], column]
        sort_with_rows(leaves.values[: len(run)], run, leaves.sort_space)
        middle = first + (len(run) + size - 1) // size // 2 * size
        pending[top + 1], pending[top + 2], pending[top + 3] = middle, middle, last
        top += 4


@inline
def measure_boxes(references: int, width: int, screen: Screen, leaves: Leaves) -> None:
    for leaf in range(-(-references // leaves.size)):
        for j in range(width):
            low, high = np.inf, -np.inf
            for i in range(leaf * leaves.size, min((leaf + 1) * leaves.size, references)):
                z = screen.references[(i // BLOCK * width + j) * BLOCK + i % BLOCK]
                low, high = min(low, z), max(high, z)
            at = (leaf // WIDTH * width + j) * 2 * WIDTH + leaf % WIDTH
            leaves.boxes[at], leaves.boxes[at + WIDTH] = low, high


@inline
def measure_gaps(count: int, width: int, screen: Screen, leaves: Leaves) -> int:
    """Bound the packed queries' distances to each of `count` leaves. Return the nearest to the first query."""
    padded, zero = len(leaves.gaps) // TILE, spread(0.0)
    for t in range(TILE):
        for first in range(0, count, WIDTH):
            total = zero
            for j in range(width):
                at, q = (
                    (first // WIDTH * width + j) * 2 * WIDTH,
                    load_spread(screen.queries, j * TILE + t) * spread(-0.5),
                )
                gap = larger(larger(load(leaves.boxes, at) - q, q - load(leaves.boxes, at + WIDTH)), zero)
                total = multiply_add(gap, gap, total)
            store(
                leaves.gaps,
                t * padded + first,
                total * spread(1 - 2 * rounding(width)) - spread(screen.query_norms[t]),
            )
    nearest = 0
    for leaf in range(count):
        nearest = leaf if leaves.gaps[leaf] < leaves.gaps[nearest] else nearest
    return nearest
