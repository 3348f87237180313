"""Join blocks of replications into tables.

Joining is associative, so a table does not depend on how its replications were cut into blocks.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from simstudy.engine.study import Block, Columns, Condition
from simstudy.stats.groups import values_of

# Text from a store stays as pyarrow read it, since a Python object for each row would be slow.
Column: TypeAlias = np.ndarray | pd.Categorical | pa.ChunkedArray

CONDITION_ID = ".condition"  # the column by which stored rows name their condition

# The tables that every study has, with the columns that they have even when empty.
STANDARD_TABLES = {"table": (), "failures": ("error", "traceback"), "warnings": ("message",)}


@dataclass(frozen=True)
class Batch:
    """Consecutive replications of one condition, and what they gave."""

    condition: int
    reps: range
    block: Block


def as_column(values: Sequence[Any]) -> np.ndarray:
    """Numbers, booleans, text and None as one array of bool, int64, float64 or text."""
    kinds = set(map(type, values))
    if any(issubclass(kind, str) for kind in kinds):
        return _as_text(values)
    if all(issubclass(kind, bool | np.bool_) for kind in kinds):
        return np.array(values, dtype=bool)
    if all(issubclass(kind, int | np.integer | np.bool_) for kind in kinds):
        try:
            return np.array(values, dtype=np.int64)
        except OverflowError:
            pass
    return np.array(values, dtype=np.float64)


def _as_text(values: Iterable[Any]) -> np.ndarray:
    shared: dict[str | None, str | None] = {}  # one object for each distinct text
    texts = (value if type(value) is str else _spell(value) for value in values)
    return np.array([shared.setdefault(text, text) for text in texts], dtype=object)


def _spell(value: Any) -> str | None:
    """Spell 1, 1.0 and True alike, since a block of numbers alone has already made them alike."""
    if isinstance(value, str):
        return str(value)
    return None if pd.isna(value) else repr(float(value)).removesuffix(".0")


def join(parts: Sequence[Columns]) -> Columns:
    """Stack the parts. A column that some lack is missing there."""
    sizes = [len(part["rep"]) for part in parts]
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: _stack([part.get(name) for part in parts], sizes) for name in names}


def _stack(columns: Sequence[Column | None], sizes: Sequence[int]) -> Column:
    present: list[Any] = [column for column in columns if column is not None]
    if all(isinstance(column, pd.Categorical) for column in present):
        return _stack_categories(columns, sizes)
    if all(isinstance(column, pa.ChunkedArray) for column in columns):
        return pa.chunked_array([chunk for column in present for chunk in column.chunks], pa.large_string())
    arrays = [None if column is None else np.asarray(column) for column in columns]
    filler: Any = np.nan
    if any(array is not None and array.dtype.kind in "OU" for array in arrays):
        arrays = [array if array is None or array.dtype == object else _as_text(array) for array in arrays]
        filler = None
    return np.concatenate(
        [np.full(size, filler) if array is None else array for array, size in zip(arrays, sizes, strict=True)]
    )


def _stack_categories(columns: Sequence[Any], sizes: Sequence[int]) -> pd.Categorical:
    """Keep the categories in the order in which they are first declared."""
    position: dict[Any, int] = {}
    codes = []
    for column, size in zip(columns, sizes, strict=True):
        if column is None:
            codes.append(np.full(size, -1, dtype=np.int8))
            continue
        new = [position.setdefault(name, len(position)) for name in column.categories.tolist()]
        unchanged = new == list(range(len(new)))
        codes.append(column.codes if unchanged else np.array([*new, -1], dtype=np.int32)[column.codes])
    ordered = all(column.ordered for column in columns if column is not None)
    return pd.Categorical.from_codes(np.concatenate(codes), pd.Index(list(position)), ordered=ordered)


def condition_frame(conditions: Sequence[Condition]) -> pd.DataFrame:
    """One row for each condition. Text becomes categories in the design's order."""
    columns: Columns = {}
    for name in dict.fromkeys(name for condition in conditions for name in condition):
        column = as_column([condition.get(name) for condition in conditions])
        is_text = column.dtype == object
        columns[name] = pd.Categorical(column, pd.Series(column).dropna().unique()) if is_text else column
    return pd.DataFrame(columns, index=pd.RangeIndex(len(conditions)))


def beside_conditions(
    conditions: pd.DataFrame, rows: np.ndarray, columns: Mapping[str, Any], times: Sequence[int] | int = 1
) -> pd.DataFrame:
    """Put the conditions of `rows`, each so many `times`, before `columns`. A name that is taken gets a prefix."""
    front = {
        f"condition_{name}" if name in columns else name: values_of(conditions[name]).take(rows).repeat(times)
        for name in conditions.columns
    }
    return pd.DataFrame({**front, **columns}, copy=False)


def assemble(name: str, batches: Sequence[Batch], conditions: pd.DataFrame) -> pd.DataFrame:
    """One table from batches in (condition, replication) order."""
    holders = [batch for batch in batches if name in batch.block]
    filled = [batch for batch in holders if len(batch.block[name]["rep"])] or holders[:1]
    parts = [batch.block[name] for batch in filled]
    columns = join(parts) or {"rep": np.empty(0, dtype=np.int64)}
    for last in STANDARD_TABLES.get(name, ()):
        columns[last] = columns.pop(last, np.empty(0, dtype=object))
    owners = np.array([batch.condition for batch in filled], dtype=np.int32)
    return beside_conditions(conditions, owners, for_pandas(columns), [len(part["rep"]) for part in parts])


def for_pandas(columns: Columns) -> dict[str, Any]:
    return {name: _for_pandas(column) for name, column in columns.items()}


def _for_pandas(column: Column) -> Any:
    if isinstance(column, pa.ChunkedArray):
        return values_of(column.combine_chunks().to_pandas())
    # An empty column of text must still offer `.str`, which needs its type spelled out.
    return pd.Series(column, dtype=str) if column.dtype == object and not len(column) else column


def failed_reps(block: Block) -> np.ndarray:
    """The replications that failed as a whole, rather than in one arm."""
    failures = block.get("failures")
    if not failures:
        return np.empty(0, dtype=np.int64)
    whole = np.ones(len(failures["rep"]), dtype=bool)
    for name in failures.keys() - {"rep", *STANDARD_TABLES["failures"]}:
        whole &= pd.isna(np.asarray(failures[name]))
    return np.unique(np.asarray(failures["rep"])[whole])
