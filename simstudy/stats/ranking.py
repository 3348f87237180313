"""Friedman's test with Nemenyi's comparisons, and Spearman's correlations."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.stats.columns import Names, as_list, numbers, probability, require
from simstudy.stats.groups import group_by
from simstudy.stats.layout import Layout, RepeatedRows
from simstudy.stats.ranks import centred_ranks, ranks_by_column


@dataclass(frozen=True, eq=False)
class Ranking:
    """How methods rank within blocks.

    `ranks` has the method, its `mean_rank` (1 is best) and that mean's `mcse`, best first. `nemenyi` is the
    matrix of p-values. Two methods differ at `alpha` when their mean ranks are over `critical_difference`
    apart. `blocks` counts the complete blocks, and `dropped` those in which some method has no value.
    """

    statistic: float
    df: int
    p: float
    blocks: int
    dropped: int
    alpha: float
    critical_difference: float
    ranks: pd.DataFrame
    nemenyi: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"Friedman chi-square {self.statistic:.4g} on {self.df} df, p = {self.p:.3g}, "
            f"from {self.blocks:,} blocks ({self.dropped:,} incomplete ones dropped)\n"
            f"Critical difference {self.critical_difference:.3g} at alpha = {self.alpha:g}\n"
            f"{self.ranks.to_string(index=False)}"
        )


def friedman(
    table: pd.DataFrame,
    value: str = "estimate",
    *,
    block: Names = "rep",
    method: str = "method",
    average: bool = False,
    higher_is_better: bool = True,
    alpha: float = 0.05,
) -> Ranking:
    """Rank the methods within each block, and test whether their mean ranks differ.

    `block` names the columns that together make a block, such as a data set and a classifier. With
    `average`, a method's rows in a block are averaged first. That suits rows which share a data set, and so
    are dependent.
    """
    from scipy.special import chdtrc

    require(table, "block", block)
    require(table, "method", method)
    blocks, values = group_by(table, as_list(block)).codes, numbers(table, "value", value)
    rows = pd.DataFrame({"method": table[method].array, "block": blocks, "value": values}, copy=False)
    if average:
        rows = rows.groupby(["method", "block"], observed=True).mean().reset_index()
    try:
        layout = Layout(rows, by=[], method="method", rep="block", outputs=["value"])
    except RepeatedRows:
        raise InputError(
            f"A method has several rows in one block of {', '.join(as_list(block))}. "
            "Name more columns in block, or set average=True."
        ) from None
    scores = layout.wide("value", "value")
    scores = scores.compress(~np.isnan(scores).any(axis=0), axis=1)
    k, n = scores.shape
    if n < 2 or k < 2:
        raise InputError(
            f"Friedman's test needs 2 methods and 2 blocks in which all have a value; there are {k} and {n}."
        )
    ranks, ties = ranks_by_column(-scores if higher_is_better else scores)
    mean = ranks.mean(axis=1)
    sd = np.sqrt(
        np.array([((line - centre) ** 2).cumsum()[-1] for line, centre in zip(ranks, mean, strict=True)])
        / (n - 1)
    )
    untied = 1 - ties / (n * k * (k * k - 1))
    statistic = 12 * n / (k * (k + 1)) * ((mean - (k + 1) / 2) ** 2).sum() / untied if untied > 0 else 0.0
    q = _range_quantile(probability("alpha", alpha), k) / np.sqrt(2)

    names = pd.Index(layout.method_names())
    best = mean.argsort(kind="stable")
    summary = {method: names.take(best), "mean_rank": mean[best], "mcse": sd[best] / np.sqrt(n)}
    return Ranking(
        statistic=float(statistic),
        df=k - 1,
        p=float(chdtrc(k - 1, statistic)),
        blocks=n,
        dropped=int(layout.sizes[0]) - n,
        alpha=alpha,
        critical_difference=float(q * np.sqrt(k * (k + 1) / (6 * n))),
        ranks=pd.DataFrame(summary, copy=False),
        nemenyi=pd.DataFrame(_nemenyi(mean, n), index=names, columns=names),
    )


def _nemenyi(mean_ranks: Floats, blocks: int) -> Floats:
    from scipy.stats import studentized_range

    k = len(mean_ranks)
    gaps = np.abs(mean_ranks[:, None] - mean_ranks) / np.sqrt(k * (k + 1) / (6 * blocks))
    # Each p-value is a numerical integral, so equal gaps share one.
    distinct, at = np.unique(gaps, return_inverse=True)
    p: Floats = studentized_range.sf(distinct * np.sqrt(2), k, np.inf)[at].reshape(k, k)
    return p


@cache
def _range_quantile(alpha: float, methods: int) -> float:
    from scipy.stats import studentized_range

    return float(studentized_range.isf(alpha, methods, np.inf))


def spearman(table: pd.DataFrame, rows: Names, columns: Names | None = None) -> pd.DataFrame:
    """The matrix of rank correlations between two sets of columns, or within one.

    Each entry uses the table's rows that have both values. A constant column gives missing values.
    """
    down, across = as_list(rows), as_list(rows if columns is None else columns)
    names = as_list([*down, *across])
    values = np.array([numbers(table, "rows or columns", name) for name in names]).reshape(-1, len(table))
    firsts, seconds = (np.array([names.index(name) for name in side], np.int64) for side in (down, across))
    ranks, gapped = centred_ranks(values), np.isnan(values).any(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.einsum("ij,ij->i", ranks, ranks)
        found = ranks[firsts] @ ranks[seconds].T / np.sqrt(squares[firsts, None] * squares[seconds])
        for line, first in enumerate(firsts):
            # A pair with missing values is ranked again, on the rows that have both.
            if (again := gapped[first] | gapped[seconds]).any():
                others = values[seconds[again]]
                x, y = centred_ranks(values[first] + 0 * others), centred_ranks(others + 0 * values[first])
                found[line, again] = (x * y).sum(axis=1) / np.sqrt((x * x).sum(axis=1) * (y * y).sum(axis=1))
    index = pd.Index(down)
    return pd.DataFrame(found.clip(-1, 1), index, index.copy() if columns is None else across, copy=False)
