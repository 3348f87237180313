"""Sorted columns, cut into bins. Every tree that grows on the same rows shares them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH
from simstudy.core.sorting import NETWORK_ROWS, SortSpace, order_roughly, sort_by_insertion, sort_with_rows

# A histogram is [group of WIDTH columns, bin, class, column], and a row's cell is its offset in a group.
BIN_CELLS = 2 * WIDTH
_BIN_COST = 8  # a frame of m entries has up to sqrt(8 m) bins
_TILE = 32  # rows of a large frame that are turned into columns together, while they are in the cache
_MOST_BINS = 4000  # so that a cell fits 16 bits


class Ranking(NamedTuple):
    """A stack of frames. A frame is the entries from `first` up to `first + size`, ranked among themselves.

    An entry is a distinct row of X. Equal values share the bin of the first of them, so the end of a bin is
    always a possible cut. The last bin holds missing values and unordered factors.
    """

    row: Rows  # of X, for each entry
    values: Floats  # [column, position], ascending within a frame
    entries: Rows  # [column, position]
    known: Integers  # [frame, column]: how many positions hold values; the missing follow
    cells: NDArray[np.uint16]  # [group, entry, column in the group]
    unordered: Flags
    sort_space: SortSpace

    @classmethod
    def for_size(cls, size: int, unordered: Flags, frames: int) -> "Ranking":
        p = len(unordered)
        return cls(
            np.empty(size, np.uint32),
            np.empty((p, size)),
            np.empty((p, size), np.uint32),
            np.empty((frames, p), np.int64),
            np.empty((-(-p // WIDTH), size, WIDTH), np.uint16),
            unordered,
            SortSpace.for_size(size),
        )


@inline
def bin_shift(size: int) -> int:
    """Bins span 2**shift positions. Bounding all bins and scanning a few cost least near sqrt(size)."""
    shift = 0
    while (_BIN_COST << 2 * shift) < size or (size >> shift) > _MOST_BINS:
        shift += 1
    return shift


@inline
def bin_count(size: int) -> int:
    return ((size - 1) >> bin_shift(size)) + 2


def most_bins(size: int) -> int:
    """No frame of up to `size` entries has more."""
    return min(math.isqrt(_BIN_COST * size) + 3, _MOST_BINS + 2)


@helper
def rank_frame(X: Floats, first: int, size: int, known: Integers, ranking: Ranking) -> bool:
    """Sort and bin every column, and return whether no value is missing."""
    shift, missing_cell = bin_shift(size), (bin_count(size) - 1) * BIN_CELLS
    rows, keys, complete = ranking.row[first : first + size], ranking.sort_space.keys, True
    small, mask = size <= NETWORK_ROWS, 0
    for start in range(0, 0 if small else size, _TILE):
        tile = rows[start : start + _TILE]
        for column in range(X.shape[1]):
            values = ranking.values[column][first + start :]
            for i in range(len(tile)):
                values[i] = X[tile[i], column]
    for column in range(X.shape[1]):
        lane, given = column % WIDTH, X[:, column]
        values = ranking.values[column][first : first + size]
        entries = ranking.entries[column][first : first + size]
        cells = ranking.cells[column // WIDTH][:, lane]
        if lane == 0 and small:
            mask = order_roughly(X, rows, column, keys)
        count, largest = 0, -1.0 if ranking.unordered[column] else np.inf
        for i in range(size):
            place = np.uint32(int(keys[np.uint32(i * WIDTH + lane)]) & mask if small else i)
            value, entry = given[rows[place]] if small else values[i], np.uint32(first + place)
            if abs(value) < largest:
                values[np.uint32(count)], entries[np.uint32(count)] = value, entry
                count += 1
            else:
                entries[size - 1 - (i - count)], cells[entry] = entry, missing_cell + lane
        known[column], complete = count, complete and count == size
        if not (small and sort_by_insertion(values[:count], entries[:count], 4 * count)):
            sort_with_rows(values[:count], entries[:count], ranking.sort_space)
        cell, previous = 0, np.nan
        for i in range(count):
            cell = cell if values[i] == previous else (i >> shift) * BIN_CELLS + lane
            cells[entries[i]], previous = cell, values[i]
    return complete


@inline
def unpack(weight: int) -> tuple[int, int]:
    """A weight holds the counts of both classes, so that one addition serves both."""
    return weight & 0xFFFFFFFF, weight >> 32
