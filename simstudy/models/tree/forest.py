"""Many trees, grown and asked in one call each."""

from typing import Any

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Labels, Rows
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns
from simstudy.models.batch import Predictions
from simstudy.models.tree.descend import CHUNK, descend
from simstudy.models.tree.grow import grow_trees
from simstudy.models.tree.records import NODE, SPLIT, Control, Mixed, Records, Trees
from simstudy.models.tree.workspace import Workspace

MOST_ROWS = 2**24  # histograms count in single precision, which is exact up to here


class Forest:
    """One tree for each part of `samples`. Parts from `families[i]` up to `families[i + 1]` share most rows.

    Surrogates are searched only if the rows call for them. Should a row to predict turn out to need one,
    the same trees are grown again with surrogates, which is why the training rows are kept.
    """

    def __init__(
        self, X: Floats, y: Labels, columns: Columns, samples: Parts, families: Integers, control: Control
    ) -> None:
        if samples.sizes.max() > MOST_ROWS:
            raise InputError(f"A tree takes at most {MOST_ROWS:,} rows, not {samples.sizes.max():,}.")
        self.columns, self.control, self.rows_given = columns, control, len(samples.rows)
        self._training: tuple[Floats, Labels, Parts, Integers] | None = X, y, samples, families
        if columns.has_factors or not self._grow(samples, None):
            self._grow_mixed(np.logical_or.reduce(~np.isfinite(X)))

    def predict(self, X: Floats, rows: Parts) -> Predictions:
        """Ask each tree about its part of `rows`."""
        nodes = self.trees.nodes
        reached = np.empty(len(rows.rows), np.uint32)
        if not self._descend(X, rows, reached):
            self.with_surrogates()._descend(X, rows, reached)
        return Predictions(reached, nodes["probability"], nodes["n1"] > nodes["n0"], self.trees.roots)

    def with_surrogates(self) -> "Forest":
        """With those of every split, and no more need of the training rows."""
        if self._training is not None:
            self._grow_mixed(np.ones(len(self.columns.levels), bool))
            self._training = None
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A saved tree must not give away the rows that it was fitted to."""
        return vars(self.with_surrogates())

    def _descend(self, X: Floats, rows: Parts, reached: Rows) -> bool:
        scratch = (
            np.empty((3, CHUNK), np.uint32),
            np.empty(CHUNK),
            np.empty((self.control.maxdepth + 3, 4), np.int64),
        )
        return descend(
            X, rows.rows, rows.starts, self.trees, self.mixed, self.control.usesurrogate, reached, *scratch
        )

    def _grow_mixed(self, incomplete: Flags) -> None:
        assert self._training is not None
        X, _, samples, _ = self._training
        if incomplete.all():
            samples = samples.flagged(np.logical_or.reduce(~np.isnan(X), axis=1))
        if not samples.sizes.all():
            raise InputError("Every predictor is missing in every training row, so no tree can grow.")
        room = 64 * len(samples)
        while not self._grow(samples, incomplete, room):
            room *= 8

    def _grow(self, samples: Parts, incomplete: Flags | None, room: int = 0) -> bool:
        """Grow with room for so many splits with surrogates, or as for complete numbers. False if that fails."""
        assert self._training is not None
        X, y, _, families = self._training
        n_levels, control = self.columns.n_levels, self.control
        unordered = n_levels * ~np.array(self.columns.ordered) if room else n_levels
        entries = min(len(X), int(np.diff(samples.starts[families]).max()))
        space = Workspace.for_size(len(X), entries, unordered, control.maxdepth)
        mixed = None if incomplete is None else _mixed(n_levels, incomplete, room, space, control)
        # The splits that stay correct more than `cp` of the root's errors each, and one path is still open.
        splits = samples.sizes if control.cp <= 0 else np.minimum(samples.sizes, 1 / control.cp + 2)
        most_nodes = 2 * (int(splits.sum()) + control.maxdepth + 1)
        # Zeros, as what is saved must hold nothing that this memory held before.
        trees = Trees(
            np.zeros(most_nodes, NODE), np.zeros(most_nodes, SPLIT), np.zeros(len(samples) + 1, np.int64)
        )
        if not grow_trees(X, y, samples.rows, samples.starts, families, control, trees, mixed, space):
            return False
        used = trees.roots[-1]
        self.trees = Trees(_head(trees.nodes, used), _head(trees.splits, used), trees.roots)
        self.mixed = mixed and _trimmed(mixed)
        return True


def _head(records: Records, count: int) -> Records:
    """A copy of the first records, as bytes: NumPy would copy them field by field."""
    return records[:count].view(np.uint8).copy().view(records.dtype)


def _mixed(n_levels: Integers, incomplete: Flags, splits: int, space: Workspace, control: Control) -> Mixed:
    """Room for about so many splits."""
    unordered, entries = space.ranking.unordered, len(space.weights)
    sides_per_split, most_levels = int(n_levels[unordered].sum()), int(n_levels.max())
    return Mixed(
        n_levels,
        unordered,
        incomplete,
        np.zeros(splits * (control.maxsurrogate + 1), SPLIT),
        np.zeros(splits * sides_per_split, np.int8),
        np.zeros(2, np.int64),
        sides_per_split,
        np.zeros(most_levels + 1, np.int64),
        np.zeros(most_levels),
        np.zeros(most_levels, np.uint32),
        np.empty(entries, np.uint32),
        np.empty(entries, np.uint32),
        np.empty(entries, np.int64),
    )


def _trimmed(mixed: Mixed) -> Mixed:
    return mixed._replace(
        surrogates=_head(mixed.surrogates, mixed.used[0]),
        sides=mixed.sides[: mixed.used[1]].copy(),
        members=mixed.members[:0].copy(),
        voters=mixed.voters[:0].copy(),
        votes=mixed.votes[:0].copy(),
    )
