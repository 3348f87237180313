"""Splits on unordered factors. Sorted by their share of class 0, the levels act like a numeric column."""

import math

from simstudy.core.jit import inline
from simstudy.core.sorting import sort_with_rows
from simstudy.models.tree.gini import DOUBLE_ERROR, consider
from simstudy.models.tree.histogram import first_level_cell
from simstudy.models.tree.ranking import pack, unpack
from simstudy.models.tree.records import NO_SIDE, Mixed, Record
from simstudy.models.tree.workspace import Workspace


@inline
def search_levels(best: Record, visit: Record, minbucket: int, mixed: Mixed, space: Workspace) -> None:
    for f, column in enumerate(space.ranking.factors):
        present, n0, n1 = _sort_levels(f, visit, mixed, space)
        below = 0
        for position in range(present - 1):
            below += mixed.tally[mixed.levels[position]]
            l0, l1 = unpack(below)
            d, low, n = float(l1 * n0 - l0 * n1), l0 + l1, n0 + n1
            promising = 2 * d * d >= (best["improvement"] - DOUBLE_ERROR * n) * n * low * (n - low)
            if promising and minbucket <= low <= n - minbucket:
                consider(best, column, position, l0, l1, n0, n1)


@inline
def set_sides(split: Record, last_below: int, visit: Record, mixed: Mixed, space: Workspace) -> None:
    """Finish a split on a factor. Levels that the node lacks get no side."""
    column = split["column"]
    if mixed.unordered[column]:
        f = 0
        while space.ranking.factors[f] != column:
            f += 1
        present, _, _ = _sort_levels(f, visit, mixed, space)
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
def _sort_levels(f: int, visit: Record, mixed: Mixed, space: Workspace) -> tuple[int, int, int]:
    """Fill `tally` and `levels`. Return the number of levels present, and their counts of both classes."""
    counts = space.histograms[first_level_cell(visit, space) + space.ranking.level_starts[f] + 2 :]
    shares, levels, present, total0, total1 = mixed.shares, mixed.levels, 0, 0, 0
    for level in range(mixed.n_levels[space.ranking.factors[f]]):
        n0, n1 = int(counts[2 * level]), int(counts[2 * level + 1])
        mixed.tally[level] = pack(n0, n1)
        if n0 + n1:
            shares[present], levels[present] = n0 / (n0 + n1), level
            present, total0, total1 = present + 1, total0 + n0, total1 + n1
    sort_with_rows(shares[:present], levels[:present], space.ranking.sort_space)
    return present, total0, total1
