"""Means with their Monte Carlo standard errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simstudy.engine.tables import beside_conditions


def mean_and_mcse(values: np.ndarray, groups: np.ndarray, reps: np.ndarray) -> pd.DataFrame:
    """`mean`, `mcse` and `reps` of each group, numbered from 0, leaving out missing values.

    Rows of one replication are not independent, so each replication counts once, by its mean.
    """
    series = pd.Series(values, dtype=np.float64)
    cells = groups * (int(reps.max(initial=0)) + 1) + reps
    cells.sort()
    if (cells[1:] == cells[:-1]).any():
        series = series.groupby([groups, reps]).mean()
        groups = series.index.get_level_values(0).to_numpy()
    figures = series.groupby(groups).agg(["mean", "sem", "count"])
    return figures.set_axis(["mean", "mcse", "reps"], axis="columns")


def number_groups(table: pd.DataFrame, by: Sequence[str]) -> np.ndarray:
    """Each row's group, numbered in order of appearance. A missing value is a level like any other."""
    groups = np.zeros(len(table), dtype=np.int64)
    for name in by:
        codes, levels = pd.factorize(table[name])
        groups = pd.factorize(groups * (len(levels) + 1) + codes + 1)[0]
    return groups


def text_columns(table: pd.DataFrame) -> list[str]:
    """The columns that label rows, such as `method`."""
    return [name for name in table.columns if not pd.api.types.is_numeric_dtype(table[name])]


def summarize(table: pd.DataFrame, conditions: pd.DataFrame, status: pd.DataFrame) -> pd.DataFrame:
    """One row for each condition, combination of text outputs and numeric output."""
    design = list(conditions.columns)
    outputs = table.drop(columns=[*design, "rep"])
    labels = text_columns(outputs)
    groups = number_groups(table, [*design, *labels])
    reached = np.maximum.accumulate(groups)  # rises at each group's first row
    heads = table[[*design, *labels]].iloc[reached.searchsorted(np.arange(groups.max(initial=-1) + 1))]
    # Numbering the design and the groups' first rows together finds each group's condition.
    numbers = number_groups(pd.concat([conditions, heads[design]]) if design else heads, design)
    owners = numbers[len(conditions) :] if design else numbers

    reps = table["rep"].to_numpy()
    parts = [
        mean_and_mcse(outputs[name].to_numpy(), groups, reps).assign(output=name)
        for name in outputs.columns.drop(labels)
    ]
    empty = pd.DataFrame({"mean": [], "mcse": [], "reps": [], "output": []})
    figures = pd.concat(parts).sort_index(kind="stable") if parts else empty
    figures = figures[figures["reps"] > 0]
    group = figures.index.to_numpy(dtype=np.int64)
    figures = figures.reset_index(drop=True).assign(group=group, owner=owners[group])
    # A condition without any value keeps a row, so that its failures are seen.
    silent = np.setdiff1d(np.arange(len(conditions)), figures["owner"])
    figures = figures.reindex(range(len(figures) + len(silent)))
    figures.loc[len(group) :, "owner"] = silent
    figures = figures.sort_values("owner", kind="stable", ignore_index=True)

    rows = figures["owner"].to_numpy(dtype=np.int64)
    columns = {
        "output": figures["output"],
        "mean": figures["mean"],
        "mcse": figures["mcse"],
        "reps": figures["reps"].fillna(0).astype(np.int64),
        "failures": status["failed"].to_numpy()[rows],
        "warnings": status["warned"].to_numpy()[rows],
    }
    texts = heads[labels].reset_index(drop=True).reindex(figures["group"].fillna(-1).astype(np.int64))
    named = {f"trial_{name}" if name in columns else name: texts[name].array for name in labels}
    return beside_conditions(conditions, rows, {**named, **columns})
