from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from simstudy.samplers import SMOTE


class Sampled(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    derived: np.ndarray
    parents: np.ndarray  # positions after shuffling; -1 where there is none or it is unknown


def _noise(n_min=30, n_maj=150, p=6, seed=0):
    return np.random.default_rng(seed).normal(size=(n_min + n_maj, p)), np.repeat([1, 0], [n_min, n_maj])


def _sampled(sampler=None, *, decimals=None, data=None, seed=0, **shape):
    """A table that was sampled, standardised, rounded and shuffled. The sampler must append its rows."""
    X, y = data or _noise(seed=seed, **shape)
    sampler = (sampler or SMOTE()).set_params(random_state=seed)
    Z, z = sampler.fit_resample(X, y)
    given = pd.MultiIndex.from_arrays(X.T).drop_duplicates()
    source = given.get_indexer(pd.MultiIndex.from_arrays(Z.T))
    derived = (source < 0) | pd.Index(source).duplicated()
    Z = (Z - np.nanmean(Z, axis=0)) / np.where(np.nanstd(Z, axis=0) > 0, np.nanstd(Z, axis=0), 1)
    order = np.random.default_rng(seed).permutation(len(z))
    parents = np.full((len(z), 2), -1)
    if hasattr(sampler, "lineage_"):
        place = np.full(len(y), -1)
        place[source[~derived]] = np.argsort(order)[~derived]
        parents[source < 0] = place[sampler.lineage_[["parent_a", "parent_b"]][source < 0].to_numpy(int)]
    return Sampled(
        (Z if decimals is None else Z.round(decimals))[order], z[order], derived[order], parents[order]
    )


@pytest.fixture(scope="session")
def noise():
    return _noise


@pytest.fixture(scope="session")
def sampled():
    return _sampled
