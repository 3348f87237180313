"""A node's counts of both classes in every bin of every column, and in every level of every unordered factor."""

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Integers, Rows, Singles
from simstudy.core.jit import helper, inline, variable
from simstudy.core.lanes import WIDTH, each_lane, load, spread, store
from simstudy.core.scalars import prefetch
from simstudy.models.tree.ranking import BIN_CELLS, bin_count, unpack
from simstudy.models.tree.records import Record
from simstudy.models.tree.workspace import Workspace

_MANY, _AHEAD = 1000, 16  # with so many entries, each is fetched so far ahead


@inline
def open_histogram(visit: Record, entries: Rows, space: Workspace) -> None:
    """Count the entries, from the visit's `histogram` on."""
    for at in range(visit["histogram"], histogram_end(visit, space), WIDTH):
        store(space.histograms, at, spread(0.0))
    add_entries(visit, entries, 1, space)


@inline
def first_level_cell(visit: Record, space: Workspace) -> int:
    return int(visit["histogram"] + len(space.ranking.cells) * bin_count(visit["size"]) * BIN_CELLS)


@inline
def histogram_end(visit: Record, space: Workspace) -> int:
    return first_level_cell(visit, space) + int(space.ranking.level_starts[-1])


@inline
def add_entries(visit: Record, entries: Rows, sign: int, space: Workspace) -> None:
    """Add entries to the node's histogram, or with a sign of -1 take them out."""
    ranking, bins, sign = space.ranking, bin_count(visit["size"]), variable(sign)
    if len(entries):
        counts = space.histograms[visit["histogram"] :]
        _add(counts, bins, entries, sign, space.weights, ranking.cells, len(ranking.entries))
    if len(ranking.factors):
        counts = space.histograms[first_level_cell(visit, space) :]
        _add_levels(counts, entries, sign, space.weights, ranking.level_cells)


@helper
def _add_levels(counts: Singles, entries: Rows, sign: int, weights: Integers, level_cells: Rows) -> None:
    for entry in entries:
        n0, n1 = unpack(weights[entry])
        for cell in level_cells[entry]:
            counts[np.uint64(cell + (n1 != 0))] += np.float32(sign * (n0 + n1))


@helper
def _add(
    histogram: Singles,
    bins: int,
    entries: Rows,
    sign: int,
    weights: Integers,
    cells: NDArray[np.uint16],
    p: int,
) -> None:
    for group in range(len(cells)):
        counts, own_cells, width = histogram[group * bins * BIN_CELLS :], cells[group], p - group * WIDTH
        entry = entries[0]
        n0, n1 = unpack(weights[entry])
        for i in range(1, len(entries) + 1):
            own = each_lane(own_cells, entry)
            of_class, weight = (n1 != 0) * WIDTH, np.float32(sign * (n0 + n1))
            # The next one is read ahead of the stores, for the same reason as in `each_lane`.
            entry = entries[np.uint64(min(i, len(entries) - 1))]
            n0, n1 = unpack(weights[entry])
            if i + _AHEAD < len(entries) > _MANY:
                prefetch(weights, entries[i + _AHEAD])
                prefetch(own_cells, entries[i + _AHEAD] * WIDTH)
            for lane in range(WIDTH):
                if lane < width:
                    counts[np.uint64(of_class + own[lane] + lane)] += weight


@inline
def subtract(visit: Record, part: Record, space: Workspace) -> None:
    whole, taken = space.histograms[visit["histogram"] :], space.histograms[part["histogram"] :]
    for at in range(0, histogram_end(part, space) - part["histogram"], WIDTH):
        store(whole, at, load(whole, at) - load(taken, at))
