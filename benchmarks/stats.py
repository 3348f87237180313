"""Time `simstudy.stats` beside pandas, SciPy and statsmodels, in CPU seconds.

python benchmarks/stats.py
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import scikit_posthocs
from scipy import stats as scipy_stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm
from statsmodels.stats.multitest import multipletests
from threadpoolctl import threadpool_limits

from simstudy import stats

BY, METHODS = ["n", "sd"], list("abcd")
# Levels of n, levels of sd, and replications.
SHAPES = [(2, 2, 200), (25, 20, 200), (4, 3, 100_000)]


def make_table(ns: int, sds: int, reps: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    index = [range(ns), np.linspace(1, 2, sds), range(1, reps + 1), pd.Categorical(METHODS)]
    table = pd.MultiIndex.from_product(index, names=[*BY, "rep", "method"]).to_frame(index=False)
    table = table.assign(estimate=rng.normal(1, 1, len(table)), se=rng.uniform(0.5, 1.5, len(table)))
    return table[rng.random(len(table)) > 0.01].reset_index(drop=True)


def pandas_performance(table: pd.DataFrame) -> object:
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


def wide(table: pd.DataFrame) -> pd.DataFrame:
    return table.pivot(index=[*BY, "rep"], columns="method", values="estimate")


def pandas_contrasts(table: pd.DataFrame) -> object:
    scores = wide(table)
    differences = pd.DataFrame({a + b: scores[b] - scores[a] for a, b in combinations(METHODS, 2)})
    groups = differences.groupby(BY)
    p = 2 * scipy_stats.t.sf((groups.mean() / groups.sem()).abs(), groups.count() - 1)
    return multipletests(p.ravel(), method="holm")


def scipy_rank_tests(table: pd.DataFrame, paired: bool) -> object:
    p = []
    for _, scores in wide(table).groupby(BY):
        for x, y in combinations(scores.to_numpy().T, 2):
            if paired:
                p.append(scipy_stats.wilcoxon((x - y)[~np.isnan(x - y)], correction=True).pvalue)
            else:
                p.append(scipy_stats.mannwhitneyu(x[~np.isnan(x)], y[~np.isnan(y)]).pvalue)
    return multipletests(p, method="holm")


def scipy_friedman(table: pd.DataFrame) -> object:
    scores = wide(table).dropna().to_numpy()
    return scipy_stats.friedmanchisquare(*scores.T), scikit_posthocs.posthoc_nemenyi_friedman(scores)


def statsmodels_anova(table: pd.DataFrame) -> object:
    return anova_lm(ols("estimate ~ C(n) + C(sd) + C(method)", table).fit(), typ=2)


Job = Callable[[pd.DataFrame], object]
JOBS: dict[str, tuple[Job, Job]] = {
    "performance": (partial(stats.performance, true=1, by=BY), pandas_performance),
    "contrasts": (partial(stats.contrasts, by=BY), pandas_contrasts),
    "wilcoxon": (partial(stats.rank_tests, by=BY), partial(scipy_rank_tests, paired=True)),
    "mann-whitney": (
        partial(stats.rank_tests, by=BY, test="mann-whitney"),
        partial(scipy_rank_tests, paired=False),
    ),
    "friedman": (partial(stats.friedman, block=[*BY, "rep"]), scipy_friedman),
    "meta_model": (partial(stats.meta_model, factors=[*BY, "method"], interactions=1), statsmodels_anova),
}


def seconds(job: Job, table: pd.DataFrame) -> float:
    times: list[float] = []
    for _ in range(5 if len(table) < 10_000 else 2):
        start = time.process_time()
        job(table)
        times.append(time.process_time() - start)
        if times[-1] > 4:
            break
    return min(times)


def megabytes(job: Job, table: pd.DataFrame) -> float:
    tracemalloc.start()
    job(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    print(f"{'job':<14}{'rows':>11}{'scenarios':>11}{'ours s':>9}{'peer s':>9}{'ratio':>7}{'peak MB':>9}")
    for shape in SHAPES:
        table = make_table(*shape)
        for name, (ours, peer) in JOBS.items():
            mine, theirs = seconds(ours, table), seconds(peer, table)
            size = f"{len(table):>11,}{shape[0] * shape[1]:>11}"
            print(
                f"{name:<14}{size}{mine:>9.3f}{theirs:>9.3f}{theirs / mine:>7.1f}{megabytes(ours, table):>9.0f}"
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
