"""Means and paired Monte Carlo SEs of a cross-validation study."""

import numpy as np
import pandas as pd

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
    cell = table.groupby(keys, sort=False, observed=True, dropna=False).ngroup().to_numpy()
    order = pd.Categorical(table["order"], ORDERS).codes
    rep = table["rep"].to_numpy() - 1
    first_row = np.flatnonzero(~pd.Index(cell).duplicated())
    cells = table[keys].iloc[first_row].reset_index(drop=True)

    estimates = np.full((len(ORDERS), len(cells), rep.max() + 1), np.nan)
    estimates[order, cell, rep] = table["estimate"].to_numpy()
    exists = np.zeros(estimates.shape[:2], bool)
    exists[order, cell] = True
    events = {
        name: _flag(frame, cells, keys[:-1], rep.max() + 1)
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
        moments = {
            "mean": samples.mean(),
            "mcse": samples.std() / np.sqrt(samples.count()),
            "reps": samples.count(),
        }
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
