"""Plots of single replications: the zip plot and violins."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import COLOURS, FONT_SIZE, INK, SKY, VERMILION, Z95, Plot
from simstudy.report.wording import describe, varying
from simstudy.stats.columns import Names, as_list, numbers, require, scenario_columns
from simstudy.stats.replications import replications

# More intervals than this cannot be told apart in a panel, so evenly spaced ranks stand for them.
MAX_INTERVALS = 1_000
_DASHED: dict[str, Any] = {"color": INK, "linestyle": (0, (3, 2)), "linewidth": 0.9}
_BAND: dict[str, Any] = {"color": INK, "alpha": 0.16, "linewidth": 0}


def plot_zip(
    table: pd.DataFrame,
    true: float | str | None = None,
    *,
    top: float = 1.0,
    level: float = 0.95,
    **columns: Any,
) -> Plot:
    """Every replication's interval, the furthest from the truth on top, in a panel per scenario and method.

    The dashed line is the nominal `level`, and the band the 95 % Monte Carlo interval of the coverage. `top`
    zooms to that share of the intervals. `true` and the `columns` (`by`, `method`, `estimate`, `se`, `rep`, `df`,
    `ci`) are those of `stats.performance`. Where true values differ, intervals are drawn around them.
    """
    if not 0 < top <= 1:
        raise InputError(f"top is the share of intervals to show, above 0 and up to 1, not {top!r}.")
    layout, estimate, _, truth, low, high = replications(table, true, level=level, **columns)
    if truth is None or low is None or high is None:
        raise InputError("A zip plot needs the true value, and standard errors or interval limits.")
    usable = ~np.isnan(estimate + low + high)
    if not usable.any():
        raise InputError("No replication has an interval, so there is nothing to draw.")
    truth = np.broadcast_to(truth, estimate.shape)
    constant = np.ptp(truth[usable]) == 0
    centre = truth[usable][0] if constant else 0.0
    # The distance to the truth in units of the interval's own arm: above 1 exactly where it misses.
    with np.errstate(divide="ignore", invalid="ignore"):
        reach = np.where(truth > estimate, high - estimate, estimate - low)
        distance = np.nan_to_num(np.abs(estimate - truth) / reach)
    misses = (truth < low) | (truth > high)

    scenarios = layout.scenarios[varying(layout.scenarios, layout.by)]
    lines = np.flatnonzero(usable.any(axis=1))
    cells = [(scenario, line) for scenario in range(len(scenarios)) for line in lines]
    titles = [
        ", ".join(
            filter(None, [*map(str, layout.methods.iloc[line]), describe(scenarios.iloc[scenario].to_dict())])
        )
        for scenario, line in cells
    ]
    size = (4.6, 3.2) if len(cells) == 1 else (2.3, 2.1)
    figure, axes = canvas.panels(titles, size, columns=len(lines) if 2 <= len(lines) <= 5 else 3, grid=None)
    for panel, (scenario, line) in zip(axes, cells, strict=True):
        start = layout.starts[scenario]
        slots = start + np.flatnonzero(usable[line, start : start + layout.sizes[scenario]])
        slots = slots[np.lexsort((distance[line, slots], misses[line, slots]))]
        shift = centre - truth[line, slots]
        _draw_zip(panel, low[line, slots] + shift, high[line, slots] + shift, misses[line, slots], top)
        panel.axvline(centre, color=INK, linewidth=0.8)
        panel.axhline(100 * level, **_DASHED)
    axes[0].set_ylim(100 * (1 - top), 100)
    name = "Confidence interval" if constant else "Confidence interval minus the true value"
    canvas.name_axes(figure, axes, name, "Centile of |z|")
    entries = [
        (Patch(color=SKY), "Covers"),
        (Patch(color=VERMILION), "Misses"),
        (Line2D([], [], **_DASHED), "Nominal"),
        (Patch(**_BAND), "Coverage interval"),
    ]
    canvas.legend(figure, entries)
    return figure


def _draw_zip(axes: Axes, low: Floats, high: Floats, misses: np.ndarray, top: float) -> None:
    n = len(low)
    if not n:
        return
    first = int(n * (1 - top))
    bounds = np.linspace(first, n, min(n - first, MAX_INTERVALS) + 1)
    shown = ((bounds[:-1] + bounds[1:]) / 2).astype(np.int64)
    x = np.stack([low[shown], high[shown], high[shown], low[shown]], axis=1)
    y = np.stack([bounds[:-1], bounds[:-1], bounds[1:], bounds[1:]], axis=1) * 100 / n
    colours = np.where(misses[shown], VERMILION, SKY).tolist()
    bars = PolyCollection(
        list(np.stack([x, y], axis=2)), facecolors=colours, linewidths=0, antialiaseds=False, rasterized=True
    )
    axes.add_collection(bars)
    axes.autoscale_view()
    cover = 1 - misses.mean()
    margin = Z95 * np.sqrt(cover * (1 - cover) / n)
    axes.axhspan(100 * (cover - margin), 100 * (cover + margin), **_BAND)
    axes.text(
        0.99, 0.02, f"{cover:.1%}\ncover", transform=axes.transAxes, ha="right", va="bottom",
        fontsize=FONT_SIZE - 0.5, color=INK,
    )  # fmt: skip


def plot_violins(
    table: pd.DataFrame,
    value: str = "estimate",
    *,
    method: str = "method",
    by: Names | None = None,
    reference: float | str | None = None,
) -> Plot:
    """The distribution of `value` for each method, with its mean and that mean's 95 % Monte Carlo interval.

    There is a panel for each scenario of `by`. `reference` draws a line at a number, such as the true value,
    or at each violin's mean of another column, such as the score without sampling.
    """
    values = numbers(table, "value", value)
    require(table, "by", by)
    require(table, "method", None if method == "method" else method)
    if by is None:
        by = scenario_columns(table, method=method, outputs=[value]) if "rep" in table.columns else []
    if np.isnan(values).all():
        raise InputError(f"Column {value!r} has no values, so there is nothing to draw.")
    table = table.reset_index(drop=True)
    methods = table[method] if method in table.columns else pd.Series("", index=table.index)
    line_at = numbers(table, "reference", reference) if isinstance(reference, str) else None
    names = canvas.levels(methods)
    codes = pd.Index(names).get_indexer(pd.Index(methods))
    keys = [key for key in as_list(by) if key != method]
    parts = canvas.facets(table, keys)
    width = max(4.6 if len(parts) == 1 else 2.1, 0.45 * len(names))
    size = (width, 3.0 if len(parts) == 1 else 1.9)
    figure, axes = canvas.panels(
        [name for name, _ in parts],
        size,
        columns=max(1, min(canvas.columns_for(table, keys), int(8.5 // width))),
    )
    for panel, (_, part) in zip(axes, parts, strict=True):
        rows = part.index.to_numpy()
        rows = rows[~np.isnan(values[rows])]
        for at in np.unique(codes[rows][codes[rows] >= 0]):
            own = rows[codes[rows] == at]
            _draw_violin(panel, at, values[own], COLOURS[at % len(COLOURS)])
            if line_at is not None:
                panel.plot([at - 0.48, at + 0.48], [pd.Series(line_at[own]).mean()] * 2, **_DASHED)
        if line_at is None and reference is not None:
            panel.axhline(float(reference), **_DASHED)
        panel.set_xticks(range(len(names)), [canvas.literal(name, 24) for name in names])
        if max(len(str(name)) for name in names) * len(names) > 12 * width:
            for text in panel.get_xticklabels():
                text.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
    axes[0].set_xlim(-0.6, len(names) - 0.4)
    canvas.name_axes(figure, axes, y=value)
    entries = [(Line2D([], [], color=INK, marker="o", markersize=3.5, linestyle=""), "Mean")]
    if reference is not None:
        entries.append(
            (
                Line2D([], [], **_DASHED),
                reference if isinstance(reference, str) else f"Reference: {reference:g}",
            )
        )
    canvas.legend(figure, entries)
    return figure


def _draw_violin(axes: Axes, at: int, values: Floats, colour: str) -> None:
    from scipy.ndimage import gaussian_filter1d

    low, lower, upper, high = np.quantile(values, [0, 0.25, 0.75, 1])
    sd = values.std(ddof=1) if len(values) > 1 else 0.0
    if high - low > 1e-12 * abs(high):
        # A smoothed histogram is a kernel density estimate that costs one pass over the values.
        counts, edges = np.histogram(values, 256)
        bandwidth = 1.06 * min(sd, (upper - lower) / 1.34 or sd) * len(values) ** -0.2
        density = gaussian_filter1d(
            counts.astype(float), max(bandwidth / (edges[1] - edges[0]), 0.5), mode="constant"
        )
        half, heights = 0.42 * density / density.max(), np.linspace(low, high, len(counts))
        axes.fill_betweenx(
            heights, at - half, at + half, facecolor=f"{colour}55", edgecolor=colour, linewidth=0.7
        )
    margin = Z95 * sd / np.sqrt(len(values))
    axes.errorbar(
        at, values.mean(), margin, fmt="o", color=INK, markersize=3, elinewidth=1, capsize=3, zorder=4
    )
