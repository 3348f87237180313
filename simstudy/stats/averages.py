"""Plain means of any outputs, with their Monte Carlo SEs."""

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.stats.columns import Names, as_list, if_present, require
from simstudy.stats.layout import Layout


def means(
    table: pd.DataFrame,
    values: Names | None = None,
    *,
    by: Names | None = None,
    method: str | None = "method",
    rep: str | None = "rep",
    failures: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The mean of each column in `values`, by default every numeric output, for each scenario and method.

    Returns the scenario columns, the method, `output`, `mean`, `mcse`, `reps` and `failures`.
    """
    require(table, "values", values)
    method, rep = if_present(table, method, "method"), if_present(table, rep, "rep")
    layout = Layout(table, by=by, method=method, rep=rep, outputs=as_list(values), failures=failures)
    numeric = [
        name
        for name, dtype in zip(table.columns.tolist(), table.dtypes, strict=True)
        if dtype.kind in "biufcm"
    ]
    outputs = as_list(values) or [name for name in numeric if name not in (*layout.by, method, rep)]
    if not outputs:
        raise InputError("The table has no numeric column to average, other than its scenarios and rep.")
    found = [layout.moments(layout.wide("values", name)) for name in outputs]
    columns = {
        "mean": np.stack([moments.mean for moments in found], axis=1),
        "mcse": np.stack([moments.mcse for moments in found], axis=1),
    }
    return layout.long_table("output", outputs, columns, np.stack([moments.n for moments in found], axis=1))
