import numpy as np
import pytest

from simstudy import InputError, cv_bias
from simstudy.data import ClusteredGaussian, overlap


@pytest.mark.parametrize(("imbalance", "n_min"), [(8, 67), (16, 36), (9, 60), (1, 300)])
def test_class_counts_are_exact(imbalance, n_min):
    X, y = ClusteredGaussian(600, 8, imbalance, 3, 4).draw(np.random.default_rng(0))
    assert X.shape == (600, 8) and y.sum() == n_min and not y[:n_min].all()


def test_fresh_rows_come_from_the_tables_own_clusters():
    source, centres = ClusteredGaussian(40_000, 3, 3), set()
    for seed in range(4):
        X, y, fresh, fresh_y = source.draw_with_truth(np.random.default_rng(seed), 40_000)
        np.testing.assert_array_equal(X, source.draw(np.random.default_rng(seed))[0])
        assert fresh_y.mean() == 0.25 and not np.isin(fresh[:, 0], X[:, 0]).any()
        for label in (0, 1):
            old, new = X[y == label], fresh[fresh_y == label]
            error = old.std(axis=0) / np.sqrt(len(old))
            assert (np.abs(np.abs(old.mean(axis=0)) - 0.7) < 4 * error).all()
            assert (np.abs(old.mean(axis=0) - new.mean(axis=0)) < 4 * np.sqrt(2) * error).all()
            np.testing.assert_allclose(np.cov(old.T), np.cov(new.T), atol=0.15)
        centres.add(tuple(np.sign(X[y == 1].mean(axis=0))))
    assert len(centres) > 1


def test_clusters_never_share_a_vertex():
    for seed in range(20):
        X, y = ClusteredGaussian(1000, 1, 1).draw(np.random.default_rng(seed))
        assert X[y == 0].mean() * X[y == 1].mean() < 0
    assert ClusteredGaussian(50, 100).draw(np.random.default_rng(0))[0].shape == (50, 100)


def test_overlap_over_the_papers_grid_is_that_of_the_authors_sets():
    rng, clusters = np.random.default_rng(0), range(1, 5)
    grid = [
        ClusteredGaussian(600, p, ratio, a, b)
        for p in (4, 8)
        for ratio in (8, 16)
        for a in clusters
        for b in clusters
    ]
    values = np.array([[overlap(*source.draw(rng)).AUG_R for source in grid] for _ in range(5)])
    # Their 320 sets, which average 0.613, are as noisy as these.
    assert abs(values.mean() - 0.613) < 3 * np.sqrt(2 * values.var(axis=0, ddof=1).mean() / values.size)


def test_stratified_folds_estimate_the_truth():
    results = cv_bias(
        ClusteredGaussian(200, 4, 4), "none", model="knn", measures=["auc"], truth=400, reps=200, seed=1
    )
    summary = results.summary().set_index("quantity")
    assert summary.loc["truth", "mean"] > 0.8
    assert abs(summary.loc["bias_correct", "mean"]) < 3 * summary.loc["bias_correct", "mcse"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"imbalance": 0.1}, "at least 1"),
        ({"p": 2, "minority_clusters": 4}, "5 clusters need a vertex each"),
        ({"n": 18, "minority_clusters": 3}, "leave a cluster empty"),
        ({"p": 100_000}, "The limit is"),
        ({"majority_clusters": 0}, "majority_clusters"),
    ],
)
def test_bad_settings(arguments, message):
    with pytest.raises(InputError, match=message):
        ClusteredGaussian(**arguments)
