"""Turn what a trial returns into rows, and rows into columns."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.engine.design import SCALARS
from simstudy.engine.study import Columns
from simstudy.engine.tables import as_column

Row: TypeAlias = dict[str, Any]

_CELLS = SCALARS | {np.float64, np.float32, np.int64, np.int32, np.bool_, np.str_}


def is_clean(row: Any, taken: set[str]) -> bool:
    """Whether this is a row as it stands, with none of the `taken` names."""
    return type(row) is dict and taken.isdisjoint(row) and _CELLS.issuperset(map(type, row.values()))


def as_rows(output: Any, taken: set[str], arguments: Mapping[str, Any]) -> Iterator[Row]:
    """The rows of one replication, without outputs that only echo the trial's `arguments`."""
    if isinstance(output, pd.DataFrame):
        output = output.to_dict("records")
    for row in output if isinstance(output, list | tuple) else [output]:
        if is_clean(row, taken):
            yield row
            continue
        if not isinstance(row, Mapping | pd.Series):
            raise InputError(
                "A trial must return a dict, such as {'estimate': 0.3}, or a list of dicts, "
                f"not {type(row).__name__}."
            )
        for name in taken.intersection(row.keys()):
            if name not in arguments or not _is_same(row[name], arguments[name]):
                raise InputError(f"The trial returned {name!r}, already a column of the results. Rename it.")
        yield {str(name): _cell(name, value) for name, value in row.items() if name not in taken}


def _is_same(value: Any, given: Any) -> bool:
    return value is given or (type(value) in _CELLS and type(given) in _CELLS and value == given)


def _cell(name: Any, value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if value is pd.NA:
        return None
    if type(value) in _CELLS or isinstance(value, str):
        return value
    if isinstance(value, Real):
        return float(value)
    raise InputError(
        f"The trial returned a {type(value).__name__} as {name!r}, where one number, boolean or text must "
        "stand. To keep several values, return a list of dicts."
    )


def as_columns(rows: list[Row]) -> Columns:
    if not rows:
        return {"rep": np.empty(0, dtype=np.int64)}
    names = dict.fromkeys(name for layout in dict.fromkeys(map(tuple, rows)) for name in layout)
    return {str(name): as_column([row.get(name) for row in rows]) for name in names}
