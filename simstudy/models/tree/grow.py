"""Growing trees depth first and pruning them on the way back, as rpart does."""

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels, Rows
from simstudy.core.jit import helper, inline, kernel, variable
from simstudy.models.tree.divide import collect, copy_free_places, hand_over, place_cut
from simstudy.models.tree.factors import search_levels, set_sides
from simstudy.models.tree.gini import probability
from simstudy.models.tree.histogram import histogram_end, open_histogram
from simstudy.models.tree.ordering import rank_frame
from simstudy.models.tree.pruning import (
    hopeless,
    limit_children,
    limit_right,
    may_split,
    report_leaf,
    report_split,
)
from simstudy.models.tree.ranking import pack, unpack
from simstudy.models.tree.records import LEFT, Control, Mixed, Record, Trees
from simstudy.models.tree.search import search_cuts
from simstudy.models.tree.surrogates import find_surrogates, has_room, may_need_surrogates, route_unranked
from simstudy.models.tree.workspace import Workspace

_NEGLIGIBLE = 1e-10  # rpart ignores an improvement below this share of the largest that it has seen
_IDLE_COST = 0.5  # of an entry in a tree's frame that is not its own, in units of ranking one
_START_AGAIN, _OUT_OF_ROOM = -1, -2


@kernel
def grow_trees(
    X: Floats,
    y: Labels,
    rows: Rows,
    starts: Integers,
    families: Integers,
    control: Control,
    trees: Trees,
    mixed: Mixed | None,
    space: Workspace,
) -> bool:
    """Grow a tree on each part of `rows`. A family is ranked once, together, if that pays.

    Return False if `mixed` turned out too small, or is None although values are missing.
    """
    size = variable(0)
    for family in range(len(families) - 1):
        first, last = families[family], families[family + 1]
        shared = last - first > 2
        if shared:
            size, mean = _enter(rows, starts[first : last + 1], size, space)
            shared = size / (last - first) + _IDLE_COST * (size - mean) <= mean
        for tree in range(first, last):
            if not shared:
                size, _ = _enter(rows, starts[tree : tree + 2], size, space)
            if tree == first or not shared:
                complete = rank_frame(X, variable(0), size, space.ranking.known[0], space.ranking)
                if mixed is None and not complete:
                    return False
            end, shortcut = _START_AGAIN, True
            while end == _START_AGAIN:
                _plant(rows[starts[tree] : starts[tree + 1]], y, size, trees.roots[tree], trees, space)
                end, shortcut = _grow(X, shortcut, control, trees, mixed, space), False
            if end == _OUT_OF_ROOM:
                return False
            trees.roots[tree + 1] = end
            root = trees.nodes[trees.roots[tree]]
            for index in range(trees.roots[tree], end):
                node = trees.nodes[index]
                node["probability"] = probability(node["n0"], node["n1"], root["n0"], root["n1"])
    return True


@helper
def _enter(rows: Rows, starts: Integers, before: int, space: Workspace) -> tuple[int, float]:
    """Make these parts' rows the first frame, in place of so many. Return its size, and how many a part has."""
    row_of, entry_of, last_part = space.ranking.row, space.entry_of_row, space.last_part
    for entry in range(before):
        last_part[row_of[entry]] = 0
    size = members = 0
    for part in range(1, len(starts)):
        for row in rows[starts[part - 1] : starts[part]]:
            seen, last_part[row] = last_part[row], part
            members += seen != part
            if not seen:
                row_of[np.uint64(size)], entry_of[row] = row, size
                size += 1
    return size, members / (len(starts) - 1)


@inline
def _plant(sample: Rows, y: Labels, size: int, index: int, trees: Trees, space: Workspace) -> None:
    for i in range(size):
        space.weights[i] = 0
    total = 0
    for row in sample:
        weight = 1 << 32 * int(y[row])
        space.weights[space.entry_of_row[row]] += weight
        total += weight
    count = 0
    for i in range(size):
        space.owners[i] = space.weights[i] > 0
        space.moved[count] = i
        count += space.owners[i]
    root = space.visits[0]
    root["depth"] = root["frame"] = root["first"] = root["histogram"] = 0
    root["owner"] = root["free_frame"] = 1
    root["size"] = root["free_entry"] = size
    root["members"] = count
    _new_node(root, index, total, trees)
    root["bound"], root["need"] = root["risk"], 0.0
    root["free_cell"] = histogram_end(root, space)
    open_histogram(root, space.moved[:count], space)


@inline
def _new_node(visit: Record, index: int, weight: int, trees: Trees) -> None:
    node = trees.nodes[index]
    node["n0"], node["n1"] = unpack(weight)
    node["left"] = node["surrogates"] = 0
    visit["node"], visit["risk"] = index, min(node["n0"], node["n1"])


