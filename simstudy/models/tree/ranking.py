"""Sorted columns, cut into bins. Every tree that grows on the same rows shares them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH
from simstudy.core.sorting import SortSpace, sort_with_rows

# A histogram is [group of WIDTH columns, bin, class, column], and a row's cell is its offset in a group.
BIN_CELLS = 2 * WIDTH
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
    while (TUNE << 2 * shift) < size or (size >> shift) > _MOST_BINS:
        shift += 1
    return shift


TUNE = int(__import__("os").environ.get("TUNE", 16))


@inline
def bin_count(size: int) -> int:
    return ((size - 1) >> bin_shift(size)) + 2


def most_bins(size: int) -> int:
    """No frame of up to `size` entries has more."""
    return min(math.isqrt(TUNE * size) + 3, _MOST_BINS + 2)


@helper
def rank_frame(X: Floats, first: int, size: int, known: Integers, ranking: Ranking) -> None:
    shift, missing_cell = bin_shift(size), (bin_count(size) - 1) * BIN_CELLS
    for column in range(X.shape[1]):
        lane = column % WIDTH
        if lane == 0:  # one pass over the rows serves the columns that share their cache lines
            for entry in range(first, first + size):
                row = X[ranking.row[entry]]
                for j in range(column, min(column + WIDTH, len(row))):
                    ranking.values[j, entry] = row[j]
        values = ranking.values[column][first : first + size]
        entries = ranking.entries[column][first : first + size]
        cells = ranking.cells[column // WIDTH]
        count, tail = 0, size
        for i in range(size):
            if math.isfinite(values[i]) and not ranking.unordered[column]:
                values[count], entries[count] = values[i], first + i
                count += 1
            else:
                tail -= 1
                entries[tail] = first + i
                cells[first + i, lane] = missing_cell + lane
        known[column] = count
        sort_with_rows(values[:count], entries[:count], ranking.sort_space)
        cell, previous = 0, np.nan
        for i in range(count):
            cell = cell if values[i] == previous else (i >> shift) * BIN_CELLS + lane
            cells[entries[i], lane], previous = cell, values[i]


@inline
def unpack(weight: int) -> tuple[int, int]:
    """A weight holds the counts of both classes, so that one addition serves both."""
    return weight & 0xFFFFFFFF, weight >> 32
