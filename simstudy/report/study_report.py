"""The report of any study that `simulate` ran."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.core.text import count
from simstudy.engine import Results
from simstudy.report import record
from simstudy.report.findings import on_estimates, on_means
from simstudy.report.page import Part, Report, Section, Table, picture
from simstudy.report.plots.measures import plot_lollipop, plot_nested_loop
from simstudy.report.plots.replications import plot_violins, plot_zip
from simstudy.report.summaries import read_summary
from simstudy.report.tables import paper_table
from simstudy.report.wording import label, listing, title, varying
from simstudy.stats import performance, scenario_columns

_PANELS = 9
_OUTPUTS_DRAWN = 6
_TABLES = {
    "Accuracy of the estimates": ["bias", "rbias", "empse", "mse", "relprec"],
    "Standard errors and intervals": ["modelse", "relerror", "cover", "becover", "power"],
}


@dataclass(frozen=True, eq=False)
class _Study:
    """Results, the arguments with which `performance` reads them, and its figures if they are estimates."""

    results: Results
    method: str | None
    options: dict[str, Any]
    measures: pd.DataFrame | None

    def has(self, stat: str) -> bool:
        return self.measures is not None and bool(self.measures["est"][self.measures["stat"] == stat].count())


def study_report(results: Results, options: dict[str, Any]) -> Report:
    name = str(results.settings.get("trial", ""))
    heading = "Simulation study" + (f": {name}" if name.isidentifier() and name != "trial" else "")
    study, summary = _read(results, options), results.summary()
    report = Report(
        heading, record.facts(results), "No replication has given a value.", record.alerts(results)
    )
    if summary["mean"].notna().any():
        level = study.options.get("level", 0.95)
        report.finding = on_estimates(study.measures, level) if study.has("bias") else on_means(summary)
        report.sections += [
            Section("Figures", _figures(study, summary)),
            Section("Tables", _tables(study, summary)),
        ]
    report.sections += [record.failures_section(results), _methods(study, summary)]
    return report


def _read(results: Results, asked: dict[str, Any]) -> _Study:
    table, conditions = results.table, list(results.conditions.columns)
    labels = table.drop(columns=conditions, errors="ignore").select_dtypes(exclude=["number", "bool"]).columns
    method = asked.get("method", "method" if "method" in table else next(iter(labels), None))
    looks_like_estimates = "estimate" in table and ("se" in table or "true" in table)
    if table.empty or not (asked.keys() - {"method"} or looks_like_estimates):
        return _Study(results, method, {}, None)
    # Methods that are conditions share no data, so they are summarised as scenarios.
    paired = None if method in conditions else method
    outputs = [asked.get("estimate", "estimate"), asked.get("se", "se")]
    by = list(dict.fromkeys([*conditions, *scenario_columns(table, method=paired, outputs=outputs)]))
    options = {"by": by, "true": "true" if "true" in table else None, **asked, "method": paired}
    try:
        return _Study(results, method, options, performance(table, **options, failures=results.failures))
    except InputError:
        if asked:
            raise
        return _Study(results, method, {}, None)


def _figures(study: _Study, summary: pd.DataFrame) -> list[Part]:
    table, options = study.results.table, study.options
    outputs = summary.dropna(subset="mean")["output"].unique().tolist()
    if study.measures is not None and study.has("bias"):
        parts = [
            _overview(study, study.measures, stat) for stat in ("bias", "empse", "cover") if study.has(stat)
        ]
    else:
        parts = [_overview(study, summary, name) for name in outputs[:_OUTPUTS_DRAWN]]

    by = [
        name
        for name in options.get("by", read_summary(summary).keys)
        if name != study.method and name in table
    ]
    methods = table[study.method].nunique() if study.method else 1
    if study.has("cover") and methods <= 12:
        rows, which = _some_scenarios(table, by, max(_PANELS // methods, 1))
        columns = {name: value for name, value in options.items() if name not in ("ref", "power_df")}
        caption = f"Each replication's interval, the furthest from the true value on top.{which}"
        parts.append(picture(lambda: plot_zip(rows, **columns), caption))
    value = options.get("estimate", "estimate" if "estimate" in outputs else outputs[0])
    if table[value].nunique() > 2:
        shown, which = _some_scenarios(table, by, _PANELS)
        true = options.get("true")
        draw = partial(plot_violins, shown, value, method=study.method or "method", by=by, reference=true)
        line = " The dashed line is the true value." * (true is not None)
        parts.append(picture(draw, f"The distribution of {value} over the replications.{line}{which}"))
    return parts


def _overview(study: _Study, summary: pd.DataFrame, kind: str) -> Part:
    source = read_summary(summary)
    method = study.method if study.method in source.keys else "method"
    factors = varying(summary, [name for name in source.keys if name != method])
    name = title(kind) if source.kind == "stat" else f"Mean of {kind}"
    level = 100 * (study.options.get("level", 0.95) if source.kind == "stat" else 0.95)
    intervals = f"{level:g} % Monte Carlo intervals"
    if factors and (method not in source.keys or len(summary[factors].drop_duplicates()) > 6):
        draw, caption = plot_nested_loop, f"{name} in every scenario. Bands are {intervals}."
        return picture(partial(draw, summary, kind, method=method), caption)
    return picture(partial(plot_lollipop, summary, kind, method=method), f"{name}. Brackets are {intervals}.")


def _some_scenarios(table: pd.DataFrame, by: list[str], most: int) -> tuple[pd.DataFrame, str]:
    """Rows of at most so many scenarios, spread over the design, and a sentence if others are left out."""
    number = table.groupby(by, sort=False, observed=True, dropna=False).ngroup() if by else pd.Series([0])
    total = int(number.max()) + 1
    if total <= most:
        return table, ""
    chosen = np.linspace(0, total - 1, most).round()
    return table[number.isin(chosen)], f" Shown: {most} of {total:,} scenarios, evenly spaced in the design."


def _tables(study: _Study, summary: pd.DataFrame) -> list[Part]:
    parts: list[Part] = ["Monte Carlo SEs are in brackets."]
    for caption, stats in _TABLES.items():
        present = [stat for stat in stats if study.has(stat)]
        if present and study.measures is not None:
            table = paper_table(study.measures, present).rename(
                columns={stat: title(stat) for stat in present}
            )
            parts.append(
                Table(table, f"{caption}.", data=study.measures[study.measures["stat"].isin(present)])
            )
    return [
        *parts,
        Table(paper_table(summary), "The mean of each output.", data=summary, folded=len(parts) > 1),
    ]


def _methods(study: _Study, summary: pd.DataFrame) -> Section:
    results, options = study.results, study.options
    outputs = listing(summary["output"].dropna().unique().tolist()) or "none so far"
    names = results.table[study.method].dropna().unique().tolist() if study.method in results.table else []
    trial, design = results.settings.get("trial", results.kind), record.design(results.conditions)
    true, stats = (
        options.get("true"),
        [stat for group in _TABLES.values() for stat in group if study.has(stat)],
    )
    estimands = f"the expected value of each output ({outputs})."
    if study.has("bias"):
        estimands = f"the true value, {f'as in column {true}' if isinstance(true, str) else label(true)}."
    measures = "the mean of each output, with its Monte Carlo SE."
    if stats:
        titles = listing([title(stat)[0].lower() + title(stat)[1:] for stat in stats])
        measures = f"{titles}, with Monte Carlo SEs as in Morris, White and Crowther (2019)."
        measures += f" Intervals were at the {100 * options.get('level', 0.95):g} % level." * study.has(
            "becover"
        )
    if study.measures is not None and study.has("relprec"):
        reference = options.get("ref", study.measures[options["method"]].iloc[0])
        measures += f" Precision was compared with that of {reference}."
    shared = ", applied within the same replications" * (
        len(names) > 1 and study.method not in results.conditions
    )
    return record.methods_section(
        results,
        aims=f"to {f'compare {len(names)} methods' if len(names) > 1 else 'evaluate a procedure'} by simulation.",
        data=f"generated by the function {trial} in {count(len(results.conditions), 'condition')}"
        + (f" ({design})." if design else "."),
        estimands=estimands,
        methods=f"{listing(names)}{shared}." if names else f"as defined in {trial}.",
        measures=measures,
    )
