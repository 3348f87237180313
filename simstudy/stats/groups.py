"""Number a table's rows by the values in some of its columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Flags, Integers

_SPARSEST = 4  # possible codes for each row, up to which a table of them all beats hashing


@dataclass(frozen=True, eq=False)
class Groups:
    """`count` combinations of values, numbered from 0 in sorted order, with missing values last."""

    count: int
    _of_run: Integers
    _bounds: Integers | None  # of the runs of like rows; None if each row stands alone

    @cached_property
    def codes(self) -> Integers:
        """Each row's group."""
        return self._of_run if self._bounds is None else self._of_run.repeat(np.diff(self._bounds))

    @cached_property
    def first(self) -> Integers:
        """Each group's first row."""
        runs = len(self._of_run)
        first = np.full(self.count, runs)
        # Few groups have mostly all been seen near the top.
        for stop in (min(_SPARSEST * self.count, runs), runs):
            if first.max(initial=-1) == runs:
                np.minimum.at(first, self._of_run[:stop], np.arange(stop))
        return first if self._bounds is None else self._bounds[first]

    def by_appearance(self) -> "Groups":
        """The same groups, numbered in the order in which the rows first show them."""
        numbers = self.first.argsort().argsort()
        in_order = (numbers == np.arange(self.count)).all()
        return self if in_order else Groups(self.count, numbers.take(self._of_run), self._bounds)


def values_of(column: pd.Series | pd.Index) -> Any:
    """The array inside a column, which spares pandas' upkeep in each later step."""
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def group_by(table: pd.DataFrame, names: Iterable[str]) -> Groups:
    return group_rows([values_of(table[name]) for name in names], len(table))


def group_rows(arrays: Sequence[Any], rows: int) -> Groups:
    """Results come in runs of one scenario or replication, so only each run's first row is looked at."""
    keys = [_numbered(array) for array in arrays]
    changes, bounds = run_edges(keys, rows), None
    if 2 * np.count_nonzero(changes) < rows:
        bounds = np.flatnonzero(changes)
        keys, rows = [key[bounds[:-1]] for key in keys], len(bounds) - 1
    codes, bound = np.zeros(rows, np.int64), min(rows, 1)
    for key in keys if rows else ():
        more, size = _ranked(key)
        if bound * size > _SPARSEST * rows:
            codes, bound = _renumbered(codes, bound)
        if size > 1:
            if bound > 1:
                codes *= size
            codes += more
            bound *= size
    codes, count = _renumbered(codes, bound)
    return Groups(count, codes, bounds)


def run_edges(arrays: Iterable[Any], rows: int) -> Flags:
    """Before each row, and after the last, whether a run of like rows starts or ends."""
    changes = np.zeros(rows + 1, np.bool_)
    changes[0] = changes[-1] = True
    for key in map(_numbered, arrays):
        changes[1:-1] |= key[1:] != key[:-1]
    return changes


def _numbered(array: Any) -> np.ndarray:
    """Numbers that sort as the values do."""
    if isinstance(array, np.ndarray) and array.dtype.kind in "if":
        return array
    if isinstance(array, pd.Categorical):
        return _missing_last(array.codes, len(array.categories))
    return _factorized(array)


def _factorized(array: Any) -> np.ndarray:
    codes, levels = pd.factorize(array, sort=True)
    return _missing_last(codes, len(levels))


def _missing_last(codes: np.ndarray, levels: int) -> np.ndarray:
    return np.where(codes < 0, levels, codes) if codes.min(initial=0) < 0 else codes


def _ranked(key: np.ndarray) -> tuple[np.ndarray, int]:
    """Small numbers from 0 in the same order, and a bound on them."""
    if key.dtype.kind == "i":
        low, high = int(key.min()), int(key.max())
        if high - low < len(key):
            return np.subtract(key, low, dtype=np.int64) if low else key, high - low + 1
    codes = _factorized(key)
    return codes, int(codes.max()) + 1


def _renumbered(codes: Integers, bound: int) -> tuple[Integers, int]:
    """Close the gaps among codes below `bound`, keeping their order. Gives the codes and their count."""
    if bound > _SPARSEST * len(codes):
        dense, levels = pd.factorize(codes, sort=True)
        return dense, len(levels)
    seen = np.zeros(bound, dtype=np.bool_)
    seen[codes] = True
    count = int(np.count_nonzero(seen))
    return (codes if count == bound else (np.cumsum(seen) - 1).take(codes)), count
