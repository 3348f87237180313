"""SMOTE followed by a filter that deletes rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Labels
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns
from simstudy.data.labels import Classes
from simstudy.data.table import Table
from simstudy.models.binary import fits_parts
from simstudy.models.cart import CART
from simstudy.models.foreign import ForeignFits
from simstudy.samplers.geometry import distances_to, nearest_others
from simstudy.samplers.oversampling import USUAL_K, Oversampler, Task
from simstudy.samplers.parameters import number, one_of, whole
from simstudy.samplers.recipes import Sample, Sets

_WOULD_EMPTY = "The filter would have deleted a whole class, so that step was left out."
_QUIET_ROUNDS, _MOST_ROUNDS = 3, 50


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTETomek(Oversampler):
    """SMOTE, and then one pass that deletes from each Tomek link (Batista et al. 2004).

    A link is two rows of different classes, each the other's nearest.

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    remove : the "majority" member of each link, or "both" as in the original and in imbalanced-learn.
    """

    k: int = whole(USUAL_K)
    remove: str = one_of("majority", "both")

    def sample_task(self, task: Task) -> Sample:
        sample = super().sample_task(task)
        X, y = np.concatenate([task.X, sample.new_X]), np.concatenate([task.y, sample.new_y])
        minority = _possibly_linked(task, X, sample.parents)
        majority = nearest_others(X, minority, 1)[:, 0]
        minority, majority = minority[y[majority] == 0], majority[y[majority] == 0]
        mutual = nearest_others(X, majority, 1)[:, 0] == minority
        doomed = np.zeros(len(y), bool)
        doomed[majority[mutual]] = True
        doomed[minority[mutual]] = self.remove == "both"
        return sample._replace(rows=_without(sample.rows, doomed, y, task))


def _possibly_linked(task: Task, X: Floats, parents: Integers) -> Integers:
    """The minority rows of X that may have a majority row as near as their nearest parent or child.

    By Stewart's theorem, the point at fraction u between a and b has the squared distance
    (1 - u) |a - m|^2 + u |b - m|^2 - u (1 - u) |a - b|^2 from any m. So a search from the given minority rows
    alone bounds every new row's distance from the majority, and most new rows need no search.
    """
    n, base, partner = len(task.y), parents[:, 0], parents[:, 1]
    to_base, length = _lengths(X[n:] - X[base]), _lengths(X[partner] - X[base])
    to_partner = np.abs(length - to_base)
    to_kin = np.concatenate([np.full(n, np.inf), np.minimum(to_base, to_partner)])
    np.minimum.at(to_kin, base, to_base)
    np.minimum.at(to_kin, partner, to_partner)

    to_majority = np.zeros(len(X))
    to_majority[task.minority_rows] = distances_to(task.majority, 1, task.minority)[:, 0]
    u = np.minimum(to_base / np.where(length > 0, length, 1), 1)
    squared = (1 - u) * to_majority[base] ** 2 + u * to_majority[partner] ** 2 - u * (1 - u) * length**2
    to_majority[n:] = np.sqrt(np.maximum(squared, 0))

    rounding = 1e-6 * length.max() + 1e-14 * np.abs(task.minority).max() * X.shape[1]
    rows = np.concatenate([task.minority_rows, np.arange(n, len(X))])
    rows = rows[to_majority[rows] <= to_kin[rows] + rounding]
    return rows[distances_to(task.majority, 1, X[rows])[:, 0] <= to_kin[rows] + rounding]  # type: ignore[no-any-return]


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))  # type: ignore[no-any-return]


@dataclass(eq=False, repr=False, kw_only=True)
class SMOTEIPF(Oversampler):
    """SMOTE, and then the iterative-partitioning filter (Sáez et al. 2015).

    Each round fits a tree on each of several stratified parts and deletes the rows that the trees get wrong.

    Parameters
    ----------
    proportion, k : as in `SMOTE`.
    voting : delete a row if the "majority" of the trees gets it wrong, or only by "consensus" of all.
    parts : the number of trees.
    quiet : stop after 3 rounds in a row that each delete less than this share of the starting rows.
    tree : any classifier; by default an unpruned Gini tree, `CART(cp=0)`.
    """

    k: int = whole(USUAL_K)
    voting: str = one_of("majority", "consensus")
    parts: int = whole(9, 1, 100)
    quiet: float = number(0.01, 0, 1, above=True)
    tree: Any = None

    def check(self, sets: Sets) -> None:
        super().check(sets)
        if self.tree is not None and (isinstance(self.tree, type) or not hasattr(self.tree, "predict")):
            raise InputError(f"tree must be a classifier, such as CART(), not {self.tree!r}.")

    def sample_task(self, task: Task) -> Sample:
        sample = super().sample_task(task)
        X, y = np.concatenate([task.X, sample.new_X]), np.concatenate([task.y, sample.new_y])
        rows, quiet_rounds = sample.rows, 0
        for _ in range(_MOST_ROUNDS):
            kept = _without(rows, self._voted_out(X, y, rows, task.rng), y, task)
            quiet_rounds = quiet_rounds + 1 if len(rows) - len(kept) < self.quiet * len(y) else 0
            rows = kept
            if quiet_rounds == _QUIET_ROUNDS:
                break
        else:
            task.notes.append(f"SMOTEIPF's filter was stopped after {_MOST_ROUNDS} rounds.")
        if (2 * np.bincount(y[rows]) < np.bincount(y)).any():
            task.notes.append(
                "SMOTEIPF deleted over half of a class, as it does where the classes overlap much."
            )
        return sample._replace(rows=rows)

    def _voted_out(self, X: Floats, y: Labels, rows: Integers, rng: np.random.Generator) -> Flags:
        shuffled = rng.permutation(rows)
        deck, count = shuffled[y[shuffled].argsort(kind="stable")], min(self.parts, len(rows))
        parts, columns = Parts.of([deck[i::count] for i in range(count)]), Columns.numeric(X.shape[1])
        tree: Any = CART(cp=0) if self.tree is None else self.tree
        if fits_parts(tree):
            fits = tree.fit_parts(X, y, columns, parts, np.arange(count + 1))
        else:
            fits = ForeignFits(tree, Table(X, y, columns, Classes(0, 1)), parts, [rng] * count)
        answers = fits.predict(X, Parts.of([rows] * count))
        wrong = (answers.positive[answers.outcome].reshape(count, -1) != y[rows]).sum(axis=0)
        return wrong > count / 2 if self.voting == "majority" else wrong == count  # type: ignore[no-any-return]


def _without(rows: Integers, doomed: Flags, y: Labels, task: Task) -> Integers:
    kept = rows[~doomed]
    if 0 < np.count_nonzero(y[kept]) < len(kept):
        return kept
    task.notes.append(_WOULD_EMPTY)
    return rows
