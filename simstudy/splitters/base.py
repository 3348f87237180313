"""The scikit-learn face of our splitters, and the batch of folds that a study asks for."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from simstudy.core.arrays import Floats, Integers, Labels, Rows
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import InputError, whole_number
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts
from simstudy.data.columns import Columns, encode_features
from simstudy.data.labels import factorize


class Labelled(NamedTuple):
    """The rows that parts refer to."""

    X: Floats
    y: Labels
    columns: Columns
    groups: Integers | None


class Folds(NamedTuple):
    """Set `i` has the folds from `firsts[i]` up to `firsts[i + 1]`."""

    train: Parts
    test: Parts
    firsts: Integers


def units_per_class(y: Integers | Labels, classes: int, groups: Integers | None) -> Integers:
    """How many rows each class has, or with groups how many groups: the most folds that can all have it."""
    units = y if groups is None else np.unique(groups * classes + y) % classes
    return np.bincount(units, minlength=classes)


class Splitter(BaseCrossValidator):  # type: ignore[misc]
    """Deals every row to one of `n_splits` test folds, `n_repeats` times over."""

    reads_features: ClassVar[bool] = False
    # With scikit-learn's metadata routing switched on, groups reach only a splitter that asks for them.
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(self, n_splits: int = 5, *, n_repeats: int = 1, random_state: RandomState = None) -> None:
        self.n_splits = whole_number("n_splits", n_splits, 2)
        self.n_repeats = whole_number("n_repeats", n_repeats, 1)
        self.random_state = random_state

    @abstractmethod
    def deal(self, rows: Labelled, sets: Parts, draws: Draws) -> Rows:
        """The fold of each row of each set. A row with a fold of `n_splits` or more is never tested."""

    @property
    def label(self) -> str:
        """The name in a table of results, such as "3x5-fold dobscv"."""
        return (f"{self.n_repeats}x" if self.n_repeats > 1 else "") + self._scheme()

    def split_parts(self, rows: Labelled, sets: Parts, draws: Draws) -> Folds:
        dealt = np.array([self.deal(rows, sets, draws) for _ in range(self.n_repeats)])
        if dealt.shape[1:] != sets.rows.shape or dealt.dtype.kind not in "iu":
            raise InputError(
                f"{type(self).__name__}.deal must give a whole number for each of the {len(sets.rows):,} rows of all "
                f"the sets, end to end, not {dealt.dtype} of shape {dealt.shape[1:]}."
            )
        dealt, per_set = dealt.astype(np.uint32, copy=False), self.get_n_splits()
        train, test = (
            Parts(np.empty(dealt.size * share + 1, np.uint32), np.zeros(len(sets) * per_set + 1, np.int64))
            for share in (self.n_splits, 1)  # a row that is never tested trains in every fold
        )
        _list_folds(
            sets.rows, sets.starts, dealt, self.n_splits, train.rows, train.starts, test.rows, test.starts
        )
        train, test = (Parts(parts.rows[: parts.starts[-1]], parts.starts) for parts in (train, test))
        firsts, kept = np.arange(len(sets) + 1) * per_set, np.flatnonzero(test.sizes)
        if len(kept) == len(test):
            return Folds(train, test, firsts)
        # A small sample can have fewer rows than there are folds.
        return Folds(train.take(kept), test.take(kept), np.searchsorted(kept, firsts))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Integers, Integers]]:
        """Yield the positions of the training and the test rows of each fold."""
        if y is None:
            raise InputError(f"{type(self).__name__} keeps the class shares, so it needs y.")
        codes, labels = factorize(y, "y")
        if len(labels) > 256:
            raise InputError(f"y has {len(labels):,} different values. Stratified folds need class labels.")
        matrix, columns = self._features(X)
        group_codes = None if groups is None else factorize(groups, "groups")[0]
        if len(matrix) != len(codes) or (group_codes is not None and len(group_codes) != len(codes)):
            raise InputError("X, y and groups must have the same number of rows.")
        self._check_classes(codes, labels, group_codes)
        rows = Labelled(matrix, codes.astype(np.uint8), columns, group_codes)
        folds = self.split_parts(rows, Parts.runs([len(codes)]), Draws.single(self.random_state))
        for train, test in zip(folds.train, folds.test, strict=True):
            yield train.astype(np.int64), test.astype(np.int64)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds over all repeats."""
        return self.n_splits * self.n_repeats

    def _scheme(self) -> str:
        return f"{self.n_splits}-fold {type(self).__name__.lower()}"

    def _features(self, X: Any) -> tuple[Floats, Columns]:
        """Where only the number of rows matters, X may be anything."""
        if self.reads_features:
            return encode_features(X)
        return np.empty((X.shape[0] if hasattr(X, "shape") else len(X), 0)), Columns.numeric(0)

    def _check_classes(self, codes: Integers, labels: list[Any], groups: Integers | None) -> None:
        counts = units_per_class(codes, len(labels), groups)
        if (fewest := int(counts.min())) < max(self.n_splits, 2):
            unit = "row" if groups is None else "group"
            raise InputError(
                f"Class {labels[counts.argmin()]!r} has only {fewest} {unit}{'s' * (fewest > 1)}, "
                "so a test or training part would lack it. "
                + (f"Use at most {fewest} folds." if fewest > 1 else "Splitting needs at least 2.")
            )


@kernel
def _list_folds(
    rows: Rows,
    starts: Integers,
    dealt: Rows,
    n_splits: int,
    train: Rows,
    train_starts: Integers,
    test: Rows,
    test_starts: Integers,
) -> None:
    n_train = n_test = part = 0
    for index in range(len(starts) - 1):
        members = rows[starts[index] : starts[index + 1]]
        for repeat in range(len(dealt)):
            folds = dealt[repeat][starts[index] :]
            for fold in range(n_splits):
                for i in range(len(members)):
                    train[np.uint64(n_train)] = test[np.uint64(n_test)] = members[i]
                    n_train, n_test = n_train + (folds[i] != fold), n_test + (folds[i] == fold)
                part += 1
                train_starts[part], test_starts[part] = n_train, n_test
