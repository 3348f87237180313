"""The 11-arm null study, per replication: the paper's grid, and shapes off it."""

from functools import partial
from itertools import product

import numpy as np
from harness import Case, Scaled, r_has, r_job
from peers import null_study

import simstudy
from simstudy.data import NullGaussian

QUICK = [(100, 10, 2), (100, 10, 5), (1000, 10, 5)]
NORMAL = [*QUICK, (100, 100, 2), (1000, 100, 5), (10_000, 10, 5)]
PAPER = list(product((100, 500, 1000, 10_000), (10, 100), (2, 5, 10)))


def cases(rng, size):
    for n, p, folds in (QUICK, NORMAL, PAPER)[size]:
        yield study(rng, "null study", n, p, 0.1, folds, size)
    ranges = ((200, 400), (3, 20)) if size == 0 else ((200, 4000), (3, 60))
    for _ in range((1, 4, 8)[size]):
        n, p = (round(np.exp(rng.uniform(np.log(low), np.log(high)))) for low, high in ranges)
        minority, folds = round(rng.uniform(0.05, 0.3), 2), int(rng.integers(3, 9))
        yield study(rng, "null study, off the grid", n, p, minority, folds, size)


def study(rng, feature, n, p, minority, folds, size):
    # Up to the paper's 1,000 replications, in a second or two.
    reps = int(np.clip((5e5, 8e6, 1.5e7)[size] / (n * (p + 10) * (folds - 1)), 4, 1000))
    source, seed = NullGaussian(n, p, minority), int(rng.integers(2**31))
    peers = {"scikit-learn": partial(null_study.replicate, rng, n, p, minority, folds)}
    # R is the slower peer, and takes minutes on the larger shapes.
    if n * p * folds <= (0, 50_000, 500_000)[size] and r_has("rpart", "DMwR"):
        peers["R"] = r_job("null_study.R", n, p, minority, folds, 0.3)
    ours = partial(simstudy.cv_bias, source, cv=folds, truth=0, reps=reps, seed=seed)
    return Case(
        feature, "function", f"{n:,} x {p}, {minority:.0%}, {folds} folds", Scaled(ours, 1 / reps), peers
    )
