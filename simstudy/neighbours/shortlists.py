"""For each query of a batch, the references that the screen has not ruled out, and the nearest so far."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import inline
from simstudy.core.lanes import (
    WIDTH,
    larger,
    load,
    load_spread,
    not_below,
    smaller,
    spread,
    store,
    transpose,
    zero_unless_at_least,
)
from simstudy.core.scalars import count_bits, lowest_bit
from simstudy.neighbours.screen import BATCH, BLOCK

NO_LIMIT = 2.0**127  # below the infinite bounds of padding


class Shortlists(NamedTuple):
    limits: Singles  # no reference with a larger bound is among the nearest
    listed: Integers  # how many are on each list
    bounds: Singles  # [query, candidate], and a spare row
    members: Rows  # likewise their positions
    # References take the slots in turn, and each slot keeps its least bound.
    minima: Singles  # [slot, query of a group]

    @classmethod
    def for_size(cls, queries: int, leaf: int, k: int) -> "Shortlists":
        shape = min(queries, BATCH) + 1, 2 * k + leaf + WIDTH
        return cls(
            np.zeros(BATCH, np.float32),
            np.empty(BATCH, np.int64),
            np.empty(shape, np.float32),
            np.empty(shape, np.uint32),
            np.zeros(WIDTH * BLOCK * (1 + k // 6), np.float32),
        )


@inline
def find_reaches(count: int, size: int, k: int, screened: Singles, minima: Singles) -> None:
    """Start `minima` with a bound for each of `count` queries that `k` of its `size` references do not exceed."""
    slots = min(len(minima) // WIDTH, size)
    for slot in range(0, slots, BLOCK):
        square, other = slot * WIDTH, (slot + WIDTH) * WIDTH
        for t in range(count):
            a = b = spread(np.inf)
            at = slot
            while at < size:
                a, b = (
                    smaller(load(screened, t * size + at), a),
                    smaller(load(screened, t * size + at + WIDTH), b),
                )
                at += slots
            store(minima, square + t * WIDTH, a)
            store(minima, other + t * WIDTH, b)
        transpose(minima, square, WIDTH, minima, square, WIDTH)
        transpose(minima, other, WIDTH, minima, other, WIDTH)
    reach, one = spread(NO_LIMIT), spread(1.0)
    low, high = reach, spread(0.0) - reach
    for at in range(0, slots * WIDTH, WIDTH):
        bound = load(minima, at)
        # Padding is infinite, and turns into NaN here.
        low, high = smaller(bound, low), larger(bound - zero_unless_at_least(bound, bound, reach), high)
    trial, step = high, high - low
    for _ in range(7 if k < BLOCK else 11):  # a bisection, with a query in each lane
        a = b = spread(0.0)
        for at in range(0, slots * WIDTH, BLOCK):
            a = a + zero_unless_at_least(one, trial, load(minima, at))
            b = b + zero_unless_at_least(one, trial, load(minima, at + WIDTH))
        reach = smaller(trial + zero_unless_at_least(spread(NO_LIMIT), spread(k - 0.5), a + b), reach)
        step = step * spread(0.5)
        trial = reach - step
    store(minima, 0, reach)


@inline
def collect(screened: Singles, at: int, size: int, members: Rows, query: int, lists: Shortlists) -> None:
    """Add to a query's list those of `members` whose bounds, from `at` on, are within its limit."""
    limit, count = load_spread(lists.limits, query), np.uint32(lists.listed[query])
    bounds, listed = lists.bounds[query], lists.members[query]
    for first in range(0, size, 64):
        bits = 0
        for i in range(0, min(64, size - first), WIDTH):
            bits |= not_below(limit, load(screened, at + first + i)) << i
        while bits:
            place = first + lowest_bit(bits)
            bits &= bits - 1
            bounds[count], listed[count] = screened[np.uint32(at + place)], members[np.uint32(place)]
            count = np.uint32(count + 1)
    lists.listed[query] = count
    store(bounds, lists.listed[query], spread(np.inf))


@inline
def sort_list(query: int, lists: Shortlists) -> None:
    """By bound, into the spare row. Counting the smaller ones for each takes no branch to mispredict."""
    bounds, members, count = lists.bounds[query], lists.members[query], lists.listed[query]
    sorted_bounds, sorted_members = lists.bounds[-1], lists.members[-1]
    for at in range(0, count + 1, WIDTH):
        store(sorted_bounds, at, spread(np.inf))
    for i in range(count):
        bound, rank, at = load_spread(bounds, i), 0, 0
        while at < count:
            rank, at = rank + WIDTH - count_bits(not_below(load(bounds, at), bound)), at + WIDTH
        while sorted_bounds[np.uint32(rank)] < np.inf:
            rank += 1
        sorted_bounds[np.uint32(rank)], sorted_members[np.uint32(rank)] = bounds[i], members[i]


@inline
def insert(positions: Integers, distances: Floats, held: int, position: int, distance: float) -> int:
    """Keep the nearest in order of distance, and then of position. Return how many are held."""
    at, k = held, len(positions)
    while at > 0 and (
        distance < distances[at - 1] or (distance == distances[at - 1] and position < positions[at - 1])
    ):
        if at < k:
            positions[at], distances[at] = positions[at - 1], distances[at - 1]
        at -= 1
    if at < k:
        positions[at], distances[at] = position, distance
    return min(held + 1, k)
