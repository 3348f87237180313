"""Measures of a two-class classifier. Each gives one value for every test set of a tally."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.measures.tally import Tally

Measure: TypeAlias = Callable[[Tally], Floats]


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


MEASURES: dict[str, Measure] = {measure.__name__: measure for measure in (auc, gm, f1, pa, pa_min, pa_maj)}
