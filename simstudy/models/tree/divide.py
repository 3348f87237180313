"""Giving a split node's rows to its children.

The larger child takes over the node's owner number and histogram, so only the smaller child's rows move.
Trees on weak signal mostly peel off a few rows at a time, which then costs next to nothing.
"""

import numpy as np

from simstudy.core.arrays import Floats, Rows
from simstudy.core.jit import inline
from simstudy.models.tree.histogram import add_entries, open_histogram, subtract
from simstudy.models.tree.ranking import bin_count, rank_frame
from simstudy.models.tree.records import Record
from simstudy.models.tree.workspace import Workspace

# A child gets a frame of its own if it has at most this share of a frame this large, and may grow so many
# nodes. The search for surrogates and levels reads the whole frame, so there it pays much sooner.
_REFRAME, _REFRAME_MIXED = (1 / 32, 512, 16), (1 / 4, 48, 1)
_CACHED_CELLS = 30_000  # entries times groups of columns


@inline
def place_cut(split: Record, position: int, visit: Record, unpruned: bool, space: Workspace) -> int:
    """Cut midway between the node's values around `position`, and return the first position not below it."""
    values, entries = space.ranking.values[split["column"]], space.ranking.entries[split["column"]]
    while values[position + 1] == values[position]:
        position += 1
    edge = position + 1
    while space.owners[entries[position]] != visit["owner"]:
        position -= 1
    while space.owners[entries[edge]] != visit["owner"]:
        edge += 1
    split["cut"] = (values[position] + values[edge]) / 2
    # Rounding can put the cut on the lower value, and overflow beyond either. rpart lets it, and prunes a child
    # that is left empty; without pruning it would split off empty children for ever.
    if unpruned and not values[position] < split["cut"] <= values[edge]:
        split["cut"] = values[edge]
    while edge > visit["first"] and values[edge - 1] >= split["cut"]:
        edge -= 1
    end = visit["first"] + space.ranking.known[visit["frame"], split["column"]]
    while edge < end and values[edge] < split["cut"]:
        edge += 1
    return edge


@inline
def collect(entries: Rows, owner: int, owners: Rows, found: Rows) -> int:
    count = 0
    for entry in entries:
        found[np.uint32(count)] = entry
        count += 1 if owners[entry] == owner else 0
    return count


@inline
def hand_over(
    X: Floats,
    moved: Rows,
    small: Record,
    large: Record,
    grows: tuple[bool, bool],
    alpha: float,
    is_mixed: bool,
    space: Workspace,
) -> None:
    """Prepare those of the two children that may grow."""
    small_grows, large_grows = grows
    groups = len(space.ranking.cells)
    if groups * small["size"] > _CACHED_CELLS and 4 * groups * len(moved) > small["size"]:
        count = 0  # list them in the order of memory, which is read twice as fast
        for entry in range(small["first"], small["first"] + small["size"]):
            space.moved[count] = entry
            count += 1 if space.owners[entry] == small["owner"] else 0
    share, large_frame, nodes = _REFRAME_MIXED if is_mixed else _REFRAME
    sparse = small["size"] > large_frame and len(moved) <= share * small["size"]
    reframe = small_grows and sparse and min(small["risk"], small["bound"]) > nodes * alpha
    by_subtraction = small_grows and not reframe and len(moved) > bin_count(small["size"]) // 2
    if large_grows and not by_subtraction:
        add_entries(large, moved, -1.0, space)
    if reframe:
        first = small["first"] = small["free_entry"]
        small["frame"], small["size"] = small["free_frame"], len(moved)
        small["free_frame"] += 1
        small["free_entry"] += len(moved)
        for i in range(len(moved)):
            space.ranking.row[first + i] = space.ranking.row[moved[i]]
            space.weights[first + i], space.owners[first + i] = space.weights[moved[i]], small["owner"]
            moved[i] = first + i
        rank_frame(X, first, len(moved), space.ranking.known[small["frame"]], space.ranking)
    if small_grows:
        open_histogram(small, moved, space)
        large["free_frame"], large["free_entry"] = small["free_frame"], small["free_entry"]
        large["free_cell"] = small["free_cell"]
    if large_grows and by_subtraction:
        subtract(large, small, space)
