"""Read a user's table as people save it, and never guess where a guess could change a result."""

import difflib
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from simstudy.core.errors import InputError, StudyWarning
from simstudy.data.dataset import GROUPED_BY, Dataset
from simstudy.data.files import grouping, identifiers
from simstudy.data.files.cells import Typist, merge_letter_case
from simstudy.data.files.formats import naming_file, read_raw
from simstudy.data.files.header import refuse_totals
from simstudy.data.files.raw import Options, Raw, is_text, listing, matching
from simstudy.data.labels import factorize, find_label

Names = str | Iterable[str]

_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d"
    r"|(\d\d?[- ][A-Za-z]{3,9}|[A-Za-z]{3,9} \d\d?,)[- ]\d\d(\d\d)?)([ T]\d.*)?|\d\d?:\d\d:\d\d"
)
_SHORTEST_WORD = 3
_FEW_ROWS = 5000  # a copy of a column this short costs less than pandas' upkeep of a separate one


def read_table(
    path: str | os.PathLike[str],
    target: str,
    *,
    positive: Any = None,
    ignore: Names = (),
    group: str | Literal[False] | None = None,
    keep: Names = (),
    text: Names = (),
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    missing: Names | None = None,
) -> Dataset:
    """Read a labelled table from CSV, TSV, xlsx, Parquet, .rds or .RData. Only blank rows are dropped.

    `target` is the column of labels, and `positive` the class of interest (by default the rarer). `group` is a
    column whose rows stay in one fold: by default an identifier that repeats, and none if False. The other
    columns are predictors, except those in `ignore` and obvious identifiers that are not in `keep`. The columns
    in `text` are categories even if they hold numbers.

    `sheet` is a sheet's name or number (from 1), or a data frame's name in an .RData file. `separator` and
    `decimal` are found from the file unless given. `missing` replaces the usual spellings of a missing value.

    What was left out or reinterpreted is in the result's `notes`, and each note is also a `StudyWarning`.
    """
    path = Path(path).expanduser()
    text, ignore, missing = _list(text), _list(ignore), None if missing is None else _list(missing)
    options = Options(str(target), sheet, encoding, separator, decimal, missing, text + ignore)
    with naming_file(path):
        raw = read_raw(path, options)
        refuse_totals(raw)
        typist = Typist(raw, options)
        label_at = _find(raw, str(target), "target")
        group_at = None if group is None or group is False else _find(raw, str(group), "group")
        ignored, kept, texts = (
            {_find(raw, name, role) for name in _list(names)}
            for role, names in (("ignore", ignore), ("keep", keep), ("text", text))
        )
        if label_at == group_at or label_at in ignored:
            raise InputError(
                f"column {raw.names[label_at]!r} is the target, so it cannot be group or ignored."
            )
        y = _complete(raw, typist, label_at, as_text=label_at in texts)
        y = _merged_labels(y, raw) if is_text(raw.columns[label_at]) else y
        used = [j for j in range(len(raw.names)) if j not in ignored and j not in (label_at, group_at)]
        # `text` is also how people keep the leading zeros of a patient's number.
        kept |= {j for j in texts if not identifiers.names_patients(raw.names[j])}
        predictors, suspects = _predictors(raw, typist, used, kept, texts)
        X = _frame(raw, predictors)
        if X.empty:
            raise InputError(" ".join(["no column is left to predict from.", *raw.notes]))
        groups, possible = None, grouping.possible_groups(raw, typist, suspects, ignored)
        if group_at is not None:
            groups = grouping.in_one_case(_complete(raw, typist, group_at, as_text=group_at in texts), raw)
        elif group is None and (name := grouping.find_group(possible)) is not None:
            groups = possible[name]
            raw.notes[:] = [note for note in raw.notes if note != _identifier_note(name)]
            raw.notes.append(grouping.note(name))
        if positive is not None:
            codes, labels = factorize(y, "y")
            positive = labels[find_label(positive, labels, np.bincount(codes))]
    if groups is not None:
        X.attrs[GROUPED_BY] = groups.name
    return Dataset(X, y, groups, positive, path.name, _announce(path, raw), possible)


def read_frame(
    path: str | os.PathLike[str],
    *,
    text: Names = (),
    sheet: str | int | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    missing: Names | None = None,
) -> pd.DataFrame:
    """Read any table, such as results saved from R, with the formats and options of `read_table`.

    Every named column is kept, and text stays text. Row names without a header are left out.
    """
    path = Path(path).expanduser()
    text, missing = _list(text), None if missing is None else _list(missing)
    options = Options(None, sheet, encoding, separator, decimal, missing, text)
    with naming_file(path):
        raw = read_raw(path, options)
        typist = Typist(raw, options)
        texts = {_find(raw, name, "text") for name in text}
        columns = {}
        for j, name in enumerate(raw.names):
            values = typist.factor(j) if j in texts else typist.typed(j, strict=bool(name))
            if not name and (_is_empty(values) or identifiers.is_identifier(name, values, row_names=j == 0)):
                continue
            was_text = is_text(raw.columns[j]) and isinstance(values, pd.Categorical)
            columns[j] = np.asarray(values) if was_text else values
        frame = _frame(raw, columns)
    _announce(path, raw)
    return frame


