"""One performance measure across scenarios and methods: the lollipop and the nested-loop plot."""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from simstudy.core.errors import InputError
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import COLOURS, DASHES, FAINT, FONT_SIZE, GREY, INK, MARKERS, Z95, Plot
from simstudy.report.summaries import read_summary
from simstudy.report.wording import label, listing, title, varying

MAX_STEPS = 5_000
_TARGET_LINE: dict[str, Any] = {"color": INK, "linestyle": (0, (1, 2)), "linewidth": 1}


class _Measure(NamedTuple):
    rows: pd.DataFrame
    scenario: list[str]
    methods: pd.Series
    est: pd.Series
    margin: pd.Series
    name: str
    target: float | None


def plot_lollipop(
    summary: object, stat: str = "bias", *, method: str = "method", target: float | None = None
) -> Plot:
    """A stem from the target to each method's figure, with its Monte Carlo interval, in a panel per scenario.

    `summary` comes from `stats.performance`, or is results or their `summary()`; `stat` names a statistic or an
    output. `target` is by default 0 for bias and the like, and the nominal level for coverage.
    """
    found = _read(summary, stat, method, target)
    names, parts = canvas.levels(found.methods), canvas.facets(found.rows, found.scenario)
    columns = canvas.columns_for(found.rows, found.scenario)
    size = (4.8 if len(parts) == 1 else 2.3, 0.45 + 0.27 * len(names))
    figure, axes = canvas.panels(
        [name for name, _ in parts], size, columns=columns, margin=(1, 0.6), grid="x"
    )
    for panel, (_, part) in zip(axes, parts, strict=True):
        if found.target is not None:
            panel.axvline(found.target, **_TARGET_LINE)
        for row in part.index:
            if found.methods[row] not in names:
                continue
            at, est, margin = names.index(found.methods[row]), found.est[row], found.margin[row]
            colour = COLOURS[at % len(COLOURS)]
            if found.target is not None:
                panel.plot([found.target, est], [at, at], color=colour, linewidth=1.2, alpha=0.7)
            panel.plot(est, at, marker=MARKERS[at % len(MARKERS)], color=colour, markersize=5)
            for end, bracket in ((est - margin, "$($"), (est + margin, "$)$")):
                panel.plot(end, at, marker=bracket, color=colour, markersize=9, markeredgewidth=0.2)
        canvas.name_rows(panel, names)
    axes[0].margins(x=0.08)
    axes[0].locator_params(axis="x", nbins=6 if len(parts) == 1 else 4)
    canvas.name_axes(figure, axes, x=found.name)
    return figure


def plot_nested_loop(
    summary: object,
    stat: str = "bias",
    *,
    factors: list[str] | None = None,
    method: str = "method",
    target: float | None = None,
) -> Plot:
    """All scenarios along one axis, with a step line and a Monte Carlo band for each method.

    Tracks below give each factor's level; the first of `factors` changes fastest. An absent scenario leaves a
    gap. The other arguments are those of `plot_lollipop`.
    """
    found = _read(summary, stat, method, target)
    needed = varying(found.rows, found.scenario)
    factors = needed if factors is None else list(factors)
    if not needed or not set(needed) <= set(factors) <= set(found.scenario):
        raise InputError(
            f"factors must order the columns that vary between scenarios: {listing(needed)}."
            if needed
            else "There is only one scenario, so there is no loop to draw. Use plot_lollipop."
        )
    tracks: dict[str, list[Any]] = {}
    position, steps = np.zeros(len(found.rows), dtype=np.int64), 1
    for name in factors:
        column = found.rows[name]
        codes, values = pd.factorize(column, pd.api.types.is_numeric_dtype(column), use_na_sentinel=False)
        position += codes * steps
        tracks[name] = values.tolist()
        steps *= len(values)
        if steps > MAX_STEPS:
            raise InputError(
                f"The factors cross to over {MAX_STEPS:,} scenarios, too many to see. Pass fewer rows."
            )

    figure = canvas.blank(7.4, 3.4 + 0.48 * len(factors))
    axes, below = figure.subplots(2, sharex=True, height_ratios=[3, 0.48 * len(factors)])
    canvas.tidy(axes, "y")
    edges, entries = np.repeat(np.arange(steps + 1), 2)[1:-1], []
    for index, name in enumerate(canvas.levels(found.methods)):
        own = (found.methods == name).to_numpy()
        line = np.full((2, steps), np.nan)
        line[:, position[own]] = found.est[own], found.margin[own]
        est, margin = np.repeat(line, 2, axis=1)
        colour = COLOURS[index % len(COLOURS)]
        axes.fill_between(edges, est - margin, est + margin, color=colour, alpha=0.16, linewidth=0)
        drawn = axes.plot(edges, est, color=colour, linestyle=DASHES[index % len(DASHES)], linewidth=1.4)
        entries.append((drawn[0], name))
    if found.target is not None:
        axes.axhline(found.target, **_TARGET_LINE)
    axes.set(xlim=(0, steps), xticks=[])
    _draw_tracks(below, tracks, edges)
    canvas.name_axes(figure, [axes], y=found.name)
    if len(entries) > 1:
        canvas.legend(figure, entries, columns=5)
    return figure


def _draw_tracks(axes: Axes, tracks: dict[str, list[Any]], edges: np.ndarray) -> None:
    steps, stride = len(edges) // 2, 1
    for depth, (name, values) in enumerate(tracks.items()):
        heights = np.arange(steps) // stride % len(values) / max(len(values) - 1, 1) * 0.42 - depth
        axes.fill_between(edges, -depth - 0.04, np.repeat(heights, 2), color=FAINT, linewidth=0)
        axes.plot(edges, np.repeat(heights, 2), color=GREY, linewidth=0.9)
        caption = f"{name}: {', '.join(label(value) or 'none' for value in values)}"
        caption = caption if len(caption) <= 100 else f"{caption[:99]}…"
        axes.text(0, 0.5 - depth, canvas.literal(caption), va="bottom", fontsize=FONT_SIZE - 0.5, color=INK)
        stride *= len(values)
    axes.set_ylim(0.9 - len(tracks), 0.9)
    axes.set_axis_off()


def _read(summary: object, stat: str, method: str, target: float | None) -> _Measure:
    source = read_summary(summary)
    rows = source.only(stat).reset_index(drop=True)
    if method not in source.keys and method != "method":
        raise InputError(
            f"The summary has no column {method!r}. Set method to one of: {listing(source.keys)}."
        )
    methods = rows[method] if method in source.keys else pd.Series("", index=rows.index)
    z = Z95
    if source.kind == "stat" and "upper" in source.frame.columns:
        # The level of the summary's own intervals is also the nominal coverage.
        ratios = ((source.frame["upper"] - source.frame["est"]) / source.frame["mcse"]).dropna()
        z = float(ratios.median()) if len(ratios) else z
    if target is None and source.kind == "stat":
        level = round(2 * NormalDist().cdf(z) - 1, 6)
        target = {"cover": level, "becover": level}.get(stat, None if stat.startswith("theta") else 0)
    name = title(stat) if source.kind != "output" else f"Mean of {stat}"
    scenario = [key for key in source.keys if key != method]
    return _Measure(rows, scenario, methods, rows[source.value], z * rows["mcse"], name, target)
