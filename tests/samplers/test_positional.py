import numpy as np
import pytest
from imblearn.under_sampling import NearMiss
from scipy.spatial.distance import cdist

from simstudy import samplers
from simstudy.core.errors import StudyWarning

Y = (np.arange(300) % 10 == 0).astype(int)
X = np.random.default_rng(0).standard_normal((300, 4))


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("k", [1, 3])
def test_nearmiss_keeps_the_rows_that_imbalanced_learn_keeps(version, k):
    peer = NearMiss(version=version, n_neighbors=k)
    peer.fit_resample(X, Y)
    kept = samplers.NearMiss(version=version, k=k).fit(X, Y).sample_indices_
    assert kept.tolist() == sorted(peer.sample_indices_)


def test_most_distant_keeps_the_rows_farthest_from_their_three_nearest():
    remoteness = np.where(Y, np.inf, np.sort(cdist(X, X[Y == 1]))[:, :3].mean(axis=1))
    assert samplers.MostDistant().fit(X, Y).sample_indices_.tolist() == sorted(remoteness.argsort()[-60:])


def test_cluster_under_draws_from_the_largest_cluster():
    site = np.searchsorted([60, 220], np.arange(300))
    for seed in range(5):
        kept = samplers.ClusterUndersample(random_state=seed).fit(X + 100 * site[:, None], Y).sample_indices_
        assert site[kept[Y[kept] == 0]].tolist() == [1] * 30


def test_a_shortfall_is_told():
    with pytest.warns(StudyWarning, match="fewer majority rows"):
        _, labels = samplers.ClusterUndersample(random_state=1).fit_resample(X, np.arange(300) < 140)
    assert (~labels).sum() < labels.sum() == 140
    with pytest.warns(StudyWarning, match="k was lowered from 3 to 2"):
        samplers.NearMiss().fit(X, np.arange(300) < 2)
