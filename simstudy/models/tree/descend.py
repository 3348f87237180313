"""Sending rows down trees. A node divides a list of rows at a time, which has no branch to mispredict."""

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, inline, kernel
from simstudy.core.lanes import WIDTH, each_lane
from simstudy.core.scalars import prefetch
from simstudy.models.tree.records import LEFT, NO_SIDE, Mixed, Trees
from simstudy.models.tree.sides import larger_side, side_by_split, side_by_surrogates

CHUNK = 2048  # rows that go down together, so that they stay in the cache
_NARROW = 16  # columns; most of a row this short is read on its way down
_NOT_SEARCHED = 2  # in place of a side
_BELOW, _ABOVE = 1 << 16, 1 << 17  # added to a place in the chunk


@kernel
def descend(
    X: Floats,
    rows: Rows,
    starts: Integers,
    trees: Trees,
    mixed: Mixed | None,
    usesurrogate: int,
    reached: Rows,
    lists: Rows,
    values: Floats,
    pending: Integers,
) -> bool:
    """Find the node in which each row ends. Return False if one needs surrogates that were not searched."""
    for tree in range(len(starts) - 1):
        for start in range(starts[tree], starts[tree + 1], CHUNK):
            chunk, ends = rows[start : min(start + CHUNK, starts[tree + 1])], reached[start:]
            for i in range(len(chunk)):
                lists[0, i] = i
                if X.shape[1] <= _NARROW:
                    prefetch(X[chunk[i]], 0)
                    prefetch(X[chunk[i]], X.shape[1] - 1)
            top = _push(pending, 0, trees.roots[tree], 0, 0, len(chunk))
            while top:
                top -= 1
                index, source, first, last = (
                    pending[top, 0],
                    pending[top, 1],
                    pending[top, 2],
                    pending[top, 3],
                )
                here, left, split = lists[source][first:last], trees.nodes[index]["left"], trees.splits[index]
                if left == 0:
                    for i in here:
                        ends[i] = index
                    continue
                column, ways, below_side = X[:, split["column"]], lists[2], split["below"] or LEFT
                cut, sure = np.nan if split["below"] == NO_SIDE else split["cut"], True
                for j in range(len(here)):
                    values[j] = column[chunk[here[j]]]
                for j in range(len(here)):
                    way = (values[j] < cut) * _BELOW + (values[j] >= cut) * _ABOVE
                    ways[j], sure = here[j] + way, sure & (way != 0)
                for j in range(0 if sure else len(here)):
                    if ways[j] == here[j]:
                        if mixed is None:
                            return False
                        else:  # noqa: RET505 (Numba prunes only a whole branch)
                            side = _side(X[chunk[here[j]]], index, trees, mixed, usesurrogate)
                            if side == _NOT_SEARCHED:
                                return False
                            ways[j] += (side == below_side) * _BELOW + (side == -below_side) * _ABOVE
                            ends[here[j]] = index
                below, above = _divide(ways[: len(here)], lists[1 - source][first:last])
                top = _push(pending, top, left + (below_side != LEFT), 1 - source, first, first + below)
                top = _push(pending, top, left + (below_side == LEFT), 1 - source, last - above, last)
    return True


@inline
def _push(pending: Integers, top: int, index: int, source: int, first: int, last: int) -> int:
    pending[top, 0], pending[top, 1], pending[top, 2], pending[top, 3] = index, source, first, last
    return top + (last > first)


@inline
def _divide(ways: Rows, there: Rows) -> tuple[int, int]:
    """List the places below from the front and those above from the back, and count both."""
    below, top = 0, len(there) - 1
    for row in range(len(ways) // WIDTH):
        own = each_lane(ways, row)
        for lane in range(WIDTH):
            below, top = _list(own[lane], below, top, there)
    for way in ways[len(ways) // WIDTH * WIDTH :]:
        below, top = _list(int(way), below, top, there)
    return below, len(there) - 1 - top


@inline
def _list(way: int, below: int, top: int, there: Rows) -> tuple[int, int]:
    there[np.uint64(below)] = there[np.uint64(top)] = way & _BELOW - 1
    return below + (way >> 16 & 1), top - (way >> 17)


@helper
def _side(row: Floats, index: int, trees: Trees, mixed: Mixed, usesurrogate: int) -> int:
    node = trees.nodes[index]
    side = side_by_split(trees.splits[index], row, mixed.sides, False)
    if side == NO_SIDE and usesurrogate > 0:
        side = _NOT_SEARCHED if node["surrogates"] < 0 else side_by_surrogates(node, row, mixed, False)
    if side == NO_SIDE and usesurrogate == 2:
        left, right = trees.nodes[node["left"]], trees.nodes[node["left"] + 1]
        side = larger_side(left["n0"] + left["n1"], right["n0"] + right["n1"])
    return side
