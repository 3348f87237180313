"""Time our samplers beside imbalanced-learn's, in CPU seconds on one thread.

python benchmarks/samplers.py            # all three sizes; the peer's largest Tomek search takes minutes
python benchmarks/samplers.py --small    # without 200,000 x 20
python benchmarks/samplers.py --all 600 8    # time and peak memory of every sampler of ours at one size
python benchmarks/samplers.py --keel     # every sampler, the modular too, on the 100 KEEL sets
"""

import argparse
import sys
import time
import tracemalloc
import warnings
from collections import Counter

import numpy as np
from imblearn import combine, over_sampling, under_sampling
from threadpoolctl import threadpool_limits

from simstudy import samplers
from simstudy.data import keel, keel_names

SIZES = [(100, 10), (10_000, 10), (200_000, 20)]
PAIRS = {
    "smote": (samplers.SMOTE(random_state=1), over_sampling.SMOTE(random_state=1)),
    "smote-tomek": (samplers.SMOTETomek(remove="both", random_state=1), combine.SMOTETomek(random_state=1)),
    "nearmiss": (samplers.NearMiss(), under_sampling.NearMiss()),
}


def table(n, p):
    """Normal columns and 10 % minority, shifted by half a standard deviation in each."""
    rng = np.random.default_rng(n)
    y = rng.permutation(np.arange(n) < n // 10).astype(np.int64)
    return rng.standard_normal((n, p)) + 0.5 * y[:, None], y


def seconds(sampler, X, y):
    """The median of as many runs as fit in a second, after a small run that loads the code."""
    sampler.fit_resample(*table(100, 10))
    times = []
    while sum(times) < 1:
        start = time.process_time()
        sampler.fit_resample(X, y)
        times.append(time.process_time() - start)
    return float(np.median(times))


def against_peer(sizes):
    print(f"{'sampler':12} {'size':>13} {'ours':>10} {'peer':>10} {'ratio':>7}")
    for n, p in sizes:
        X, y = table(n, p)
        for name, pair in PAIRS.items():
            ours, peer = (seconds(sampler, X, y) for sampler in pair)
            print(f"{name:12} {f'{n:,} x {p}':>13} {ours:10.4f} {peer:10.4f} {peer / ours:7.1f}", flush=True)


def every_sampler(names, n, p):
    X, y = table(n, p)
    print(f"{'sampler':14} {'seconds':>10} {'peak MB':>8}")
    for name in names:
        sampler = samplers.get(name, random_state=1)
        taken = seconds(sampler, X, y)
        tracemalloc.start()
        sampler.fit_resample(X, y)
        print(f"{name:14} {taken:10.4f} {tracemalloc.get_traced_memory()[1] / 1e6:8.1f}", flush=True)
        tracemalloc.stop()


def on_keel(names):
    """Return how many runs failed. A run fails if it raises, loses a class or gives a value that is not finite."""
    total, slowest, fallbacks, failures = Counter(), Counter(), Counter(), 0
    for data in keel_names():
        print(data, file=sys.stderr)
        X, y = keel(data, one_hot=True)
        X, y = np.asarray(X, np.float64), np.unique(y, return_inverse=True)[1]
        for name in names:
            family, start = "modular" if name.startswith("modular") else name, time.process_time()
            with warnings.catch_warnings(record=True, action="always") as notes:
                warnings.simplefilter("error", RuntimeWarning)
                try:
                    rows, labels = samplers.get(name, random_state=1).fit_resample(X, y)
                    if not np.isfinite(rows).all() or labels.min() == labels.max():
                        raise ValueError("a class is lost, or a value is not finite")
                except Exception as error:
                    failures += 1
                    print(f"FAILED {name} on {data}: {error!r}", flush=True)
            taken = time.process_time() - start
            total[family] += taken
            slowest[family] = max(slowest[family], taken)
            fallbacks[family] += any("fell back" in str(note.message) for note in notes)
    print(f"{'sampler':14} {'seconds':>8} {'slowest':>8} {'fallbacks':>9}")
    for family in total:
        print(f"{family:14} {total[family]:8.2f} {slowest[family]:8.3f} {fallbacks[family]:9}")
    print(f"{failures} of {len(names) * len(keel_names()):,} runs failed.")
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--all", nargs=2, type=int, metavar=("ROWS", "COLUMNS"))
    parser.add_argument("--keel", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="SAMPLER", help="for --all and --keel")
    arguments = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        if arguments.keel:
            sys.exit(on_keel(arguments.only or samplers.names() + samplers.modular_names()) > 0)
        elif arguments.all:
            every_sampler(arguments.only or samplers.names(), *arguments.all)
        else:
            against_peer(SIZES[:2] if arguments.small else SIZES)
