"""Means and paired Monte Carlo SEs of a cross-validation study."""

import numpy as np
import pandas as pd

from simstudy.stats.groups import group_by, group_rows, values_of

CORRECT, INCORRECT, TRUTH = ORDERS = ("correct", "incorrect", "truth")
# Each quantity as (order, the order subtracted from it within a replication).
QUANTITIES = {
    "correct": (0, None),
    "incorrect": (1, None),
    "gap": (1, 0),
    "truth": (2, None),
    "bias_correct": (0, 2),
    "bias_incorrect": (1, 2),
}
ARM_COLUMNS = ["model", "cv", "sampler"]


def summarize(
    table: pd.DataFrame, failures: pd.DataFrame, warnings: pd.DataFrame, conditions: list[str]
) -> pd.DataFrame:
    keys = [*conditions, *ARM_COLUMNS, "measure"]
    if table.empty:
        return pd.DataFrame(columns=[*keys, "quantity", "mean", "mcse", "reps", "failures", "warnings"])
    labels = [values_of(table[name]) for name in keys[len(conditions) :]]
    groups = group_rows([group_by(table, conditions).codes, *labels], len(table)).by_appearance()
    cells = table[keys].iloc[groups.first].reset_index(drop=True)
    line = pd.Categorical(table["order"], ORDERS).codes * np.int64(len(cells)) + groups.codes
    rep = table["rep"].to_numpy() - 1

    estimates = np.full((len(ORDERS), len(cells), rep.max() + 1), np.nan)
    estimates.reshape(-1)[line * estimates.shape[2] + rep] = table["estimate"].to_numpy()
    exists = np.zeros(estimates.shape[:2], bool)
    exists.reshape(-1)[line] = True
    events = {
        name: _flag(frame, cells, keys[:-1], estimates.shape[2])
        for name, frame in (("failures", failures), ("warnings", warnings))
    }

    pieces = []
    for quantity, (first, second) in QUANTITIES.items():
        orders = [first] if second is None else [first, second]
        present = exists[orders].all(axis=0)
        values = (
            estimates[first, present]
            if second is None
            else estimates[first, present] - estimates[second, present]
        )
        samples = pd.DataFrame(values.T)
        # The truth scores the models of the correct order, so it shares that arm's failures.
        counts = {
            name: (flags[first % 2] | flags[orders[-1] % 2])[present].sum(axis=1)
            for name, flags in events.items()
        }
        reps = samples.count()
        moments = {"mean": samples.mean(), "mcse": samples.std() / np.sqrt(reps), "reps": reps}
        pieces.append(
            cells[present].assign(
                quantity=quantity, **{name: column.to_numpy() for name, column in moments.items()}, **counts
            )
        )
    summary = pd.concat(pieces).sort_index(kind="stable").reset_index(drop=True)
    return summary.astype(dict.fromkeys([*ARM_COLUMNS, "measure"], str))


def _flag(events: pd.DataFrame, cells: pd.DataFrame, keys: list[str], reps: int) -> np.ndarray:
    """Whether there was an event, as [correct or incorrect, cell, replication]."""
    flags = np.zeros((2, len(cells), reps), bool)
    if len(events):
        found = events[[*keys, "order", "rep"]].merge(cells[keys].reset_index(names="_cell"), on=keys)
        flags[(found["order"] != ORDERS[0]).to_numpy(int), found["_cell"], found["rep"] - 1] = True
    return flags
