"""The clustering of NBDOS (Zhu, Lin & Liu 2017), which looks at both classes."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from simstudy.core.arrays import Floats, Integers, Labels
from simstudy.samplers.clustering import NOISE
from simstudy.samplers.geometry import nearest_others


def nbdos(X: Floats, y: Labels, k: int, core_share: float, min_size: int) -> Integers:
    """A cluster for each minority row, counting from 0, or NOISE for a trapped row.

    A soft core has at least `core_share` minority rows among its `k` neighbours. Soft cores that are neighbours
    share a cluster, which also takes their other minority neighbours; the earlier cluster wins a contested row.
    """
    rows = np.flatnonzero(y)
    count, others = len(rows), nearest_others(X, rows, k)
    is_minority = y[others] == 1
    is_core = is_minority.mean(axis=1) >= core_share
    cores, slots = np.nonzero(is_minority & is_core[:, None])
    reached = np.searchsorted(rows, others[cores, slots])
    inner = is_core[reached]
    ends = np.array([cores[inner], reached[inner]], np.int32)
    links = coo_array((np.ones(inner.sum()), ends), shape=(count, count))
    component = connected_components(links, directed=False)[1]
    # A cluster goes by its first soft core, and `count` stands for none.
    cluster = np.where(is_core, np.unique(component, return_index=True)[1][component], count)
    np.minimum.at(cluster, reached[~inner], cluster[cores[~inner]])
    large = np.bincount(cluster, minlength=count + 1) >= min_size
    large[count] = False
    return np.where(large[cluster], large.cumsum()[cluster] - 1, NOISE)
