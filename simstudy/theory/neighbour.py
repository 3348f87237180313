"""What one nearest neighbour seems to achieve on null data that was oversampled before the split."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.theory.leak import checked

MAX_ROWS = 100_000
_NEGLIGIBLE = 1e-30


class NeighbourAccuracy(NamedTuple):
    """The expected accuracy within each class. On null data an honest estimate has them sum to 1."""

    pa_min: float
    pa_maj: float

    @property
    def auc(self) -> float:
        """The expected AUC, which for scores of 0 and 1 is the mean of the two accuracies."""
        return (self.pa_min + self.pa_maj) / 2


def one_nn_accuracy(n: int, n_min: int, folds: int) -> NeighbourAccuracy:
    """The expected accuracies of 1-NN in the incorrect order, averaged over stratified folds.

    A test row with a replica in training is always right. The neighbour of any other row is equally likely to
    be each distinct training row: D of the minority, which is random, and M of the majority.
    """
    n, n_min, folds = checked(n, n_min, folds, MAX_ROWS)
    n_maj = n - n_min
    # The classes are dealt out one after the other, so a fold may be short of one class and not of the other.
    dealt = np.arange(2 * n_maj).reshape(2, n_maj) % folds
    training = n_maj - np.array([np.bincount(rows) for rows in dealt])
    pa_min = pa_maj = 0.0
    for draws, distinct, chance in _occupancy(n_min, int(training[0].min()), int(training[0].max())):
        majorities, counts = np.unique(training[1, training[0] == draws], return_counts=True)
        for majority, count in zip(majorities, counts, strict=True):
            says_majority = majority / (distinct + majority)
            pa_min += count / folds * (1 - chance @ ((1 - distinct / n_min) * says_majority))
            pa_maj += count / folds * (chance @ says_majority)
    return NeighbourAccuracy(float(pa_min), float(pa_maj))


def _occupancy(rows: int, fewest: int, most: int) -> Iterator[tuple[int, Integers, Floats]]:
    """For `fewest` to `most` draws from `rows` rows: the numbers of distinct rows, and their chances."""
    repeats = np.arange(rows + 2) / rows
    chance = np.zeros(rows + 2)
    chance[0] = 1
    # Only a narrow window of counts has any chance, which spares most of the work.
    low, high = 0, 1
    for draws in range(1, most + 1):
        moving = chance[low:high] * (1 - repeats[low:high])
        chance[low:high] *= repeats[low:high]
        chance[low + 1 : high + 1] += moving
        high += int(chance[high] > _NEGLIGIBLE)
        low += int(chance[low] < _NEGLIGIBLE)
        if draws >= fewest:
            yield draws, np.arange(low, high), chance[low:high].copy()
