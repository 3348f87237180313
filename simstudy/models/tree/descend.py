"""Sending rows down trees. A node divides a list of rows at a time, which has no branch to mispredict."""

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, kernel
from simstudy.models.tree.records import LEFT, NO_SIDE, Mixed, Trees
from simstudy.models.tree.sides import larger_side, side_by_split, side_by_surrogates

CHUNK = 2048  # rows that go down together, so that they stay in the cache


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
    pending: Integers,
) -> bool:
    """Find the node in which each row ends. Return False on a missing value if there is no `mixed`."""
    listed, above = lists[0], lists[1]
    for tree in range(len(starts) - 1):
        for start in range(starts[tree], starts[tree + 1], CHUNK):
            chunk, ends = rows[start : min(start + CHUNK, starts[tree + 1])], reached[start:]
            for i in range(len(chunk)):
                listed[i] = i
            pending[0, 0], pending[0, 1], pending[0, 2], top = trees.roots[tree], 0, len(chunk), 1
            while top:
                top -= 1
                index, first, last = pending[top, 0], pending[top, 1], pending[top, 2]
                here, left, split = listed[first:last], trees.nodes[index]["left"], trees.splits[index]
                if left == 0 or first == last:
                    for i in here:
                        ends[i] = index
                    continue
                values, cut, below_side = X[:, split["column"]], split["cut"], split["below"] or LEFT
                n_below = n_above = 0
                for i in here:
                    value = values[chunk[i]]
                    is_below, is_above = value < cut, value >= cut
                    if not (is_below or is_above) or split["below"] == NO_SIDE:
                        if mixed is None:
                            return False
                        else:  # noqa: RET505 (Numba prunes only a whole branch)
                            side = _side(X[chunk[i]], index, trees, mixed, usesurrogate)
                            is_below, is_above, ends[i] = side == below_side, side == -below_side, index
                    here[n_below] = above[n_above] = i
                    n_below, n_above = n_below + is_below, n_above + is_above
                for i in range(n_above):
                    here[n_below + i] = above[i]
                middle = first + n_below
                pending[top, 0], pending[top, 2] = left + (below_side != LEFT), middle
                pending[top + 1, 0] = left + (below_side == LEFT)
                pending[top + 1, 1], pending[top + 1, 2] = middle, middle + n_above
                top += 2
    return True


@helper
def _side(row: Floats, index: int, trees: Trees, mixed: Mixed, usesurrogate: int) -> int:
    node = trees.nodes[index]
    side = side_by_split(trees.splits[index], row, mixed.sides, False)
    if side == NO_SIDE and usesurrogate > 0:
        side = side_by_surrogates(node, row, mixed, False)
    if side == NO_SIDE and usesurrogate == 2:
        left, right = trees.nodes[node["left"]], trees.nodes[node["left"] + 1]
        side = larger_side(left["n0"] + left["n1"], right["n0"] + right["n1"])
    return side
