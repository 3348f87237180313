"""Giving a split node's rows to its children.

The larger child takes over the node's owner number and histogram, so only the smaller child's rows move.
Trees on weak signal mostly peel off a few rows at a time, which then costs next to nothing.
"""

import numpy as np

from simstudy.core.arrays import Floats, Rows
from simstudy.core.jit import inline, pasted
from simstudy.core.scalars import lowest_bit
from simstudy.models.tree.histogram import add_entries, histogram_end, open_histogram, subtract
from simstudy.models.tree.ordering import rank_frame
from simstudy.models.tree.ranking import bin_count, value_at
from simstudy.models.tree.records import Record
from simstudy.models.tree.workspace import Workspace

# A child gets a frame of its own if it has at most this share of a frame this large, and may grow so many
# nodes. The search for surrogates reads the whole frame, so with missing values it pays much sooner.
_REFRAME, _REFRAME_WITH_GAPS = (1 / 32, 512, 8), (1 / 4, 48, 1)
_BITS = 62  # that fit in a signed word
_CACHED_CELLS = 30_000  # entries times groups of columns


@inline
def place_cut(
    X: Floats, split: Record, position: int, visit: Record, unpruned: bool, space: Workspace
) -> int:
    """Cut midway between the node's values around `position`. Return a position that parts its rows likewise."""
    column, ranking = split["column"], space.ranking
    entries, edge = ranking.entries[column], position + 1
    while ranking.tied[column, edge]:
        edge += 1
    position = edge - 1
    while space.owners[entries[position]] != visit["owner"]:
        position -= 1
    while space.owners[entries[edge]] != visit["owner"]:
        edge += 1
    low, high = value_at(X, column, position, ranking), value_at(X, column, edge, ranking)
    split["cut"] = (low + high) / 2
    if low < split["cut"] <= high:
        return edge
    # Rounding can put the cut on the lower value, and overflow beyond either. rpart lets it, and prunes a child
    # that is left empty; without pruning it would split off empty children for ever.
    if unpruned:
        split["cut"] = high
    edge, end = visit["first"], visit["first"] + ranking.known[visit["frame"], column]
    while edge < end and value_at(X, column, edge, ranking) < split["cut"]:
        edge += 1
    return int(edge)


@inline
def collect(entries: Rows, owner: int, owners: Rows, found: Rows) -> int:
    """List the owner's entries. They are first marked in the bits of a word, so that no load waits for a store."""
    count = 0
    for at in range(0, len(entries), _BITS):
        block, owned = entries[at : at + _BITS], 0
        for i in range(len(block)):
            owned |= int(owners[block[i]] == owner) << i
        while owned:
            found[np.uint64(count)] = block[np.uint64(lowest_bit(owned))]
            count, owned = count + 1, owned & owned - 1
    return count


@pasted
def hand_over(
    X: Floats,
    moved: Rows,
    small: Record,
    large: Record,
    grows: tuple[bool, bool],
    alpha: float,
    has_gaps: bool,
    space: Workspace,
) -> None:
    """Prepare those of the two children that may grow."""
    small_grows, large_grows = grows
    groups = len(space.ranking.cells)
    if groups * small["size"] > _CACHED_CELLS and 4 * groups * len(moved) > small["size"]:
        _list_members(small, space)  # in the order of memory, which is read twice as fast
    small_moves = small_grows and _is_sparse(small, alpha, has_gaps)
    large_moves = large_grows and _is_sparse(large, alpha, has_gaps)
    keeps = large_grows and not large_moves
    by_subtraction = keeps and small_grows and not small_moves and 2 * len(moved) > bin_count(small["size"])
    if keeps and not by_subtraction:
        add_entries(large, moved, -1, space)
    if small_grows:
        small["histogram"] = small["free_cell"]
    for child, other, opens, moves in (
        (small, large, small_grows, small_moves),
        (large, small, large_moves, large_moves),
    ):
        if opens:
            is_small = child["owner"] == small["owner"]
            entries = moved if is_small else space.moved[: _list_members(child, space)]
            if moves:
                _reframe(X, child, entries, space)
            open_histogram(child, entries, space)
            child["free_cell"] = max(child["free_cell"], histogram_end(child, space))
            copy_free_places(child, other)
    if by_subtraction:
        subtract(large, small, space)


@inline
def copy_free_places(source: Record, target: Record) -> None:
    target["free_frame"], target["free_entry"] = source["free_frame"], source["free_entry"]
    target["free_cell"] = source["free_cell"]


@inline
def _is_sparse(visit: Record, alpha: float, has_gaps: bool) -> bool:
    share, large_frame, nodes = _REFRAME_WITH_GAPS if has_gaps else _REFRAME
    sparse = visit["size"] > large_frame and visit["members"] <= share * visit["size"]
    return bool(sparse and min(visit["risk"], visit["bound"]) > nodes * alpha)


@inline
def _list_members(visit: Record, space: Workspace) -> int:
    count = 0
    for entry in range(visit["first"], visit["first"] + visit["size"]):
        space.moved[np.uint64(count)] = entry
        count += space.owners[np.uint64(entry)] == visit["owner"]
    return count


@pasted
def _reframe(X: Floats, visit: Record, entries: Rows, space: Workspace) -> None:
    """Give a node a frame of its own. `entries` become its new ones."""
    first = visit["first"] = visit["free_entry"]
    visit["frame"], visit["size"] = visit["free_frame"], len(entries)
    visit["free_frame"] += 1
    visit["free_entry"] += len(entries)
    for i in range(len(entries)):
        space.ranking.row[first + i] = space.ranking.row[entries[i]]
        space.weights[first + i], space.owners[first + i] = space.weights[entries[i]], visit["owner"]
        entries[i] = first + i
    rank_frame(X, first, len(entries), space.ranking.known[visit["frame"]], space.ranking)
