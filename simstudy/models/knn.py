"""The nearest-neighbour classifier."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.core.errors import InputError, whole_number
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns
from simstudy.models.batch import Predictions
from simstudy.models.binary import BinaryClassifier
from simstudy.models.scaling import inverse_deviations, scaled_copies
from simstudy.neighbours import FACTOR, NUMERIC, nearest_in_parts


class KNN(BinaryClassifier):
    """Votes of the nearest training rows, by Euclidean distance.

    Different levels of a factor are 1 apart, and rows are compared on the columns that both have. Of equally
    near rows the earlier one counts.

    Parameters
    ----------
    n_neighbors : how many rows vote.
    weights : "uniform", or "distance" for votes in inverse proportion to it.
    standardize : divide each numeric column by its standard deviation in the training rows, and ignore those
        that are constant there. Otherwise the columns count as given.
    """

    def __init__(
        self,
        n_neighbors: int = 5,
        weights: Literal["uniform", "distance"] = "uniform",
        standardize: bool = False,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.standardize = standardize

    def check_parameters(self) -> int:
        if self.weights not in ("uniform", "distance"):
            raise InputError(f"weights must be 'uniform' or 'distance', not {self.weights!r}.")
        return whole_number("n_neighbors", self.n_neighbors, 1)

    def fewest_rows(self) -> int:
        return self.check_parameters()

    def fit_parts(
        self, X: Floats, y: Labels, columns: Columns, samples: Parts, families: Integers
    ) -> "_Voters":
        k = self.check_parameters()
        gains = None
        if self.standardize:
            gains, y = inverse_deviations(X, samples, columns.n_levels > 0), y[samples.rows]
            X, samples = scaled_copies(X, samples, gains)
        kinds = np.where(columns.n_levels, FACTOR, NUMERIC)
        return _Voters(X, y, kinds, samples, k, self.weights == "distance", gains)


@dataclass(frozen=True)
class _Voters:
    X: Floats
    y: Labels
    kinds: Integers
    samples: Parts
    k: int
    by_distance: bool
    gains: Floats | None  # by which each sample's columns were multiplied

    def predict(self, X: Floats, rows: Parts) -> Predictions:
        if (fewest := self.samples.sizes.min()) < self.k:
            raise InputError(
                f"n_neighbors is {self.k}, but a training part has only {fewest} rows. Lower it."
            )
        queries = (X, rows) if self.gains is None else scaled_copies(X, rows, self.gains)
        found = nearest_in_parts(
            self.X, self.samples, self.k, queries, kinds=self.kinds, distances=self.by_distance
        )
        votes = self.y[self.samples.rows[found.positions + rows.per_row(self.samples.starts[:-1])[:, None]]]
        if self.by_distance:
            distances = np.sqrt(found.squared_distances)
            # Rows as near as the nearest weigh 1, which also settles distances of zero and infinity.
            nearest = distances[:, :1]
            weights = np.divide(nearest, distances, out=np.ones_like(distances), where=distances != nearest)
            score = (weights * votes).sum(axis=1) / weights.sum(axis=1)
            return Predictions.row_by_row(rows, score, score > 0.5)
        starts = np.arange(len(rows) + 1) * (self.k + 1)
        score = np.tile(np.arange(self.k + 1) / self.k, len(rows))
        outcome = rows.per_row(starts[:-1]) + np.einsum("ij->i", votes, dtype=np.int64)
        return Predictions(outcome.astype(np.uint32), score, score > 0.5, starts)
