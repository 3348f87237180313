"""What a study asks of a model: many fits in one call, and their predictions in a form that is quick to tally."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Labels, Rows
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns


class Predictions(NamedTuple):
    """Rows that get the same answer from a fit, such as those in one leaf, share an outcome."""

    outcome: Rows  # for each row asked
    score: Floats  # for each outcome; higher means more likely positive
    positive: Flags  # for each outcome: the predicted class
    starts: Integers  # fit `i` has the outcomes from `starts[i]` up to `starts[i + 1]`

    @classmethod
    def row_by_row(cls, rows: Parts, score: Floats, positive: Flags) -> "Predictions":
        return cls(np.arange(len(score), dtype=np.uint32), score, positive, rows.starts)


class Fits(Protocol):
    def predict(self, X: Floats, rows: Parts) -> Predictions:
        """Ask each fit about its own part of `rows`."""


@runtime_checkable
class BatchModel(Protocol):
    def fit_parts(self, X: Floats, y: Labels, columns: Columns, samples: Parts, families: Integers) -> Fits:
        """Fit once to each sample. Those from `families[i]` up to `families[i + 1]` have most rows in common."""
