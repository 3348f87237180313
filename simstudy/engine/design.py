"""Designs: the conditions of a study, and the labels that stand for their values in results."""

import datetime
import enum
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.engine.fingerprints import fingerprint
from simstudy.engine.limits import MOST_CONDITIONS
from simstudy.engine.manifest import describe_condition
from simstudy.engine.tables import condition_frame

Design: TypeAlias = pd.DataFrame | Sequence[Mapping[str, Any]] | None

SCALARS = frozenset({bool, int, float, str, type(None)})
_LONGEST_LABEL = 80


@dataclass(frozen=True, eq=False, repr=False)
class Named:
    """A level that the trial gets as `value`, and that results show as `name`."""

    name: str
    value: Any

    def __repr__(self) -> str:
        return self.name


def grid(**factors: Any) -> pd.DataFrame:
    """Every combination of the factors' levels, one condition a row; the last factor varies fastest.

    A factor is a list of levels, a single level, or a dict that names its levels:
    `grid(n=[10, 100], sd=1, centre={"mean": np.mean, "median": np.median})`.
    """
    levels = {name: _levels(name, factor) for name, factor in factors.items()}
    size = math.prod(map(len, levels.values()))
    _refuse_size(size)
    columns, repeats = {}, size
    for name, values in levels.items():
        repeats //= len(values)
        # Levels of different types stay as given: to a trial, 1 and 1.0 or None and NaN may differ.
        alike = len(set(map(type, values))) == 1 and type(values[0]) in SCALARS
        column = pd.Series(values) if alike else pd.Series(np.fromiter(values, object), dtype=object)
        columns[name] = column.iloc[np.arange(size) // repeats % len(values)].reset_index(drop=True)
    return pd.DataFrame(columns, index=pd.RangeIndex(size))


def _levels(name: str, factor: Any) -> list[Any]:
    if isinstance(factor, Mapping):
        levels: list[Any] = [Named(str(key), value) for key, value in factor.items()]
    elif isinstance(factor, set | frozenset):
        levels = sorted(factor, key=_label_text)
    elif isinstance(factor, Iterable) and not isinstance(factor, str | pd.DataFrame):
        levels = [level for _, level in zip(range(MOST_CONDITIONS + 1), factor, strict=False)]
    else:
        levels = [factor]
    if not levels:
        raise InputError(f"The factor {name} has no levels. Give it at least one.")
    return list(map(_python_value, levels))


def _label_text(value: Any) -> tuple[bool, Any]:
    text = label(_python_value(value))
    return (False, text) if isinstance(text, int | float) else (True, str(text))


def _refuse_size(size: int) -> None:
    if size > MOST_CONDITIONS:
        raise InputError(f"The design has over {MOST_CONDITIONS:,} conditions, the limit. Use fewer levels.")


def _python_value(value: Any) -> Any:
    if value is pd.NA or value is pd.NaT:
        return None
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def design_rows(design: Design) -> list[dict[str, Any]]:
    """The conditions of a design, each with its values in the types that their columns have."""
    if design is None:
        return [{}]
    rows: list[Any]
    if isinstance(design, pd.DataFrame):
        _refuse_size(len(design))
        if design.columns.has_duplicates:
            raise InputError(
                f"The design has two columns named {design.columns[design.columns.duplicated()][0]}."
            )
        columns = {name: column.tolist() for name, column in design.items()}
        rows = [{name: values[row] for name, values in columns.items()} for row in range(len(design))]
    elif isinstance(design, Sequence) and all(isinstance(row, Mapping) for row in design):
        rows = list(design)
    else:
        raise InputError(
            f"The design must be a DataFrame or a list of dicts, not {type(design).__name__}. "
            "To cross factors, use simstudy.grid(n=[10, 100], ...)."
        )
    if not rows:
        raise InputError("The design has no rows. Give it at least one condition.")
    for name in {name for row in rows for name in row}:
        if not isinstance(name, str) or name == "rep":
            raise InputError(
                f"A design's columns need text names other than 'rep'. Rename the column {name!r}."
            )
    return [{name: _python_value(value) for name, value in row.items()} for row in rows]


def labelled(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The conditions as results show them. Labels also choose the random streams, so they must differ."""
    objects = {id(value): value for row in rows for value in row.values()}
    labels = {key: label(value) for key, value in objects.items()}
    conditions = [{name: labels[id(value)] for name, value in row.items()} for row in rows]
    frame = condition_frame(conditions)
    repeated = np.flatnonzero(frame.duplicated()) if frame.shape[1] else np.arange(1, len(rows))
    if len(repeated):
        raise InputError(
            f"The design holds {describe_condition(conditions[repeated[0]])} more than once, with the "
            "same random numbers. Remove the copy, or tell the two apart by a column or a dict of names."
        )
    return conditions


def label(value: Any) -> Any:
    """A number, boolean or text that stands for `value` in every process, whatever else the design holds."""
    if type(value) in SCALARS:
        return value
    if isinstance(value, Named | enum.Enum):
        return value.name
    if isinstance(value, str | PurePath | datetime.date | datetime.timedelta):
        return str(value)
    name = getattr(value, "__name__", None) if callable(value) else None
    if name and name.isidentifier() and not getattr(value, "__closure__", None) and not _is_bound(value):
        return name
    text = " ".join(
        repr(value.tolist() if isinstance(value, np.ndarray) and value.size <= 20 else value).split()
    )
    # Addresses and the order of sets differ between processes, and a shortened text hides differences.
    unstable = re.search(r" at 0x|\.\.\.|\{[^:]*\}", text) or isinstance(value, pd.DataFrame | pd.Series)
    if len(text) <= _LONGEST_LABEL and not unstable:
        return text
    return f"{(name or type(value).__name__).strip('<>')} #{fingerprint(value)[:6]}"


def _is_bound(value: Any) -> bool:
    """A method of an object, as `norm(0, 1).rvs` is, whose name alone does not say which."""
    return hasattr(value, "__func__")
