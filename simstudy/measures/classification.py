"""Measures of a two-class classifier. Each gives one value for every test set of a tally."""

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.measures.tally import Tally


def auc(tally: Tally) -> Floats:
    """The Mann-Whitney statistic, with ties counted as a half."""
    ranked = tally.by_score
    wins = ranked.n1 * (ranked.running(ranked.n0) - ranked.n0 / 2)
    return ranked.total(wins) / (tally.positives * tally.negatives)


def pa_min(tally: Tally) -> Floats:
    return tally.true_positives / tally.positives


def pa_maj(tally: Tally) -> Floats:
    return (tally.negatives - tally.false_positives) / tally.negatives


def pa(tally: Tally) -> Floats:
    return (tally.true_positives + tally.negatives - tally.false_positives) / (
        tally.positives + tally.negatives
    )


def gm(tally: Tally) -> Floats:
    return np.sqrt(pa_min(tally) * pa_maj(tally))


def f1(tally: Tally) -> Floats:
    return 2 * tally.true_positives / (tally.true_positives + tally.false_positives + tally.positives)


def balanced_accuracy(tally: Tally) -> Floats:
    return (pa_min(tally) + pa_maj(tally)) / 2


def precision(tally: Tally) -> Floats:
    called = tally.true_positives + tally.false_positives
    return tally.true_positives / np.where(called > 0, called, np.nan)


def pr_auc(tally: Tally) -> Floats:
    """Average precision: the mean, over the positive rows, of the precision at each one's score."""
    ranked = tally.by_score
    hits = tally.positives[ranked.set_of] - ranked.running(ranked.n1) + ranked.n1
    misses = tally.negatives[ranked.set_of] - ranked.running(ranked.n0) + ranked.n0
    return ranked.total(ranked.n1 * hits / (hits + misses)) / tally.positives


def brier(tally: Tally) -> Floats:
    chance = tally.probability
    return tally.total(tally.n1 * (1 - chance) ** 2 + tally.n0 * chance**2) / (
        tally.positives + tally.negatives
    )
