"""The best numeric cut of a node, found without looking at most cuts.

Only bins whose bound reaches the best real cut are scanned, and only cuts that come within rounding error of
it go through rpart's arithmetic.
"""

import numpy as np

from simstudy.core.arrays import Flags, Integers, Rows
from simstudy.core.jit import inline, variable
from simstudy.core.lanes import WIDTH, larger, largest, spread
from simstudy.core.scalars import lowest_bit, only_if, prefetch
from simstudy.models.tree.bounds import SINGLE_ERROR, SO_FAR, best_end, next_promising, open_group, weight_at
from simstudy.models.tree.gini import DOUBLE_ERROR, consider
from simstudy.models.tree.ranking import BIN_CELLS, bin_count, pack, unpack
from simstudy.models.tree.records import Record
from simstudy.models.tree.workspace import Workspace

_LONG_BIN = 400  # its frame is too large for the cache


@inline
def search_cuts(best: Record, node: Record, visit: Record, minbucket: int, space: Workspace) -> None:
    histogram, state, ranking = space.histograms[visit["histogram"] :], space.search_state, space.ranking
    first, size = visit["first"], visit["size"]
    bins, stops = bin_count(size) - 1, ranking.bin_stops[first:]
    margin = DOUBLE_ERROR * (node["n0"] + node["n1"])
    surest, end = spread(0.0), bins * BIN_CELLS
    for group in range(len(ranking.cells)):
        counts = histogram[group * (end + BIN_CELLS) :]
        open_group(counts, end, node, state)
        surest = larger(best_end(counts, end, minbucket, state), surest)
    reached = largest(surest) * 2 * (1 - SINGLE_ERROR) - margin
    for group in range(len(ranking.cells)):
        counts = histogram[group * (end + BIN_CELLS) :]
        open_group(counts, end, node, state)
        at = variable(0)
        while at < end:
            at, lanes = next_promising(counts, at, end, reached - margin, state)
            b = at // BIN_CELLS
            start, stop = stops[b - 1] if b else first, stops[b]
            while lanes:
                lane = lowest_bit(lanes)
                lanes &= lanes - 1
                column, inside = group * WIDTH + lane, weight_at(counts, at + lane)
                reached = _scan_bin(
                    best,
                    column,
                    (start, min(stop, first + ranking.known[visit["frame"], column])),
                    weight_at(state, SO_FAR + lane) - inside,
                    inside,
                    unpack(pack(node["n0"], node["n1"]) - weight_at(counts, end + lane)),
                    (minbucket, margin, reached, visit["owner"]),
                    ranking.tied[column],
                    ranking.entries[column],
                    space.weights,
                    space.owners,
                )
            at += BIN_CELLS


@inline
def _scan_bin(
    best: Record,
    column: int,
    span: tuple[int, int],
    before: int,
    inside: int,
    totals: tuple[int, int],
    rules: tuple[int, float, float, int],
    tied: Flags,
    entries: Rows,
    weights: Integers,
    owners: Rows,
) -> float:
    """Offer the bin's promising cuts, and return the best improvement reached."""
    (start, stop), (n0, n1), (minbucket, margin, reached, owner) = span, totals, rules
    n, below, offered = n0 + n1, before, before
    while tied[np.uint32(start)]:  # these belong to an earlier bin
        start += 1
    if stop - start > _LONG_BIN:
        for entry in entries[start:stop]:
            prefetch(weights, entry)
            prefetch(owners, entry)
    wanted = 0.5 * (reached - margin) * n
    one_row = inside == 1 or inside == 1 << 32
    for position in range(stop - 1 if one_row else start, stop):
        entry = entries[np.uint32(position)]
        below += only_if(owners[entry] == owner, weights[entry])
        if position == stop - 1:  # a run of equal values may go on beyond the bin's positions
            below = before + inside
        l0, l1 = unpack(below)
        d, low = float(only_if(below != offered, l1 * n0 - l0 * n1)), l0 + l1
        if d * d <= wanted * (low * (n - low)) or min(low, n - low) < minbucket:
            continue
        if position == stop - 1 or not tied[np.uint32(position + 1)]:
            consider(best, column, position, l0, l1, n0, n1)
            offered, reached = below, max(reached, best["improvement"])
            wanted = 0.5 * (reached - margin) * n
    return reached
