"""The memory that growing a tree needs, allocated once for a batch of trees."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Integers, Rows, Singles
from simstudy.core.lanes import WIDTH, aligned
from simstudy.models.tree.bounds import STATE_CELLS
from simstudy.models.tree.gini import BEST
from simstudy.models.tree.ranking import BIN_CELLS, Ranking, most_bins
from simstudy.models.tree.records import Records

# A node on the path from the root, or the sibling of one. Depth d uses visits 2d - 1 (left) and 2d (right).
VISIT = np.dtype(
    [
        *((name, "i8") for name in ("node", "parent", "depth", "risk")),
        # Its rows are the entries of this frame whose owner is this one.
        *((name, "i8") for name in ("frame", "first", "size", "owner")),
        ("members", "i8"),  # at least as many as those
        ("histogram", "i8"),
        # The first that its subtree may use of each stack.
        *((name, "i8") for name in ("free_frame", "free_entry", "free_cell", "free_owner")),
        *((name, "i8") for name in ("free_surrogate", "free_side")),
        ("bound", "f8"),
        ("need", "f8"),  # the gain, net of the price of its splits, without which an ancestor is pruned
        # What it reports to its parent.
        ("subtree_risk", "i8"),
        ("splits", "i8"),
        ("complexity", "f8"),
    ]
)


class Workspace(NamedTuple):
    ranking: Ranking
    entry_of_row: Rows
    last_part: Rows  # for each row, the last part of the first frame that has it, counting from 1
    weights: Integers  # for each entry, how often the tree's sample has it (see `unpack`)
    owners: Rows
    moved: Rows
    histograms: Singles
    search_state: Singles
    visits: Records
    best: Records

    @classmethod
    def for_size(cls, rows: int, entries: int, n_levels: Integers, maxdepth: int) -> "Workspace":
        """For frames of up to `entries` of the `rows` of X. Only unordered factors have `n_levels`."""
        levels, bins, groups = maxdepth + 1, most_bins(entries), -(-len(n_levels) // WIDTH)
        # Behind the first frame lie those of its sparse nodes, which share no entry, then those within one of
        # these, which has at most a quarter of them, and so on. Each depth adds up to two frames and a histogram.
        capacity = entries * 7 // 3 + 2
        ranking = Ranking.for_size(entries, capacity, n_levels, 2 * levels)
        return cls(
            ranking,
            np.empty(rows, np.uint32),
            np.zeros(rows, np.uint32),
            np.empty(capacity, np.int64),
            np.empty(capacity, np.uint32),
            np.empty(capacity, np.uint32),
            aligned(levels * (groups * bins * BIN_CELLS + int(ranking.level_starts[-1]))),
            aligned(STATE_CELLS),
            np.empty(2 * levels + 1, VISIT),
            np.empty(1, BEST),
        )
