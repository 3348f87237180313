"""DADO, DIWO, NBDOS and CDO."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score

from simstudy import InputError, StudyWarning, cv_bias
from simstudy.data import DS1, NullGaussian
from simstudy.models import KNN
from simstudy.samplers import CDO, DADO, DIWO, MCSMOTE, SMOTE, ThinMinority, get, solow_polasky
from simstudy.splitters import SCV


def table(minority, majority):
    return np.vstack([minority, majority]), np.repeat([1, 0], [len(minority), len(majority)])


def new_rows(sampler, X, y):
    return sampler.fit_resample(X, y)[0][len(X) :]


def scaled(points, X):
    return 1 + (points - X.min(axis=0)) / np.ptp(X, axis=0)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def two_blobs(rng):
    blobs = rng.normal(0, 0.3, (60, 2)) + np.repeat([[0, 0], [10, 0]], [40, 20], axis=0)
    return table(blobs, rng.uniform([-1, 2], [11, 6], (360, 2)))


@pytest.mark.parametrize("name", ["dbcdo", "nbcdo"])
def test_cdo_leaves_the_gap_empty_and_mc_smote_fills_it(name, two_blobs):
    def in_gap(sampler):
        x = new_rows(sampler, *two_blobs)[:, 0]
        return np.mean((x > 2) & (x < 8))

    assert [in_gap(get(name, random_state=seed)) for seed in range(5)] == [0] * 5
    assert in_gap(MCSMOTE(clusters=2, random_state=0)) == pytest.approx(0.6, abs=4 * (0.24 / 300) ** 0.5)


def test_a_cluster_gets_rows_in_proportion_to_its_size(two_blobs):
    assert np.count_nonzero(new_rows(get("nbcdo", random_state=0), *two_blobs)[:, 0] < 5) == 200


@pytest.mark.parametrize("name", ["dbcdo", "nbcdo"])
def test_new_rows_are_more_diverse_than_smotes(name, rng):
    gains = []
    for seed in range(8):
        X, y = DS1(n=400).draw(rng)
        ours, smote = (
            new_rows(sampler, X, y) for sampler in (get(name, random_state=seed), SMOTE(random_state=seed))
        )
        gains.append(solow_polasky(scaled(ours, X)) - solow_polasky(scaled(smote, X)))
    assert np.mean(gains) > 3 * np.std(gains, ddof=1) / 8**0.5


@pytest.mark.parametrize("p", [2, 10, 30])
def test_dado_is_as_central_as_the_rows_and_as_wide(p, rng):
    X, y = table(rng.normal(size=(40, p)), rng.normal(0, 3, (140, p)))
    new, minority = scaled(new_rows(DADO(random_state=0), X, y), X), scaled(X[:40], X)
    assert cdist(new, minority).mean(axis=1).max() <= cdist(minority, minority).mean(axis=1).max() + 1e-12
    assert 0.5 < new.std(axis=0).mean() / minority.std(axis=0).mean() < 2


@pytest.mark.parametrize("p", [1, 3, 15])
def test_diwo_stays_nearest_to_its_parent(p, rng):
    X, y = table(rng.normal(size=(10, p)), rng.normal(size=(110, p)))
    sampler = DIWO(random_state=0)
    distances = cdist(scaled(new_rows(sampler, X, y), X), scaled(X[:10], X), "canberra")
    parents = sampler.lineage_[len(X) :]
    assert distances.argmin(axis=1).tolist() == parents["parent_a"].tolist() == parents["parent_b"].tolist()
    assert distances.min() > 0
    assert np.bincount(parents["parent_a"].to_numpy(int)).tolist() == [10] * 10


def test_cdo_is_diwo_without_clusters_and_dado_with_one(rng):
    X, y = NullGaussian(80, 3, 0.2).draw(rng)
    with pytest.warns(StudyWarning, match="no cluster"):
        unclustered = new_rows(CDO(eps=1e-6, random_state=1), X, y)
    assert np.array_equal(unclustered, new_rows(DIWO(random_state=1), X, y))
    assert np.array_equal(new_rows(CDO(eps=9, random_state=1), X, y), new_rows(DADO(random_state=1), X, y))


def test_units_do_not_matter(two_blobs):
    X, y = two_blobs
    plain, other = (new_rows(CDO(random_state=0), rows, y) for rows in (X, X * [1024, 0.125]))
    assert np.array_equal(plain * [1024, 0.125], other)


def test_a_column_that_is_constant_in_a_cluster_stays_so(two_blobs):
    X, y = two_blobs
    X = np.column_stack([X, np.where(y == 0, 0.9, np.where(X[:, 0] < 5, 0.1, 0.7))])
    new = new_rows(get("nbcdo", random_state=0), X, y)
    assert np.array_equal(new[:, 2], np.where(new[:, 0] < 5, 0.1, 0.7))


def test_a_cluster_of_equal_rows_counts_as_isolated(rng):
    X, y = table(np.vstack([np.zeros((6, 2)), rng.normal(9, 0.1, (6, 2))]), rng.normal(4, 1, (40, 2)))
    assert CDO(eps=0.2).clusters(X, y).tolist() == [-1] * 6 + [0] * 6


def test_the_automatic_radius_survives_many_duplicates(rng):
    X, y = table(np.vstack([np.zeros((20, 2)), rng.normal(9, 0.1, (10, 2))]), rng.normal(4, 1, (60, 2)))
    assert CDO().clusters(X, y).max() == 0


def test_a_search_that_falls_short_says_so(rng):
    with pytest.warns(StudyWarning, match="ended above its floor"):
        DIWO(cycles=1, generations=1, random_state=0).fit_resample(*NullGaussian(40, 40, 0.2).draw(rng))


def test_nbdos_finds_blobs_and_traps_the_rest(rng):
    blobs = rng.normal(0, 0.1, (24, 2)) + np.repeat([[0, 0], [20, 20], [0, 20]], [10, 10, 4], axis=0)
    X, y = table(np.vstack([blobs, [[10, 10]]]), rng.normal(10, 1.5, (100, 2)))
    assert get("nbcdo").clusters(X, y).tolist() == [0] * 10 + [1] * 10 + [-1] * 5


def plain_nbdos(X, y, k, share, min_size):
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    near = {i: [j for j in distances[i].argsort()[:k] if y[j]] for i in np.flatnonzero(y)}
    cores, labels = [i for i in near if len(near[i]) >= share * k], {}
    for first in cores:
        queue = [first]
        for row in queue:
            if row not in labels:
                labels[row] = first
                queue += [*near[row], *(core for core in cores if row in near[core])] if row in cores else []
    found = list(labels.values())
    large = sorted(first for first in set(found) if found.count(first) >= min_size)
    return [large.index(labels[i]) if labels.get(i) in large else -1 for i in near]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 2**32), st.integers(2, 8), st.sampled_from([0.25, 0.5, 0.75]), st.integers(2, 6))
def test_nbdos_equals_a_plain_version(seed, k, share, min_size):
    rng = np.random.default_rng(seed)
    X, y = rng.random((90, 2)), rng.permutation(np.arange(90) < 38).astype(int)
    found = CDO(clustering="nbdos", k=k, core_share=share, min_size=min_size).clusters(X, y)
    assert found.tolist() == plain_nbdos(scaled(X, X), y, k, share, min_size)


def test_the_leak_is_missing_where_rows_have_no_parents():
    results = cv_bias(
        NullGaussian(60, 3, 0.25), ["dado", "dbcdo", "diwo"], model="knn", cv=2, truth=0, reps=3, seed=1
    )
    leak = (
        results.table.query("measure == 'leak'")
        .groupby(["sampler", "order"], observed=True)["estimate"]
        .max()
    )
    assert leak[["dado", "dbcdo"]].isna().all()
    assert leak["diwo", "correct"] == 0
    assert leak["diwo", "incorrect"] > 0.5


def test_thinning_and_cdo_in_a_pipeline(two_blobs):
    pipeline = make_pipeline(ThinMinority(20, random_state=0), CDO(run_size=50, random_state=0), KNN())
    assert cross_val_score(pipeline, *two_blobs, cv=SCV(3, random_state=0), scoring="roc_auc").min() > 0.99


def test_a_table_that_would_take_hours_is_refused():
    with pytest.raises(InputError, match="would take hours"):
        CDO().fit_resample(np.zeros((1_000_000, 3)), np.arange(1_000_000) < 400_000)
