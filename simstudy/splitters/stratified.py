"""Stratified folds, with or without groups."""

import numpy as np

from simstudy.core.arrays import Floats, Integers, Labels, Rows
from simstudy.core.draws import Draws
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts
from simstudy.splitters.base import Labelled, Splitter


class SCV(Splitter):
    """Stratified folds at random: fold sizes differ by at most one row, in each class and in all.

    With `groups`, each group stays whole, and the folds are as even as that allows.

    Parameters
    ----------
    n_splits : the number of folds.
    n_repeats : how often to split afresh.
    random_state : as in scikit-learn, or a NumPy Generator.
    """

    def deal(self, rows: Labelled, sets: Parts, draws: Draws) -> Rows:
        if rows.groups is not None:
            pairs = zip(sets, draws.generators(), strict=True)
            return np.concatenate(
                [_by_group(rows.y[part], rows.groups[part], self.n_splits, rng) for part, rng in pairs]
            )
        folds, urn = np.empty((2, len(sets.rows)), np.uint32)
        (uniforms,) = draws.uniforms(sets.sizes)
        _deal_rows(
            rows.y.take(sets.rows),
            sets.starts,
            uniforms,
            self.n_splits,
            folds,
            urn,
            np.empty((2, 256), np.int64),
        )
        return folds

    def _scheme(self) -> str:
        return f"{self.n_splits}-fold"


@kernel
def _deal_rows(
    y: Labels, starts: Integers, uniforms: Floats, n_splits: int, folds: Rows, urn: Rows, space: Integers
) -> None:
    """Lay the fold numbers out in turn, give each class a stretch of them, and let its rows draw from it."""
    first, left = space[0], space[1]
    for part in range(len(starts) - 1):
        classes, fold = 0, 0
        for i in range(starts[part], starts[part + 1]):
            while classes <= y[i]:
                left[classes], classes = 0, classes + 1
            left[y[i]] += 1
            urn[i], fold = fold, fold + 1 if fold + 1 < n_splits else 0
        for label in range(classes):
            first[label] = first[label - 1] + left[label - 1] if label else starts[part]
        for i in range(starts[part], starts[part + 1]):
            pick = first[y[i]] + int(uniforms[i] * left[y[i]])
            left[y[i]] -= 1
            folds[i], urn[pick] = urn[pick], urn[first[y[i]] + left[y[i]]]


def group_shares(y: Labels, groups: Integers) -> tuple[Floats, Integers]:
    """Each group's share of each class, and its leading class. Classes are numbered from the scarcest."""
    counts = np.column_stack(
        [np.bincount(groups[y == label], minlength=groups.max() + 1) for label in np.unique(y)]
    )
    shares = counts / counts.sum(axis=0)
    # A group goes by the class with the fewest groups that it has rows of, so that every fold gets that class.
    by_scarcity = np.argsort(np.count_nonzero(counts, axis=0), kind="stable")
    shares = np.ascontiguousarray(shares[:, by_scarcity])
    return shares, (shares > 0).argmax(axis=1)


def _by_group(y: Labels, groups: Integers, n_splits: int, rng: np.random.Generator) -> Rows:
    sizes = np.bincount(groups)
    shares, leading = group_shares(y, groups)
    # Large groups go first, but only roughly: a strict order would give the same folds every time.
    order = np.lexsort((-shares[np.arange(len(sizes)), leading] * rng.uniform(0.5, 1, len(sizes)), leading))
    folds = np.empty(len(sizes), np.uint32)
    _deal_groups(shares, leading, order[sizes[order] > 0], np.zeros((n_splits, shares.shape[1])), folds)
    return folds[groups]


@kernel
def _deal_groups(shares: Floats, leading: Integers, order: Integers, held: Floats, folds: Rows) -> None:
    """Put each group in the fold that has least of its leading class, and then least of everything."""
    for group in order:
        best, least = 0, (np.inf, np.inf)
        for fold in range(len(held)):
            load = held[fold, leading[group]], held[fold].sum()
            if load < least:
                best, least = fold, load
        folds[group] = best
        for label in range(shares.shape[1]):
            held[best, label] += shares[group, label]
