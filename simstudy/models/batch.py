"""The predictions of many fits, in a form that is quick to tally."""

from typing import NamedTuple, Protocol

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.parts import Parts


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
