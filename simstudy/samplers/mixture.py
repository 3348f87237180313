"""Gaussian mixtures with full covariances, by EM. On small sets scikit-learn's is several times slower."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats, Integers
from simstudy.samplers.clustering import k_means

RIDGE = 1e-3
_MOST_STEPS = 100
_TOLERANCE = 1e-3  # the gain in mean log-density that ends the fit


class Mixture(NamedTuple):
    means: Floats  # [component, column]
    whiteners: Floats  # [component, column, column]: the inverse of the covariance's Cholesky factor
    log_heights: Floats  # the log of each component's weight times its density at its mean

    def log_density(self, X: Floats) -> Floats:
        return self.memberships(X.T)[1]

    def memberships(self, columns: Floats) -> tuple[Floats, Floats]:
        """For X transposed: each component's probability as [component, row], and the rows' log-densities."""
        white = self.whiteners @ (columns - self.means[:, :, None])
        logs = self.log_heights[:, None] - 0.5 * np.einsum("cji,cji->ci", white, white)
        top = logs.max(axis=0)
        densities = np.exp(logs - top)
        total = densities.sum(axis=0)
        return densities / total, top + np.log(total)

    def bic(self, X: Floats) -> float:
        return _penalty(len(self.means), *X.shape) - 2 * float(self.log_density(X).sum())


def _penalty(count: int, n: int, p: int) -> float:
    return float((count * (1 + p + p * (p + 1) / 2) - 1) * np.log(n))


def best_mixture(X: Floats, most: int, rng: np.random.Generator) -> Mixture:
    """Of the mixtures with up to `most` components, each started by k-means, the one of lowest BIC."""
    first, *others = (k_means(X, count, rng).labels for count in range(1, most + 1))
    best = fit_mixture(X, first)
    least = best.bic(X)
    for labels in others:
        # The ridge caps every density. On wide tables, not even that makes up for another component.
        if _penalty(labels.max() + 1, *X.shape) + X.size * np.log(2 * np.pi * RIDGE) <= least:
            mixture = fit_mixture(X, labels)
            if (bic := mixture.bic(X)) < least:
                best, least = mixture, bic
    return best


def fit_mixture(X: Floats, labels: Integers) -> Mixture:
    """Start with a component for each label."""
    columns = np.ascontiguousarray(X.T)
    mixture = _estimate(columns, (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float64))
    fit = -np.inf
    for _ in range(_MOST_STEPS if labels.any() else 0):
        memberships, logs = mixture.memberships(columns)
        mixture, before, fit = _estimate(columns, memberships), fit, logs.mean()
        if abs(fit - before) < _TOLERANCE:
            break
    return mixture


def _estimate(columns: Floats, memberships: Floats) -> Mixture:
    p, n = columns.shape
    sizes = memberships.sum(axis=1) + 1e-14  # a component may lose all its rows
    weights = memberships / sizes[:, None]
    means = weights @ columns.T
    centred = columns - means[:, :, None]
    factors = np.linalg.cholesky((centred * weights[:, None]) @ centred.mT + RIDGE * np.eye(p))
    log_volumes = np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1) + p / 2 * np.log(2 * np.pi)
    return Mixture(means, np.linalg.inv(factors), np.log(sizes / n) - log_volumes)
