"""How often a test row has a replica in training."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from simstudy.core.errors import InputError, whole_number
from simstudy.report.plots import canvas
from simstudy.report.plots.canvas import BLUE, INK, VERMILION, Z95, Plot
from simstudy.report.summaries import read_summary


def plot_leak(n: int = 100, folds: int = 2, *, observed: object = None) -> Plot:
    """The chance that a minority test row has a replica in training, when oversampling precedes the split.

    It shows the exact probability and Equation 1 of Blagus and Lusa (2015) by minority share. `observed` adds
    the `leak` of sampler "over" from results of `cv_bias` with this `n`, which you ran with these `folds`.
    """
    from simstudy.theory import replica_leak, replica_leak_eq1

    folds = whole_number("folds", folds, 2)
    n = whole_number("n", n, 2 * folds)
    sizes = np.unique(np.linspace(folds, n // 2, 100).round().astype(np.int64))
    figure, (axes,) = canvas.panels([f"Random oversampling of {n:,} rows, then {folds} folds"], (4.9, 3.0))
    entries: list[tuple[Any, str]] = []
    for formula, name, colour, dashes in (
        (replica_leak, "Exact", BLUE, "-"),
        (replica_leak_eq1, "Blagus and Lusa's Equation 1", VERMILION, canvas.DASHES[1]),
    ):
        chances = [formula(n, int(size), folds) for size in sizes]
        entries.append(
            (axes.plot(sizes / n, chances, color=colour, linestyle=dashes, linewidth=1.7)[0], name)
        )
    if observed is not None:
        rows = read_summary(observed).only("leak", "measure")
        rows = rows[(rows["sampler"] == "over") & (rows["quantity"] == "incorrect") & (rows["n"] == n)]
        if rows.empty:
            raise InputError(f'observed has no leak of sampler "over" at n = {n}. Run cv_bias with both.')
        points = axes.errorbar(
            rows["minority"], rows["mean"], Z95 * rows["mcse"], fmt="o", color=INK, markersize=4, elinewidth=1
        )
        entries.append((points, "Observed"))
    axes.set(xlim=(0, 0.51), ylim=(0, 1.03))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    canvas.name_axes(figure, [axes], "Minority share", "Chance of a replica in training")
    canvas.legend(figure, entries)
    return figure
