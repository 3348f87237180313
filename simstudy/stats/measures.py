"""Performance measures with Monte Carlo SEs, after Morris, White and Crowther (2019)."""

from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Flags, Floats
from simstudy.stats.columns import Names
from simstudy.stats.layout import Layout
from simstudy.stats.replications import critical_value, normal_quantile, replications
from simstudy.stats.segments import Moments, Segments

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
    reference = 0 if ref is None else layout.line_of(ref)
    critical = None if runs.se is None else critical_value(layout, "power_df", power_df, level)
    parts = []
    with np.errstate(divide="ignore", invalid="ignore"):
        for part, slots in layout.parts():
            estimates, errors, truth, low, high, quantile = (_cut(x, slots) for x in (*runs[1:], critical))
            spread = part.moments(estimates)
            found = _of_estimates(part, estimates, truth, spread)
            if low is not None:
                found |= _of_intervals(part, estimates, (low, high), truth, spread)
            if errors is not None:
                found |= _of_standard_errors(part, errors, spread)
                margin = errors * quantile
                found["power"] = _share(part, np.abs(estimates) >= margin, ~np.isnan(margin))
            if layout.method:
                found["relprec"] = _precision_gain(part, estimates, spread, reference, rep in table.columns)
            parts.append(found)
    return _long_table(layout, parts, normal_quantile(level))


def _cut(values: Any, slots: slice) -> Any:
    """Part of a matrix. A constant serves every part."""
    return values[:, slots] if np.ndim(values) == 2 else values


def _of_estimates(
    part: Segments, estimates: Floats, true: Floats | float | None, spread: Moments
) -> Measures:
    sd = np.sqrt(spread.var)
    found: Measures = {
        "nsim": (spread.n, None),
        "thetamean": (spread.mean, None),
        "thetamedian": (_medians(part, estimates), None),
        "empse": (sd, sd / np.sqrt(2 * (spread.n - 1))),
    }
    if true is not None:
        error = estimates - true
        errors = {"bias": part.moments(error), "rbias": part.moments(error / true)}
        error *= error
        for stat, moments in (errors | {"mse": part.moments(error)}).items():
            # A true value of zero in any replication leaves the relative bias undefined.
            whole = np.where(moments.n == spread.n, 1, np.nan)
            found[stat] = (moments.mean * whole, moments.mcse * whole)
    return found


def _of_standard_errors(part: Segments, se: Floats, spread: Moments) -> Measures:
    squares = se * se
    n, mean, var = part.moments(squares)
    ratio = np.sqrt(mean / spread.var)
    return {
        "se2mean": (mean, None),
        "se2median": (_medians(part, squares), None),
        "modelse": (np.sqrt(mean), np.sqrt(var / (4 * n * mean))),
        "relerror": (100 * (ratio - 1), 100 * ratio * np.sqrt(var / (4 * n * mean**2) + 1 / (2 * (n - 1)))),
    }


def _of_intervals(
    part: Segments,
    estimates: Floats,
    limits: tuple[Floats, Floats],
    true: Floats | float | None,
    spread: Moments,
) -> Measures:
    low, high = limits
    usable = ~(np.isnan(estimates) | np.isnan(low) | np.isnan(high))
    targets = {"becover": part.spread(spread.mean), "cover": true}
    return {
        stat: _share(part, (low <= target) & (target <= high), usable)
        for stat, target in targets.items()
        if target is not None
    }


def _share(part: Segments, hits: Flags, usable: Flags) -> tuple[Floats, Floats]:
    n = part.sum(usable)
    share = part.sum(hits & usable) / n
    return share, np.sqrt(share * (1 - share) / n)


def _precision_gain(
    part: Segments, estimates: Floats, spread: Moments, ref: int, paired: bool
) -> tuple[Floats, Floats]:
    ratio = spread.var[ref] / spread.var
    correlation = np.ones_like(ratio)
    for line, estimate in enumerate(estimates):
        if line != ref:
            correlation[line] = _correlation(part, estimate, estimates[ref])
    mcse = 200 * ratio * np.sqrt(np.maximum(1 - correlation**2, 0) / (spread.n - 1))
    return 100 * (ratio - 1), mcse if paired else np.full_like(mcse, np.nan)


def _correlation(part: Segments, one: Floats, other: Floats) -> Floats:
    # Adding zero times the other side keeps only the replications that are usable in both.
    one, other = one + 0 * other, other + 0 * one
    first, second = part.moments(one), part.moments(other)
    one -= part.spread(first.mean)
    other -= part.spread(second.mean)
    one *= other
    product = part.moments(one)
    return product.mean * product.n / (product.n - 1) / np.sqrt(first.var * second.var)


def _medians(part: Segments, values: Floats) -> Floats:
    medians = np.empty((len(values), len(part.sizes)))
    for scenarios, slots in part.stacks():
        ordered = values.take(slots, axis=1)
        ordered.sort(axis=-1)
        n = np.count_nonzero(~np.isnan(ordered), axis=-1, keepdims=True)
        middle = np.concatenate([(n - 1) // 2, n // 2], axis=-1)
        medians[:, scenarios] = np.take_along_axis(ordered, middle, axis=-1).mean(axis=-1)
    return medians


def _long_table(layout: Layout, parts: list[Measures], z: float) -> pd.DataFrame:
    stats = [stat for stat in STATS if stat in parts[0]]
    est, mcse = np.concatenate([_stacked(found, stats) for found in parts], axis=-1)
    n = est[:, stats.index("nsim")]
    est[np.isinf(est)] = np.nan
    mcse[np.isnan(est) | np.isinf(mcse)] = np.nan
    columns = {"est": est, "mcse": mcse, "lower": est - z * mcse, "upper": est + z * mcse}
    return layout.long_table("stat", stats, columns, np.broadcast_to(n[:, None], est.shape))


def _stacked(found: Measures, stats: list[str]) -> Floats:
    """The estimates and their SEs, each as methods by `stats` by scenarios."""
    lacking = np.full_like(found["nsim"][0], np.nan)
    pairs = [[lacking if figure is None else figure for figure in found[stat]] for stat in stats]
    return np.array(pairs).transpose(1, 2, 0, 3)
