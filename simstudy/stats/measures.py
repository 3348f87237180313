"""Performance measures with Monte Carlo SEs, after Morris, White and Crowther (2019)."""

import numpy as np
import pandas as pd

from simstudy.core.arrays import Flags, Floats
from simstudy.stats.columns import Names
from simstudy.stats.layout import Layout, Moments
from simstudy.stats.replications import Replications, critical_value, normal_quantile, replications

STATS = {
    "nsim": "Usable replications",
    "thetamean": "Mean estimate",
    "thetamedian": "Median estimate",
    "se2mean": "Mean variance",
    "se2median": "Median variance",
    "bias": "Bias",
    "rbias": "Relative bias",
    "empse": "Empirical SE",
    "mse": "Mean squared error",
    "relprec": "Precision gain (%)",
    "modelse": "Model SE",
    "relerror": "Error in model SE (%)",
    "cover": "Coverage",
    "becover": "Bias-eliminated coverage",
    "power": "Rejection of zero",
}

# Estimates and their Monte Carlo SEs, each methods by scenarios, under the names in STATS.
Measures = dict[str, tuple[Floats, Floats | None]]


def performance(
    table: pd.DataFrame,
    true: float | str | None = None,
    *,
    by: Names | None = None,
    ref: object = None,
    method: str | None = "method",
    estimate: str = "estimate",
    se: str | None = "se",
    rep: str | None = "rep",
    df: float | str | None = None,
    ci: tuple[str, str] | None = None,
    power_df: float | str | None = None,
    level: float = 0.95,
    failures: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Bias, coverage and the other performance measures of each method in each scenario.

    `true` is the true value or the column that holds it; a column named "true" serves by default. Measures
    that need a true value, standard errors or a second method are left out where the table has none.
    `by` names the scenario columns (default: `scenario_columns`), and `ref` the method that precision is
    compared with (default: the first). Intervals are normal at `level`, unless `df` gives t degrees of
    freedom or `ci` names the columns of their limits; `power_df` does the same for power. A missing value or
    a skipped `rep` counts as a failure; `failures=results.failures` makes that count exact.

    Returns the scenario columns, the method, `stat`, `est`, `mcse`, the Monte Carlo interval `lower` to
    `upper`, and the counts of usable `reps` and of `failures`.
    """
    runs = replications(
        table, true, by=by, method=method, estimate=estimate, se=se, rep=rep, df=df, ci=ci, level=level,
        failures=failures, others=[power_df],
    )  # fmt: skip
    layout = runs.layout
    spread = layout.moments(runs.estimate)
    reference = 0 if ref is None else layout.line_of(ref)
    with np.errstate(divide="ignore", invalid="ignore"):
        found = _of_estimates(runs, spread) | _of_intervals(runs, spread)
        if runs.se is not None:
            found |= _of_standard_errors(layout, runs.se, spread)
            margin = runs.se * critical_value(layout, "power_df", power_df, level)
            found["power"] = _share(layout, np.abs(runs.estimate) >= margin, ~np.isnan(margin))
        if layout.method:
            paired = rep in table.columns
            found["relprec"] = _precision_gain(runs, spread, reference, paired)
    return _long_table(layout, found, spread.n, normal_quantile(level))


def _of_estimates(runs: Replications, spread: Moments) -> Measures:
    layout, sd = runs.layout, np.sqrt(spread.var)
    found: Measures = {
        "nsim": (spread.n, None),
        "thetamean": (spread.mean, None),
        "thetamedian": (_medians(layout, runs.estimate), None),
        "empse": (sd, sd / np.sqrt(2 * (spread.n - 1))),
    }
    if runs.true is not None:
        error = runs.estimate - runs.true
        errors = {"bias": layout.moments(error), "rbias": layout.moments(error / runs.true)}
        error *= error
        for stat, moments in (errors | {"mse": layout.moments(error)}).items():
            # A true value of zero in any replication leaves the relative bias undefined.
            whole = np.where(moments.n == spread.n, 1, np.nan)
            found[stat] = (moments.mean * whole, moments.mcse * whole)
    return found


def _of_standard_errors(layout: Layout, se: Floats, spread: Moments) -> Measures:
    squares = se * se
    n, mean, var = layout.moments(squares)
    ratio = np.sqrt(mean / spread.var)
    return {
        "se2mean": (mean, None),
        "se2median": (_medians(layout, squares), None),
        "modelse": (np.sqrt(mean), np.sqrt(var / (4 * n * mean))),
        "relerror": (100 * (ratio - 1), 100 * ratio * np.sqrt(var / (4 * n * mean**2) + 1 / (2 * (n - 1)))),
    }


def _of_intervals(runs: Replications, spread: Moments) -> Measures:
    if runs.low is None or runs.high is None:
        return {}
    usable = ~(np.isnan(runs.estimate) | np.isnan(runs.low) | np.isnan(runs.high))
    targets = {"becover": runs.layout.spread(spread.mean), "cover": runs.true}
    return {
        stat: _share(runs.layout, (runs.low <= target) & (target <= runs.high), usable)
        for stat, target in targets.items()
        if target is not None
    }


def _share(layout: Layout, hits: Flags, usable: Flags) -> tuple[Floats, Floats]:
    n = layout.sum(usable)
    share = layout.sum(hits & usable) / n
    return share, np.sqrt(share * (1 - share) / n)


def _precision_gain(runs: Replications, spread: Moments, ref: int, paired: bool) -> tuple[Floats, Floats]:
    layout, ratio = runs.layout, spread.var[ref] / spread.var
    correlation = np.ones_like(ratio)
    for line, estimate in enumerate(runs.estimate):
        if line != ref:
            correlation[line] = _correlation(layout, estimate, runs.estimate[ref])
    mcse = 200 * ratio * np.sqrt(np.maximum(1 - correlation**2, 0) / (spread.n - 1))
    return 100 * (ratio - 1), mcse if paired else np.full_like(mcse, np.nan)


def _correlation(layout: Layout, one: Floats, other: Floats) -> Floats:
    # Adding zero times the other side keeps only the replications that are usable in both.
    one, other = one + 0 * other, other + 0 * one
    first, second = layout.moments(one), layout.moments(other)
    one -= layout.spread(first.mean)
    other -= layout.spread(second.mean)
    one *= other
    product = layout.moments(one)
    return product.mean * product.n / (product.n - 1) / np.sqrt(first.var * second.var)


def _medians(layout: Layout, values: Floats) -> Floats:
    medians = np.empty((len(values), len(layout.sizes)))
    for scenarios, slots in layout.stacks():
        ordered = values.take(slots, axis=1)
        ordered.sort(axis=-1)
        n = np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True)
        middle = np.concatenate([(n - 1) // 2, n // 2], axis=-1)
        medians[:, scenarios] = np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)
    return medians


def _long_table(layout: Layout, found: Measures, n: Floats, z: float) -> pd.DataFrame:
    stats = [stat for stat in STATS if stat in found]
    est, mcse = (
        np.stack([np.full(n.shape, np.nan) if part is None else part for part in parts], axis=1)
        for parts in zip(*(found[stat] for stat in stats), strict=True)
    )
    est[np.isinf(est)] = np.nan
    mcse[np.isnan(est) | np.isinf(mcse)] = np.nan
    columns = {"est": est, "mcse": mcse, "lower": est - z * mcse, "upper": est + z * mcse}
    return layout.long_table("stat", stats, columns, np.broadcast_to(n[:, None], est.shape))