def _list(names: Names) -> list[str]:
    return (
        [str(name) for name in names] if isinstance(names, Iterable) and names != str(names) else [str(names)]
    )


def _announce(path: Path, raw: Raw) -> tuple[str, ...]:
    for note in raw.notes:
        warnings.warn(f"{path.name}: {note}", StudyWarning, stacklevel=3)
    return tuple(raw.notes)


def _find(raw: Raw, name: str, role: str) -> int:
    found = matching(name, raw.names)
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {name!r}, so {role} is unclear. Rename them.")
    if not found:
        close = difflib.get_close_matches(name, raw.names, 1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"it has no column {name!r} for {role}.{hint} Its columns are {listing(raw.names)}.")
    return found[0]


def _complete(raw: Raw, typist: Typist, j: int, *, as_text: bool) -> pd.Series:
    """A column of labels or groups, which every row must have."""
    column = pd.Series(typist.factor(j) if as_text else typist.typed(j, strict=False), name=raw.names[j])
    absent = np.flatnonzero(column.isna())
    if len(absent):
        raise InputError(
            f"column {column.name!r} is missing in {len(absent):,} of {len(column):,} rows, first on "
            f"{raw.place(int(absent[0]))}. Fill those in or delete the rows. If a word such as NA is a real "
            "value here, list the words that do mean missing in missing= (--missing)."
        )
    return column


def _merged_labels(y: pd.Series, raw: Raw) -> pd.Series:
    if not isinstance(y.array, pd.Categorical):
        return y
    if y.name in y.array.categories and np.sum(y == y.name) == 1:
        position = int(np.argmax(y == y.name))
        raise InputError(f"the header is repeated on {raw.place(position)}. Delete that row.")
    return pd.Series(merge_letter_case(y.array, str(y.name), raw.notes, shortest=1), name=y.name)


def _predictors(
    raw: Raw, typist: Typist, used: list[int], kept: set[int], texts: set[int]
) -> tuple[dict[int, Any], dict[int, Any]]:
    """The predictors, and the columns that may identify patients, by position."""
    columns = {}
    suspects: dict[int, Any] = {}
    first = True
    for j in used:
        name = raw.names[j]
        row_names = j < raw.row_names or (first and identifiers.is_placeholder(name))
        suspect = j not in kept and (row_names or identifiers.may_identify(name))
        values = typist.factor(j) if j in texts else typist.typed(j, strict=not suspect)
        if _is_empty(values):
            raw.notes += [f"Column {name!r} is empty, and is left out."] if name else []
            continue
        if j not in kept and not row_names:
            _refuse_dates(name, values)
        alone = first and j == used[-1]
        if j not in kept and identifiers.is_identifier(name, values, row_names=row_names, alone=alone):
            raw.notes.append(_identifier_note(name))
            suspects |= {} if identifiers.is_placeholder(name) else {j: values}
            continue
        first = False
        if isinstance(values, pd.Categorical) and is_text(raw.columns[j]):
            values = typist.typed(j) if suspect else values
        if isinstance(values, pd.Categorical) and is_text(raw.columns[j]):
            typist.note_missing_words(j)
            values = merge_letter_case(values, name, raw.notes, shortest=_SHORTEST_WORD)
        if j not in kept and identifiers.may_name_patients(name, values):
            suspects[j] = values
        columns[j] = values
    return columns, suspects


def _is_empty(values: Any) -> bool:
    return bool(pd.isna(values[0]) and pd.isna(values).all())


def _refuse_dates(name: str, values: Any) -> None:
    if isinstance(values, pd.Categorical):
        levels = values.categories[:100]
        dated = sum(bool(_DATE.fullmatch(str(level))) for level in levels) > len(levels) / 2
    else:
        dated = values.dtype.kind in "mM" or (
            values.dtype.kind == "O" and infer_dtype(values) in ("date", "time")
        )
    if dated:
        raise InputError(
            f"column {name!r} holds dates or times. Turn them into numbers, such as days since the start, "
            "or leave the column out with ignore= (--ignore)."
        )


def _identifier_note(name: str) -> str:
    if not name:
        return "The column without a name holds row names, and is left out."
    return f"Column {name!r} looks like an identifier, and is left out; keep= (--keep) keeps it."


def _frame(raw: Raw, columns: dict[int, Any]) -> pd.DataFrame:
    """The columns under names that are all different."""
    names = [raw.names[j] or f"column {j + 1}" for j in columns]
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raw.notes.append(f"Columns that share a name get their position added to it: {listing(repeated)}.")
        shared = set(repeated)
        names = [
            f"{name} ({j + 1})" if name in shared else name for j, name in zip(columns, names, strict=True)
        ]
    # pandas takes 20 microseconds for each separate column, which is most of the time on a wide table.
    dtypes = {values.dtype for values in columns.values()}
    if len(raw.columns[0]) < _FEW_ROWS and dtypes in ({np.dtype(np.float64)}, {np.dtype(np.int64)}):
        return pd.DataFrame(np.array(list(columns.values())).T, columns=names, copy=False)
    owned = (
        np.require(values, requirements="W") if type(values) is np.ndarray else values
        for values in columns.values()
    )
    return pd.DataFrame(dict(zip(names, owned, strict=True)), copy=len(raw.columns[0]) < _FEW_ROWS)
