"""`simstudy.stats` beside pandas, SciPy and statsmodels."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import scikit_posthocs
from harness import Case, about, estimates
from scipy import stats as scipy_stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests

from simstudy import stats

BY, METHODS = ["n", "sd"], list("abcd")
SHAPES = [(4, 200), (100, 500), (12, 40_000), (12, 100_000)]  # scenarios and replications
MOST_ANOVA_ROWS = 500_000  # statsmodels takes half a minute on the largest table


def cases(rng, size):
    for scenarios, reps in SHAPES[: (1, 3, 4)[size]]:
        table = estimates(rng, scenarios, about(rng, reps))
        name = f"{len(table):,} rows, {scenarios} scenarios"
        for feature, (ours, label, peer) in JOBS.items():
            slow = feature == "meta_model" and len(table) > MOST_ANOVA_ROWS
            peers = {} if slow else {label: partial(peer, table)}
            yield Case(f"stats.{feature}", "function", name, partial(ours, table), peers)
    tied = estimates(rng, 4, about(rng, (200, 10_000, 100_000)[size])).round({"estimate": 0})
    for feature in ("rank_tests, Wilcoxon", "friedman"):
        ours, label, peer = JOBS[feature]
        peers = {label: partial(peer, tied)}
        yield Case(f"stats.{feature}", "function", f"{len(tied):,} rows, ties", partial(ours, tied), peers)
    peers = {"pandas": partial(tied[["estimate", "se"]].corr, "spearman")}
    ours = partial(stats.spearman, tied, ["estimate", "se"])
    yield Case("stats.spearman", "function", f"{len(tied):,} rows, ties", ours, peers)
    tests = stats.rank_tests(estimates(rng, 100, 20), by=BY)
    yield Case("stats.win_counts", "function", f"{len(tests):,} tests", partial(stats.win_counts, tests))


def pandas_means(table):
    return table.groupby([*BY, "method"], observed=True)[["estimate", "se"]].agg(["mean", "sem", "count"])


def pandas_performance(table):
    """The sums behind the ten measures, by vectorised groupby, and without the formulas that finish them."""
    keys, e, margin = [*BY, "method"], table["estimate"], 1.96 * table["se"]
    centre = table.groupby(keys, observed=True)["estimate"].transform("mean")
    groups = table.assign(
        square=(e - 1) ** 2,
        variance=table["se"] ** 2,
        cover=(e - 1).abs() <= margin,
        becover=(e - centre).abs() <= margin,
        power=e.abs() >= margin,
    ).groupby(keys, observed=True)
    return (
        groups[["estimate", "variance"]].agg(["count", "mean", "median", "var"]),
        groups["square"].agg(["mean", "var"]),
        groups[["cover", "becover", "power"]].mean(),
        wide(table).groupby(BY).corr(),
    )


def wide(table):
    return table.pivot(index=[*BY, "rep"], columns="method", values="estimate")


def pandas_contrasts(table):
    scores = wide(table)
    differences = pd.DataFrame({a + b: scores[b] - scores[a] for a, b in combinations(METHODS, 2)})
    groups = differences.groupby(BY)
    p = 2 * scipy_stats.t.sf((groups.mean() / groups.sem()).abs(), groups.count() - 1)
    return multipletests(p.ravel(), method="holm")


def scipy_rank_tests(table, paired):
    p = []
    for _, scores in wide(table).groupby(BY):
        for x, y in combinations(scores.to_numpy().T, 2):
            if paired:
                p.append(scipy_stats.wilcoxon((x - y)[~np.isnan(x - y)], correction=True).pvalue)
            else:
                p.append(scipy_stats.mannwhitneyu(x[~np.isnan(x)], y[~np.isnan(y)]).pvalue)
    return multipletests(p, method="holm")


def scipy_friedman(table):
    scores = wide(table).dropna().to_numpy()
    return scipy_stats.friedmanchisquare(*scores.T), scikit_posthocs.posthoc_nemenyi_friedman(scores)


def statsmodels_anova(table):
    return anova_lm(ols("estimate ~ C(n) + C(sd) + C(method)", table).fit(), typ=2)


JOBS = {
    "means": (partial(stats.means, by=BY), "pandas", pandas_means),
    "performance": (partial(stats.performance, true=1, by=BY), "pandas", pandas_performance),
    "contrasts": (partial(stats.contrasts, by=BY), "pandas", pandas_contrasts),
    "rank_tests, Wilcoxon": (
        partial(stats.rank_tests, by=BY),
        "SciPy",
        partial(scipy_rank_tests, paired=True),
    ),
    "rank_tests, Mann-Whitney": (
        partial(stats.rank_tests, by=BY, test="mann-whitney"),
        "SciPy",
        partial(scipy_rank_tests, paired=False),
    ),
    "friedman": (partial(stats.friedman, block=[*BY, "rep"]), "SciPy and scikit-posthocs", scipy_friedman),
    "meta_model": (
        partial(stats.meta_model, factors=[*BY, "method"], interactions=1),
        "statsmodels",
        statsmodels_anova,
    ),
}
