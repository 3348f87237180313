"""Tables for a paper, as CSV, LaTeX or Markdown. In each, text stays text."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simstudy.report.files import check_target, write_whole
from simstudy.report.summaries import read_summary
from simstudy.report.wording import decimals, label, with_mcse
from simstudy.stats.columns import Names, as_list

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_FIGURE = re.compile(rf"{_NUMBER}(?: \({_NUMBER}\))?")
_FORMULA = re.compile(rf"(?!{_NUMBER}\Z)(?:\s*[-=+@]|[\t\n])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)
_MARKDOWN = str.maketrans(
    {character: f"\\{character}" for character in "\\`*_[]|~$"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
)


def paper_table(summary: object, columns: Names | None = None, *, digits: int | None = None) -> pd.DataFrame:
    """Turn a long summary into a column per statistic, with cells such as "0.402 (0.003)".

    `summary` is results, their `summary()`, or the result of `stats.performance`. `columns` picks and orders
    its statistics, quantities or outputs. The Monte Carlo SEs set each column's decimals, unless `digits`
    does. `reps` is the least count behind a row's figures, and `failures` the largest.
    """
    source = read_summary(summary)
    frame, kinds = source.frame, as_list(columns) or source.frame[source.kind].dropna().unique().tolist()
    if columns is not None:
        frame = pd.concat([source.only(kind) for kind in kinds]).sort_index(kind="stable")
    keys: list[Any] = [frame[name] for name in source.keys] or [np.zeros(len(frame))]
    groups = frame.groupby(keys, sort=False, observed=True, dropna=False)
    row = groups.ngroup().to_numpy()
    parts = [frame[source.keys].iloc[np.unique(row, return_index=True)[1]].reset_index(drop=True)]
    for kind in kinds:
        chosen = (frame[source.kind] == kind).to_numpy(dtype=np.bool_, na_value=False)
        values, errors = frame[source.value][chosen], frame["mcse"][chosen]
        places = decimals(errors) if digits is None else digits
        cells = np.full(groups.ngroups, "", dtype=object)
        cells[row[chosen]] = [with_mcse(*pair, places) for pair in zip(values, errors, strict=True)]
        parts.append(pd.DataFrame({kind: cells}))
    for name, pick in (("reps", "min"), ("failures", "max"), ("warnings", "max")):
        if name in frame.columns and name not in source.keys and (name == "reps" or frame[name].any()):
            # A figure that is missing altogether says nothing of the count behind the others.
            counts = frame[name].where(frame[source.value].notna() | (name != "reps"))
            parts.append(counts.groupby(row).agg(pick).fillna(0).astype(np.int64).to_frame())
    return pd.concat(parts, axis=1)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV with every digit. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = _with_labels(frame).rename(columns=_spreadsheet_text)
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_spreadsheet_text).array)
    return safe.to_csv(index=False, lineterminator="\n")


def to_latex(frame: pd.DataFrame) -> str:
    """A `tabular` environment for the booktabs package."""
    header, rows, numeric = text_cells(frame)

    def line(cells: list[str]) -> str:
        shown = (
            cell.replace("-", "$-$") if _FIGURE.fullmatch(cell) else cell.translate(_LATEX) for cell in cells
        )
        return " & ".join(shown) + r" \\"

    alignment = "".join("r" if right else "l" for right in numeric)
    body = [line(header), r"\midrule", *map(line, rows)]
    return "\n".join(
        [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", *body, r"\bottomrule", "\\end{tabular}\n"]
    )


def to_markdown(frame: pd.DataFrame) -> str:
    """A pipe table, as GitHub and Pandoc read it."""
    header, rows, numeric = text_cells(frame)
    lines = [[cell.translate(_MARKDOWN) for cell in cells] for cells in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    shapes = list(zip(widths, numeric, strict=True))
    lines.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in shapes])
    padded = (
        (
            cell.rjust(width) if right else cell.ljust(width)
            for cell, (width, right) in zip(cells, shapes, strict=True)
        )
        for cells in lines
    )
    return "".join(f"| {' | '.join(cells)} |\n" for cells in padded)


WRITERS: dict[str, Callable[[pd.DataFrame], str]] = {".csv": to_csv, ".tex": to_latex, ".md": to_markdown}


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> Path:
    """Write a table in the format that its suffix names: .csv, .tex or .md."""
    target = check_target(path, WRITERS)
    write_whole(target, WRITERS[target.suffix.lower()](frame))
    return target


def text_cells(frame: pd.DataFrame) -> tuple[list[str], list[list[str]], list[bool]]:
    """The header and rows as single lines of text, and which columns hold figures."""
    frame = _with_labels(frame)
    header = [_one_line(name) for name in frame.columns]
    rows = [[_one_line(cell) for cell in row] for row in frame.itertuples(index=False, name=None)]
    numeric = [all(not row[j] or _FIGURE.fullmatch(row[j]) for row in rows) for j in range(len(header))]
    return header, rows, numeric


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Row labels, as in a correlation matrix, become columns. Mere row numbers are left out."""
    if frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index):
        return frame
    names = ["" if name is None else name for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)


def _one_line(value: Any) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", label(value)).split())


def _spreadsheet_text(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Some versions of the csv module leave a lone carriage return unquoted, where it would start a new row.
    text = re.sub(r"\r\n?", "\n", value)
    return f"'{text}" if _FORMULA.match(text) else text
