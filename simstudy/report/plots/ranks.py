"""The critical-difference diagram, and matrices of correlations."""

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import BLUE, FAINT, FONT_SIZE, INK, VERMILION, Z95, Plot
from simstudy.stats import Ranking


def plot_critical_difference(ranking: Ranking) -> Plot:
    """Each method's mean rank from `stats.friedman`, with its 95 % Monte Carlo interval.

    Bars join the methods that Nemenyi's test cannot tell apart.
    """
    if not isinstance(ranking, Ranking):
        raise InputError("This plot needs the result of stats.friedman.")
    names, ranks = canvas.levels(ranking.ranks.iloc[:, 0].astype(str)), ranking.ranks["mean_rank"].to_numpy()
    distance, at = ranking.critical_difference, np.arange(len(names))
    ends = np.searchsorted(ranks, ranks + distance, side="right") - 1
    cliques = [(first, last) for first, last in enumerate(ends) if last > max(first, *ends[:first], 0)]

    p = "p < 0.001" if ranking.p < 0.001 else f"p = {ranking.p:.3f}"
    heading = f"Friedman's test on {ranking.blocks:,} blocks: {p}"
    figure, (axes,) = canvas.panels([heading], (5.2, 0.5 + 0.28 * len(names) + 0.12 * len(cliques)), grid="x")
    floor = len(names) - 0.2 + 0.42 * len(cliques)
    axes.vlines(ranks, at, floor, color=BLUE, linewidth=0.6, alpha=0.45)
    margins = Z95 * ranking.ranks["mcse"]
    points = axes.errorbar(ranks, at, xerr=margins, fmt="o", color=BLUE, markersize=5, elinewidth=1.2)
    entries: list[tuple[object, str]] = [(points, "Mean rank")]
    for index, (first, last) in enumerate(cliques):
        height = len(names) - 0.3 + 0.42 * index
        bar = axes.plot(ranks[[first, last]], [height] * 2, color=INK, linewidth=3.2, solid_capstyle="round")
        entries[1:] = [(bar[0], "No clear difference")]
    right = max(len(names), 1 + distance)
    ruler = axes.plot(
        [right - distance, right], [0, 0], color=VERMILION, marker="|", markersize=7, linewidth=1.4
    )
    entries.append(
        (ruler[0], f"Critical difference: {distance:.2g} (\N{GREEK SMALL LETTER ALPHA} = {ranking.alpha:g})")
    )
    canvas.name_rows(axes, names)
    axes.set(ylim=(floor, -0.6), xlim=(1 - 0.03 * right, 1.03 * right))
    axes.locator_params(axis="x", integer=True)
    canvas.name_axes(figure, [axes], x="Mean rank (1 is best)")
    canvas.legend(figure, entries)
    return figure


def plot_correlations(matrix: pd.DataFrame) -> Plot:
    """A matrix from `stats.spearman` as a heat map. A missing correlation is grey."""
    if (
        not isinstance(matrix, pd.DataFrame)
        or matrix.empty
        or matrix.select_dtypes("number").shape != matrix.shape
    ):
        raise InputError("This plot needs a matrix of correlations, such as stats.spearman gives.")
    if max(matrix.shape) > 40:
        raise InputError(
            f"A {matrix.shape[0]} by {matrix.shape[1]} matrix cannot be read; 40 a side is the most."
        )
    values = matrix.to_numpy(dtype=np.float64)
    size = (0.56 * values.shape[1], 0.4 * values.shape[0])
    figure, (axes,) = canvas.panels([""], size, margin=(2.2, 1.1), grid=None)
    axes.set_facecolor(FAINT)
    edges = (np.arange(length + 1) - 0.5 for length in reversed(values.shape))
    mesh = axes.pcolormesh(*edges, values, cmap="RdBu", vmin=-1, vmax=1, edgecolors="white", linewidth=1)
    for (row, column), value in np.ndenumerate(values):
        text = "" if np.isnan(value) else f"{value:z.2f}".replace("-", "\N{MINUS SIGN}")
        colour = "white" if abs(value) > 0.6 else INK
        axes.text(column, row, text, ha="center", va="center", fontsize=FONT_SIZE - 1, color=colour)
    canvas.name_rows(axes, matrix.index.tolist())
    names = [canvas.literal(name, 24) for name in matrix.columns]
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set_ylim(len(values) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, ticks=[-1, 0, 1], aspect=14)
    bar.ax.tick_params(labelsize=FONT_SIZE - 0.5, length=0)
    bar.ax.spines[:].set_visible(False)
    bar.set_label("Correlation", fontsize=FONT_SIZE)
    return figure
