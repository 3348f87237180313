"""The tables of Yang et al. (2023) from our results, beside the tallies that the paper's text quotes."""

import numpy as np
import pandas as pd

from simstudy import stats

PUBLISHED = pd.DataFrame(
    [
        [10, 39, 10, 61],
        [10, 40, 9, 42],
        [6, 48, 6, 41],
        [6, 32, 7, 33],
        [7, 27, 6, 17],
        [3, 25, 3, 14],
    ],
    pd.Index(["dbcdo", "nbcdo", "mc-smote", "mahakil", "dbsmote", "kmeans-smote"], name="sampler"),
    pd.MultiIndex.from_product([["5 %", "10 rows"], ["highest", "wins"]]),
)
SIX = list(PUBLISHED.index)
CELL = ["rarity", "dataset", "measure"]
RESAMPLES = 200


def tables(results, measures):
    """Each table with a name for its file and a title."""
    keys = ["rarity", "dataset", "sampler", "model", "rep", "part"]
    long = results.table.melt(keys, measures, "measure").astype(dict.fromkeys([*keys[:4], "part"], str))
    scores = long.pivot(index=[*keys[:-1], "measure"], columns="part", values="value").reset_index()
    best = best_on_test(scores)
    for rarity, rows in best.groupby("rarity"):
        name = rarity.replace(" %", "-percent").replace(" ", "-")
        cells = with_se(rows, ["dataset", "measure", "sampler"]).unstack()[[*SIX, "dbcdo auto", "none"]]
        yield f"cells-{name}", f"{rarity}: the best classifier's mean test score (SE)", cells.reset_index()
        yield (
            f"tallies-{name}",
            f"{rarity}: tallies (SE)",
            tallies(scores[scores["rarity"] == rarity], rarity),
        )
        by_measure = wins(rows[rows["sampler"].isin(SIX)], by="measure").unstack(0).loc[SIX, measures]
        yield f"wins-{name}", f"{rarity}: Mann-Whitney wins by measure", by_measure.reset_index()
    means = with_se(best, ["rarity", "sampler", "measure"]).unstack()[measures]
    yield "means", "Means over the sets (SE)", means.reset_index()
    yield "nbcdo-dbcdo", "NBCDO minus DBCDO (paired SE)", difference(best, "nbcdo", "dbcdo", measures)
    yield (
        "selection",
        "Choosing the classifier: means over DS sets and the six samplers (SE)",
        selection(scores),
    )
    truths = with_se(best.dropna(subset="truth"), ["sampler", "measure"], "truth").unstack()[measures]
    yield "truth", "The truth of the best classifier: means over DS sets (SE)", truths.reset_index()
    yield "clusters", "Clusters found in the training parts, and fallbacks", clusters(results)


def best_on_test(scores):
    """The paper's rule: for each set, sampler and measure, the classifier of highest mean test score."""
    arm = [*CELL, "sampler"]
    means = scores.groupby([*arm, "model"], as_index=False)["test"].mean()
    return scores.merge(means.loc[means.groupby(arm)["test"].idxmax(), [*arm, "model"]])


def wins(best, test="mann-whitney", by=None):
    tests = stats.rank_tests(
        best[[*CELL, "sampler", "rep", "test"]], "test", test=test, by=CELL, method="sampler", adjust="none"
    )
    counts = stats.win_counts(tests, by=by, method="sampler")
    return counts.set_index([by, "sampler"] if by else "sampler")["wins"]


def tally(scores):
    best = best_on_test(scores)
    means = best.groupby([*CELL, "sampler"])["test"].mean().unstack()
    # Every sampler that ties for the highest mean is credited.
    highest = means.ge(means.max(axis="columns") - 1e-12, axis="index").sum()
    return pd.DataFrame({"highest": highest, "wins": wins(best)}).loc[SIX]


def tallies(scores, rarity):
    """The SE of a tally is its standard deviation over bootstrap samples of the replications."""
    scores = scores[scores["sampler"].isin(SIX)].sort_values([*CELL, "sampler", "model", "rep"])
    reps, rng = scores["rep"].nunique(), np.random.default_rng(0)
    lines = scores["test"].to_numpy().reshape(-1, reps)
    resampled = [
        tally(scores.assign(test=lines[:, rng.integers(reps, size=reps)].ravel()))
        for _ in range(RESAMPLES if reps > 1 else 1)
    ]
    ours, errors = tally(scores), pd.concat(resampled).groupby("sampler").std().loc[SIX]
    table = pd.DataFrame(index=PUBLISHED.index)
    for name in ("highest", "wins"):
        table[name] = [f"{count} ({se:.0f})" for count, se in zip(ours[name], errors[name], strict=True)]
        if rarity in PUBLISHED:
            table[f"{name}, published"] = PUBLISHED[rarity, name]
    return table.assign(**{"wins, paired test": wins(best_on_test(scores), "wilcoxon")}).reset_index()


def with_se(rows, by, value="test", digits=3):
    """Rows of one replication are averaged first, so that the SE is over independent values."""
    found = rows.groupby([*by, "rep"])[value].mean().groupby(by).agg(["mean", "sem"])
    return found.apply(lambda row: f"{row['mean']:.{digits}f} ({row['sem']:.{digits}f})", axis="columns")


def difference(best, first, second, measures):
    wide = best.pivot(index=[*CELL, "rep"], columns="sampler", values="test")
    rows = (wide[first] - wide[second]).rename("test").reset_index()
    return with_se(rows, CELL).unstack()[measures].reset_index()


def selection(scores):
    """The paper's choice on the test rows, and each replication's own on its inner holdout, with their truths."""
    scores = scores[(scores["rarity"] == "generated") & scores["sampler"].isin(SIX)]
    replication = [*CELL, "sampler", "rep"]
    paper = best_on_test(scores).set_index(replication)
    inner = scores.loc[scores.groupby(replication)["inner"].idxmax()].set_index(replication)
    columns = {}
    for name, rows in (("test choice", paper), ("inner choice", inner)):
        columns |= {
            f"{name}: reported": rows["test"],
            f"{name}: truth": rows["truth"],
            f"{name}: bias": rows["test"] - rows["truth"],
        }
    columns["difference in truth"] = paper["truth"] - inner["truth"]
    columns["difference in bias"] = columns["test choice: bias"] - columns["inner choice: bias"]
    rows = pd.DataFrame(columns).reset_index()
    return pd.DataFrame({name: with_se(rows, ["measure"], name) for name in columns}).T.reset_index(
        names="quantity"
    )


def clusters(results):
    """On generated data a replication counts as a fallback if its inner or its outer sample was one."""
    rows = results.table.query("part == 'test' and model == 'knn'").dropna(subset="clusters")
    rows = rows.assign(none=rows["clusters"] == 0).astype({"rarity": str, "sampler": str})
    found = rows.groupby(["rarity", "sampler"]).agg(
        replications=("rep", "size"),
        clusters=("clusters", "mean"),
        isolated=("isolated", "mean"),
        fallbacks=("none", "sum"),
    )
    table = found.round(2).astype(str)
    for sampler, name in (("kmeans-smote", "KMeansSMOTE"), ("dbsmote", "DBSMOTE")):
        fell = results.warnings[results.warnings["message"].astype(str).str.contains(f"{name} fell back")]
        for rarity, replications in found.xs("dbcdo", level="sampler")["replications"].items():
            count = len(fell[fell["rarity"] == rarity].drop_duplicates(["dataset", "rep"]))
            table.loc[(rarity, sampler), :] = [str(replications), "", "", str(count)]
    return table.sort_index().reset_index()
