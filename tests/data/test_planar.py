import numpy as np
import pytest
from scipy import stats

from simstudy import InputError, cv_bias
from simstudy.data import DS1, DS2, DS3, DS4, Planar


@pytest.mark.parametrize(
    ("source", "n_min", "clusters", "sd"), [(DS1, 100, 5, 0.03), (DS2, 100, 2, 0.12), (DS4, 50, 3, 0.05)]
)
def test_clusters_are_gaussian_on_a_circle(source, n_min, clusters, sd):
    X, y, fresh_X, fresh_y = source().draw_with_truth(np.random.default_rng(0), 30_000)
    assert (X.shape, y.sum(), fresh_y.sum()) == ((1000, 2), n_min, 30 * n_min)
    assert np.array_equal(X, source().draw(np.random.default_rng(0))[0])
    points = fresh_X[fresh_y == 1] @ [1, 1j]
    offsets = points - (0.5 + 0.5j + 0.3 * np.exp(2j * np.pi * np.arange(len(points)) / clusters))
    assert stats.kstest(np.abs(offsets), stats.rayleigh(scale=sd).cdf).pvalue > 0.001
    assert stats.kstest(fresh_X[fresh_y == 0].ravel(), "uniform").pvalue > 0.001


def test_ds3_is_uniform_on_the_middle_square():
    X, y = DS3(n=40_000).draw(np.random.default_rng(0))
    assert y.sum() == 2000
    assert stats.kstest(X[y == 1].ravel(), stats.uniform(0.35, 0.3).cdf).pvalue > 0.001


def test_they_are_sources_with_a_truth():
    summary = cv_bias([DS1(n=300), DS3(n=300)], "none", model="knn", reps=3, seed=1).summary()
    truth = summary.query("quantity == 'truth' and measure == 'auc'")
    assert truth["source"].tolist() == ["DS1", "DS3"]
    assert (truth["mean"] > 0.75).all()


@pytest.mark.parametrize("arguments", [{"sd": -1}, {"clusters": 101}, {"minority": 10}, {"n": 1.5}])
def test_bad_parameters_are_named(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        Planar(**arguments)
