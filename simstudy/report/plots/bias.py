"""Cross-validation in the correct and the incorrect order, beside the truth."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from simstudy.core.errors import InputError
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import BLUE, FONT_SIZE, GREY, INK, VERMILION, Z95, Plot
from simstudy.report.summaries import read_summary
from simstudy.report.wording import label, listing, title, with_mcse
from simstudy.stats.columns import Names, as_list

ORDERS: dict[str, tuple[str, dict[str, Any]]] = {
    "correct": ("Correct: split, then sample", {"color": BLUE, "marker": "o", "markersize": 5.5}),
    "incorrect": ("Incorrect: sample, then split", {"color": VERMILION, "marker": "D", "markersize": 5}),
    "truth": ("Truth", {"color": INK, "marker": "|", "markersize": 13, "markeredgewidth": 1.3}),
}


def plot_orders(results: object, measure: Names = "auc", *, rows: str = "sampler") -> Plot:
    """The correct and the incorrect estimate of each sampler, with the truth and 95 % Monte Carlo intervals.

    `results` comes from `cv_bias`, or is its summary. There is a panel for each condition, model,
    splitter and measure. With `rows="source"` there is a line for each data set, sorted by its correct estimate.
    """
    measures = as_list(measure)
    frame, keys = _measure_rows(results, measures, rows)
    names = canvas.levels(frame[rows])
    if rows == "source":
        correct = frame[frame["quantity"] == "correct"].groupby(rows, observed=True)["mean"].mean()
        names = correct.reindex(names).sort_values(ascending=False).index.tolist()
        # A data set's size and class shares come with its name, and make no panels of their own.
        tied = frame.groupby(rows, observed=True)[keys].nunique(dropna=False).max() <= 1
        keys = [key for key in keys if not tied[key]]
    parts = canvas.facets(frame, keys)
    alone = len(parts) == 1
    size = (6.0, 0.5 + 0.36 * len(names)) if alone else (2.9, 0.5 + 0.25 * len(names))
    columns = canvas.columns_for(frame, keys, most=3)
    figure, axes = canvas.panels([name for name, _ in parts], size, columns=columns, grid="x", gutter=0.1)
    for panel, (_, part) in zip(axes, parts, strict=True):
        _draw_dumbbells(panel, part.set_index(rows), names, alone)
    axes[0].margins(x=0.08)
    axes[0].autoscale(axis="x")
    canvas.name_axes(figure, axes, x=title(measures[0]) if len(measures) == 1 else "Score")
    canvas.legend(figure, _entries(frame, linestyle=""))
    return figure


def plot_trend(results: object, measure: str = "auc", *, x: str = "n") -> Plot:
    """How both estimates and the truth change with a numeric condition, such as the number of rows.

    There is a panel for each sampler and for each of the other conditions. Bands are 95 % Monte Carlo intervals.
    """
    frame, keys = _measure_rows(results, [measure], x)
    if not pd.api.types.is_numeric_dtype(frame[x]):
        raise InputError(f"x must name a numeric column, and {x!r} is not one. Try plot_orders(rows={x!r}).")
    ticks, parts = canvas.levels(frame[x]), canvas.facets(frame, keys)
    columns = canvas.columns_for(frame, keys, most=6)
    size = (5.4, 3.0) if len(parts) == 1 else (min(2.7, 8.4 / columns), 1.9)
    figure, axes = canvas.panels([name for name, _ in parts], size, columns=columns)
    for panel, (_, part) in zip(axes, parts, strict=True):
        for quantity, (_, style) in ORDERS.items():
            line = part[part["quantity"] == quantity].sort_values(x)
            at, mean, margin = line[x].to_numpy(float), line["mean"], Z95 * line["mcse"]
            panel.fill_between(
                at, mean - margin, mean + margin, color=style["color"], alpha=0.18, linewidth=0
            )
            panel.plot(at, mean, **_as_line(quantity, style))
    if ticks[0] > 0 and ticks[-1] / ticks[0] >= 8:
        axes[0].set_xscale("log")
        axes[0].minorticks_off()
    if len(ticks) <= 6:
        axes[0].set_xticks(ticks, [label(tick) for tick in ticks])
        for panel in axes:
            panel.tick_params(axis="x", labelrotation=45 if size[0] < 0.5 * len(ticks) else 0)
    canvas.name_axes(figure, axes, x=x, y=title(measure))
    shown = [quantity for quantity in ORDERS if (frame["quantity"] == quantity).any()]
    canvas.legend(figure, [(Line2D([], [], **_as_line(q, ORDERS[q][1])), ORDERS[q][0]) for q in shown])
    return figure


def _measure_rows(results: object, measures: list[str], along: str) -> tuple[pd.DataFrame, list[str]]:
    """The measures' rows, and the key columns that are left to make panels."""
    summary = read_summary(results)
    if summary.kind != "quantity" or not {"measure", "sampler"} <= set(summary.keys):
        raise InputError("This plot needs the results of cv_bias, or their summary().")
    keys = summary.keys
    if along not in keys:
        raise InputError(f"The summary has no column {along!r}. Choose among {listing(keys)}.")
    frame = pd.concat([summary.only(name, "measure").assign(measure=title(name)) for name in measures])
    return frame.dropna(subset="mean"), [key for key in keys if key != along]


