"""Where samplers put their new rows, and which rows they drop, in two dimensions."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from simstudy.core.arrays import Floats, Labels
from simstudy.core.draws import Draws
from simstudy.core.errors import InputError, StudyWarning, whole_number
from simstudy.core.parts import Parts
from simstudy.crossval.arms import named_samplers
from simstudy.data.table import Table, as_table
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import BLUE, GREEN, INK, VERMILION, Plot
from simstudy.samplers.base import Sampler, whole_tables
from simstudy.samplers.recipes import Sets

# Marker, colour, size and edge width, in the order of drawing. Minority rows are rings, so they hide no new row.
_STYLES = {
    "Dropped majority": ("x", "#CCCCCC", 2.6, 0.5),
    "Majority": ("o", "#8C8C8C", 2.2, 0),
    "New or moved majority": ("s", GREEN, 2.4, 0),
    "New minority": ("+", VERMILION, 3.4, 0.6),
    "Copied minority": ("o", VERMILION, 3.6, 0),
    "Dropped minority": ("x", INK, 3.4, 0.8),
    "Minority": ("o", BLUE, 3.8, 0.8),
}
_VECTOR_POINTS = 5000  # more are drawn as an image, or a PDF would take minutes to open


def plot_placement(
    X: Any, y: Any, samplers: Any = "smote", *, positive: Any = None, seed: int = 0, columns: int = 3
) -> Plot:
    """A panel for each sampler, with the rows that it adds, copies and drops.

    `samplers` are names, "none", objects with `fit_resample`, or a list or dictionary of them; each gets its
    `random_state` from `seed`. They work on all columns of `X`. If those are more than two, the plot shows the
    first two principal components of the standardised columns. `columns` is the number of panels in a row.
    """
    table = as_table(X, y, positive=positive)
    named = named_samplers(samplers)
    project, axis_names = _projection(table)
    seed, columns = whole_number("seed", seed, 0), whole_number("columns", columns, 1)
    figure, panels = canvas.panels(
        list(named), (2.3, 2.3) if len(named) > 1 else (4.2, 3.8), columns=columns, grid=None
    )
    sets, shown = whole_tables(table, Parts.runs([len(table.y)])), set()
    for axes, sampler in zip(panels, named.values(), strict=True):
        sampled = (sets.X, sets.y) if sampler is None else _sample(sampler, sets, seed)
        kinds = _kinds(sets.X, sets.y, *sampled)
        for kind in _STYLES:
            if len(points := project(kinds[kind])):
                axes.plot(*points.T, rasterized=len(points) > _VECTOR_POINTS, **_style(kind))
                shown.add(kind)
    canvas.name_axes(figure, panels, *axis_names)
    entries = [(Line2D([], [], **_style(kind, 5.5)), kind) for kind in _STYLES if kind in shown]
    canvas.legend(figure, entries, columns=4 if min(columns, len(named)) > 2 else 3)
    return figure


def _sample(sampler: object, sets: Sets, seed: int) -> tuple[Floats, Labels]:
    if not isinstance(sampler, Sampler):
        raise InputError("A transformer adds and drops no rows. Give names, or objects with fit_resample.")
    samples = sampler.sample_parts(sets, Draws.single(seed))
    for _, note in samples.notes:
        warnings.warn(note, StudyWarning, stacklevel=3)
    rows = samples.parts.rows
    return samples.extend(sets.X)[rows], np.concatenate([sets.y, samples.new_y])[rows]


def _kinds(X: Floats, y: Labels, sampled_X: Floats, sampled_y: Labels) -> dict[str, Floats]:
    """Rows are matched by value, since not every sampler says where its rows come from."""
    both = np.column_stack([np.concatenate([X, sampled_X]), np.concatenate([y, sampled_y])])
    rows, which = np.unique(both, axis=0, return_inverse=True)
    before, after = (np.bincount(part, minlength=len(rows)) for part in np.split(which.ravel(), [len(X)]))
    rare, kept = rows[:, -1] == 1, (before > 0) & (after > 0)
    masks = {
        "Dropped majority": ~rare & (after == 0),
        "Majority": ~rare & kept,
        "New or moved majority": ~rare & (before == 0),
        "New minority": rare & (before == 0),
        "Dropped minority": rare & (after == 0),
        "Minority": rare & kept,
        "Copied minority": rare & kept & (after > before),
    }
    return {kind: rows[mask, :-1] for kind, mask in masks.items()}


def _projection(table: Table) -> tuple[Callable[[Floats], Floats], list[str]]:
    X, columns = table.X, table.columns
    if (unfit := (columns.n_levels > 0) | ~np.isfinite(X).all(axis=0)).any():
        raise InputError(
            f"A row's place needs numbers, but column {columns.name(int(unfit.argmax()))!r} has text, or missing "
            "or infinite values. Code, fill or drop them."
        )
    if X.shape[1] < 2:
        raise InputError("A plot in two dimensions needs at least two columns in X.")
    if X.shape[1] == 2:
        return np.asarray, [columns.name(j) for j in (0, 1)]
    mean, sd = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    _, spreads, directions = np.linalg.svd((X - mean) / sd, full_matrices=False)
    shares = spreads**2 / (spreads @ spreads or 1)
    names = [f"Principal component {j + 1} ({shares[j]:.0%} of the variance)" for j in (0, 1)]
    return lambda rows: (rows - mean) / sd @ directions[:2].T, names


def _style(kind: str, size: float | None = None) -> dict[str, Any]:
    marker, colour, usual, edge = _STYLES[kind]
    shape = {"marker": marker, "markersize": size or usual, "fillstyle": "none" if edge else "full"}
    return {"linestyle": "", "color": colour, "markeredgewidth": edge, "label": kind, **shape}
