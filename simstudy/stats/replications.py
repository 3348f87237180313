"""Each replication's estimate, standard error, true value and interval, paired across methods."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.stats.columns import Names, as_list, if_present, probability, require
from simstudy.stats.layout import Layout


class Replications(NamedTuple):
    """Each replication's values as methods by slots. A failed one is NaN in `estimate` and `se`."""

    layout: Layout
    estimate: Floats
    se: Floats | None
    true: Floats | float | None
    low: Floats | None
    high: Floats | None


def normal_quantile(level: float) -> float:
    return NormalDist().inv_cdf(0.5 + probability("level", level) / 2)


def replications(
    table: pd.DataFrame,
    true: float | str | None,
    *,
    by: Names | None = None,
    method: str | None = "method",
    estimate: str = "estimate",
    se: str | None = "se",
    rep: str | None = "rep",
    df: float | str | None = None,
    ci: tuple[str, str] | None = None,
    level: float = 0.95,
    failures: pd.DataFrame | None = None,
    others: list[Any] | None = None,
) -> Replications:
    """Pair a table's rows and work out each one's interval. The arguments are those of `performance`."""
    require(table, "estimate", estimate)
    if df is not None and ci is not None:
        raise InputError("Give either df or ci: each of them fixes the intervals.")
    if ci is not None and len(as_list(ci)) != 2:
        raise InputError(f"ci must name two columns, the lower and the upper limit, not {ci!r}.")
    method, rep = if_present(table, method, "method"), if_present(table, rep, "rep")
    se = if_present(table, se, "se")
    true = "true" if true is None and "true" in table.columns else true
    outputs = [name for name in (estimate, se, df, *(ci or ()), *(others or ())) if isinstance(name, str)]
    if rep is None and isinstance(true, str):
        outputs.append(true)
    layout = Layout(table, by=by, method=method, rep=rep, outputs=outputs, failures=failures)

    estimates = layout.wide("estimate", estimate)
    truth = layout.wide("true", true) if isinstance(true, str) else true
    if truth is not None:
        if not isinstance(true, str) and not (np.ndim(truth) == 0 and np.isfinite(truth)):
            raise InputError(f"true must be one finite number or a column's name, not {true!r}.")
        estimates[np.broadcast_to(np.isnan(truth), estimates.shape)] = np.nan
    errors = low = high = None
    if se is not None:
        errors = layout.wide("se", se)
        if (errors < 0).any():
            raise InputError(f"Column {se!r} has negative values, so it holds no standard errors. Set se.")
        errors[np.isnan(estimates)] = np.nan
        # A method that never gives a standard error is judged on its estimates alone.
        gives_errors = layout.spread(layout.sum(~np.isnan(errors)) > 0)
        estimates[np.isnan(errors) & gives_errors] = np.nan
    if ci is not None:
        low, high = layout.wide("ci", ci[0]), layout.wide("ci", ci[1])
        if (low > high).any():
            raise InputError(f"{ci[0]!r} exceeds {ci[1]!r} in some rows. Name the lower limit first in ci.")
    elif errors is not None:
        margin = errors * critical_value(layout, "df", df, level)
        low, high = estimates - margin, np.add(estimates, margin, out=margin)
    return Replications(layout, estimates, errors, truth, low, high)


def critical_value(layout: Layout, argument: str, df: float | str | None, level: float) -> Floats | float:
    if df is None:
        return normal_quantile(level)
    from scipy.special import stdtrit

    freedom = layout.wide(argument, df) if isinstance(df, str) else np.array([df], dtype=np.float64)
    if (freedom <= 0).any():
        raise InputError(f"{argument} must be positive degrees of freedom, and {df!r} is not.")
    codes, distinct = pd.factorize(freedom.ravel(), use_na_sentinel=False)
    quantiles: Floats = stdtrit(distinct, 0.5 + probability("level", level) / 2)
    return quantiles[codes].reshape(freedom.shape)
