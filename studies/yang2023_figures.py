"""The two figures of Yang et al. (2023): the clusters that are found, and where the new rows go."""

import numpy as np
from matplotlib.figure import Figure

from simstudy import report
from simstudy.data import Planar

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]


def figures(samplers):
    """On two clusters with a 10 % minority, at the size of the study's training parts."""
    X, y = Planar(n=750, clusters=2, sd=0.05).draw(np.random.default_rng(2023))
    yield (
        "clusters",
        plot_clusters(X, y, {"DBSCAN, radius 0.05": samplers["dbcdo"], "NBDOS": samplers["nbcdo"]}),
    )
    yield "placement", report.plot_placement(X, y, samplers)


def plot_clusters(X, y, samplers):
    figure = Figure(figsize=(7.4, 3.6), layout="constrained")
    for axes, (name, sampler) in zip(figure.subplots(1, 2, sharey=True), samplers.items(), strict=True):
        clusters, minority = sampler.clusters(X, y), X[y == 1]
        axes.scatter(*X[y == 0].T, s=4, color="#AAAAAA", linewidths=0, label="Majority")
        for cluster in range(clusters.max() + 1):
            style = {"color": COLOURS[cluster % 6], "marker": "osD^vP"[cluster % 6], "linewidths": 0}
            axes.scatter(*minority[clusters == cluster].T, s=14, label=f"Cluster {cluster + 1}", **style)
        axes.scatter(
            *minority[clusters < 0].T, s=20, color="black", marker="x", linewidths=1, label="Isolated"
        )
        axes.set_title(
            f"{name}: {clusters.max() + 1} clusters, {np.sum(clusters < 0)} isolated", size=9, loc="left"
        )
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8.5)
    keys = {key.get_label(): key for axes in figure.axes for key in axes.collections}
    figure.legend(keys.values(), keys, loc="outside upper center", ncols=6, frameon=False, fontsize=9)
    return figure
