"""One batch of queries on its way through the leaves."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH, load, load_spread, not_below, spread, store
from simstudy.neighbours.leaves import Leaves, list_near, nearer_child
from simstudy.neighbours.metric import AT_ONCE, squared_distances
from simstudy.neighbours.screen import BATCH, BLOCK, TINY, Screen, bound_leaf, margin
from simstudy.neighbours.shortlists import NO_LIMIT, Shortlists, collect, find_reaches, insert, sort_list


class Part(NamedTuple):
    X: Floats
    rows: Rows
    Q: Floats
    asked: Rows
    scale: Floats  # empty unless distances go by range
    kinds: Integers  # empty if the screen sees every column, and so bounds distances from above too
    unit: float  # what the screen makes of a squared distance of 1
    largest_norm: float
    leaves: int  # their number, which is also the first one's node
    positions: Integers
    distances: Floats  # empty unless they are wanted


class Batch(NamedTuple):
    homes: Integers  # for each query, the leaf that it searches first
    held: Integers  # how many neighbours it has
    distances: Floats  # theirs, or stand-ins that are in the same order
    near: Integers  # the queries that search the present leaf
    pending: Integers  # nodes; negated for a visit by the queries that are at home there
    waiting: Rows  # [position or row, candidate that is to be measured]
    measured: Floats

    @classmethod
    def for_size(cls, queries: int, k: int) -> "Batch":
        return cls(
            np.empty(BATCH, np.int64),
            np.empty(BATCH, np.int64),
            np.empty((min(queries, BATCH), k)),
            np.empty(BATCH, np.int64),
            np.empty(2 * BATCH, np.int64),
            np.zeros((2, AT_ONCE), np.uint32),
            np.empty(AT_ONCE),
        )


@helper
def search_batch(
    part: Part, turns: Rows, skipped: int, screen: Screen, leaves: Leaves, lists: Shortlists, batch: Batch
) -> None:
    """Search for the packed queries, `turns`. Query t leaves out the reference at `skipped + t` in the order."""
    homes, near, pending, k = batch.homes[: len(turns)], batch.near, batch.pending, part.positions.shape[1]
    pending[0], top = 1, int(part.leaves > 1)
    for t in range(len(turns)):
        lists.limits[t], lists.listed[t], batch.held[t] = NO_LIMIT, 0, 0
        if t == 0 or homes[t] != homes[t - 1]:
            pending[top] = -homes[t]
            top += 1
    while top:
        top -= 1
        node, count = abs(pending[top]), 0
        if pending[top] > 0:
            count = list_near(node, homes, lists.limits, screen, leaves, near)
        else:
            for t in range(len(turns)):
                near[count] = t
                count += homes[t] == node
        if node >= part.leaves:
            _screen_leaf(
                part, near[:count], (node - part.leaves) * leaves.size, skipped, screen, leaves, lists
            )
        elif count:
            child = nearer_child(part.Q[part.asked[turns[near[0]]]], node, leaves.cuts)
            pending[top], pending[top + 1] = child ^ 1, child
            top, count = top + 2, 0
        for i in range(count if top else len(turns)):
            t = near[i] if top else i
            if lists.listed[t] > (k + k // 2 if top and not batch.held[t] else 0):
                _settle(part, t, turns[t], top == 0, screen.query_norms[t], lists, batch)
    for t in range(len(turns) if len(part.distances) else 0):
        for i in range(batch.held[t]):
            part.distances[turns[t], i] = batch.distances[t, i]


@inline
def _screen_leaf(
    part: Part, near: Integers, first: int, skipped: int, screen: Screen, leaves: Leaves, lists: Shortlists
) -> None:
    members, p, k = leaves.order[: len(part.rows)][first:], part.X.shape[1], part.positions.shape[1]
    size = (min(leaves.size, len(members)) + BLOCK - 1) // BLOCK * BLOCK
    for start in range(0, len(near) if size else 0, WIDTH):
        group = near[start : start + WIDTH]
        bound_leaf(group, first, size, p, screen)
        fresh = lists.limits[group[0]] == NO_LIMIT and len(members) > k + 4 and not len(part.kinds)
        for t in range(len(group) if first - BATCH < skipped < first + size else 0):
            if 0 <= skipped + group[t] - first < size:
                screen.bounds[t * size + skipped + group[t] - first] = np.inf
        if fresh:
            find_reaches(len(group), size, k, screen.bounds, lists.minima)
        for t in range(len(group)):
            query = group[t]
            if fresh:
                reach = lists.minima[t] + margin(
                    lists.minima[t], screen.query_norms[query], part.largest_norm, p
                )
                lists.limits[query] = min(lists.limits[query], reach)
            if not_below(load_spread(lists.limits, query), load(screen.least, t * WIDTH)):
                collect(screen.bounds, t * size, size, members, query, lists)


@inline
def _settle(part: Part, t: int, turn: int, last: bool, norm: float, lists: Shortlists, batch: Batch) -> None:
    """Shorten a query's list by the bounds alone. If it stays long, or at the `last`, empty it into the result."""
    bounds, members, count = lists.bounds[t], lists.members[t], lists.listed[t]
    positions, distances, held = part.positions[turn], batch.distances[t], batch.held[t]
    k, limit, apart = len(positions), np.float64(lists.limits[t]), np.inf
    if not held and not len(part.kinds) and count < 4 * k + 32:
        sort_list(t, lists)
        bounds, members = lists.bounds[-1], lists.members[-1]
        kth = bounds[min(k, count) - 1]
        close = margin(kth, norm, part.largest_norm, part.X.shape[1])
        limit = min(limit, kth + close) if count >= k else limit
        listed, count = count, min(k, count)
        for i in range(count, listed):
            count += bounds[i] <= limit
        if not last and count <= k + k // 2:
            lists.limits[t], lists.listed[t] = limit, count
            for i in range(count):
                lists.bounds[t, i], lists.members[t, i] = bounds[i], members[i]
            store(lists.bounds[t], count, spread(np.inf))
            return
        apart = close if last and not len(part.distances) else apart
    waiting, before, per_unit = 0, -np.inf, 1 / part.unit
    for i in range(count):
        bound = np.float64(bounds[i])
        if min(bound - before, bounds[i + 1] - bound) > apart:
            held = insert(positions, distances, held, members[i], (bound + norm) * per_unit)
        elif bound <= limit:
            batch.waiting[0, waiting], batch.waiting[1, waiting] = members[i], part.rows[members[i]]
            waiting += 1
        before = bound
        if waiting == AT_ONCE or (waiting and i == count - 1):
            query = part.Q[part.asked[turn]]
            squared_distances(query, part.X, batch.waiting[1], part.scale, part.kinds, batch.measured)
            for j in range(waiting):
                held = insert(positions, distances, held, batch.waiting[0, j], batch.measured[j])
            if held == k and apart == np.inf:
                limit = min(limit, distances[k - 1] * part.unit - norm + TINY)
            waiting = 0
    lists.limits[t], lists.listed[t], batch.held[t] = limit, 0, held