@inline
def _grow(
    X: Floats, shortcut: bool, control: Control, trees: Trees, mixed: Mixed | None, space: Workspace
) -> int:
    """Grow the planted tree, and return the index after its last node."""
    visits, best = space.visits, space.best[0]
    root = trees.nodes[visits[0]["node"]]
    alpha = control.cp * visits[0]["risk"]
    at, free_node, free_owner = variable(0), visits[0]["node"] + 1, 2
    largest_seen, skipped = 0.0, False
    while True:
        visit = visits[at]
        node = trees.nodes[visit["node"]]
        best["improvement"], best["column"] = 0.0, -1
        if may_split(visit, node["n0"] + node["n1"], alpha, control):
            if shortcut and hopeless(visit, alpha):
                skipped = True
            else:
                search_cuts(best, node, visit, control.minbucket, space)
                if mixed is not None:
                    search_levels(best, visit, control.minbucket, mixed, space)
        largest_seen = max(largest_seen, best["improvement"])
        if best["improvement"] > largest_seen * _NEGLIGIBLE:
            if skipped and best["improvement"] <= (root["n0"] + root["n1"]) * _NEGLIGIBLE:
                return _START_AGAIN  # a skipped node might have raised `largest_seen` enough to matter
            if mixed is not None:
                if not has_room(control, mixed):
                    return _OUT_OF_ROOM
                visit["free_surrogate"], visit["free_side"] = mixed.used[0], mixed.used[1]
            node["left"], visit["free_owner"] = free_node, free_owner
            _split(X, at, alpha, shortcut, control, trees, mixed, space)
            at, free_node, free_owner = 2 * visit["depth"] + 1, free_node + 2, free_owner + 2
            continue
        report_leaf(visit, alpha)
        while at > 0 and at % 2 == 0:
            left, right, at = visits[at - 1], visits[at], visits[at]["parent"]
            visit = visits[at]
            node = trees.nodes[visit["node"]]
            if not report_split(visit, left, right, alpha):
                free_node, node["left"], node["surrogates"] = node["left"], 0, 0
                if mixed is not None:
                    mixed.used[0], mixed.used[1] = visit["free_surrogate"], visit["free_side"]
            elif mixed is not None:
                if not has_room(control, mixed):
                    return _OUT_OF_ROOM
                if node["surrogates"] < 0 and may_need_surrogates(trees.splits[visit["node"]], mixed):
                    find_surrogates(X, visit, control, trees, mixed, space)
        if at == 0:
            return int(free_node)
        limit_right(visits[visits[at]["parent"]], visits[at], visits[at + 1], alpha)
        at += 1


@inline
def _split(
    X: Floats,
    at: int,
    alpha: float,
    shortcut: bool,
    control: Control,
    trees: Trees,
    mixed: Mixed | None,
    space: Workspace,
) -> None:
    """Carry out the best cut of visit `at`, and set up the visits to its children."""
    visit, best, ranking = space.visits[at], space.best[0], space.ranking
    node, split = trees.nodes[visit["node"]], trees.splits[visit["node"]]
    column = split["column"] = best["column"]
    split["below"], split["merit"] = best["below"], best["improvement"]
    first, end = visit["first"], visit["first"] + ranking.known[visit["frame"], column]
    few_below = 2 * best["below_size"] <= node["n0"] + node["n1"]
    small_side = best["below"] if few_below else -best["below"]
    count, staying, has_gaps = variable(0), 0, False
    if not ranking.unordered[column]:
        edge = place_cut(X, split, best["position"], visit, control.cp < 0, space)
        entries = ranking.entries[column][first:edge] if few_below else ranking.entries[column][edge:end]
        count = collect(entries, visit["owner"], space.owners, space.moved)
    if mixed is not None:
        has_gaps = mixed.incomplete[column]
        set_sides(split, best["position"], visit, mixed, space)
        count, staying = route_unranked(X, visit, small_side, count, control, trees, mixed, space)

    moved, weight = space.moved[:count], 0
    for entry in moved:
        space.owners[entry] = visit["free_owner"]
        weight += space.weights[entry]
    left, right = space.visits[2 * visit["depth"] + 1], space.visits[2 * visit["depth"] + 2]
    small, large = (left, right) if small_side == LEFT else (right, left)
    for child in (left, right):
        child["parent"], child["depth"] = at, visit["depth"] + 1
        child["frame"], child["first"], child["size"] = visit["frame"], visit["first"], visit["size"]
        copy_free_places(visit, child)
    small["owner"], large["owner"], large["histogram"] = (
        visit["free_owner"],
        visit["owner"],
        visit["histogram"],
    )
    small["members"], large["members"] = count, visit["members"] - count
    rest = pack(node["n0"], node["n1"]) - weight - staying
    _new_node(small, node["left"] + (small_side != LEFT), weight, trees)
    _new_node(large, node["left"] + (small_side == LEFT), rest, trees)
    limit_children(visit, left, right, alpha)
    grows = _grows(small, alpha, shortcut, control, trees), _grows(large, alpha, shortcut, control, trees)
    hand_over(X, moved, small, large, grows, alpha, has_gaps, space)


@inline
def _grows(visit: Record, alpha: float, shortcut: bool, control: Control, trees: Trees) -> bool:
    node = trees.nodes[visit["node"]]
    return may_split(visit, node["n0"] + node["n1"], alpha, control) and not (
        shortcut and hopeless(visit, alpha)
    )
