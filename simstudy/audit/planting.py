"""Rows that we derive ourselves, at a table's precision, to learn whether the audit would see them."""

from typing import NamedTuple

import numpy as np

from simstudy.audit.lineage import Lineage
from simstudy.audit.precision import Precision
from simstudy.audit.replicas import find_copies
from simstudy.audit.search import Search
from simstudy.audit.segments import NO_PARENT
from simstudy.audit.space import Space
from simstudy.core.arrays import Floats, Labels
from simstudy.neighbours import nearest
from simstudy.samplers.interpolation import interpolate

_PLANTED = 100  # in each class
_NEIGHBOURS = 5
_FEWEST_COPIES = 20
_VISIBLE = 0.5  # with less, a class that was topped up with a few rows often raises no alarm


class Planted(NamedTuple):
    synthetic_seen: float  # the share that fits beyond chance, in the class where that is lower
    replicas_seen: bool  # whether doubling the rarer class with replicas raises the alarm

    @property
    def synthetic_visible(self) -> bool:
        return self.synthetic_seen >= _VISIBLE


def plant(X: Floats, y: Labels, lineage: Lineage, search: Search) -> Planted:
    rng = np.random.default_rng(0)
    real = ~lineage.derived
    rarer = np.bincount(y[real & lineage.distinct], minlength=2).argmin()
    own = np.flatnonzero(real & (y == rarer))
    rows = np.concatenate([np.flatnonzero(real), rng.choice(own, max(len(own), _FEWEST_COPIES))])
    replicas_seen = bool(find_copies(X[rows], y[rows], lineage.precision).alarms[rarer])

    labels = np.flatnonzero(lineage.interpolated) if lineage.interpolated.any() else np.arange(2)
    parents = [X[real & lineage.distinct & (y == label)] for label in labels]
    if len(lineage.precision.columns) < 2 or min(map(len, parents)) < 2:
        return Planted(0.0, replicas_seen)
    new = [smote_rows(rows, _PLANTED, lineage.precision, rng) for rows in parents]
    space = Space.of(np.concatenate([*new, X[lineage.distinct]]), lineage.precision)
    planted = np.arange(_PLANTED * len(new))
    seen = search.sure(space, planted, "Looking for planted rows")[0][planted, 0] != NO_PARENT
    return Planted(float(seen.reshape(len(new), -1).mean(axis=1).min()), replicas_seen)


def smote_rows(X: Floats, count: int, precision: Precision, rng: np.random.Generator) -> Floats:
    """New rows between those of X and their neighbours. A column that is not searched is copied from either."""
    standard = X[:, precision.columns] / precision.spread
    bases, repeats = np.unique(rng.integers(len(X), size=count), return_counts=True)
    k = min(_NEIGHBOURS, len(X) - 1)
    # The nearest to each base is itself.
    neighbours = nearest(standard, k + 1, standard[bases]).positions[:, 1:].repeat(repeats, axis=0)
    partners = neighbours[np.arange(count), rng.integers(k, size=count)]
    copied = np.ones(X.shape[1], np.int64)
    copied[precision.columns] = 0
    pairs = np.column_stack([bases.repeat(repeats), partners])
    return precision.rounded(interpolate(X, pairs, rng.random((count, 1 + copied.sum())), copied))
