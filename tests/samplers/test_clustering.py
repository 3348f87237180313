"""Our clustering, mixtures and axes against scikit-learn's."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, OPTICS, KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from simstudy.samplers.clustering import core_distances, dbscan, k_means, reachabilities, settle
from simstudy.samplers.geometry import distance_blocks, nearest_others, principal_axis
from simstudy.samplers.mixture import RIDGE, best_mixture, fit_mixture

seeds = pytest.mark.parametrize("seed", range(4))


def clumps(seed, n=90, p=3, apart=2.0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((n, p)) + apart * np.eye(3, p)[np.arange(n) % 3]


@seeds
def test_lloyd_ends_where_scikit_learn_does(seed):
    X = clumps(seed)
    ours, theirs = settle(X, X[:5]), KMeans(5, init=X[:5], n_init=1).fit(X)
    assert np.array_equal(ours.labels, theirs.labels_) and np.allclose(ours.centres, theirs.cluster_centers_)


@seeds
def test_seeding_finds_far_clumps(seed):
    labels = k_means(clumps(seed, apart=1000), 3, np.random.default_rng(seed)).labels
    assert np.array_equal(labels, np.tile(labels[:3], 30)) and len(set(labels)) == 3


def test_no_cluster_is_empty():
    X = np.array([[0.0], [5], [0], [5]])
    for found in (k_means(X, 9, np.random.default_rng(0)), settle(X, np.array([[99.0], [1], [4]]))):
        assert len(found.centres) == 2 and np.array_equal(found.centres[found.labels], X)


@seeds
@pytest.mark.parametrize(("eps", "min_pts"), [(0.7, 3), (1, 5), (0.5, 1), (9, 91)])
def test_dbscan(seed, eps, min_pts):
    for X in (clumps(seed), clumps(seed).round()):
        assert np.array_equal(dbscan(X, eps, min_pts), DBSCAN(eps, min_samples=min_pts).fit(X).labels_)


@seeds
def test_optics(seed):
    X = clumps(seed, 45)
    theirs, cores = OPTICS(min_samples=5).fit(X), core_distances(X, 5)
    assert np.allclose(cores, theirs.core_distances_)
    assert np.allclose(reachabilities(X, cores), [cores[0], *theirs.reachability_[1:]])


@seeds
@pytest.mark.parametrize("count", [1, 3])
def test_em_from_the_same_start(seed, count):
    X = clumps(seed)
    labels = k_means(X, count, np.random.default_rng(seed)).labels
    members = [X[labels == label] for label in range(count)]
    theirs = GaussianMixture(
        count,
        reg_covar=RIDGE,
        weights_init=np.bincount(labels) / len(X),
        means_init=[rows.mean(axis=0) for rows in members],
        precisions_init=[np.linalg.inv(np.cov(rows.T, bias=True) + RIDGE * np.eye(3)) for rows in members],
    ).fit(X)
    ours = fit_mixture(X, labels)
    assert np.allclose(ours.log_density(X), theirs.score_samples(X)) and np.isclose(
        ours.bic(X), theirs.bic(X)
    )


@pytest.mark.parametrize(("apart", "components"), [(0, 1), (50, 3)])
def test_bic_counts_the_clumps(apart, components):
    assert len(best_mixture(clumps(0, 300, apart=apart), 4, np.random.default_rng(0)).means) == components


@pytest.mark.parametrize("p", [3, 40])
def test_principal_axis(p):
    X = clumps(0, 12, p)
    assert np.isclose(abs(principal_axis(X) @ PCA(1).fit(X).components_[0]), 1)
    assert principal_axis(np.full((3, p), 0.1)) is None


def test_a_row_is_not_its_own_neighbour_even_among_duplicates():
    X = np.array([[0.0], [0], [0], [0], [1]])
    assert nearest_others(X, np.array([0, 1, 3, 4]), 2).tolist() == [[1, 2], [0, 2], [0, 1], [0, 1]]


def test_blocks_cover_all_queries():
    X = clumps(0, 1500)
    blocks = list(distance_blocks(X, X))
    assert len(blocks) > 1 and np.array_equal(np.concatenate([block for _, block in blocks]), cdist(X, X))


@pytest.mark.parametrize("p", [2, 6, 15, 40])
def test_skipping_hopeless_mixtures_keeps_the_best(p):
    X = np.random.default_rng(p).normal(0, 0.03, (60, p)) + np.arange(60)[:, None] % 3 * np.arange(p) % 5
    rng = np.random.default_rng(0)
    least = min(fit_mixture(X, k_means(X, count, rng).labels).bic(X) for count in range(1, 5))
    assert best_mixture(X, 4, np.random.default_rng(0)).bic(X) == least
