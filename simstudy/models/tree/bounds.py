"""Bounds on the improvement of the cuts in a bin, for a group of columns at once.

With L rows below a cut and H above, the improvement is 2 n d^2 / (L H), where d = (l1 n0 - l0 n1) / n. It
grows as the rows below get purer. So no cut inside a bin beats the better of two imagined ones: all of the
bin's class 1 below and none of its class 0, or the reverse.
"""

import numpy as np

from simstudy.core.arrays import Singles
from simstudy.core.jit import inline
from simstudy.core.lanes import (
    WIDTH,
    Lanes,
    larger,
    load,
    magnitude,
    multiply_add,
    not_below,
    smaller,
    spread,
    store,
    zero_unless_at_least,
)
from simstudy.models.tree.ranking import BIN_CELLS, pack
from simstudy.models.tree.records import Record

SINGLE_ERROR = 2.0**-19  # relative; well above the few roundings in single precision
# A group's state stays in memory, so that scanning a bin does not crowd it out of the registers.
SO_FAR = 0  # the counts of both classes up to the end of the last bin
_SHARES = 2 * WIDTH  # of both classes, among the rows that have a value
_SIZE, _PER_ROW = 4 * WIDTH, 5 * WIDTH  # n and 1 / n
_SLACK = 6 * WIDTH  # the most that d can be off
STATE_CELLS = 7 * WIDTH


@inline
def weight_at(counts: Singles, at: int) -> int:
    return pack(int(counts[np.uint64(at)]), int(counts[np.uint64(at + WIDTH)]))


@inline
def open_group(counts: Singles, end: int, node: Record, state: Singles) -> None:
    n0, n1 = spread(node["n0"]) - load(counts, end), spread(node["n1"]) - load(counts, end + WIDTH)
    per_row = spread(1.0) / (n0 + n1)
    store(state, SO_FAR, spread(0.0))
    store(state, SO_FAR + WIDTH, spread(0.0))
    store(state, _SIZE, n0 + n1)
    store(state, _PER_ROW, per_row)
    store(state, _SHARES, n0 * per_row)
    store(state, _SHARES + WIDTH, n1 * per_row)
    store(state, _SLACK, n0 * n1 * per_row * spread(SINGLE_ERROR))


@inline
def best_end(counts: Singles, end: int, minbucket: int, state: Singles) -> Lanes:
    """For each column, half of an improvement that the end of some bin surely has."""
    n, share0, share1, slack = (
        load(state, _SIZE),
        load(state, _SHARES),
        load(state, _SHARES + WIDTH),
        load(state, _SLACK),
    )
    l0 = l1 = surest = zero = spread(0.0)
    for at in range(0, end, BIN_CELLS):
        l0, l1 = l0 + load(counts, at), l1 + load(counts, at + WIDTH)
        d, low = magnitude(multiply_add(l0, zero - share1, l1 * share0)), l0 + l1
        sure = d * (d - (slack + slack)) / (low * (n - low))  # not above 0 if a side is empty
        if minbucket > 1:
            sure = zero_unless_at_least(sure, smaller(low, n - low), spread(minbucket))
        surest = larger(sure, surest)
    return surest * n


@inline
def next_promising(counts: Singles, at: int, end: int, needed: float, state: Singles) -> tuple[int, int]:
    """The next bin in which a cut might have the improvement needed, and a bit for each such column."""
    n, share0, share1, slack = (
        load(state, _SIZE),
        load(state, _SHARES),
        load(state, _SHARES + WIDTH),
        load(state, _SLACK),
    )
    wanted = spread(0.5 * (1 - SINGLE_ERROR) * needed) * load(state, _PER_ROW)
    narrowest, zero = n - spread(1.0), spread(0.0)
    end0, end1, lanes = load(state, SO_FAR), load(state, SO_FAR + WIDTH), 0
    while not lanes and at < end:
        l0, l1 = end0, end1
        end0, end1 = l0 + load(counts, at), l1 + load(counts, at + WIDTH)
        d1, low1 = multiply_add(end1, share0, multiply_add(l0, zero - share1, slack)), l0 + end1
        d0, low0 = multiply_add(end0, share1, multiply_add(l1, zero - share0, slack)), end0 + l1
        lanes = not_below(d1 * d1, wanted * larger(low1 * (n - low1), narrowest))
        lanes |= not_below(d0 * d0, wanted * larger(low0 * (n - low0), narrowest))
        lanes &= not_below(load(counts, at) + load(counts, at + WIDTH), spread(1.0))
        at += BIN_CELLS
    store(state, SO_FAR, end0)
    store(state, SO_FAR + WIDTH, end1)
    return at - BIN_CELLS, lanes
