"""A node's counts of both classes in every bin of every column."""

import numpy as np

from simstudy.core.arrays import Rows
from simstudy.core.jit import helper, inline
from simstudy.core.lanes import WIDTH, load, spread, store
from simstudy.models.tree.ranking import BIN_CELLS, bin_count, unpack
from simstudy.models.tree.records import Record
from simstudy.models.tree.workspace import Workspace


@inline
def open_histogram(visit: Record, entries: Rows, space: Workspace) -> None:
    visit["histogram"] = visit["free_cell"]
    visit["free_cell"] += len(space.ranking.cells) * bin_count(visit["size"]) * BIN_CELLS
    for at in range(visit["histogram"], visit["free_cell"], WIDTH):
        store(space.histograms, at, spread(0.0))
    add_entries(visit, entries, 1.0, space)


@helper
def add_entries(visit: Record, entries: Rows, sign: float, space: Workspace) -> None:
    """Add entries to the node's histogram, or with a sign of -1 take them out."""
    ranking, group_cells = space.ranking, bin_count(visit["size"]) * BIN_CELLS
    for group in range(len(ranking.cells)):
        counts, cells = space.histograms[visit["histogram"] + group * group_cells :], ranking.cells[group]
        width = len(ranking.values) - group * WIDTH
        for entry in entries:
            n0, n1 = unpack(space.weights[entry])
            of_class, weight = np.uint32(min(n1, 1) * WIDTH), np.float32(sign * (n0 + n1))
            for lane in range(WIDTH):
                if lane < width:
                    counts[of_class + cells[entry, lane]] += weight


@inline
def subtract(visit: Record, part: Record, space: Workspace) -> None:
    whole, taken = space.histograms[visit["histogram"] :], space.histograms[part["histogram"] :]
    for at in range(0, part["free_cell"] - part["histogram"], WIDTH):
        store(whole, at, load(whole, at) - load(taken, at))
