"""Means with their Monte Carlo standard errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats, Integers
from simstudy.engine.tables import beside_conditions
from simstudy.stats.groups import group_by, group_rows, run_edges, values_of


def mean_and_mcse(
    table: pd.DataFrame, design: Sequence[str], labels: Sequence[str], outputs: Sequence[str]
) -> tuple[Integers, Floats]:
    """Each group's first row; and the means, their SEs and their counts, each as groups by outputs.

    Missing values are left out. Rows of one replication are not independent, so it counts once, by its mean.
    """
    if table.empty or not outputs:
        return np.empty(0, np.int64), np.empty((3, 0, len(outputs)))
    # Where every replication has the same labelled rows, only its first row needs numbering.
    width = _rows_alike(table, design, labels)
    heads = table[[*design, *(labels if width == 1 else ()), "rep"]].iloc[::width]
    groups, reps = group_by(heads, heads.columns[:-1]).by_appearance(), heads["rep"].to_numpy()
    repeats = group_rows([groups.codes, reps], len(reps)).count < len(reps)
    numbers = np.arange(groups.count * width, dtype=np.min_scalar_type(-groups.count * width))
    codes = numbers.reshape(-1, width).take(groups.codes, axis=0).ravel()
    values = pd.DataFrame({name: table[name].to_numpy(np.float64) for name in outputs}, copy=False)
    if repeats:
        values = values.groupby([codes, table["rep"].to_numpy()]).mean()
        codes = values.index.get_level_values(0).to_numpy()
    # As categories, the groups are not searched for again.
    known = pd.Categorical.from_codes(codes, pd.RangeIndex(len(numbers)), validate=False)
    grouped = values.groupby(pd.CategoricalIndex(known), observed=False)
    figures = np.array([grouped.mean(), grouped.sem(), grouped.count()])
    return (groups.first[:, None] * width + np.arange(width)).ravel(), figures


def _rows_alike(table: pd.DataFrame, design: Sequence[str], labels: Sequence[str]) -> int:
    """How many rows each replication has, if all have the same distinct labels in the same order; else 1."""
    if not labels:
        return 1
    edges = np.flatnonzero(run_edges([values_of(table[name]) for name in (*design, "rep")], len(table)))
    width = int(edges[1])
    alike = (
        (np.diff(edges) == width).all()
        and group_by(table.iloc[:width], labels).count == width
        and all(table[name].array[width:].equals(table[name].array[:-width]) for name in labels)
    )
    return width if alike else 1


def text_columns(table: pd.DataFrame) -> list[str]:
    """The columns that label rows, such as `method`."""
    return [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]


def summarize(table: pd.DataFrame, conditions: pd.DataFrame, status: pd.DataFrame) -> pd.DataFrame:
    """One row for each condition, combination of text outputs and numeric output."""
    design = list(conditions.columns)
    labels = [name for name in text_columns(table) if name not in (*design, "rep")]
    outputs = table.columns.drop([*design, "rep", *labels])
    first, figures = mean_and_mcse(table, design, labels, list(outputs))
    # Numbering the design and the groups' first rows together finds each group's condition.
    numbers = group_by(pd.concat([conditions, table[design].iloc[first]]), design)
    owners = numbers.first[numbers.codes[len(conditions) :]]

    group, output = np.nonzero(figures[2])
    found = figures[:, group, output]
    # A condition without any value keeps a row, so that its failures are seen.
    silent = np.setdiff1d(np.arange(len(conditions)), owners[group])
    nothing = np.full(len(silent), -1)
    rows, heads = np.append(owners[group], silent), np.append(first[group], nothing)
    order = np.lexsort((heads, rows))
    rows, heads, output = rows[order], heads[order], np.append(output, nothing)[order]
    mean, mcse, reps = np.hstack([found, np.full((3, len(silent)), np.nan)])[:, order]
    columns = {
        "output": outputs.array.take(output, allow_fill=True),
        "mean": mean,
        "mcse": mcse,
        "reps": np.nan_to_num(reps).astype(np.int64),
        "failures": status["failed"].to_numpy()[rows],
        "warnings": status["warned"].to_numpy()[rows],
    }
    named = {
        f"trial_{name}" if name in columns else name: table[name].array.take(heads, allow_fill=True)
        for name in labels
    }
    return beside_conditions(conditions, rows, {**named, **columns})
