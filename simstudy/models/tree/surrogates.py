"""Surrogate splits, which stand in where a row lacks a node's column.

They are searched only once they are needed: when a training row needs one, or when the split has survived
its own pruning step. Until then a node's count of surrogates is -1.
"""

import math

from simstudy.core.arrays import Floats
from simstudy.core.jit import helper, inline
from simstudy.models.tree.divide import collect
from simstudy.models.tree.histogram import add_entries
from simstudy.models.tree.ranking import unpack
from simstudy.models.tree.records import LEFT, NO_SIDE, RIGHT, Control, Mixed, Record, Trees
from simstudy.models.tree.sides import larger_side, side_by_split, side_by_surrogates
from simstudy.models.tree.workspace import Workspace

_ELSEWHERE = -1  # in `votes`: not one of the node's rows


@inline
def has_room(control: Control, mixed: Mixed) -> bool:
    """For one more split with its surrogates."""
    surrogates, sides = mixed.used[0] + control.maxsurrogate + 1, mixed.used[1] + mixed.sides_per_split
    return bool(surrogates <= len(mixed.surrogates) and sides <= len(mixed.sides))


@helper
def route_unranked(
    X: Floats,
    visit: Record,
    small_side: int,
    count: int,
    control: Control,
    trees: Trees,
    mixed: Mixed,
    space: Workspace,
) -> tuple[int, int]:
    """Place the rows that the sorted column does not: append those of the small side to `moved`.

    Return the new length of `moved`, and the weight of the rows that stay at the node.
    """
    node, split, ranking = trees.nodes[visit["node"]], trees.splits[visit["node"]], space.ranking
    node["surrogates"] = -1
    first = visit["first"] + ranking.known[visit["frame"], split["column"]]
    unranked = ranking.entries[split["column"]][first : visit["first"] + visit["size"]]
    majority, stayers, staying = NO_SIDE, 0, 0
    for entry in mixed.members[: collect(unranked, visit["owner"], space.owners, mixed.members)]:
        row = X[ranking.row[entry]]
        side = side_by_split(split, row, mixed.sides, True)
        if side == NO_SIDE and control.usesurrogate > 0 and control.maxsurrogate > 0:
            if node["surrogates"] < 0:
                majority = find_surrogates(X, visit, control, trees, mixed, space)
            side = side_by_surrogates(node, row, mixed, True)
            if side == NO_SIDE and control.usesurrogate == 2:
                side = majority
        if side == small_side:
            space.moved[count] = entry
            count += 1
        elif side == NO_SIDE:
            space.owners[entry], mixed.members[stayers] = visit["free_owner"] + 1, entry
            stayers, staying = stayers + 1, staying + space.weights[entry]
    add_entries(visit, mixed.members[:stayers], -1.0, space)
    return count, staying


@helper
def find_surrogates(
    X: Floats, visit: Record, control: Control, trees: Trees, mixed: Mixed, space: Workspace
) -> int:
    """Store the node's surrogates, best first, and return the side to which its split sends most rows."""
    node, split = trees.nodes[visit["node"]], trees.splits[visit["node"]]
    total = 0
    for entry in range(visit["first"], visit["first"] + visit["size"]):
        # Owner numbers are given out depth first, so those from `free_owner` on are the node's descendants.
        if space.owners[entry] == visit["owner"] or space.owners[entry] >= visit["free_owner"]:
            side = side_by_split(split, X[space.ranking.row[entry]], mixed.sides, True)
            n0, n1 = unpack(space.weights[entry])
            mixed.votes[entry] = 0 if side == NO_SIDE else n0 + n1 if side == LEFT else (n0 + n1) << 32
            total += mixed.votes[entry]
        else:
            mixed.votes[entry] = _ELSEWHERE
    left, right = unpack(total)
    kept, count = mixed.surrogates[mixed.used[0] :], 0
    for column in range(X.shape[1] if control.maxsurrogate else 0):
        if column == split["column"]:
            continue
        offer = kept[count]
        to_beat = int(kept[count - 1]["merit"]) if count == control.maxsurrogate else max(left, right)
        offer["column"], offer["merit"] = column, 0
        if mixed.unordered[column]:
            _offer_levels(X, offer, visit, mixed, space)
        else:
            _offer_cut(offer, total, to_beat, visit, mixed, space)
        if offer["merit"] <= (
            kept[count - 1]["merit"] if count == control.maxsurrogate else max(left, right)
        ):
            continue
        if mixed.unordered[column]:
            mixed.used[1] += mixed.n_levels[column]
        for i in range(count, 0, -1):
            if kept[i]["merit"] > kept[i - 1]["merit"]:
                _swap(kept[i], kept[i - 1])
        count = min(count + 1, control.maxsurrogate)
    node["first_surrogate"], node["surrogates"] = mixed.used[0], count
    mixed.used[0] += count
    return larger_side(left, right)


@inline
def _swap(a: Record, b: Record) -> None:
    a["column"], b["column"], a["below"], b["below"] = b["column"], a["column"], b["below"], a["below"]
    a["cut"], b["cut"], a["merit"], b["merit"] = b["cut"], a["cut"], b["merit"], a["merit"]
    a["first_side"], b["first_side"] = b["first_side"], a["first_side"]


@inline
def _offer_cut(
    offer: Record, total: int, to_beat: int, visit: Record, mixed: Mixed, space: Workspace
) -> None:
    column, first = offer["column"], visit["first"]
    values = space.ranking.values[column][first:]
    entries = space.ranking.entries[column][first : first + visit["size"]]
    known = space.ranking.known[visit["frame"], column]
    for entry in entries[known:]:
        total -= max(mixed.votes[entry], 0)
    left, right = unpack(total)
    below, previous, most = 0, math.inf, to_beat
    for position in range(known):
        vote, value = mixed.votes[entries[position]], values[position]
        below_left, below_right = unpack(below)
        agree = below_left + right - below_right  # if the rows below go left
        # One test that is rarely true, instead of several that cannot be predicted.
        better = (max(agree, left + right - agree) > most) & (vote != _ELSEWHERE) & (value > previous)
        if better and 2 <= below_left + below_right <= left + right - 2:
            most = max(agree, left + right - agree)
            offer["cut"], offer["below"] = (previous + value) / 2, LEFT if most == agree else RIGHT
        below += max(vote, 0)
        previous = previous if vote == _ELSEWHERE else value
    offer["merit"] = most
    if most > to_beat and mixed.n_levels[column]:
        offer["cut"] = math.floor(offer["cut"]) + 0.5


@inline
def _offer_levels(X: Floats, offer: Record, visit: Record, mixed: Mixed, space: Workspace) -> None:
    column, tally, sides = offer["column"], mixed.tally, mixed.sides[mixed.used[1] :]
    for level in range(mixed.n_levels[column]):
        tally[level] = 0
    total = 0
    for entry in range(visit["first"], visit["first"] + visit["size"]):
        if mixed.votes[entry] > 0 and math.isfinite(X[space.ranking.row[entry], column]):
            tally[int(X[space.ranking.row[entry], column])] += mixed.votes[entry]
            total += mixed.votes[entry]
    left, right = unpack(total)
    on_tie, agree = LEFT if left > right else RIGHT, 0
    for level in range(mixed.n_levels[column]):
        level_left, level_right = unpack(tally[level])
        tied = level_left == level_right and level_left > 0
        sides[level] = on_tie if tied else larger_side(level_left, level_right)
        agree += max(level_left, level_right)
    if 2 <= agree <= left + right - 2:
        offer["merit"], offer["below"], offer["first_side"] = agree, NO_SIDE, mixed.used[1]
