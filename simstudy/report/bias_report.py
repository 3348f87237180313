"""The report of a cross-validation study."""

import re

import pandas as pd

from simstudy.core.text import count
from simstudy.crossval.meaning import grouping
from simstudy.crossval.results import BiasResults
from simstudy.report import record
from simstudy.report.page import Part, Points, Report, Section, Table, picture
from simstudy.report.plots.bias import plot_orders, plot_trend
from simstudy.report.plots.leak import plot_leak
from simstudy.report.tables import paper_table
from simstudy.report.wording import listing, title, varying

_PANELS = 12
_INTERVALS = "Lines through the points are 95 % Monte Carlo intervals, often too short to see."


def bias_report(results: BiasResults) -> Report:
    report = Report(
        "Sampling before the split",
        record.facts(results),
        "No replication has finished yet.",
        record.alerts(results),
    )
    if not results.table.empty:
        summary = results.summary()
        report.finding = results.finding()
        report.sections += [
            Section("Figures", _figures(results, summary.dropna(subset="mean"))),
            Section("How to read the results", [Points(results.caveats())]),
            Section("Tables", _tables(results, summary)),
        ]
    report.sections += [record.failures_section(results), _methods(results)]
    return report


def _figures(results: BiasResults, summary: pd.DataFrame) -> list[Part]:
    measures = [name for name in summary["measure"].unique() if name != "leak"]
    if not measures:
        return _leak_figure(results, summary)
    first = "auc" if "auc" in measures else measures[0]
    keys = [*results.conditions.columns, "model", "cv"]
    rows = summary[summary["measure"] == first]
    panel = rows.groupby(keys, sort=False, observed=True, dropna=False).ngroup()
    caption = f"{title(first)} with sampling inside the folds and before the split. {_INTERVALS}"
    parts: list[Part] = []

    generated = rows[rows["positive"].isna()] if "positive" in rows else rows
    numeric = [name for name in results.conditions.select_dtypes("number") if generated[name].nunique() > 2]
    if numeric:
        along = str(numeric[0])
        trend = f"{title(first)} by {along}. Bands are 95 % Monte Carlo intervals."
        parts.append(picture(lambda: plot_trend(generated, first, x=along), trend))
    if rows["source"].nunique() == len(results.conditions) > 3:
        parts.append(picture(lambda: plot_orders(rows, first, rows="source"), caption))
    else:
        gaps = rows["mean"].where(rows["quantity"] == "gap").groupby(panel).max().fillna(0)
        if len(gaps) > _PANELS:
            caption += f" These are the {_PANELS} of {len(gaps)} settings with the largest gaps."
        shown = rows[panel.isin(gaps.nlargest(_PANELS).index)]
        parts.append(picture(lambda: plot_orders(shown, first), caption))

    others = [name for name in measures if name != first]
    if others and panel.nunique() == 1:
        parts.append(picture(lambda: plot_orders(summary, others), f"The other measures. {_INTERVALS}"))
    return parts + _leak_figure(results, summary)


def _leak_figure(results: BiasResults, summary: pd.DataFrame) -> list[Part]:
    """The formulas hold for plain stratified folds of ungrouped rows, which generated data is sure to have."""
    settings = results.settings
    leaks = summary.query("measure == 'leak' and sampler == 'over' and quantity == 'incorrect'")
    if "positive" in leaks or len(leaks[["n", "cv"]].drop_duplicates()) != 1:
        return []
    n, cv = int(leaks["n"].iloc[0]), leaks["cv"].iloc[0]
    folds = re.fullmatch(r"(\d+)-fold", cv)
    if not folds or (settings["cv"][cv]["class"], settings["samplers"]["over"]["class"]) != (
        "SCV",
        "Oversample",
    ):
        return []
    caption = (
        "Why oversampling inflates the estimate: the share of minority test rows that have a replica in training. "
        "Equation 1 assumes that every minority row is copied equally often."
    )
    return [picture(lambda: plot_leak(n, int(folds[1]), observed=leaks), caption)]


def _tables(results: BiasResults, summary: pd.DataFrame) -> list[Part]:
    keys = [*results.conditions.columns, "model", "cv"]
    constant = [name for name in keys if name not in varying(summary, keys)]
    parts: list[Part] = ["Each cell is a mean, with its Monte Carlo SE in brackets."]
    for position, (measure, rows) in enumerate(summary.groupby("measure", sort=False)):
        quantities = ["correct", "incorrect", "gap", "truth", "bias_correct", "bias_incorrect"]
        present = [name for name in quantities if rows.loc[rows["quantity"] == name, "mean"].notna().any()]
        digits = 3 if rows["mcse"].median() >= 0.001 else 4
        table = paper_table(rows.drop(columns=[*constant, "measure"]), present or None, digits=digits)
        table = table.rename(columns={name: title(name) for name in quantities})
        parts.append(Table(table, f"{title(measure)} ({measure}).", data=rows, folded=position > 0))
    counts = results.counts
    if len(counts):
        by = [name for name in [*keys, "sampler", "order"] if name in counts and name not in constant]
        sizes = counts.groupby(by, sort=False, observed=True, dropna=False)[
            [name for name in counts if str(name).endswith(("_before", "_after"))]
        ]
        caption = "Mean class sizes before and after sampling; in the correct order, of a training part."
        parts.append(Table(sizes.mean().round(1).reset_index(), caption, folded=True))
    return parts


def _methods(results: BiasResults) -> Section:
    settings, conditions = results.settings, results.conditions

    def named(key: str) -> str:
        items = [(name, item["class"]) for name, item in settings[key].items()]
        return listing(
            [name if name.lower() == kind.lower() else f"{name} ({kind})" for name, kind in items], 40
        )

    fixed = int(conditions["positive"].notna().sum()) if "positive" in conditions else 0
    data = f"{count(len(conditions), 'condition')} ({record.design(conditions)})."
    data += " Generated data was drawn afresh in every replication." * (fixed < len(conditions))
    data += " A fixed table was split and sampled afresh in every replication." * (fixed > 0)
    truth = (
        f" The truth was the score of the correct order's fold models on {settings['truth']:,} fresh rows."
        if settings["truth"]
        else " No fresh rows were drawn, so the true scores are unknown."
    )
    scoring = (
        "on the pooled predictions of all folds" if settings["pooled"] else "in each fold and then averaged"
    )
    return record.methods_section(
        results,
        aims="to measure how much cross-validation overstates performance when the data is sampled before it is "
        "split, following Blagus and Lusa (2015).",
        data=data,
        estimands=f"a fitted model's performance on new rows, as {listing(settings['measures'], 40)}, computed "
        f"{scoring}.{truth}",
        methods=f"the model was {named('model')}, cross-validation was {named('cv')}, and the samplers were "
        f"{named('samplers')}. Each sampler was applied to the training part of each fold (correct) and to the whole "
        f"table before the split (incorrect), on the same data.{_groups(results)}",
        measures="the mean of each estimate, the gap (incorrect minus correct)"
        + (" and each order's bias against the truth" if settings["truth"] else "")
        + ", with Monte Carlo SEs. Differences were taken within a replication.",
    )


def _groups(results: BiasResults) -> str:
    if not (kept := grouping(results.conditions, results.details)):
        return " Rows were split as independent, without groups." * bool(results.details)
    joining = (
        " A row made before the split joined the group of its base row or, if that was unknown, of the nearest "
        "row of its class."
    )
    return f" {kept}" + joining * bool(results.settings.get("incorrect", True))
