"""Check a results table's columns, and number its rows by the values in some of them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError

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
    present = list(table.columns)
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
    try:
        values = pd.to_numeric(table[name]).to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name!r} must hold numbers to serve as {argument}: {error}") from None
    # This also replaces R's NA, a kind of NaN that makes arithmetic warn.
    finite = np.isfinite(values)
    return values if finite.all() else np.where(finite, values, np.nan)


def probability(name: str, value: float) -> float:
    if not 0 < value < 1:
        raise InputError(f"{name} must lie between 0 and 1, not {value!r}.")
    return value


def level_codes(column: pd.Series) -> tuple[Integers, int]:
    """Number a column's values in their order, missing ones last. Gives the codes and a bound on them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, size = column.cat.codes.to_numpy().astype(np.int64), len(column.cat.categories)
    else:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i":
            values = column.to_numpy(dtype=np.int64)
            low, high = int(values.min()), int(values.max())
            if high - low < len(values):
                return values - low, high - low + 1
        codes, levels = pd.factorize(column, sort=True)
        size = len(levels)
    codes[codes < 0] = size
    return codes, size + 1


def renumber(codes: Integers, bound: int) -> tuple[Integers, int]:
    """Close the gaps among codes below `bound`, keeping their order. Gives the codes and their count."""
    if bound > 4 * len(codes):
        dense, levels = pd.factorize(codes, sort=True)
        return dense, len(levels)
    seen = np.zeros(bound, dtype=np.bool_)
    seen[codes] = True
    count = int(np.count_nonzero(seen))
    return (codes if count == bound else (np.cumsum(seen) - 1)[codes]), count


def group_codes(table: pd.DataFrame, names: Sequence[str]) -> tuple[Integers, int]:
    """Number the combinations of the columns' values from 0, in sorted order. Gives codes and their count."""
    codes, bound = np.zeros(len(table), dtype=np.int64), 1
    for name in names:
        more, size = level_codes(table[name])
        if bound * size > 4 * len(table):
            codes, bound = renumber(codes, bound)
        codes *= size
        codes += more
        bound *= size
    return renumber(codes, bound)


def one_row_each(codes: Integers, count: int) -> Integers:
    """The position of a row from each group."""
    rows = np.empty(count, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return rows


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
    levels = {name: group_codes(table, [name])[1] for name in chosen}
    most_repeats = int(np.bincount(group_codes(table, keys)[0]).max())
    # Row numbers and seeds can stand in front too, but their values do not each span several replications.
    chosen = [
        name
        for name in chosen
        if levels[name] <= most_repeats or group_codes(table, [name, rep])[1] >= 2 * levels[name]
    ]
    if group_codes(table, [*chosen, *keys])[1] == len(table):
        return chosen
    extra = [name for name in others if name not in chosen and table[name].nunique() <= most_repeats]
    finest = group_codes(table, [*chosen, *extra, *keys])[1]
    for name in reversed(extra):
        fewer = [other for other in extra if other != name]
        if group_codes(table, [*chosen, *fewer, *keys])[1] == finest:
            extra = fewer
    return [name for name in others if name in (*chosen, *extra)]
