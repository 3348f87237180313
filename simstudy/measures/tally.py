"""Predictions counted by outcome: all that any measure needs, and far less than a list of rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Labels, Rows
from simstudy.core.jit import kernel
from simstudy.models.batch import Predictions


@dataclass(frozen=True, eq=False)
class Tally:
    """Several test sets at once. Each entry counts the rows of one set that got one score and class."""

    sets: int
    set_of: Integers
    score: Floats
    positive: Flags  # the predicted class
    n0: Floats
    n1: Floats
    has_probabilities: bool = False  # whether the scores are such

    @classmethod
    def of(
        cls, predictions: Predictions, y: Labels, rows: Rows, set_of_fit: Integers, has_probabilities: bool
    ) -> "Tally":
        """Count the predictions for `rows`. Fits that share a set are pooled."""
        counts = np.zeros((len(predictions.score), 2), np.int64)
        _count(predictions.outcome, rows, y, counts)
        seen = np.flatnonzero(counts[:, 0] + counts[:, 1])
        set_of = set_of_fit.repeat(np.diff(predictions.starts))[seen]
        n0, n1 = counts.take(seen, axis=0).T.astype(np.float64)
        return cls(
            int(set_of_fit[-1]) + 1,
            set_of,
            predictions.score[seen],
            predictions.positive[seen],
            n0,
            n1,
            has_probabilities,
        )

    def pooled(self, pool_of_set: Integers) -> "Tally":
        """Runs of sets as one each."""
        return replace(self, sets=int(pool_of_set[-1]) + 1, set_of=pool_of_set[self.set_of])

    @property
    def probability(self) -> Floats:
        """The scores if they are probabilities, and otherwise missing."""
        return self.score if self.has_probabilities else np.full(len(self.score), np.nan)

    def total(self, values: Floats) -> Floats:
        """Sum a value of each entry within each set."""
        return np.bincount(self.set_of, values, self.sets).astype(np.float64, copy=False)

    @cached_property
    def positives(self) -> Floats:
        return self.total(self.n1)

    @cached_property
    def negatives(self) -> Floats:
        return self.total(self.n0)

    @cached_property
    def true_positives(self) -> Floats:
        return self.total(self.n1 * self.positive)

    @cached_property
    def false_positives(self) -> Floats:
        return self.total(self.n0 * self.positive)

    @cached_property
    def by_score(self) -> "Tally":
        """One entry for each score of each set, ascending. Its `positive` means nothing."""
        order = self.score.argsort()
        # NumPy sorts narrow integers by their digits, which is several times as fast.
        order = order[self.set_of[order].astype(np.min_scalar_type(self.sets)).argsort(kind="stable")]
        set_of, score = self.set_of[order], self.score[order]
        firsts = np.flatnonzero(
            np.concatenate([[True], (score[1:] != score[:-1]) | (set_of[1:] != set_of[:-1])])
        )
        n0, n1 = (np.add.reduceat(counts[order], firsts) for counts in (self.n0, self.n1))
        return Tally(self.sets, set_of[firsts], score[firsts], self.positive[order[firsts]], n0, n1)

    def running(self, counts: Floats) -> Floats:
        """The cumulative sum of whole numbers within each set."""
        totals = self.total(counts)
        within: Floats = counts.cumsum() - (totals.cumsum() - totals)[self.set_of]
        return within


@kernel
def _count(outcome: Rows, rows: Rows, y: Labels, counts: Integers) -> None:
    for i in range(len(rows)):
        counts[outcome[i], y[rows[i]]] += 1
