"""The splitters beside scikit-learn's, and DOB-SCV beside plain NumPy."""

from functools import partial

import numpy as np
from harness import Case, usual_tables
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit

from simstudy.splitters import DBSCV, DOBSCV, SCV, Holdout


def cases(rng, size):
    pairs = [
        (SCV(5, random_state=1), {"scikit-learn": StratifiedKFold(5, shuffle=True, random_state=1)}),
        (
            Holdout(random_state=1),
            {"scikit-learn": StratifiedShuffleSplit(1, test_size=0.25, random_state=1)},
        ),
        (DOBSCV(5, random_state=1), {"plain NumPy": PlainDOBSCV()}),
        (DBSCV(5, random_state=1), {"plain NumPy": PlainDBSCV()}),
    ]
    for name, X, y in usual_tables(rng, size, (0, 8000, 40_000)[size]):
        for ours, others in pairs:
            peers = {label: partial(split, peer, X, y) for label, peer in others.items()}
            yield Case(type(ours).__name__, "class", name, partial(split, ours, X, y), peers)


def split(splitter, X, y):
    return list(splitter.split(X, y))


class PlainDOBSCV:
    """What one would write in NumPy; scikit-learn has no such splitter."""

    def split(self, X, y):
        rng, folds = np.random.default_rng(1), np.empty(len(y), int)
        for label in np.unique(y):
            left = np.flatnonzero(y == label)
            values = X[left]
            while len(left):
                offsets = values - values[rng.integers(len(left))]
                distances = np.einsum("ij,ij->i", offsets, offsets)
                group = np.argpartition(distances, range(min(5, len(left))))[:5]
                folds[left[group]] = np.arange(len(group))
                left, values = np.delete(left, group), np.delete(values, group, axis=0)
        return ((np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(5))


class PlainDBSCV:
    """A walk from each row to the nearest one left, dealing the rows to the folds in turn."""

    def split(self, X, y):
        folds = np.empty(len(y), int)
        for label in np.unique(y):
            left = np.flatnonzero(y == label)
            values, at = X[left], 0
            for count in range(len(left) - 1, -1, -1):
                folds[left[at]], here = count % 5, values[at].copy()
                left[at], values[at] = left[count], values[count]
                offsets = values[:count] - here
                at = np.einsum("ij,ij->i", offsets, offsets).argmin() if count else 0
        return ((np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(5))
