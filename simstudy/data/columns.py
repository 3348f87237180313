"""A user's predictors as one matrix of floats, with the record of what each column was."""

import sys
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError

_NUMBER_KINDS = "biuf"
_NUMBER_OBJECTS = {"boolean", "decimal", "empty", "floating", "integer", "integer-na", "mixed-integer-float"}
# Text that spells more numbers than this is a measurement, not a set of codes.
MOST_NUMBER_LEVELS = 10


@dataclass(frozen=True)
class Columns:
    """The names of a table's columns (None for a plain array) and their levels (None where numeric)."""

    names: tuple[Hashable, ...] | None
    levels: tuple[tuple[Any, ...] | None, ...]
    ordered: tuple[bool, ...]

    @classmethod
    def numeric(cls, p: int, names: tuple[Hashable, ...] | None = None) -> "Columns":
        """`p` numeric columns."""
        return cls(names, (None,) * p, (False,) * p)

    @cached_property
    def has_factors(self) -> bool:
        """Whether any column holds level codes."""
        return self.levels.count(None) < len(self.levels)

    @cached_property
    def n_levels(self) -> Integers:
        """The number of levels of each column; 0 where it is numeric."""
        if not self.has_factors:
            return np.zeros(len(self.levels), np.int64)
        return np.array([len(levels or ()) for levels in self.levels], np.int64)

    def name(self, j: int) -> str:
        """The name of column `j`; an array's columns are x0, x1 and so on, as in scikit-learn."""
        return f"x{j}" if self.names is None else str(self.names[j])

    def encode(self, X: Any) -> Floats:
        """Encode new rows under these levels. A level that was not seen becomes missing."""
        data = _two_dimensional(X)
        self._check_layout(data)
        if not self.has_factors and _is_numeric(data):
            return _floats(data)
        matrix, others = _split_numbers(data)
        for j, levels in enumerate(self.levels):
            if levels is not None:
                matrix[:, j] = _codes(others[j] if j in others else pd.Series(matrix[:, j]), levels)
            elif j in others:
                if others[j].notna().any():
                    raise InputError(f"Column {self.name(j)!r} held numbers before, and now it does not.")
                matrix[:, j] = np.nan
        return matrix

    def decode(self, X: Floats) -> np.ndarray | pd.DataFrame:
        """Encoded rows as the user gave them: a DataFrame with categoricals if there were names."""
        if self.names is None and not self.has_factors:
            return X
        frame = pd.DataFrame(X)
        for j in np.flatnonzero(self.n_levels).tolist():
            codes = np.nan_to_num(X[:, j], nan=-1).astype(np.int64)
            frame[j] = pd.Categorical.from_codes(codes, pd.Index(self.levels[j] or ()), self.ordered[j])
        if self.names is None:
            return frame.to_numpy(object)
        return frame.set_axis(pd.Index(self.names), axis="columns")

    def _check_layout(self, data: np.ndarray | pd.DataFrame) -> None:
        if data.shape[1] != len(self.levels):
            raise InputError(f"X has {data.shape[1]} features, but {len(self.levels)} are expected.")
        if self.names is None or not isinstance(data, pd.DataFrame):
            return
        names = tuple(data.columns.tolist())
        if names != self.names:
            found, wanted = next(pair for pair in zip(names, self.names, strict=True) if pair[0] != pair[1])
            raise InputError(
                f"X has column {found!r} where {wanted!r} is expected. "
                "Give the same columns as before, in the same order."
            )


def encode_features(X: Any) -> tuple[Floats, Columns]:
    """Turn an array, a list of rows or a DataFrame into writable C-ordered floats, copying only if needed.

    Categoricals and text become level codes, and missing values NaN. Infinities pass through.
    """
    data = _two_dimensional(X)
    names = tuple(data.columns.tolist()) if isinstance(data, pd.DataFrame) else None
    plain = Columns.numeric(data.shape[1], names)
    if _is_numeric(data):
        return _floats(data), plain
    matrix, others = _split_numbers(data)
    levels, ordered = list(plain.levels), list(plain.ordered)
    for j, column in others.items():
        found, ordered[j] = _levels(column, plain.name(j))
        matrix[:, j] = _codes(column, found)
        levels[j] = found or None
    return matrix, Columns(names, tuple(levels), tuple(ordered))


def level_order(level: str) -> tuple[str, str]:
    """The sort key of text levels: alphabetical whatever the letter case, as in R's English locales."""
    return level.casefold(), level.swapcase()


