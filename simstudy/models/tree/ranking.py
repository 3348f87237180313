"""Sorted columns, cut into bins. Every tree that grows on the same rows shares them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import inline
from simstudy.core.lanes import WIDTH
from simstudy.core.network import NETWORK_ROWS, room_for_keys
from simstudy.core.parts import offsets
from simstudy.core.sorting import SortSpace

# A histogram is [group of WIDTH columns, bin, class, column], and a row's cell is its bin's offset in a group.
BIN_CELLS = 2 * WIDTH
_BIN_COST = 2  # a frame of m entries has sqrt(2 m) bins
_MOST_BINS = 4000  # so that a cell fits 16 bits


class Ranking(NamedTuple):
    """A stack of frames. A frame is the entries from `first` up to `first + size`, ranked among themselves.

    An entry is a distinct row of X. Equal values share the bin of the first of them, so the end of a bin is
    always a possible cut. The last bin holds missing values and unordered factors.
    """

    row: Rows  # of X, for each entry
    entries: Rows  # [column, position], by ascending value within a frame
    tied: Flags  # [column, position]: whether the value equals the one before it
    known: Integers  # [frame, column]: how many positions hold values; the missing follow
    cells: NDArray[np.uint16]  # [group, entry * WIDTH + column in the group]
    bin_stops: Integers  # from a frame's `first` on: the position after each bin
    unordered: Flags
    factors: Integers  # the unordered columns
    # After its groups a histogram has two cells for each level of each of the factors, led by two for no level.
    level_starts: Integers
    level_cells: Rows  # [entry, factor]
    # Scratch for sorting.
    cell_at: NDArray[np.uint16]
    keys: Rows
    run_starts: Integers
    values: Floats
    sort_space: SortSpace

    @classmethod
    def for_size(cls, largest: int, size: int, n_levels: Integers, frames: int) -> "Ranking":
        """For frames of up to `largest` entries, and `size` in all."""
        p, factors = len(n_levels), n_levels.nonzero()[0]
        level_starts = offsets(2 * n_levels[factors] + 2)
        level_starts[-1] += -level_starts[-1] % WIDTH
        return cls(
            np.empty(size, np.uint32),
            np.empty((p, size), np.uint32),
            np.empty((p, size), bool),
            np.empty((frames, p), np.int64),
            np.empty((-(-p // WIDTH), size * WIDTH), np.uint16),
            np.empty(size, np.int64),
            n_levels > 0,
            factors,
            level_starts,
            np.empty((size, len(factors)), np.uint32),
            np.empty(largest, np.uint16),
            room_for_keys(largest),
            np.empty(WIDTH, np.int64),
            np.empty((1 if largest <= NETWORK_ROWS else min(p, WIDTH), largest)),
            SortSpace.for_size(largest),
        )


@inline
def bin_count(size: int) -> int:
    """With the bin of missing values. Bounding all bins and scanning a few cost least near sqrt(size)."""
    return min(int(math.sqrt(_BIN_COST * size)), size, _MOST_BINS) + 1


def most_bins(size: int) -> int:
    """No frame of up to `size` entries has more."""
    return min(math.isqrt(_BIN_COST * size), _MOST_BINS) + 1


@inline
def value_at(X: Floats, column: int, position: int, ranking: Ranking) -> float:
    return float(X[ranking.row[ranking.entries[column, position]], column])


@inline
def pack(n0: int, n1: int) -> int:
    """A weight holds the counts of both classes, so that one addition serves both."""
    return int(n0 + (np.int64(n1) << 32))


@inline
def unpack(weight: int) -> tuple[int, int]:
    return weight & 0xFFFFFFFF, weight >> 32
