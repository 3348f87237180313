"""Time the splitters beside scikit-learn's, and DOB-SCV beside plain NumPy, in CPU time on one thread.

python benchmarks/splitters.py            # 100, 10,000 and 100,000 rows by 10 columns
python benchmarks/splitters.py --small    # without the largest
"""

import argparse
import time
import tracemalloc

import numpy as np
from sklearn.model_selection import StratifiedKFold, StratifiedShuffleSplit
from threadpoolctl import threadpool_limits

from simstudy.splitters import DBSCV, DOBSCV, SCV, Holdout


class PlainDOBSCV:
    """What one would write in NumPy; scikit-learn has no such splitter."""

    def split(self, X, y):
        rng, folds = np.random.default_rng(1), np.empty(len(y), int)
        for label in np.unique(y):
            left = np.flatnonzero(y == label)
            values = X[left]
            while len(left):
                offsets = values - values[rng.integers(len(left))]
                distances = np.einsum("ij,ij->i", offsets, offsets)
                group = np.argpartition(distances, range(min(5, len(left))))[:5]
                folds[left[group]] = np.arange(len(group))
                left, values = np.delete(left, group), np.delete(values, group, axis=0)
        return ((np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(5))


PAIRS = [
    (SCV(5, random_state=1), StratifiedKFold(5, shuffle=True, random_state=1)),
    (Holdout(random_state=1), StratifiedShuffleSplit(1, test_size=0.25, random_state=1)),
    (DOBSCV(5, random_state=1), PlainDOBSCV()),
    (DBSCV(5, random_state=1), None),
]


def table(n):
    rng = np.random.default_rng(n)
    return rng.standard_normal((n, 10)), rng.permutation(np.arange(n) < n // 10).astype(np.int64)


def milliseconds(splitter, X, y):
    """The median of as many runs as fit in a third of a second, after a small run that loads the code."""
    list(splitter.split(*table(100)))
    times = []
    while sum(times) < 0.3:
        start = time.process_time()
        list(splitter.split(X, y))
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def peak_megabytes(splitter, X, y):
    tracemalloc.start()
    list(splitter.split(X, y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--small", action="store_true")
    sizes = [100, 10_000] + ([] if parser.parse_args().small else [100_000])
    print(f"{'splitter':8} {'rows':>8} {'ours ms':>10} {'peer ms':>10} {'ratio':>6} {'peak MB':>8}")
    for n in sizes:
        X, y = table(n)
        for splitter, peer in PAIRS:
            ours, theirs = milliseconds(splitter, X, y), milliseconds(peer, X, y) if peer else np.nan
            figures = (
                f"{ours:10.3f} {theirs:10.3f} {theirs / ours:6.1f} {peak_megabytes(splitter, X, y):8.1f}"
            )
            print(f"{type(splitter).__name__:8} {n:8,} {figures}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