def _two_dimensional(X: Any) -> np.ndarray | pd.DataFrame:
    if type(X) is not np.ndarray and not isinstance(X, pd.DataFrame):
        X = _as_array(X)
    if X.ndim != 2:
        raise InputError(
            f"X must have rows and columns, but its shape is {X.shape}. "
            "Reshape your data: X.reshape(-1, 1) makes one column, and X.reshape(1, -1) one row."
        )
    if 0 in X.shape:
        lacking = "feature" if len(X) else "sample"
        raise InputError(f"X has 0 {lacking}(s) (shape={X.shape}) while a minimum of 1 is required.")
    return X  # type: ignore[no-any-return]


def _as_array(X: Any) -> np.ndarray | pd.DataFrame:
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(X):
        raise InputError("X is sparse, which is not supported. Make it dense with X.toarray().")
    if np.ma.isMaskedArray(X):
        return np.where(
            np.ma.getmaskarray(X), np.nan, X.data if X.dtype.kind == "f" else X.data.astype(object)
        )
    if hasattr(X, "to_pandas"):
        return X.to_pandas()  # type: ignore[no-any-return]
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise InputError("The rows of X differ in length. Give each row a value for every column.") from error
    # NumPy would turn the numbers beside a word into text.
    return np.array(X, object) if array.dtype.kind == "U" else array


def _is_numeric(data: np.ndarray | pd.DataFrame) -> bool:
    if isinstance(data, np.ndarray):
        return data.dtype.kind in _NUMBER_KINDS
    return all(dtype.kind in _NUMBER_KINDS for dtype in set(data.dtypes.tolist()))


def _floats(data: np.ndarray | pd.DataFrame) -> Floats:
    if isinstance(data, pd.DataFrame):
        data = data.to_numpy(np.float64)
    matrix = np.ascontiguousarray(data, np.float64)
    return matrix if matrix.flags.writeable else matrix.copy()


def _split_numbers(data: np.ndarray | pd.DataFrame) -> tuple[Floats, dict[int, pd.Series]]:
    """A matrix with the numeric columns filled in, and the other columns by position."""
    frame = pd.DataFrame(data)
    numeric = np.array([dtype.kind in _NUMBER_KINDS for dtype in frame.dtypes])
    matrix = np.empty(frame.shape)
    matrix[:, numeric] = _floats(frame.iloc[:, numeric])
    others = {}
    for j, column in _columns_at(frame, np.flatnonzero(~numeric).tolist()):
        if column.dtype == object and infer_dtype(column) in _NUMBER_OBJECTS:
            matrix[:, j] = column.where(column.notna(), np.nan).to_numpy(np.float64)
        else:
            others[j] = column
    return matrix, others


def _columns_at(frame: pd.DataFrame, positions: list[int]) -> Iterator[tuple[int, pd.Series]]:
    return zip(positions, (column for _, column in frame.iloc[:, positions].items()), strict=True)


def _levels(column: pd.Series, name: str) -> tuple[tuple[Any, ...], bool]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return tuple(column.dtype.categories.tolist()), bool(column.dtype.ordered)
    kind = infer_dtype(column)
    if kind == "complex":
        raise InputError(f"Complex data not supported: split column {name!r} into real columns.")
    if kind.startswith(("date", "time", "period")):
        raise InputError(f"Column {name!r} holds dates or times. Turn them into numbers, or leave it out.")
    if kind != "string":
        types = " and ".join(sorted({type(value).__name__ for value in column.dropna()}))
        raise InputError(f"Column {name!r} holds {types} values. Make it all numbers or all text.")
    levels = pd.Series(sorted(column.dropna().unique(), key=level_order), dtype=object)
    numbers = pd.to_numeric(levels, errors="coerce").notna()
    if numbers.sum() > max(MOST_NUMBER_LEVELS, len(levels) / 2):
        beside = "" if numbers.all() else f", beside {levels[~numbers].iloc[0]!r}"
        raise InputError(
            f"Column {name!r} holds numbers as text{beside}. "
            "Convert it with pandas.to_numeric, or with .astype('category') if they are codes."
        )
    return tuple(levels), False


def _codes(column: pd.Series, levels: tuple[Any, ...]) -> Floats:
    codes, seen = pd.factorize(column)
    position = {level: float(code) for code, level in enumerate(levels)}
    # The last entry serves the code -1 of a missing value.
    return np.array([*(position.get(value, np.nan) for value in seen.tolist()), np.nan])[codes]
