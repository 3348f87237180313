"""The rows that an audit found, and an analysis's scores on permuted labels."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from simstudy.audit import Audit, NullCheck
from simstudy.core.arrays import Floats, Integers
from simstudy.core.errors import InputError
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import BLUE, GREY, INK, ORANGE, SKY, VERMILION, Plot

_MOST_POINTS = 1200  # of each kind


def plot_derived(audit: Audit) -> Plot:
    """The class with the most derived rows, on its first two principal components, which keep lines straight.

    Beside it is the row with the most children and its family or, with replicas only, how often rows occur.
    """
    lineage, y = audit.lineage, audit.table.y
    if not lineage.derived.any():
        raise InputError("No derived rows were found, so there are none to draw.")
    label = int(np.bincount(y[lineage.derived], minlength=2).argmax())
    own, X = y == label, audit.table.X
    columns = lineage.precision.columns if len(lineage.precision.columns) > 1 else np.arange(X.shape[1])
    values = np.where(np.isfinite(X[:, columns]), X[:, columns], np.nan)
    children = np.flatnonzero(own & lineage.synthetic)
    hub = int(np.bincount(lineage.parents[children].ravel(), minlength=1).argmax())
    titles = [
        f"Class {audit.counts['class'][label]}",
        "The family of the row with the most children" if len(children) else "How often a row occurs",
    ]
    figure = Plot(figsize=(7.6, 3.9), layout="constrained", facecolor="white")
    whole, part = figure.subplots(1, 2)
    for axes, title in zip((whole, part), titles, strict=True):
        canvas.tidy(axes, None)
        axes.set_title(canvas.literal(title, 55), fontsize=canvas.FONT_SIZE, color=INK, loc="left")

    real = _some(np.flatnonzero(own & ~lineage.derived))
    points = _project(values, real)
    entries = _draw(whole, points, real, _some(children), lineage.parents, 12)
    copied = _some(np.unique(lineage.copies.first[own & lineage.replica]))
    if len(copied):
        rings = whole.scatter(*points[copied].T, 50, "none", edgecolors=ORANGE, linewidths=1, zorder=2)
        entries.append((rings, "Has replicas"))
    if len(children):
        family = _some(children[(lineage.parents[children] == hub).any(axis=1)])
        parents = np.unique(lineage.parents[family])
        _draw(part, _project(values, np.union1d(parents, family)), parents, family, lineage.parents, 36)
    else:
        times, counts = np.unique(
            np.unique(lineage.copies.first[own], return_counts=True)[1], return_counts=True
        )
        part.bar(times, counts, color=np.where(times > 1, ORANGE, BLUE))
        for axis in (part.xaxis, part.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True))
        canvas.name_axes(figure, [part], "Times in the table", "Distinct rows")
    canvas.legend(figure, entries)
    return figure


def plot_null_check(check: NullCheck) -> Plot:
    """The scores on permuted labels, beside chance and the score on the real labels."""
    figure, (axes,) = canvas.panels([f"The analysis on {len(check.scores):,} permutations"], (5.4, 2.6))
    bars: Any = axes.hist(check.scores, bins="sturges", color=SKY, edgecolor="white")[2]
    entries = [(bars[0], "Permuted labels")]
    for value, name, colour, dashes in (
        (check.chance, "Chance", INK, canvas.DASHES[2]),
        (check.mean, "Their mean", BLUE, "-"),
        (check.observed, "Real labels", VERMILION, canvas.DASHES[1]),
    ):
        entries.append((axes.axvline(value, color=colour, linestyle=dashes, linewidth=1.6), name))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    canvas.name_axes(figure, [axes], "Score", "Permutations")
    canvas.legend(figure, entries)
    return figure


def _some(rows: Integers) -> Integers:
    return np.random.default_rng(0).permutation(rows)[:_MOST_POINTS]


def _project(values: Floats, fitted: Integers) -> Floats:
    """All rows on the first two principal components of some. A missing value counts as the mean."""
    chosen = np.ma.masked_invalid(values[fitted])
    scale = np.ma.masked_invalid(values).std(axis=0).filled(0)
    standard = np.nan_to_num((values - chosen.mean(axis=0).filled(0)) / np.where(scale > 0, scale, 1))
    points = standard @ np.linalg.svd(standard[fitted], full_matrices=False)[2][:2].T
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def _draw(
    axes: Axes, points: Floats, real: Integers, children: Integers, parents: Integers, size: float
) -> list[tuple[Any, str]]:
    x, y = points.T
    entries: list[tuple[Any, str]] = [
        (axes.scatter(x[real], y[real], size, BLUE, linewidths=0, zorder=3), "Real")
    ]
    if len(children):
        ends = np.unique(np.sort(parents[children]), axis=0)
        lines = LineCollection(list(points[ends]), colors=GREY, linewidths=size / 50, alpha=0.7, zorder=1)
        dots = axes.scatter(x[children], y[children], size / 2, VERMILION, marker="D", linewidths=0, zorder=2)
        entries += [(dots, "Synthetic"), (axes.add_collection(lines), "From parent to parent")]
    canvas.name_axes(axes.figure, [axes], "First component", "Second component")  # type: ignore[arg-type]
    return entries
