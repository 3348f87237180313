"""The Solow-Polasky measure and thinning by it, beside plain NumPy. The samplers are in their own group."""

from functools import partial

import numpy as np
from harness import Case, about
from scipy.spatial.distance import cdist

from simstudy import samplers


def cases(rng, size):
    for n, p in [(40, 10), (200, 10), (100, 1000), (700, 10), (2000, 10)][: (2, 4, 5)[size]]:
        n, p = about(rng, n), about(rng, p)
        X = rng.random((n, p)) * (10 / p) ** 0.5
        for ours, peer, arguments in (
            (samplers.solow_polasky, plain_diversity, [X]),
            (samplers.diversity_losses, plain_losses, [X]),
            (samplers.thin_by_diversity, plain_thinning, [X, n // 2]),
        ):
            peers = {"plain NumPy": partial(peer, *arguments)}
            yield Case(ours.__name__, "function", f"{n:,} x {p:,}", partial(ours, *arguments), peers)


def plain_diversity(X):
    return np.linalg.solve(np.exp(-cdist(X, X)), np.ones(len(X))).sum()


def plain_losses(X):
    inverse = np.linalg.inv(np.exp(-cdist(X, X)))
    return inverse.sum(axis=1) ** 2 / inverse.diagonal()


def plain_thinning(X, keep):
    """The same removal update in NumPy."""
    inverse = np.linalg.inv(np.exp(-cdist(X, X)))
    while len(inverse) > keep:
        worst = np.argmin(inverse.sum(axis=1) ** 2 / inverse.diagonal())
        inverse -= np.outer(inverse[worst], inverse[worst] / inverse[worst, worst])
        inverse = np.delete(np.delete(inverse, worst, 0), worst, 1)
    return inverse.sum()
