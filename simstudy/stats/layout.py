"""Lay a long table out as methods by replications, so that pairing never rests on the order of its rows."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.errors import InputError
from simstudy.stats.columns import Names, as_list, numbers, require, scenario_columns
from simstudy.stats.groups import group_rows, values_of
from simstudy.stats.segments import Segments

# Equally long arrays by name. A DataFrame's upkeep would take most of the time on a small table.
Labels: TypeAlias = dict[str, Any]

MAX_EMPTY_SLOTS = 100_000_000


class RepeatedRows(InputError):
    """Two rows claim one method's slot."""


class Layout(Segments):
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
        keys = table
        if failures is not None and not failures.empty and rep is not None:
            keys = _append(table[[*self.by, rep]], failures)

        design = {name: values_of(keys[name]) for name in self.by}
        scenario = group_rows(list(design.values()), len(keys))
        self._scenario_labels = _take(design, scenario.first)
        methods = {name: values_of(table[name]) for name in self.method}
        line = group_rows(list(methods.values()), len(table))
        named = np.ones(line.count, np.bool_)
        for labels in _take(methods, line.first).values():
            named &= ~pd.isna(labels)
        self.method_labels = _take(methods, line.first[named])
        if not named.any():
            raise InputError(f"No row names its method: {', '.join(self.method)} is always missing.")

        if rep is None:
            turn = (
                pd.Series(line.codes).groupby(scenario.codes * line.count + line.codes).cumcount().to_numpy()
            )
        elif pd.isna(turn := values_of(keys[rep])).any():
            raise InputError(
                f"Column {rep!r} has missing values, so those rows cannot be paired. Fill them in."
            )
        slot = group_rows([scenario.codes, turn], len(keys))
        if line.count * slot.count - len(table) > MAX_EMPTY_SLOTS:
            raise InputError(
                f"{line.count:,} methods share few of {slot.count:,} replications. Check that method and rep name "
                "the right columns, or summarise each scenario apart."
            )
        super().__init__(np.diff(scenario.codes[slot.first].searchsorted(np.arange(scenario.count + 1))))
        self.attempts = self.sizes
        if failures is None and rep is not None and turn.dtype.kind in "iu":
            self.attempts = self._numbers_used(np.asarray(turn[slot.first], np.int64))
        self._named, self._shape = named, (line.count, slot.count)
        self._places = line.codes * slot.count
        self._places += slot.codes[: len(table)]

        filled = np.zeros(self._shape, dtype=np.bool_)
        filled.reshape(-1)[self._places] = True
        if np.count_nonzero(filled) < len(table):
            self._refuse_repeats(rep, outputs)
        # A method with no row in a scenario was not run there, unless nothing there has a row.
        has_rows = np.logical_or.reduceat(filled, self.starts, axis=1)[named]
        self.ran: Flags = has_rows | ~has_rows.any(axis=0)

    @cached_property
    def scenarios(self) -> pd.DataFrame:
        return _as_frame(self._scenario_labels, len(self.sizes))

    @cached_property
    def methods(self) -> pd.DataFrame:
        return _as_frame(self.method_labels, len(self.ran))

    def method_names(self) -> list[Any]:
        return pd.Series(self.method_labels[self.method[0]]).tolist()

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
        names = self.method_names() if self.method else []
        texts: list[Any] = [str(name) for name in names]
        for candidates in (names, texts):
            if method in candidates:
                return candidates.index(method)
        raise InputError(f"There is no method {method!r}. Set ref to one of: {', '.join(map(str, names))}.")

    def frame(self, lines: Labels, keep: Flags, columns: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
        """A long table, scenario after scenario, of arrays that are `lines` by scenarios."""
        names = [*self.by, *lines, *columns]
        for name in (*self.by, *self.method):
            if names.count(name) > 1:
                raise _name_taken(name)
        scenario, line = np.nonzero(keep.T)
        figures = {name: values[line, scenario] for name, values in columns.items()}
        return _as_frame(_take(self._scenario_labels, scenario) | _take(lines, line) | figures, len(line))

    def long_table(
        self, kind: str, names: list[str], columns: Mapping[str, Floats], n: Floats
    ) -> pd.DataFrame:
        """Like `frame`, for arrays that are methods by `names` by scenarios, with their counts `n`."""
        if kind in self.method:
            raise _name_taken(kind)
        line, label = np.divmod(np.arange(len(self.ran) * len(names)), len(names))
        lines = _take(self.method_labels, line) | {kind: values_of(pd.Index(names)).take(label)}
        reps = n.astype(np.int64)
        arrays: dict[str, NDArray[Any]] = {**columns, "reps": reps, "failures": self.attempts - reps}
        flat = {name: values.reshape(len(line), -1) for name, values in arrays.items()}
        return self.frame(lines, self.ran[line], flat)

    def _numbers_used(self, reps: Integers) -> Integers:
        """How far each scenario's numbering runs. A failed replication leaves no row, only a skipped number."""
        sizes = self.sizes
        spans: Integers = reps[self.starts + sizes - 1] - reps[self.starts].min() + 1
        # Seeds, and numbers that run on from one scenario to the next, say nothing about failures.
        if (
            (spans == sizes).all()
            or spans.sum() > 100 * len(reps)
            or (len(sizes) > 1 and group_rows([reps], len(reps)).count == len(reps))
        ):
            return sizes
        return spans


def _name_taken(name: str) -> InputError:
    return InputError(f"The summary has its own column {name!r}. Rename the table's.")


def _take(labels: Labels, rows: Integers) -> Labels:
    return {name: values.take(rows) for name, values in labels.items()}


def _as_frame(labels: Labels, rows: int) -> pd.DataFrame:
    # Left to itself, pandas would give objects a type of its own choosing.
    columns = {
        name: pd.Series(values, dtype=object) if values.dtype == object else values
        for name, values in labels.items()
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=False)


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
