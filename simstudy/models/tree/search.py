"""The best numeric cut of a node, found without looking at most cuts.

With L rows below a cut and H above, the improvement is 2 n d^2 / (L H), where d = (l1 n0 - l0 n1) / n. It
grows as the rows below get purer. So no cut inside a bin beats the better of two imagined ones: all of the
bin's class 1 below and none of its class 0, or the reverse. Only bins whose bound reaches the best real cut
are scanned, and only cuts that come within rounding error of it go through rpart's arithmetic.
"""

import numpy as np

from simstudy.core.arrays import Floats, Integers, Rows, Singles
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import (
    WIDTH,
    larger,
    largest,
    load,
    lowest_bit,
    magnitude,
    not_below,
    smaller,
    spread,
    store,
    zero_unless_at_least,
)
from simstudy.models.tree.gini import consider
from simstudy.models.tree.ranking import BIN_CELLS, Ranking, bin_count, bin_shift, unpack
from simstudy.models.tree.records import Record

BOUND_CELLS = 3 * WIDTH  # for each bin: its bounds, and the counts of both classes before it
_SINGLE_ERROR = 2.0**-19  # relative; well above the few roundings in single precision
_DOUBLE_ERROR = 1e-12  # for each row; well above the rounding in rpart's own arithmetic


@helper
def search_cuts(
    best: Record,
    node: Record,
    visit: Record,
    histogram: Singles,
    minbucket: int,
    weights: Integers,
    owners: Rows,
    bounds: Singles,
    ranking: Ranking,
) -> None:
    first, size = visit["first"], visit["size"]
    shift, bins = bin_shift(size), bin_count(size) - 1
    margin = _DOUBLE_ERROR * (node["n0"] + node["n1"])
    reached = 0.0
    for group in range(len(ranking.cells)):
        counts = histogram[group * (bins + 1) * BIN_CELLS :]
        missing = counts[bins * BIN_CELLS :]
        all0, all1 = spread(node["n0"]) - load(missing, 0), spread(node["n1"]) - load(missing, WIDTH)
        reached = max(reached, _bound_bins(counts, bins, all0, all1, minbucket, bounds) - margin)
        real = (1 << min(WIDTH, len(ranking.values) - group * WIDTH)) - 1
        per_unit = spread(0.5 * (1 - _SINGLE_ERROR)) / (all0 + all1)
        wanted = spread(reached - margin) * per_unit
        for b in range(bins):
            lanes = not_below(load(bounds, b * BOUND_CELLS), wanted) & real
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                in0, in1 = int(counts[b * BIN_CELLS + lane]), int(counts[b * BIN_CELLS + WIDTH + lane])
                if in0 + in1 == 0:
                    continue
                column = group * WIDTH + lane
                before = bounds[b * BOUND_CELLS + WIDTH + lane :]
                end = first + ranking.known[visit["frame"], column]
                start = first + (b << shift)
                reached = _scan_bin(
                    best,
                    column,
                    (first, start, min(start + (1 << shift), end)),
                    int(before[0]) + (int(before[WIDTH]) << 32),
                    in0 + (in1 << 32),
                    (node["n0"] - int(missing[lane]), node["n1"] - int(missing[WIDTH + lane])),
                    (minbucket, margin, reached, visit["owner"]),
                    ranking.values[column],
                    ranking.entries[column],
                    weights,
                    owners,
                )
                wanted = spread(reached - margin) * per_unit


@inline
def _bound_bins(
    counts: Singles, bins: int, n0: Singles, n1: Singles, minbucket: int, bounds: Singles
) -> float:
    """Store each bin's bound on d^2 / (L H), and return an improvement that the end of some bin surely has."""
    n, zero, least = n0 + n1, spread(0.0), spread(minbucket)
    share0, share1, narrowest = n0 / n, n1 / n, n - spread(1.0)
    slack = n0 * share1 * spread(_SINGLE_ERROR)
    l0 = l1 = surest = zero
    for b in range(bins):
        store(bounds, b * BOUND_CELLS + WIDTH, l0)
        store(bounds, b * BOUND_CELLS + 2 * WIDTH, l1)
        end0, end1 = l0 + load(counts, b * BIN_CELLS), l1 + load(counts, b * BIN_CELLS + WIDTH)
        d1, low1 = end1 * share0 - l0 * share1 + slack, l0 + end1
        d0, low0 = end0 * share1 - l1 * share0 + slack, end0 + l1
        bound1 = d1 * d1 / larger(low1 * (n - low1), narrowest)
        bound0 = d0 * d0 / larger(low0 * (n - low0), narrowest)
        store(bounds, b * BOUND_CELLS, larger(bound1, bound0))
        l0, l1 = end0, end1
        d, low = larger(magnitude(l1 * share0 - l0 * share1) - slack, zero), l0 + l1
        surest = larger(zero_unless_at_least(d * d / (low * (n - low)), smaller(low, n - low), least), surest)
    return largest(surest * n) * 2 * (1 - _SINGLE_ERROR)


@inline
def _scan_bin(
    best: Record,
    column: int,
    span: tuple[int, int, int],
    before: int,
    inside: int,
    totals: tuple[int, int],
    rules: tuple[int, float, float, int],
    values: Floats,
    entries: Rows,
    weights: Integers,
    owners: Rows,
) -> float:
    """Offer the bin's promising cuts, and return the best improvement reached."""
    (first, start, stop), (n0, n1), (minbucket, margin, reached, owner) = span, totals, rules
    n, below, offered = n0 + n1, before, before
    while start > first and values[start] == values[start - 1]:  # these belong to an earlier bin
        start += 1
    wanted = 0.5 * (reached - margin) * n
    for position in range(start, stop):
        entry = entries[np.uint32(position)]
        below += weights[entry] & -np.int64(owners[entry] == owner)
        if position == stop - 1:  # a run of equal values may go on beyond the bin's positions
            below = before + inside
        l0, l1 = unpack(below)
        d, low = float(l1 * n0 - l0 * n1), l0 + l1
        if d * d < wanted * (low * (n - low)) or below == offered or min(low, n - low) < minbucket:
            continue
        if position == stop - 1 or values[position] != values[position + 1]:
            consider(best, column, position, l0, l1, n0, n1)
            offered, reached = below, max(reached, best["improvement"])
            wanted = 0.5 * (reached - margin) * n
    return reached
