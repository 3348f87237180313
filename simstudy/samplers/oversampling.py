"""What the oversamplers share: how many rows to add, how to share them out, and the fallback to SMOTE."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.neighbours import nearest
from simstudy.samplers.interpolation import interpolate
from simstudy.samplers.numeric import NumericSampler
from simstudy.samplers.parameters import number
from simstudy.samplers.recipes import UNKNOWN, Sample, Sets

MOST_NEW_VALUES = 1_000_000_000
USUAL_K = 5


class DeadEnd(Exception):
    """The method cannot work on these rows. The message completes "... fell back to SMOTE, as"."""


class NewRows(NamedTuple):
    """New minority rows. Their parents are positions in the minority, the base first; None if they have none."""

    X: Floats
    parents: Integers | None


@dataclass(eq=False)
class Task:
    """One set of rows that is to get `wanted` new minority rows. Bases and partners count within the minority."""

    X: Floats
    y: Labels
    wanted: int
    rng: np.random.Generator
    notes: list[str] = field(default_factory=list)

    @cached_property
    def minority_rows(self) -> Integers:
        return self.y.nonzero()[0]

    @cached_property
    def minority(self) -> Floats:
        return self.X.take(self.minority_rows, axis=0)

    @cached_property
    def majority(self) -> Floats:
        return self.X.compress(self.y == 0, axis=0)

    def usable_k(self, k: int) -> int:
        """`k`, or with a note the number of other minority rows if that is lower."""
        used = min(k, len(self.minority) - 1)
        if used < k:
            self.notes.append(lowered_k(k, used))
        return used

    def neighbours(self, k: int) -> Integers:
        """Each minority row's `k` nearest minority rows."""
        return nearest(self.minority, self.usable_k(k)).positions

    def draw_bases(self, count: int, weights: Floats | None = None) -> Integers:
        """Minority rows drawn with replacement, uniformly or in proportion to `weights`."""
        if weights is None:
            return (self.rng.random(count) * len(self.minority)).astype(np.int64)
        if not weights.any():
            raise DeadEnd("no minority row could serve as a base")
        return self.rng.choice(len(weights), count, p=weights / weights.sum())

    def draw_partners(self, bases: Integers, candidates: Integers) -> Integers:
        """For each base, one from its row of `candidates`, which may end in -1s."""
        choices = (candidates >= 0).sum(axis=1)[bases]
        return candidates[bases, (self.rng.random(len(bases)) * choices).astype(np.int64)]  # type: ignore[no-any-return]

    def between(self, bases: Integers, partners: Integers, fractions: Floats | None = None) -> NewRows:
        """A row on each segment, at these fractions of the way or else at uniform ones."""
        parents = np.column_stack([bases, partners])
        fractions = self.rng.random(len(parents)) if fractions is None else fractions
        return NewRows(interpolate(self.minority, parents, fractions, np.zeros(0, np.int64)), parents)

    def smote(self, candidates: Integers, count: int | None = None, weights: Floats | None = None) -> NewRows:
        """The wanted rows, or `count`, each between a drawn base and one of its `candidates`."""
        bases = self.draw_bases(self.wanted if count is None else count, weights)
        return self.between(bases, self.draw_partners(bases, candidates))


@dataclass(eq=False, repr=False, kw_only=True)
class Oversampler(NumericSampler):
    """Adds floor(`proportion` * (majority - minority)) minority rows; 1 balances the classes.

    A subclass overrides `new_rows`. If that raises `DeadEnd`, SMOTE makes the rows, and a note says so.
    """

    proportion: float = number(1.0)

    fewest_minority: ClassVar[int] = 2

    def new_rows(self, task: Task) -> NewRows:
        """Exactly `task.wanted` rows. These are SMOTE's."""
        return task.smote(task.neighbours(getattr(self, "k", USUAL_K)))

    def sample_task(self, task: Task) -> Sample:
        """All the given rows, and then the new ones. A sampler that also removes rows extends this."""
        try:
            new = self.new_rows(task)
        except DeadEnd as reason:
            task.notes[:] = [f"{type(self).__name__} fell back to SMOTE, as {reason}."]
            new = Oversampler.new_rows(self, task)
        return appended(task, new)

    def sample_one(self, one: Sets, rng: np.random.Generator) -> Sample:
        task = Task(one.X, one.y, int(rows_wanted(one, self.proportion)[0]), rng)
        if not task.wanted:
            return appended(task, NewRows(one.X[:0], np.empty((0, 2), np.int64)))
        return self.sample_task(task)._replace(notes=tuple(dict.fromkeys(task.notes)))


def appended(task: Task, new: NewRows) -> Sample:
    """The sample that keeps every row and adds these."""
    count = len(new.X)
    parents = np.full((count, 2), UNKNOWN) if new.parents is None else task.minority_rows[new.parents]
    rows = np.arange(len(task.y) + count)
    return Sample(rows, new.X, np.ones(count, np.uint8), parents, traced=new.parents is not None)


def rows_wanted(sets: Sets, proportion: float) -> Integers:
    """How many rows to add to each set."""
    minority = sets.parts.count(sets.y)
    majority = sets.parts.sizes - minority
    if minority[worst := minority.argmin()] < 2:
        raise InputError(
            f"New rows need 2 minority rows to start from, but the classes are {sets.labels[1]!r} "
            f"({minority[worst]}) and {sets.labels[0]!r} ({majority[worst]:,}). Use the sampler 'over'."
        )
    # Without the allowance, 0.29 of 100 would be 28.
    wanted = np.floor(proportion * np.maximum(majority - minority, 0) * (1 + 1e-14))
    if max(wanted.tolist()) * sets.X.shape[1] > MOST_NEW_VALUES:
        raise InputError(f"The new rows would hold over {MOST_NEW_VALUES:,} values. Lower proportion.")
    return wanted.astype(np.int64)


def shares(weights: Floats, total: int, rng: np.random.Generator) -> Integers:
    """Whole numbers in proportion to `weights` that sum to `total`, by largest remainder with ties at random."""
    exact = weights / weights.sum() * total
    counts: Integers = exact.astype(np.int64)
    counts[np.lexsort((rng.random(len(exact)), counts - exact))[: total - counts.sum()]] += 1
    return counts


def lowered_k(k: int, used: int) -> str:
    """The note for a minority too small for `k`."""
    return f"k was lowered from {k} to {used}, as there were only {used + 1} minority rows to sample."
