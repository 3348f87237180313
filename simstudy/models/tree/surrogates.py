"""Surrogate splits, which stand in where a row lacks a node's column.

They are searched only once they are needed: when a training row needs one, or when the split has survived
its own pruning step and a row to predict may well need one. Until then a node's count of surrogates is -1.
"""

import math

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.jit import helper, inline
from simstudy.models.tree.divide import collect
from simstudy.models.tree.histogram import add_entries
from simstudy.models.tree.ranking import unpack, value_at
from simstudy.models.tree.records import LEFT, NO_SIDE, RIGHT, Control, Mixed, Record, Trees
from simstudy.models.tree.sides import larger_side, side_by_split, side_by_surrogates
from simstudy.models.tree.workspace import Workspace

_ELSEWHERE = -1  # in `votes`: not one of the node's rows


@inline
def has_room(control: Control, mixed: Mixed) -> bool:
    """For one more split with its surrogates."""
    surrogates, sides = mixed.used[0] + control.maxsurrogate + 1, mixed.used[1] + mixed.sides_per_split
    return bool(surrogates <= len(mixed.surrogates) and sides <= len(mixed.sides))


@inline
def may_need_surrogates(split: Record, mixed: Mixed) -> bool:
    for level in range(mixed.n_levels[split["column"]] if split["below"] == NO_SIDE else 0):
        if mixed.sides[split["first_side"] + level] == NO_SIDE:
            return True
    return bool(mixed.incomplete[split["column"]])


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
    add_entries(visit, mixed.members[:stayers], -1, space)
    return count, staying


@helper
def find_surrogates(
    X: Floats, visit: Record, control: Control, trees: Trees, mixed: Mixed, space: Workspace
) -> int:
    """Store the node's surrogates, best first, and return the side to which its split sends most rows."""
    node, split = trees.nodes[visit["node"]], trees.splits[visit["node"]]
    first, listed, total = visit["first"], 0, 0
    owners, votes, voters = space.owners[first:], mixed.votes[first:], mixed.voters
    for i in range(visit["size"]):
        # Owner numbers are given out depth first, so those from `free_owner` on are the node's descendants.
        votes[i] = _ELSEWHERE
        voters[np.uint64(listed)] = first + i
        listed += (owners[i] == visit["owner"]) | (owners[i] >= visit["free_owner"])
    for entry in voters[:listed]:
        side = side_by_split(split, X[space.ranking.row[entry]], mixed.sides, True)
        n0, n1 = unpack(space.weights[entry])
        mixed.votes[entry] = (n0 + n1) * ((side == LEFT) + ((side == RIGHT) << 32))
        total += mixed.votes[entry]
    left, right = unpack(total)
    kept, count, factor = mixed.surrogates[mixed.used[0] :], 0, 0
    for column in range(X.shape[1] if control.maxsurrogate else 0):
        factor += mixed.unordered[column]
        if column == split["column"]:
            continue
        offer = kept[count]
        to_beat = int(kept[count - 1]["merit"]) if count == control.maxsurrogate else max(left, right)
        offer["column"], offer["merit"] = column, 0
        if mixed.unordered[column]:
            _offer_levels(offer, factor - 1, listed, mixed, space)
        else:
            _offer_cut(X, offer, total, to_beat, visit, mixed, space)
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
    X: Floats, offer: Record, total: int, to_beat: int, visit: Record, mixed: Mixed, space: Workspace
) -> None:
    column, first = offer["column"], visit["first"]
    entries = space.ranking.entries[column][first : first + visit["size"]]
    tied = space.ranking.tied[column][first:]
    known = space.ranking.known[visit["frame"], column]
    for entry in entries[known:]:
        total -= max(mixed.votes[entry], 0)
    left, right = unpack(total)
    # A cut with more of the larger side's rows than this both below and above it has too many errors.
    # So the scan skips the positions between, and goes on at `resume`.
    allowed, shift = left + right - to_beat - 1, 0 if left > right else 32  # to the larger side's count
    resume, above = known, 0
    while resume > 0 and (above >> shift & 0xFFFFFFFF) <= allowed < max(left, right) // 3:
        resume -= 1
        above += max(mixed.votes[entries[resume]], 0)
    position, below, most, cut_before, is_new = 0, 0, to_beat, -1, False
    while position < known and allowed >= 0:
        if (below >> shift & 0xFFFFFFFF) > allowed and position < resume < known:
            position, below, is_new = resume, total - above, False
        vote = mixed.votes[entries[np.uint64(position)]]
        below_left, below_right = unpack(below)
        agree = below_left + right - below_right  # if the rows below go left
        is_new |= not tied[np.uint64(position)]
        # One test that is rarely true, instead of several that cannot be predicted.
        better = (max(agree, left + right - agree) > most) & (vote != _ELSEWHERE) & is_new
        if better and 2 <= below_left + below_right <= left + right - 2:
            most, cut_before = max(agree, left + right - agree), position
            offer["below"] = LEFT if most == agree else RIGHT
        below += max(vote, 0)
        position, is_new = position + 1, is_new & (vote == _ELSEWHERE)
    offer["merit"] = most
    if most > to_beat:
        last = cut_before - 1
        while mixed.votes[entries[last]] == _ELSEWHERE:
            last -= 1
        low, high = (
            value_at(X, column, first + last, space.ranking),
            value_at(X, column, first + cut_before, space.ranking),
        )
        offer["cut"] = math.floor((low + high) / 2) + 0.5 if mixed.n_levels[column] else (low + high) / 2


@inline
def _offer_levels(offer: Record, factor: int, listed: int, mixed: Mixed, space: Workspace) -> None:
    column, sides, ranking = offer["column"], mixed.sides[mixed.used[1] :], space.ranking
    cells, start, total = ranking.level_cells[:, factor], ranking.level_starts[factor], 0
    for level in range(mixed.n_levels[column] + 1):
        mixed.tally[level] = 0
    for entry in mixed.voters[:listed]:
        mixed.tally[np.uint64(cells[entry] - start >> 1)] += mixed.votes[entry]
    tally = mixed.tally[1:]  # the first is for no level
    for level in range(mixed.n_levels[column]):
        total += tally[level]
    left, right = unpack(total)
    on_tie, agree = LEFT if left > right else RIGHT, 0
    for level in range(mixed.n_levels[column]):
        level_left, level_right = unpack(tally[level])
        tied = level_left == level_right and level_left > 0
        sides[level] = on_tie if tied else larger_side(level_left, level_right)
        agree += max(level_left, level_right)
    if 2 <= agree <= left + right - 2:
        offer["merit"], offer["below"], offer["first_side"] = agree, NO_SIDE, mixed.used[1]
