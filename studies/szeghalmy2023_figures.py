"""The figures of the study in szeghalmy2023.py. Each comes with the name of its file."""

import pandas as pd
import szeghalmy2023_tables as tables
from matplotlib.figure import Figure

from simstudy import report, stats

BASELINE = "Without sampling"
STYLES = {
    "SCV": ("#0072B2", "o"),
    "DB-SCV": ("#009E73", "^"),
    "DOB-SCV": ("#D55E00", "s"),
    "holdout": ("#777777", "D"),
}


def paper_figures(scores, gained, properties):
    baseline = scores[scores["kind"] == "none"][["source", "classifier", "cv", "auc"]]
    for collection, everything in scores.groupby("collection"):
        named, name = everything[everything["kind"] == "named"], collection.lower()
        if named.empty:
            continue
        if len(three := tables.with_dob2(named)):
            ranking = stats.friedman(three, "auc", block=tables.BLOCK, method="cv")
            yield f"nemenyi-{name}", report.plot_critical_difference(ranking)

        own_gains = gained[(gained["collection"] == collection) & (gained["kind"] == "named")]
        values = {"SCV": named[named["cv"] == "SCV"], "DOB": named[named["cv"] == "DOB"], "gain": own_gains}
        matrices = [
            tables.correlations(part, properties).rename(f"{key} {{}}".format) for key, part in values.items()
        ]
        yield f"spearman-{name}", report.plot_correlations(pd.concat(matrices))

        two = everything[(everything["cv"] != "DOB2") & (everything["kind"] != "none")]
        two = two.merge(baseline.rename(columns={"auc": BASELINE})).sort_values("cv", ascending=False)
        trees = two[(two["classifier"] == "CART") & (two["kind"] == "named")].pivot_table(
            "auc", "source", "cv"
        )
        widest = (trees["DOB"] - trees["SCV"]).nlargest(6).index
        for classifier, part in two.groupby("classifier"):
            shown = part[(part["kind"] == "named") & part["source"].isin(widest)]
            yield f"violins-{name}-{classifier.lower()}", _violins(shown, ["source"])
            if collection == "synthetic":
                yield from _by_clusters(part[part["kind"] == "modular"].merge(properties), classifier)


def _by_clusters(modular, classifier):
    grid = ["minority clusters", "majority clusters"]
    for imbalance, part in modular.groupby(modular["IR"].round()):
        yield (
            f"modular-ir{imbalance:g}-{classifier.lower()}",
            _violins(part.sort_values(grid, kind="stable"), grid),
        )


def _violins(scores, by):
    return report.plot_violins(scores, "auc", method="cv", by=by, reference=BASELINE)


def error_figure(errors):
    """The bias and RMSE of AUC, with 95 % Monte Carlo intervals."""
    auc = errors[errors["measure"] == "auc"]
    auc = auc.assign(arm=auc["model"] + auc["sampler"].map({"none": "", "smote": " + SMOTE"}))
    arms, kinds = list(auc["arm"].unique()), auc["data"].unique()
    figure = Figure(figsize=(7.5, 0.6 + 2.4 * len(kinds)), layout="constrained")
    panels = figure.subplots(len(kinds), 2, sharex="col", sharey=True, squeeze=False)
    for row, data in zip(panels, kinds, strict=True):
        for axes, stat in zip(row, ("bias", "RMSE"), strict=True):
            axes.axvline(0, color="#222222", linewidth=0.7)
            for offset, (cv, (colour, marker)) in enumerate(STYLES.items()):
                part = auc[(auc["data"] == data) & (auc["stat"] == stat) & (auc["cv"] == cv)]
                heights = part["arm"].map(arms.index) + 0.18 * (offset - 1.5)
                axes.errorbar(
                    part["est"], heights, xerr=1.96 * part["mcse"], fmt=marker, color=colour, ms=4, label=cv
                )
            axes.set_title(f"{data.capitalize()}: {stat} of AUC", loc="left", fontsize=10)
            axes.set(yticks=range(len(arms)), yticklabels=arms, ylim=(len(arms) - 0.5, -0.5))
            axes.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure
