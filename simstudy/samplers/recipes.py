"""What a sampler is given and what it gives back: row numbers, new rows and their parents, never copies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError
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
    new_X: Floats = np.empty((0, 0))
    new_y: Labels = np.empty(0, np.uint8)
    parents: Integers = np.empty((0, 2), np.int64)  # two for each new row, the base first, or one twice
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
        samples = [_checked(sample, sets.columns) for sample in samples]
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


def _checked(sample: Sample, columns: Columns) -> Sample:
    """Kernels trust shapes, labels and level codes, and a user's sampler may get them wrong."""
    if not isinstance(sample, Sample):
        raise InputError(f"sample_one must return a Sample, not a {type(sample).__name__}.")
    count, width = len(sample.new_y), len(columns.levels)
    if not count and not len(sample.new_X):
        return sample._replace(new_X=np.empty((0, width)), parents=np.empty((0, 2), np.int64))
    if (shapes := (np.shape(sample.new_X), np.shape(sample.parents))) != ((count, width), (count, 2)):
        raise InputError(
            f"A Sample with {count} in new_y needs new_X of shape {count, width} and parents of shape {count, 2}, "
            f"not {shapes[0]} and {shapes[1]}."
        )
    if np.min(sample.new_y) < 0 or np.max(sample.new_y) > 1:
        raise InputError("A Sample's new_y must be 1 for the minority and 0 for the majority.")
    for j in np.flatnonzero(columns.n_levels).tolist():
        codes = np.asarray(sample.new_X)[:, j]
        if not np.isin(codes[~np.isnan(codes)], np.arange(columns.n_levels[j])).all():
            raise InputError(
                f"The sampler made up levels of {columns.name(j)!r}. Where one.columns.n_levels is above 0, a column "
                "holds the codes of a factor: copy them from a parent."
            )
    return sample._replace(traced=False) if sample.traced and np.min(sample.parents) < 0 else sample
