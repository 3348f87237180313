"""Which design factors drive a result: an analysis of variance of the scenarios' means."""

from itertools import combinations
from math import prod

import numpy as np
import pandas as pd

from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError, whole_number
from simstudy.stats.columns import Names, as_list, numbers, require
from simstudy.stats.groups import group_by

JACKKNIFE_GROUPS = 50
MAX_COEFFICIENTS = 2_000
MAX_DESIGN_ENTRIES = 50_000_000


def meta_model(
    table: pd.DataFrame, value: str = "estimate", *, factors: Names, interactions: int = 2, rep: str = "rep"
) -> pd.DataFrame:
    """Split the variation of `value` between scenarios among `factors` and their interactions.

    Factors are categorical, terms join up to `interactions` of them, and sums of squares are type II.
    Returns a row per `term`, largest first, then the "(rest)": `df`, `sum_sq`, the `share` of
    that variation with its `mcse`, `F`, `p`, and the counts of usable `rows` and of `failures`.

    With replications, `mcse`, `F` and `p` come from a jackknife over `rep`, so they hold when methods share
    their data or variances differ. Without them, `F` is the classical ratio to the rest, and `mcse` is missing.
    """
    require(table, "factors", factors)
    values = numbers(table, "value", value)
    usable = ~np.isnan(values)
    rows = table[list(dict.fromkeys([*as_list(factors), *([rep] if rep in table.columns else [])]))]
    if not usable.all():
        rows, values = rows[usable], values[usable]
    if len(rows) < 2 or values.min() == values.max():
        raise InputError(f"Column {value!r} does not vary, so there is nothing to explain.")
    scenarios = group_by(rows, as_list(factors))
    cell, cells, design = scenarios.codes, scenarios.count, rows.iloc[scenarios.first]
    terms = _terms(design, as_list(factors), whole_number("interactions", interactions, 1))
    turns = group_by(rows, [rep] if rep in table.columns else [])
    groups = min(turns.count, JACKKNIFE_GROUPS) if len(values) > cells else 1
    means, weights = _cell_means(values - values.mean(), cell, cells, turns.codes % groups, groups)

    fits: dict[frozenset[tuple[str, ...]], tuple[Floats, int]] = {}

    def fit(included: set[tuple[str, ...]]) -> tuple[Floats, int]:
        """The weighted residuals of every column of means, and the model's rank."""
        key = frozenset(included)
        if key not in fits:
            blocks = [np.ones((cells, 1)), *(terms[term] for term in terms if term in key)]
            fits[key] = _residuals(means, np.hstack(blocks), weights)
        return fits[key]

    effects = {}
    for term in terms:
        others = {other for other in terms if not set(term) <= set(other)}
        (before, fewer), (after, more) = fit(others), fit(others | {term})
        effects[":".join(map(str, term))] = (before - after, more - fewer)
    rest, rank = fit(set(terms))
    effects["(rest)"] = (rest, cells - rank)
    total = (fit(set())[0] ** 2).sum(axis=0)

    # Without replications, the rest and the spread within cells are all that there is to test against.
    within = float(((values - values.mean() - means[cell, 0]) ** 2).sum()) if groups == 1 else 0.0
    residual = (float((rest[:, 0] ** 2).sum()) + within, len(values) - rank)
    found = [
        {"term": name, "df": df, **_test(effect, df, total, residual, name == "(rest)")}
        for name, (effect, df) in effects.items()
        if df > 0
    ]
    found.sort(key=lambda row: (row["term"] == "(rest)", -row["sum_sq"]))  # type: ignore[operator]
    return pd.DataFrame(found).assign(rows=len(values), failures=len(table) - len(values))


def _terms(design: pd.DataFrame, factors: list[str], interactions: int) -> dict[tuple[str, ...], Floats]:
    """Each term's dummy columns. Built from codes, so that no column's name is ever read as a formula."""
    coded = {name: group_by(design, [name]) for name in factors}
    varying = [name for name in factors if coded[name].count > 1]
    if not varying:
        raise InputError(
            f"None of the factors varies: {', '.join(factors)}. Name columns with several levels."
        )
    terms = [term for size in range(1, interactions + 1) for term in combinations(varying, size)]
    coefficients = sum(prod(coded[name].count - 1 for name in term) for term in terms)
    if coefficients > MAX_COEFFICIENTS or coefficients * len(design) > MAX_DESIGN_ENTRIES:
        raise InputError(
            f"The model would have {coefficients:,} coefficients for {len(design):,} scenarios, which is too "
            "large. Lower interactions, or leave out a factor with many levels."
        )
    dummies = {}
    for term in terms:
        block = np.ones((len(design), 1))
        for name in term:
            marks = coded[name].codes[:, None] == np.arange(1, coded[name].count)
            block = (block[:, :, None] * marks[:, None, :]).reshape(len(design), -1)
        dummies[term] = block
    return dummies


def _cell_means(
    values: Floats, cell: Integers, cells: int, group: Integers, groups: int
) -> tuple[Floats, Floats]:
    """Each cell's mean, followed by its means without each group of replications; and the cells' sizes."""
    key = cell * groups + group
    sums = np.bincount(key, values, cells * groups).reshape(cells, groups)
    counts = np.bincount(key, minlength=cells * groups).reshape(cells, groups)
    size, total = counts.sum(axis=1, keepdims=True), sums.sum(axis=1, keepdims=True)
    mean = total / size
    if groups > 1:
        left = size - counts
        mean = np.hstack([mean, np.where(left > 0, (total - sums) / np.maximum(left, 1), mean)])
    return mean, size[:, 0].astype(np.float64)


def _residuals(means: Floats, design: Floats, weights: Floats) -> tuple[Floats, int]:
    import warnings

    from statsmodels.regression.linear_model import WLS

    with warnings.catch_warnings():
        # Absent scenarios make some dummies redundant. The fit allows for that, and the rank counts it.
        warnings.filterwarnings("ignore", message=".*(rank|singular).*")
        model = WLS(means, design, weights=weights, hasconst=True)
        residuals = model.fit().wresid
    return np.asarray(residuals).reshape(means.shape), int(model.rank)


def _test(
    effect: Floats, df: int, total: Floats, residual: tuple[float, int], is_rest: bool
) -> dict[str, float]:
    from scipy.special import fdtrc

    squares = (effect**2).sum(axis=0)
    groups = effect.shape[1] - 1
    mcse = f = p = np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        share = squares / total
        if groups:
            mcse = np.sqrt((groups - 1) * share[1:].var())
            # The ANOVA-type statistic of Brunner, Dette and Munk (1997), on the jackknife's covariance.
            deviations = effect[:, 1:] - effect[:, 1:].mean(axis=1, keepdims=True)
            gram = deviations.T @ deviations * (groups - 1) / groups
            freedom = np.trace(gram) ** 2 / (gram**2).sum()
            f = squares[0] / np.trace(gram)
            p = fdtrc(freedom, freedom * (groups - 1), f)
        elif residual[1] > 0 and not is_rest:
            f = squares[0] / df / np.float64(residual[0] / residual[1])
            p = fdtrc(df, residual[1], f)
    # A term that is zero but for rounding has nothing to test.
    if share[0] < 1e-20:
        f, p = 0.0, 1.0
    return {"sum_sq": squares[0], "share": share[0], "mcse": mcse, "F": f, "p": p}
