"""Splits on unordered factors. Sorted by their share of class 0, the levels act like a numeric column."""

import math

from simstudy.core.arrays import Floats, Rows
from simstudy.core.jit import helper, inline
from simstudy.core.sorting import sort_with_rows
from simstudy.models.tree.divide import collect
from simstudy.models.tree.gini import consider
from simstudy.models.tree.ranking import unpack
from simstudy.models.tree.records import NO_SIDE, Mixed, Record
from simstudy.models.tree.workspace import Workspace


@helper
def search_levels(
    X: Floats, best: Record, visit: Record, minbucket: int, mixed: Mixed, space: Workspace
) -> None:
    members = mixed.members[:0]
    for column in range(X.shape[1]):
        if not mixed.unordered[column]:
            continue
        if len(members) == 0:
            members = mixed.members[: _list_members(visit, mixed, space)]
        present, total = _sort_levels(X, column, members, mixed, space)
        (n0, n1), below = unpack(total), 0
        for position in range(present - 1):
            below += mixed.tally[mixed.levels[position]]
            l0, l1 = unpack(below)
            if minbucket <= l0 + l1 <= n0 + n1 - minbucket:
                consider(best, column, position, l0, l1, n0, n1)


@helper
def set_sides(
    X: Floats, split: Record, last_below: int, visit: Record, mixed: Mixed, space: Workspace
) -> None:
    """Finish a split on a factor. Levels that the node lacks get no side."""
    column = split["column"]
    if mixed.unordered[column]:
        present, _ = _sort_levels(
            X, column, mixed.members[: _list_members(visit, mixed, space)], mixed, space
        )
        sides = mixed.sides[mixed.used[1] :]
        for level in range(mixed.n_levels[column]):
            sides[level] = NO_SIDE
        for position in range(present):
            sides[mixed.levels[position]] = split["below"] if position <= last_below else -split["below"]
        split["below"], split["first_side"] = NO_SIDE, mixed.used[1]
        mixed.used[1] += mixed.n_levels[column]
    elif mixed.n_levels[column]:
        split["cut"] = math.floor(split["cut"]) + 0.5  # an ordered level on the cut counts as below


@inline
def _list_members(visit: Record, mixed: Mixed, space: Workspace) -> int:
    frame = space.ranking.entries[0][visit["first"] : visit["first"] + visit["size"]]
    return collect(frame, visit["owner"], space.owners, mixed.members)


@helper
def _sort_levels(X: Floats, column: int, members: Rows, mixed: Mixed, space: Workspace) -> tuple[int, int]:
    """Fill `tally` and `levels`. Return the number of levels present, and their weight."""
    tally, shares, levels = mixed.tally, mixed.shares, mixed.levels
    for level in range(mixed.n_levels[column]):
        tally[level] = 0
    for entry in members:
        code = X[space.ranking.row[entry], column]
        if math.isfinite(code):
            tally[int(code)] += space.weights[entry]
    present, total = 0, 0
    for level in range(mixed.n_levels[column]):
        if tally[level]:
            n0, n1 = unpack(tally[level])
            shares[present], levels[present] = n0 / (n0 + n1), level
            present, total = present + 1, total + tally[level]
    sort_with_rows(shares[:present], levels[:present], space.ranking.sort_space)
    return present, total
