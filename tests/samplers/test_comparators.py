"""DBSMOTE, MAHAKIL, KMeans-SMOTE, MC-SMOTE and the thinning of the minority."""

import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN

from simstudy import InputError, StudyWarning
from simstudy.samplers import DBSMOTE, MAHAKIL, MCSMOTE, KMeansSMOTE, ThinMinority


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def sample(sampler, minority, majority):
    """The new rows and their parents."""
    X, y = np.vstack([minority, majority]), np.repeat([1, 0], [len(minority), len(majority)])
    new = sampler.fit_resample(X, y)[0][len(X) :]
    return new, sampler.lineage_[["parent_a", "parent_b"]][len(X) :].to_numpy(int)


def test_dbsmote_draws_edges_of_shortest_paths(rng):
    minority = np.vstack([rng.normal(0.3, 0.04, (25, 2)), rng.normal(0.7, 0.04, (15, 2)), [[0.1, 0.9]]])
    new, parents = sample(DBSMOTE(eps=0.05, random_state=0), minority, np.tile([[0, 0], [1, 1]], (10_000, 1)))
    clustering, distances = DBSCAN(0.05, min_samples=3).fit(minority), cdist(minority, minority)
    labels, core = clustering.labels_, np.isin(np.arange(41), clustering.core_sample_indices_)
    graph = distances * ((distances <= 0.05) & (core | core[:, None]) & (labels == labels[:, None]))
    chances = np.zeros((41, 41))
    for label in range(labels.max() + 1):
        rows = np.flatnonzero(labels == label)
        middle = rows[cdist(minority[rows], [minority[rows].mean(axis=0)]).argmin()]
        following = dijkstra(graph, indices=middle, return_predecessors=True)[1]
        for row in rows[rows != middle]:
            path = [row]
            while path[-1] != middle:
                path.append(following[path[-1]])
            chances[path[:-1], path[1:]] += 1 / (len(path) - 1)
    expected, counts = chances / chances.sum() * len(new), np.zeros((41, 41))
    np.add.at(counts, tuple(parents.T), 1)
    assert (np.abs(counts - expected) <= 4.5 * np.sqrt(expected)).all()
    fractions = (new - minority[parents[:, 0]]) / (minority[parents[:, 1]] - minority[parents[:, 0]])
    assert ((fractions >= 0) & (fractions <= 1)).all()
    assert abs(np.corrcoef(fractions.T)[0, 1]) < 4 / len(new) ** 0.5


def test_dbsmote_takes_edges_of_no_length():
    new, _ = sample(DBSMOTE(eps=0.01, random_state=0), [[2], [2], [2], [7]], np.arange(20)[:, None])
    assert new.ravel().tolist() == [2] * 16


def test_dbsmote_without_a_cluster_says_so(rng):
    with pytest.warns(StudyWarning, match="DBSMOTE fell back to SMOTE"):
        sample(DBSMOTE(eps=1e-6), rng.random((8, 2)), rng.random((20, 2)))


def test_mahakil_halves_a_pair_again_and_again():
    new, _ = sample(MAHAKIL(), [[0], [1]], np.full((9, 1), 5))
    assert (8 * new).ravel().tolist() == [4, 2, 6, 1, 3, 5, 7]


