"""The 11-arm null study, per replication: the paper's grid, and shapes off it."""

from functools import partial
from itertools import product

import null_peer
import numpy as np
from harness import Case, r_has, r_job

import simstudy
from simstudy.data import NullGaussian

QUICK = [(100, 10, 2), (100, 10, 5), (1000, 10, 5)]
NORMAL = [*QUICK, (100, 100, 2), (1000, 100, 5), (10_000, 10, 5)]
PAPER = list(product((100, 500, 1000, 10_000), (10, 100), (2, 5, 10)))


def cases(rng, size):
    simstudy.cv_bias(NullGaussian(), reps=2)
    null_peer.replicate(rng, 100, 10, 0.1, 2)
    for n, p, folds in (QUICK, NORMAL, PAPER)[size]:
        yield study(rng, "null study", n, p, 0.1, folds, size)
    for _ in range((1, 4, 8)[size]):
        n, p = (round(np.exp(rng.uniform(np.log(low), np.log(high)))) for low, high in ((200, 4000), (3, 60)))
        yield study(
            rng, "null study, off the grid", n, p, round(rng.uniform(0.05, 0.3), 2), rng.integers(3, 9), size
        )


def study(rng, feature, n, p, minority, folds, size):
    # Up to the paper's 1,000 replications, in about two seconds.
    reps = int(np.clip((2e6, 1.5e7, 1.5e7)[size] / (n * (p + 10) * (folds - 1)), 4, 1000))
    source, seed = NullGaussian(n, p, minority), int(rng.integers(2**31))
    peers = {"scikit-learn": partial(null_peer.replicate, rng, n, p, minority, folds)}
    if size and n * p * folds <= 500_000 and r_has("rpart", "DMwR"):  # beyond that R takes minutes
        peers["R"] = r_job("null_peer.R", n, p, minority, folds, 0.3)
    ours = partial(simstudy.cv_bias, source, cv=int(folds), truth=0, reps=reps, seed=seed)
    return Case(feature, "function", f"{n:,} x {p}, {minority:.0%}, {folds} folds", ours, peers, reps)
