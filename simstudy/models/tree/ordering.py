"""Ranking a frame: sorting its columns, and finding each entry's bins."""

import math

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.core.jit import helper, inline, pasted, variable
from simstudy.core.lanes import WIDTH, each_lane, load, same_level
from simstudy.core.network import NETWORK_ROWS, order_roughly
from simstudy.core.scalars import lowest_bit, prefetch
from simstudy.core.sorting import sort_with_rows
from simstudy.models.tree.ranking import BIN_CELLS, Ranking, bin_count

_AHEAD = 32  # positions
_TAPER = 0.9  # the outermost bins are this much narrower than the mean


@helper
def rank_frame(X: Floats, first: int, size: int, known: Integers, ranking: Ranking) -> bool:
    """Sort and bin every column, and return whether no value is missing."""
    rows, complete = ranking.row[first : first + size], True
    _lay_bins(first, size, ranking)
    for group in range(len(ranking.cells)):
        column = group * WIDTH
        width = min(WIDTH, X.shape[1] - column)
        for j in range(column, column + width):
            known[j], tied = size, ranking.tied[j][first : first + size]
            for i in range(size):
                tied[i] = False
        if size <= NETWORK_ROWS:
            bits = order_roughly(X, rows, column, ranking.keys)
            _follow_keys(X, first, size, column, width, bits, ranking)
            _settle_levels(X, first, size, column, width, bits, known, ranking)
        else:
            for i in range(size):
                for lane in range(width):
                    ranking.values[lane, i] = X[rows[i], column + lane]
                    ranking.entries[column + lane][first:][i] = first + i
            for lane in range(width):
                values = ranking.values[lane][:size]
                known[column + lane] = _settle(values, first, size, column + lane, variable(0), ranking)
        for j in range(column, column + width):
            complete = complete and known[j] == size
    for f in range(len(ranking.factors)):
        for i in range(size):
            code = X[rows[i], ranking.factors[f]]
            slot = int(code) + 1 if math.isfinite(code) else 0
            ranking.level_cells[first + i, f] = ranking.level_starts[f] + 2 * slot
    return complete


@inline
def _lay_bins(first: int, size: int, ranking: Ranking) -> None:
    """Bins are narrowest at the ends, where a few rows change the improvement most."""
    bins, start = bin_count(size) - 1, 0
    for b in range(bins):
        t = (b + 1) / bins
        stop = b + 1 + int((size - bins) * (t + _TAPER * t * (1 - t) * (2 * t - 1)))
        ranking.bin_stops[first + b] = first + stop
        for i in range(start, stop):
            ranking.cell_at[i] = b * BIN_CELLS
        start = stop


@inline
def _follow_keys(
    X: Floats, first: int, size: int, column: int, width: int, bits: int, ranking: Ranking
) -> None:
    """Rank the entries as if the keys were exact."""
    mask, keys = (1 << bits) - 1, ranking.keys
    for lane in range(width):
        entries = ranking.entries[column + lane][first : first + size]
        for i in range(size):
            entries[i] = first + (keys[np.uint64(i * WIDTH + lane)] & mask)
    cells, rows = ranking.cells[column // WIDTH][first * WIDTH :], ranking.row[first:]
    for i in range(size):
        prefetch(X[rows[i]], column + 2 * WIDTH - 1)  # for the next group
        own, cell = each_lane(keys, i), ranking.cell_at[i]
        for lane in range(WIDTH):
            cells[np.uint64((own[lane] & mask) * WIDTH + lane)] = cell


@pasted
def _settle_levels(
    X: Floats, first: int, size: int, column: int, width: int, bits: int, known: Integers, ranking: Ranking
) -> None:
    """Settle each run of keys that are on one level, and all of an unordered factor."""
    keys, starts, real, factors, before = ranking.keys, ranking.run_starts, (1 << width) - 1, 0, 0
    for lane in range(width):
        factors |= int(ranking.unordered[column + lane]) << lane
    close = 0
    for i in range(size + 1):
        runs = 0  # the lanes in which one goes on from this position to the next
        if i < size:
            # A run takes in one more position, so that the many runs of a column with few values become one.
            runs, close = close, same_level(load(keys, i * WIDTH), load(keys, (i + 1) * WIDTH), bits) & real
            runs |= close | factors
        changed, before = runs ^ before, runs
        while changed:
            lane = lowest_bit(changed)
            changed &= changed - 1
            if runs >> lane & 1:
                starts[lane] = i
                continue
            j, start = column + lane, starts[lane]
            run = ranking.entries[j][first + start : first + min(i + 1, size)]
            values = ranking.values[0][: len(run)]
            for k in range(len(run)):
                values[k] = X[ranking.row[run[k]], j]
            known[j] -= len(run) - _settle(values, first, size, j, start, ranking)


@helper
def _settle(values: Floats, first: int, size: int, column: int, start: int, ranking: Ranking) -> int:
    """Rank the positions from `start` on, which hold these values, exactly. Return how many are not missing."""
    entries, tied = ranking.entries[column][first + start :], ranking.tied[column][first + start :]
    cell_at, cells = ranking.cell_at[start:], ranking.cells[column // WIDTH][column % WIDTH :]
    count, largest = len(values), -1.0 if ranking.unordered[column] else np.inf
    all_known = in_order = True
    for i in range(count):
        all_known &= abs(values[i]) < largest
    for i in range(1, count):
        in_order &= values[np.uint64(i - 1)] <= values[i]
    for i in range(-1 if all_known else count - 1, -1, -1):
        if not abs(values[i]) < largest:
            count -= 1
            cells[entries[i] * WIDTH] = (bin_count(size) - 1) * BIN_CELLS
            values[i], entries[i], entries[count] = values[count], entries[count], entries[i]
    if not (all_known and in_order):
        sort_with_rows(values[:count], entries[:count], ranking.sort_space)
    cell, previous = 0, np.nan
    for i in range(count):
        tied[i] = values[i] == previous
        cell = cell if values[i] == previous else cell_at[i]
        prefetch(cells, entries[np.uint64(min(i + _AHEAD, count - 1))] * WIDTH)
        cells[np.uint64(entries[i] * WIDTH)], previous = cell, values[i]
    return count