def _draw_dumbbells(axes: Axes, rows: pd.DataFrame, names: list[Any], roomy: bool) -> None:
    lines = {
        quantity: rows.loc[rows["quantity"] == quantity, ["mean", "mcse"]].reindex(names)
        for quantity in (*ORDERS, "gap")
    }
    at = np.arange(len(names))
    # The orders sit slightly apart, so that neither hides the other or its interval.
    heights = {"truth": at, "correct": at - 0.1, "incorrect": at + 0.1}
    axes.barh(
        at, lines["incorrect"]["mean"] - lines["correct"]["mean"], 0.44, left=lines["correct"]["mean"],
        color=VERMILION, alpha=0.13, linewidth=0,
    )  # fmt: skip
    axes.use_sticky_edges = False
    for quantity, height in heights.items():
        line = lines[quantity]
        axes.errorbar(
            line["mean"], height, xerr=Z95 * line["mcse"], linestyle="", elinewidth=1.1, **ORDERS[quantity][1]
        )
    for row, (gap, mcse) in enumerate(lines["gap"].to_numpy()):
        text = with_mcse(gap, mcse, 3) if roomy else with_mcse(gap, np.nan, 2)
        _write_beside(axes, (1, row), "data", text.replace("-", "\N{MINUS SIGN}"), INK, roomy)
    if lines["gap"]["mean"].notna().any():
        _write_beside(axes, (1, 1), "axes fraction", "Gap (SE)" if roomy else "Gap", GREY, roomy)
    canvas.name_rows(axes, names)


def _write_beside(
    axes: Axes, at: tuple[int, int], vertical: str, text: str, colour: str, roomy: bool
) -> None:
    axes.annotate(
        text, at, (74 if roomy else 26, 0), xycoords=("axes fraction", vertical), textcoords="offset points",
        ha="right", va="center", fontsize=FONT_SIZE - 0.5, color=colour, annotation_clip=False,
    )  # fmt: skip


def _as_line(quantity: str, style: dict[str, Any]) -> dict[str, Any]:
    if quantity == "truth":
        return {"color": INK, "linestyle": (0, (3, 2)), "linewidth": 1, "zorder": 3}
    return {**style, "markersize": 4, "linewidth": 1.3}


def _entries(frame: pd.DataFrame, **options: Any) -> list[tuple[Line2D, str]]:
    present = set(frame["quantity"])
    return [
        (Line2D([], [], **style, **options), name) for key, (name, style) in ORDERS.items() if key in present
    ]
