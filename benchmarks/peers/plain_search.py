"""The audit's baseline, for unrounded rows only: does a row see two of its neighbours in opposite directions?"""

import numpy as np
from sklearn.neighbors import NearestNeighbors


def plain_search(X, y):
    found = np.empty(len(y), bool)
    for label in np.unique(y):
        found[y == label] = _in_class(X[y == label])
    return found


def _in_class(X, k=100):
    neighbours = NearestNeighbors(n_neighbors=min(k, len(X) - 1)).fit(X).kneighbors(return_distance=False)
    found = []
    for rows in np.array_split(np.arange(len(X)), len(X) // 100 + 1):
        arms = X[neighbours[rows]] - X[rows, None]
        arms /= np.linalg.norm(arms, axis=2, keepdims=True)
        found.append((arms @ arms.transpose(0, 2, 1)).min(axis=(1, 2)) < -1 + 1e-12)
    return np.concatenate(found)
