"""A k-d tree over the references, so that with few columns a query skips nearly all of its leaves.

Node 1 is the root, and node i has the children 2i and 2i + 1. The leaves fill the last level from the left.
"""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH, larger, load, load_spread, multiply_add, not_below, spread
from simstudy.core.scalars import lowest_bit
from simstudy.core.sorting import SortSpace, sort_with_rows
from simstudy.neighbours.screen import BATCH, BLOCK, Screen, rounding, whole_blocks

_FEW_COLUMNS = 16  # with more, every leaf is near every query
_WORTH_SORTING = 1000, 500  # references and queries
_UNUSED = SortSpace.for_size(0)


class Leaves(NamedTuple):
    size: int
    width: int  # the columns in a box: all, or none if the rows stay unsorted and every leaf is searched
    order: Rows  # the references' positions, leaf by leaf
    cuts: Floats  # [node, column or value]: rows above the value are on the right
    boxes: Singles  # [node, column, least value or least negated value]
    values: Floats
    sort_space: SortSpace

    @classmethod
    def for_size(cls, references: int, queries: int, p: int, k: int, cached: int = 1 << 16) -> "Leaves":
        """Small leaves skip more, and large ones are quicker to go through, up to `cached` values."""
        boxed = p <= _FEW_COLUMNS and references >= _WORTH_SORTING[0] and queries >= _WORTH_SORTING[1]
        most = max(256 if boxed else min(1024, cached // p), 8 * k, 2 * BLOCK)
        count = 1 << (max(references - 1, 0) // most).bit_length()
        sortable = max(references, queries) * boxed
        return cls(
            whole_blocks(references // count + 1),
            p * boxed,
            np.empty(references, np.uint32),
            np.empty((count, 2)),
            np.empty(4 * count * p * boxed, np.float32),
            np.empty(sortable),
            SortSpace.for_size(sortable) if boxed else _UNUSED,
        )


@helper
def arrange(X: Floats, rows: Rows, gains: Floats, leaves: Leaves) -> int:
    """Sort the rows into leaves, cutting each node across its widest column. Return their number, a power of two."""
    for i in range(len(rows)):
        leaves.order[i] = i
    count = 1
    while count * leaves.size < len(rows):
        count *= 2
    level = 1
    for node in range(1, count):
        level = node if node == 2 * level else level
        room = count // level * leaves.size
        run = leaves.order[: len(rows)][(node - level) * room : (node - level + 1) * room]
        column, widest, step = 0, 0.0, 1 + len(run) // 64
        for j in range(leaves.width if len(run) > room // 2 else 0):
            spreads = 1e-200
            for i in range(step, len(run), step):
                spreads += abs(X[rows[run[i]], j] - X[rows[run[i // 2]], j])
            if spreads * gains[j] > widest:
                column, widest = j, spreads * gains[j]
        leaves.cuts[node, 0], leaves.cuts[node, 1] = column, np.inf
        if widest:
            for i in range(len(run)):
                leaves.values[i] = X[rows[run[i]], column]
            sort_with_rows(leaves.values[: len(run)], run, leaves.sort_space)
            leaves.cuts[node, 1] = leaves.values[room // 2 - 1]
    return count


@inline
def nearer_child(query: Floats, node: int, cuts: Floats) -> int:
    return 2 * node + int(query[int(cuts[node, 0])] > cuts[node, 1])


@inline
def measure_boxes(n: int, count: int, references: Singles, leaves: Leaves) -> None:
    p, boxes = leaves.width, leaves.boxes
    for node in range(2 * count - 1 if p else 0, 0, -1):
        first = (node - count) * leaves.size
        for j in range(2 * p):
            least, sign = np.inf, 1 - 2 * (j % 2)
            if node < count:
                least = min(boxes[4 * node * p + j], boxes[(4 * node + 2) * p + j])
            else:
                for i in range(first, min(first + leaves.size, n)):
                    least = min(least, sign * references[(i // BLOCK * p + j // 2) * BLOCK + i % BLOCK])
            boxes[2 * node * p + j] = least


@inline
def list_near(
    node: int, homes: Integers, limits: Singles, screen: Screen, leaves: Leaves, near: Integers
) -> int:
    """List the batch's queries that reach this node's box, but for those at home there. Return their number."""
    p, boxes, queries, zero, count = leaves.width, leaves.boxes, screen.queries, spread(0.0), 0
    shrink, grow = spread(0.5 - rounding(p)), spread(1 + 2 * rounding(p))
    bits = 0
    for first in range(0, len(homes), BLOCK):
        a = b = zero
        for j in range(p):
            low, high = load_spread(boxes, 2 * (node * p + j)), load_spread(boxes, 2 * (node * p + j) + 1)
            q = load(queries, first * p + j * BLOCK)
            gap = larger(larger(low + q, high - q), zero)
            a = multiply_add(gap, gap, a)
            q = load(queries, first * p + j * BLOCK + WIDTH)
            gap = larger(larger(low + q, high - q), zero)
            b = multiply_add(gap, gap, b)
        bits |= not_below(load(limits, first), a * shrink - load(screen.query_norms, first) * grow) << first
        at = first + WIDTH
        bits |= not_below(load(limits, at), b * shrink - load(screen.query_norms, at) * grow) << at
    if len(homes) < BATCH:
        bits &= (1 << len(homes)) - 1
    while bits:
        query = np.uint32(lowest_bit(bits))
        near[np.uint32(count)] = query
        count += homes[query] != node
        bits &= bits - 1
    return count
