"""Check a results table's columns, and find those that make its scenarios."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.stats.groups import group_by

# One column's name, or several.
Names: TypeAlias = str | Sequence[str]


def as_list(names: Names | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(dict.fromkeys(names))


def require(table: pd.DataFrame, argument: str, names: Names | None) -> None:
    """Refuse unless the table has rows and each of the columns that `argument` names, once."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected a DataFrame, such as results.table, not a {type(table).__name__}.")
    if table.empty:
        raise InputError("The table has no rows, so there is nothing to summarise.")
    present = table.columns.tolist()
    for name in as_list(names):
        if name not in present:
            listed = ", ".join(map(str, present[:30]))
            raise InputError(f"The table has no column {name!r}. Set {argument} to one of: {listed}.")
        if present.count(name) > 1:
            raise InputError(f"The table has several columns named {name!r}. Rename all but one.")


def if_present(table: pd.DataFrame, name: str | None, default: str) -> str | None:
    """Only a column under its default name may be absent; any other name was asked for."""
    return None if name == default and name not in table.columns else name


def numbers(table: pd.DataFrame, argument: str, name: str) -> Floats:
    """A column as floats. What is missing or infinite becomes NaN, and so counts as a failure."""
    require(table, argument, name)
    column = table[name]
    try:
        column = column if column.dtype.kind == "f" else pd.to_numeric(column)
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} must hold numbers to serve as {argument}: {error}") from None
    # This also replaces R's NA, a kind of NaN that makes arithmetic warn.
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, np.nan)


def probability(name: str, value: float) -> float:
    if not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}.")
    return value


def scenario_columns(
    table: pd.DataFrame, *, method: Names | None = "method", rep: str = "rep", outputs: Sequence[str] = ()
) -> list[str]:
    """The columns that tell a table's scenarios apart, which is what `by` means when it is left out.

    They are the columns in front of `rep`, as in `results.table`, and as few others as it takes to leave one
    row for each scenario, method and replication. Columns named in `outputs` are never among them.
    """
    require(table, "rep", rep)
    keys = [name for name in (*as_list(method), rep) if name in table.columns]
    leading = list(table.columns[: list(table.columns).index(rep)])
    others = [name for name in table.columns if name not in (*keys, *outputs)]
    require(table, "by", others)
    chosen = [name for name in others if name in leading]
    levels = {name: group_by(table, [name]).count for name in chosen}
    most_repeats = int(np.bincount(group_by(table, keys).codes).max())
    # Row numbers and seeds can stand in front too, but their values do not each span several replications.
    chosen = [
        name
        for name in chosen
        if levels[name] <= most_repeats or group_by(table, [name, rep]).count >= 2 * levels[name]
    ]
    if group_by(table, [*chosen, *keys]).count == len(table):
        return chosen
    extra = [name for name in others if name not in chosen and table[name].nunique() <= most_repeats]
    finest = group_by(table, [*chosen, *extra, *keys]).count
    for name in reversed(extra):
        fewer = [other for other in extra if other != name]
        if group_by(table, [*chosen, *fewer, *keys]).count == finest:
            extra = fewer
    return [name for name in others if name in (*chosen, *extra)]
