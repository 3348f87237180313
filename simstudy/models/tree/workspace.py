"""The memory that growing a tree needs, allocated once for a batch of trees."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Integers, Rows, Singles
from simstudy.core.lanes import WIDTH, aligned
from simstudy.models.tree.gini import BEST
from simstudy.models.tree.ranking import BIN_CELLS, Ranking, most_bins
from simstudy.models.tree.records import Records
from simstudy.models.tree.search import BOUND_CELLS

# A node on the path from the root, or the sibling of one. Depth d uses visits 2d - 1 (left) and 2d (right).
VISIT = np.dtype(
    [
        *((name, "i8") for name in ("node", "parent", "depth", "risk")),
        # Its rows are the entries of this frame whose owner is this one.
        *((name, "i8") for name in ("frame", "first", "size", "owner")),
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
    weights: Integers  # for each entry, how often the tree's sample has it (see `unpack`)
    owners: Rows
    moved: Rows
    histograms: Singles
    bounds: Singles
    visits: Records
    best: Records

    @classmethod
    def for_size(cls, rows: int, entries: int, unordered: Flags, maxdepth: int) -> "Workspace":
        """For frames of up to `entries` of the `rows` of X."""
        levels, bins, groups = maxdepth + 1, most_bins(entries), -(-len(unordered) // WIDTH)
        # Behind the first frame lie those of its small nodes, then those within one of these, and so on.
        capacity = entries * 7 // 3 + 2
        return cls(
            Ranking.for_size(capacity, unordered, levels),
            np.zeros(rows, np.uint32),
            np.empty(capacity, np.int64),
            np.empty(capacity, np.uint32),
            np.empty(capacity, np.uint32),
            aligned(levels * groups * bins * BIN_CELLS),
            aligned(bins * BOUND_CELLS),
            np.empty(2 * levels + 1, VISIT),
            np.empty(1, BEST),
        )
