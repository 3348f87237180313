"""The statistics of the study in szeghalmy2023.py, from its stores."""

import numpy as np
import pandas as pd
from szeghalmy2023_design import AGAIN, SYNTHETIC
from szeghalmy2023_published import MEASURES, PUBLISHED

from simstudy import stats

CLASSIFIER = {"gini-tree": "CART", "entropy-tree": "CART", "knn": "kNN", "linear-svm": "SVM", "mlp": "MLP"}
SCORES = [*MEASURES, "balanced_accuracy"]
BLOCK = ["source", "sampler", "classifier"]


def best_scores(results, part):
    """For each set, sampler, classifier and splitter, each measure's best value over the classifier's grid.

    That is the paper's rule. It selects on test rows, so the scores are optimistic under every splitter.
    """
    table = results.table.query("order == 'correct'")
    table = table.assign(classifier=table["model"].map(lambda name: CLASSIFIER[name.split()[0]]))
    best = table.groupby([*BLOCK, "cv", "measure"], observed=True)["estimate"].max().unstack()
    best = best.set_axis(list(best.columns), axis="columns").reset_index()
    best = best.astype(dict.fromkeys([*BLOCK, "cv"], str))
    sampler = best["sampler"].str.removesuffix(AGAIN)
    family = sampler.str.replace(r"^(modular).*| .*", r"\1", regex=True)
    return best.assign(
        part=part,
        collection=np.where(best["source"].isin(SYNTHETIC), "synthetic", "KEEL"),
        sampler=sampler,
        family=family,
        kind=family.where(family.isin(["none", "modular"]), "named"),
    )


def gains(scores):
    """100 (DOB - SCV) / SCV for each set, sampler and classifier; missing where SCV scored 0."""
    keys = ["part", "collection", "kind", "family", *BLOCK]
    scv, dob = (scores[scores["cv"] == cv].set_index(keys)[SCORES] for cv in ("SCV", "DOB"))
    return (100 * (dob - scv) / scv.where(scv > 0)).reset_index()


def mean_gains(gained):
    """Means over the sets, with their SEs, beside the published means. A sampler's settings are averaged first."""
    keys = ["part", "collection", "family", "classifier"]
    named = gained[(gained["kind"] == "named") & gained["part"].isin(["paper", "settings"])]
    long = pd.concat([gained, named.assign(family="all named")]).melt([*keys, "source"], MEASURES, "measure")
    keys.append("measure")
    by_set = long.groupby([*keys, "source"], sort=False)["value"].mean()
    table = by_set.groupby(keys, sort=False).agg(mean="mean", se="sem", sets="count")
    table["undefined"] = long["value"].isna().groupby([long[key] for key in keys]).sum()
    overall = PUBLISHED[PUBLISHED["family"] != "modular"].assign(family="all named")
    published = pd.concat([PUBLISHED, overall]).groupby(keys[1:], as_index=False)["published"].mean()
    return table.reset_index().merge(published, how="left")


def beside_published(means):
    """One row for each sampler and classifier, with cells of the form "ours (SE) / published"."""
    ours = with_error(means["mean"], means["se"], 2)
    cells = means.assign(
        cell=ours + means["published"].map(lambda value: "" if pd.isna(value) else f" / {value:.2f}")
    )
    keys = ["part", "collection", "classifier", "family"]
    wide = cells.pivot(index=keys, columns="measure", values="cell")[MEASURES]
    return wide.assign(sets=means.groupby(keys)["sets"].max()).reset_index()


def friedman_tests(scores):
    """SCV against DOB on all blocks, and the three arms on the blocks that DOB2 ran on.

    Blocks that share a set are dependent, so the test is also run on each set's means.
    """
    rows = []
    for (collection, kind), part in scores[scores["kind"] != "none"].groupby(["collection", "kind"]):
        for arms in (part[part["cv"] != "DOB2"], with_dob2(part)):
            for measure in MEASURES if arms["source"].nunique() > 1 else ():
                for unit, block in (("blocks", BLOCK), ("sets", "source")):
                    ranking = stats.friedman(arms, measure, block=block, method="cv", average=True)
                    row = {"collection": collection, "samplers": kind, "measure": measure, "unit": unit}
                    row |= {"count": ranking.blocks, "p": ranking.p}
                    row |= ranking.ranks.set_index("cv")["mean_rank"].add_prefix("rank ").to_dict()
                    for other in sorted(set(ranking.nemenyi) - {"DOB"}):
                        row[f"p DOB-{other}"] = ranking.nemenyi.loc["DOB", other]
                    rows.append(row)
    return pd.DataFrame(rows)


def with_dob2(scores):
    return scores.merge(scores.loc[scores["cv"] == "DOB2", BLOCK])


def correlations(values, properties):
    """Spearman's matrix, with one point for each set and classifier, averaged over the samplers."""
    points = values.groupby(["source", "classifier"], as_index=False)[MEASURES].mean().merge(properties)
    known = points.dropna(axis="columns", how="all")
    return stats.spearman(points, MEASURES, [name for name in properties.columns[1:] if name in known])


def errors(results, data):
    """The bias and RMSE of each splitter's estimate, and its excess RMSE over SCV's on the same sets."""
    replication, arm = [*results.conditions.columns, "rep"], ["measure", "model", "sampler"]
    table = results.table.set_index([*arm, *replication, "cv", "order"])["estimate"].unstack()
    error = (table["correct"] - table["truth"]).unstack()
    rows = []
    for key, part in error.groupby(arm, observed=True):
        for cv in part:
            # The delta method: an RMSE varies as the mean of squared error / (2 RMSE).
            rmse, base = (np.sqrt((part[name] ** 2).mean()) for name in (cv, "SCV"))
            share = part[cv] ** 2 / (2 * rmse)
            figures = {
                "bias": (part[cv].mean(), part[cv].sem()),
                "RMSE": (rmse, share.sem()),
                "RMSE - SCV's": (rmse - base, (share - part["SCV"] ** 2 / (2 * base)).sem()),
            }
            row = {"data": data, **dict(zip(arm, key, strict=True)), "cv": cv, "sets": part[cv].count()}
            rows += [row | {"stat": name, "est": est, "mcse": mcse} for name, (est, mcse) in figures.items()]
    return pd.DataFrame(rows)


def errors_by_splitter(table):
    cells = table.assign(cell=with_error(table["est"], table["mcse"], 4))
    keys = ["measure", "stat", "data", "model", "sampler"]
    return cells.pivot(index=keys, columns="cv", values="cell")[table["cv"].unique()].reset_index()


def events(results, part):
    """On how many sets each failure, and each warning such as a fallback to SMOTE, came up in the correct order."""
    found = pd.concat([results.failures.rename(columns={"error": "message"}), results.warnings])
    found = found[found["order"] == "correct"].drop_duplicates(
        [*results.conditions.columns, "rep", "sampler", "message"]
    )
    return (
        found.groupby(["sampler", "message"], observed=True)
        .size()
        .rename("sets")
        .reset_index()
        .assign(part=part)
    )


def with_error(values, errors, decimals):
    return pd.Series(
        [
            f"{value:z.{decimals}f} ({error:.{decimals}f})"
            for value, error in zip(values, errors, strict=True)
        ],
        index=values.index,
    )