def test_mahakil_pairs_by_mahalanobis_rank(rng):
    minority = rng.normal(size=(11, 3)) @ rng.normal(size=(3, 3)) * [1e-6, 1, 1e6]
    order = np.argsort(
        -cdist(minority, [minority.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(np.cov(minority.T)))[:, 0]
    )
    new, parents = sample(MAHAKIL(), minority, rng.normal(size=(11 + 5 + 10 + 7, 3)))
    assert parents[:5].tolist() == np.column_stack([order[:5], order[6:]]).tolist()
    assert new[:5] == pytest.approx(minority[parents[:5]].mean(axis=1))
    assert sorted(np.unique(parents[15:, 0], return_counts=True)[1]) == [1, 1, 1, 2, 2]


def test_mahakil_keeps_row_order_when_all_distances_are_equal(rng):
    _, parents = sample(MAHAKIL(), rng.normal(size=(6, 20)), rng.normal(size=(9, 20)))
    assert parents.tolist() == [[0, 3], [1, 4], [2, 5]]


def test_kmeans_smote_with_one_cluster_is_smote(rng):
    minority = rng.normal(size=(12, 2))
    sampler = KMeansSMOTE(clusters=1, threshold=np.inf, random_state=0)
    _, parents = sample(sampler, minority, rng.normal(size=(3000, 2)))
    neighbours = cdist(minority, minority).argsort(axis=1)[:, 1:6]
    assert set(map(tuple, parents)) == {(i, j) for i in range(12) for j in neighbours[i]}


def test_kmeans_smote_shares_by_sparsity_and_skips_the_majoritys_clusters(rng):
    blobs = [rng.normal(0, 1, (10, 2)), rng.normal(1000, 2, (15, 2)), rng.normal(-1000, 1, (8, 2))]
    _, parents = sample(
        KMeansSMOTE(clusters=3, random_state=0), np.vstack(blobs), rng.normal(-1000, 1, (533, 2))
    )
    sparsity = np.array([pdist(blob).mean() ** 2 / len(blob) for blob in blobs[:2]])
    counts = np.histogram(parents[:, 0], [0, 10, 25, 33])[0]
    assert counts.tolist() == [*np.rint(500 * sparsity / sparsity.sum()), 0]


def test_kmeans_smote_where_the_minority_leads_nowhere(rng):
    minority = np.vstack([rng.normal(0, 1, (10, 2)), rng.normal(1000, 1, (2, 2))])
    majority = np.vstack([rng.normal(0, 1, (30, 2)), rng.normal(1000, 1, (200, 2))])
    with pytest.warns(StudyWarning, match="no cluster that the minority leads"):
        assert sample(KMeansSMOTE(clusters=2, random_state=0), minority, majority)[1].max() == 9
    with pytest.warns(StudyWarning, match="KMeansSMOTE fell back to SMOTE"):
        assert sample(KMeansSMOTE(clusters=2, threshold=1, random_state=0), minority, majority)[1].max() == 11


def test_mc_smote_joins_each_cluster_to_the_nearest(rng):
    minority = (np.repeat([0, 100, 300], 3) + rng.normal(0, 0.1, 9))[:, None]
    _, parents = sample(MCSMOTE(random_state=0), minority, rng.normal(size=(500, 1)))
    assert set(map(tuple, parents // 3)) == {(0, 1), (1, 0), (2, 1)}
    assert set(parents[:, 0]) == set(range(9))


@pytest.mark.parametrize(("keep", "expected"), [(0.05, 11), (10, 10), (1, 1), (0.0001, 1)])
def test_thinning_keeps_the_majority_and_so_many_minority_rows(keep, expected):
    X, y = ThinMinority(keep, random_state=0).fit_resample(np.arange(260)[:, None], np.arange(260) < 60)
    assert sorted(X[~y, 0]) == list(range(60, 260))
    assert len(set(X[y, 0])) == y.sum() == expected


def test_thinning_says_when_there_are_too_few():
    with pytest.warns(StudyWarning, match="kept every minority row"):
        assert ThinMinority(10).fit_resample(np.arange(30)[:, None], np.arange(30) < 4)[1].sum() == 4


@pytest.mark.parametrize(
    "sampler",
    [
        ThinMinority(0.7),
        ThinMinority("5%"),
        MCSMOTE(clusters=1),
        DBSMOTE(eps="wide"),
        KMeansSMOTE(threshold=0),
    ],
)
def test_bad_parameters_are_refused(sampler):
    with pytest.raises(InputError, match="must be"):
        sampler.fit_resample(np.arange(30)[:, None], np.arange(30) < 8)
