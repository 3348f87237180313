"""Lay a long table out as methods by replications, so that pairing never rests on the order of its rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.errors import InputError
from simstudy.stats.columns import (
    Names,
    as_list,
    group_codes,
    level_codes,
    numbers,
    one_row_each,
    renumber,
    require,
    scenario_columns,
)

MAX_EMPTY_SLOTS = 100_000_000


class RepeatedRows(InputError):
    """Two rows claim one method's slot."""


class Moments(NamedTuple):
    """Count, mean and sample variance of the values that are present; NaN where there are too few."""

    n: Floats
    mean: Floats
    var: Floats

    @property
    def mcse(self) -> Floats:
        return np.sqrt(self.var / np.maximum(self.n, 1))


class Layout:
    """Where each row of a table lies in a matrix with a line per method and a slot per replication.

    A scenario's slots are adjacent and ordered by `rep`. A row without a method, such as one that stands for
    a failed replication, makes a slot and fills none. `attempts` counts each scenario's replications, failed
    ones included.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        *,
        by: Names | None,
        method: Names | None,
        rep: str | None,
        outputs: Sequence[str],
        failures: pd.DataFrame | None = None,
    ) -> None:
        self.table, self.method = table, as_list(method)
        for argument, names in (("by", by), ("method", method), ("rep", rep)):
            require(table, argument, names)
        self.by = self._scenario_names(by, rep, outputs)
        keys = table[[*self.by, *as_list(rep)]]
        if failures is not None and not failures.empty and rep is not None:
            keys = _append(keys, failures)

        scenario, count = group_codes(keys, self.by)
        self.scenarios = keys[self.by].iloc[one_row_each(scenario, count)].reset_index(drop=True)
        line, lines = group_codes(table, self.method)
        methods = table[self.method].iloc[one_row_each(line, lines)]
        named = methods.notna().all(axis=1).to_numpy(dtype=np.bool_)
        self.methods = methods[named].reset_index(drop=True)
        if not named.any():
            raise InputError(f"No row names its method: {', '.join(self.method)} is always missing.")

        if rep is None:
            turn = pd.Series(line).groupby(scenario * lines + line).cumcount()
        elif keys[rep].isna().any():
            raise InputError(
                f"Column {rep!r} has missing values, so those rows cannot be paired. Fill them in."
            )
        else:
            turn = keys[rep]
        turns, bound = level_codes(turn)
        slot, slots = renumber(scenario * bound + turns, count * bound)
        if lines * slots - len(table) > MAX_EMPTY_SLOTS:
            raise InputError(
                f"{lines:,} methods share few of {slots:,} replications. Check that method and rep name the "
                "right columns, or summarise each scenario apart."
            )
        self.sizes = np.bincount(scenario[one_row_each(slot, slots)], minlength=count)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.attempts = self.sizes
        if failures is None and rep is not None:
            self.attempts = _numbers_used(turn, scenario, self.sizes)
        self._named, self._shape = named, (lines, slots)
        self._places = line * slots + slot[: len(table)]

        filled = np.zeros(self._shape, dtype=np.bool_)
        filled.reshape(-1)[self._places] = True
        if np.count_nonzero(filled) < len(table):
            self._refuse_repeats(rep, outputs)
        # A method with no row in a scenario was not run there, unless nothing there has a row.
        has_rows = self.sum(filled[named]) > 0
        self.ran: Flags = has_rows | ~has_rows.any(axis=0)

    def _scenario_names(self, by: Names | None, rep: str | None, outputs: Sequence[str]) -> list[str]:
        if by is not None:
            return [name for name in as_list(by) if name not in self.method]
        if rep is not None:
            return self._likely_scenarios(rep, outputs)
        others = [str(name) for name in self.table.columns if name not in (*self.method, *outputs)]
        if others:
            raise InputError(
                f"With no replication column, it is unclear which of {', '.join(others)} make a scenario. "
                "Name that column with rep, or the scenario columns with by."
            )
        return []

    def _likely_scenarios(self, rep: str, outputs: Sequence[str]) -> list[str]:
        return scenario_columns(self.table, method=self.method, rep=rep, outputs=outputs)

    def _refuse_repeats(self, rep: str | None, outputs: Sequence[str]) -> None:
        assert rep is not None  # turns that were counted off cannot repeat
        row = int(pd.Series(self._places).duplicated().argmax())
        where = ", ".join(f"{name} = {self.table[name].iloc[row]}" for name in (*self.by, *self.method, rep))
        lacking = [name for name in self._likely_scenarios(rep, outputs) if name not in self.by]
        cure = (
            f"Add {', '.join(map(str, lacking))} to by." if lacking else "Drop repeated rows, or set method."
        )
        raise RepeatedRows(f"The table has several rows with {where}. {cure}")

    def wide(self, argument: str, name: str) -> Floats:
        """A column as methods by slots, NaN where there is no usable value."""
        matrix = np.full(self._shape, np.nan)
        matrix.reshape(-1)[self._places] = numbers(self.table, argument, name)
        return matrix if self._named.all() else matrix[self._named]

    def line_of(self, method: object) -> int:
        """The line of a method, given by its name or by that name as text."""
        names = self.methods[self.method[0]].tolist() if self.method else []
        texts: list[Any] = [str(name) for name in names]
        for candidates in (names, texts):
            if method in candidates:
                return candidates.index(method)
        raise InputError(f"There is no method {method!r}. Set ref to one of: {', '.join(map(str, names))}.")

    def sum(self, values: NDArray[Any]) -> Floats:
        """Add up each scenario's slots."""
        dtype = np.uint32 if values.dtype == np.bool_ else np.float64  # flags add up faster as integers
        return np.add.reduceat(values, self.starts, axis=-1, dtype=dtype).astype(np.float64, copy=False)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat each scenario's value over its slots."""
        return np.repeat(values, self.sizes, axis=-1)

    def moments(self, values: Floats) -> Moments:
        # Measuring from one of the values avoids cancellation, and gives a constant no variance at all.
        origin = np.fmax.reduceat(values, self.starts, axis=-1)
        offsets = self.spread(origin)
        offsets -= values
        missing = np.flatnonzero(np.isnan(offsets))
        offsets.reshape(-1)[missing] = 0
        ends = np.arange(0, offsets.size, offsets.shape[-1])[:, None] + self.starts + self.sizes
        n = self.sizes - np.diff(np.searchsorted(missing, ends.ravel()), prepend=0).reshape(origin.shape)
        shift = self.sum(offsets) / np.maximum(n, 1)
        offsets *= offsets
        squares = np.maximum(self.sum(offsets) - n * shift**2, 0)
        return Moments(n.astype(np.float64), origin - shift, squares / np.where(n > 1, n - 1, np.nan))

    def stacks(self) -> Iterator[tuple[Integers, Integers]]:
        """Scenarios of one size at a time: their numbers, and their slots as scenarios by replications."""
        for size in np.unique(self.sizes):
            scenarios = np.flatnonzero(self.sizes == size)
            yield scenarios, self.starts[scenarios, None] + np.arange(size)

    def frame(self, lines: pd.DataFrame, keep: Flags, columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
        """A long table, scenario after scenario, of arrays that are `lines` by scenarios."""
        names = [*self.by, *lines.columns, *columns]
        for name in (*self.by, *self.method):
            if names.count(name) > 1:
                raise InputError(f"The summary has its own column {name!r}. Rename the table's.")
        scenario, line = np.nonzero(keep.T)
        parts = (
            self.scenarios.iloc[scenario].reset_index(drop=True),
            lines.iloc[line].reset_index(drop=True),
            pd.DataFrame({name: values[line, scenario] for name, values in columns.items()}),
        )
        return pd.concat(parts, axis=1)

    def long_table(
        self, kind: str, names: list[str], columns: Mapping[str, Floats], n: Floats
    ) -> pd.DataFrame:
        """Like `frame`, for arrays that are methods by `names` by scenarios, with their counts `n`."""
        line = np.repeat(np.arange(len(self.methods)), len(names))
        labels = pd.DataFrame({kind: names * len(self.methods)})
        lines = pd.concat([self.methods.iloc[line].reset_index(drop=True), labels], axis=1)
        reps = n.astype(np.int64)
        arrays: dict[str, NDArray[Any]] = {**columns, "reps": reps, "failures": self.attempts - reps}
        flat = {name: values.reshape(len(line), -1) for name, values in arrays.items()}
        return self.frame(lines, self.ran[line], flat)


def _numbers_used(rep: pd.Series, scenario: Integers, sizes: Integers) -> Integers:
    """How far each scenario's numbering runs. A failed replication leaves no row, only a skipped number."""
    if not pd.api.types.is_integer_dtype(rep):
        return sizes
    turns = rep.to_numpy(dtype=np.int64)
    first = int(turns.min())
    last = np.full(len(sizes), first)
    np.maximum.at(last, scenario, turns)
    spans: Integers = last - first + 1
    # Seeds, and numbers that run on from one scenario to the next, say nothing about failures.
    if (
        (spans == sizes).all()
        or spans.sum() > 100 * sizes.sum()
        or (len(sizes) > 1 and rep.nunique() == sizes.sum())
    ):
        return sizes
    return spans


def _append(keys: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """Add the failed replications. Categorical columns stay so, which keeps the order of their levels."""
    lacking = [name for name in keys.columns if name not in more.columns]
    if keys.columns[-1] in lacking:
        raise InputError(
            f"failures has no column {keys.columns[-1]!r}. Pass a table such as results.failures."
        )
    if lacking:
        # A trial's own labels, such as a model's terms, all fail with it.
        more = more.merge(keys[lacking].drop_duplicates(), how="cross")
    more = more[list(keys.columns)]
    for name, dtype in keys.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype):
            levels = dtype.categories.union(pd.Index(more[name].dropna().astype(object).unique()), sort=False)
            wider = {name: pd.CategoricalDtype(levels)}
            keys, more = keys.astype(wider), more.astype({name: object}).astype(wider)
    return pd.concat([keys, more], ignore_index=True)
