"""What a sampler is given and what it gives back: row numbers, new rows and their parents, never copies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.parts import Parts, offsets
from simstudy.data.columns import Columns

UNKNOWN = -1  # in place of a parent


@dataclass(frozen=True, eq=False)
class Sets:
    """Sets of rows of X, each to be sampled by itself. Here `y` is 1 for the minority of the whole table."""

    X: Floats
    y: Labels
    columns: Columns
    parts: Parts
    labels: tuple[Any, Any] = (0, 1)  # the user's names for 0 and 1
    # Samplers that get the same sets leave here what the next can use, such as neighbour lists.
    shared: dict[Any, Any] = field(default_factory=dict)

    @cached_property
    def minority(self) -> Parts:
        return self.parts.labelled(self.y, 1)

    @cached_property
    def majority(self) -> Parts:
        return self.parts.labelled(self.y, 0)


class Sample(NamedTuple):
    """One set's sample. Rows are numbered within the set, and the new ones follow its last."""

    rows: Integers
    new_X: Floats
    new_y: Labels
    parents: Integers  # two for each new row, the base first; both the same if it has one
    notes: tuple[str, ...] = ()
    traced: bool = True  # False if the sampler cannot say where its rows come from


@dataclass(frozen=True, eq=False)
class Samples:
    """A sample for each set. New rows are numbered on from the last row of X."""

    parts: Parts
    new_X: Floats
    new_y: Labels
    parents: Integers
    notes: Sequence[tuple[int, str]] = ()  # (part, what the sampler did otherwise than asked)
    untraced: Sequence[int] = ()  # parts whose lineage is unknown

    @classmethod
    def picked(cls, sets: Sets, parts: Parts) -> "Samples":
        """Samples without new rows."""
        return cls(parts, sets.X[:0], sets.y[:0], np.empty((0, 2), np.int64))

    @classmethod
    def joined(cls, sets: Sets, samples: Sequence[Sample]) -> "Samples":
        firsts = len(sets.X) + offsets([len(sample.new_y) for sample in samples])
        rows, parents = [], []
        for i, sample in enumerate(samples):
            numbers = np.concatenate([sets.parts[i], np.arange(firsts[i], firsts[i + 1]), [UNKNOWN]])
            rows.append(numbers[sample.rows])
            parents.append(numbers[sample.parents])
        return cls(
            Parts.of(rows),
            np.concatenate([sample.new_X for sample in samples], dtype=np.float64),
            np.concatenate([sample.new_y for sample in samples]).astype(np.uint8),
            np.concatenate(parents),
            [(i, note) for i, sample in enumerate(samples) for note in sample.notes],
            [i for i, sample in enumerate(samples) if not sample.traced],
        )

    def extend(self, X: Floats) -> Floats:
        """X with the new rows below it."""
        return np.concatenate([X, self.new_X]) if len(self.new_X) else X
