"""The modular family, against groups and weights worked out from a full distance matrix."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN

from simstudy import samplers
from simstudy.core.errors import InputError, StudyWarning
from simstudy.samplers.modular import GROUPINGS, PARTNERS, WEIGHTS

N_MIN = 40
Y = (np.arange(160) < N_MIN).astype(int)
X = np.random.default_rng(3).standard_normal((160, 2)) * [3, 1] + Y[:, None] * [0, 1.5]
DISTANCES = cdist(X[:N_MIN], X) + np.where(np.eye(N_MIN, 160), np.inf, 0)
WITHIN, SAFETY = DISTANCES[:, :N_MIN], DISTANCES[:, N_MIN:].min(axis=1)


def parents(proportion, **pieces):
    sampler = samplers.ModularSMOTE(proportion=proportion, random_state=1, **pieces).fit(X, Y)
    return sampler.lineage_[160:][["parent_a", "parent_b"]].to_numpy(int).T


def plain_groups(grouping):
    """Each row's group, -1 if it is unused, and whether it may be a base."""
    if found := re.fullmatch(r"dbscan(\d)q(\d+)", grouping):
        radius = np.percentile(np.sort(WITHIN)[:, int(found[1]) - 2], int(found[2]))
        groups = DBSCAN(radius + 1e-12, min_samples=int(found[1])).fit(X[:N_MIN]).labels_
        return groups, groups >= 0
    if found := re.fullmatch(r"(split|border)(\d)(any|half)", grouping):
        k = int(found[2])
        h = (DISTANCES.argsort()[:, :k] >= N_MIN).sum(axis=1)
        border = h >= (1 if found[3] == "any" else k / 2)
        if found[1] == "split":
            return np.where(h == k, -1, border), h < k
        return np.where(h == k, -1, 0), border & (h < k)
    return np.zeros(N_MIN), np.ones(N_MIN, bool)


def assert_drawn_by(weights, drawn):
    expected = len(drawn) * weights / weights.sum()
    assert (np.abs(np.bincount(drawn, minlength=len(weights)) - expected) <= 4.5 * np.sqrt(expected)).all()


def test_there_are_460_and_they_stay_out_of_the_short_list():
    names = samplers.modular_names()
    assert len({tuple(samplers.get(name).get_params().values()) for name in names}) == len(names) == 460
    assert not set(names) & set(samplers.names())
    assert (
        samplers.get(" Modular-Split5half-dense-any", proportion=2).get_params()["grouping"] == "split5half"
    )
    with pytest.raises(InputError, match="GROUPING-WEIGHTS-PARTNER"):
        samplers.get("modular-all-uniform")


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_no_segment_crosses_groups(grouping):
    groups, may_start = plain_groups(grouping)
    may_start &= (groups == groups[:, None]).sum(axis=1) > 1
    for partner in PARTNERS:
        bases, partners = parents(10, grouping=grouping, partner=partner)
        assert set(bases) == set(np.flatnonzero(may_start))
        assert np.array_equal(groups[bases], groups[partners]) and (bases != partners).all()


@pytest.mark.parametrize("weights", WEIGHTS)
def test_bases_follow_their_weights(weights):
    s = np.sort(WITHIN)[:, :5].mean(axis=1)
    expected = {"uniform": np.ones(N_MIN), "sparse": s, "dense": 1 / s, "safe": SAFETY, "exposed": 1 / SAFETY}
    assert_drawn_by(expected[weights], parents(300, weights=weights)[0])


@pytest.mark.parametrize("partner", PARTNERS)
def test_partners_follow_their_rule(partner):
    near = WITHIN.argsort().argsort() < 5
    odds = {"near": near, "nearer": near / WITHIN, "safer": near * SAFETY, "any": np.isfinite(WITHIN)}[
        partner
    ]
    bases, partners = parents(2000, partner=partner)
    assert_drawn_by((odds / odds.sum(axis=1, keepdims=True)).ravel(), bases * N_MIN + partners)


def test_a_minority_of_noise_falls_back():
    line = np.arange(60.0)[:, None]
    with pytest.warns(StudyWarning, match="fell back to SMOTE"):
        samplers.get("modular-split3any-uniform-near").fit_resample(line, line[:, 0] % 10 == 5)
