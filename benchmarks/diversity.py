"""Time diversity oversampling in CPU seconds on one thread, and measure how diverse its rows are.

python benchmarks/diversity.py              # times
python benchmarks/diversity.py --spread     # diversity of the new rows against SMOTE's; needs simstudy[datasets]
python benchmarks/diversity.py --defaults   # on how many KEEL sets each sampler warns; likewise
"""

import argparse
import time
import warnings
from collections import Counter
from functools import partial

import numpy as np
from imblearn import over_sampling
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from simstudy import data, samplers

SEARCHERS = ["dado", "diwo", "dbcdo", "nbcdo"]
COMPARATORS = ["dbsmote", "mahakil", "kmeans-smote", "mc-smote"]
KEEL = ["ecoli1", "glass0", "haberman", "new-thyroid1", "pima", "vehicle0", "vowel0", "wisconsin", "yeast1"]


def seconds(call, *arguments):
    """The least of three runs, or of one if that takes over a second."""
    times = []
    while len(times) < 3 and sum(times) < 1:
        start = time.process_time()
        call(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def table(n, p, shift=1.0):
    """Normal columns and a 10 % minority, shifted in each."""
    X, y = data.NullGaussian(n, p, 0.1).draw(np.random.default_rng(n + p))
    return X + shift * y[:, None], y


def plain_thinning(X, keep):
    """The same removal update in NumPy."""
    inverse = np.linalg.inv(np.exp(-cdist(X, X)))
    while len(inverse) > keep:
        worst = np.argmin(inverse.sum(axis=1) ** 2 / inverse.diagonal())
        inverse -= np.outer(inverse[worst], inverse[worst] / inverse[worst, worst])
        inverse = np.delete(np.delete(inverse, worst, 0), worst, 1)
    return inverse.sum()


def show(label, values, form="{:10.4f}"):
    print(f"{label:24}" + "".join(form.format(value) for value in values), flush=True)


def times():
    for name in SEARCHERS + COMPARATORS:
        samplers.get(name).fit_resample(*table(100, 2))
    shapes = [(100, 10), (1000, 2), (1000, 10), (1000, 50), (10_000, 10)]
    show("rows x columns", [f"{n}x{p}" for n, p in shapes], "{:>10}")
    for name in SEARCHERS + COMPARATORS:
        show(
            name,
            [seconds(samplers.get(name, random_state=1).fit_resample, *table(*shape)) for shape in shapes],
        )

    proportions = [1, 2, 4, 8, 16]
    show("\nnew rows, 1000x10", [800 * proportion for proportion in proportions], "{:10}")
    wanted = [samplers.CDO(proportion=proportion, random_state=1) for proportion in proportions]
    show("dbcdo", [seconds(sampler.fit_resample, *table(1000, 10)) for sampler in wanted])

    sizes, (X, y) = [25, 50, 100, 200, 400], table(1000, 10)
    show("\nrun_size, 1000x10", sizes, "{:10}")
    runs = [samplers.DADO(run_size=size, random_state=1) for size in sizes]
    show("dado", [seconds(sampler.fit_resample, X, y) for sampler in runs])
    show("diversity", [diversity(sampler, X, y) for sampler in runs])

    show("\nbeside a peer", ["ours", "peer"], "{:>10}")
    for n in (40, 200, 1000):
        points = np.random.default_rng(n).random((n, 10))
        calls = (samplers.thin_by_diversity, plain_thinning)
        show(
            f"thin {n} to half, NumPy", [seconds(partial(call, points, n // 2)) for call in calls], "{:10.5f}"
        )
    for n in (1000, 100_000):
        pair = (
            samplers.KMeansSMOTE(random_state=1),
            over_sampling.KMeansSMOTE(kmeans_estimator=10, random_state=1),
        )
        show(
            f"kmeans-smote {n}x10",
            [seconds(sampler.fit_resample, *table(n, 10, shift=3)) for sampler in pair],
        )


def diversity(sampler, X, y):
    """Of the new rows alone, on range-scaled columns."""
    return samplers.solow_polasky(sampler.fit_resample(X, y)[0][len(X) :] / np.ptp(X, axis=0))


def spread(reps=10):
    print(
        f"Diversity of the new rows, and its excess over SMOTE's in % (Monte Carlo SE), from {reps} samples"
    )
    show("", ["smote", "dbcdo", "nbcdo"], "{:>14}")
    for name in ["DS1", "DS2", "DS3", "DS4", *KEEL]:
        found = []
        for seed in range(reps):
            if name in KEEL:
                X, y = map(np.asarray, data.keel(name, one_hot=True))
            else:
                X, y = getattr(data, name)().draw(np.random.default_rng(seed))
            found.append(
                [diversity(samplers.get(one, random_state=seed), X, y) for one in ("smote", "dbcdo", "nbcdo")]
            )
        smote, *others = np.transpose(found)
        gains = [100 * (other / smote - 1) for other in others]
        cells = [f"{gain.mean():+.1f} ({gain.std(ddof=1) / reps**0.5:.1f})" for gain in gains]
        show(name, [f"{smote.mean():.2f}", *cells], "{:>14}")


def defaults():
    arms = {name: samplers.get(name, random_state=1) for name in SEARCHERS + COMPARATORS}
    notes = Counter()
    for name in data.keel_names():
        X, y = data.keel(name, one_hot=True)
        notes["eps=0.05", "No cluster."] += samplers.CDO(eps=0.05).clusters(X, y).max() < 0
        for label, sampler in arms.items():
            with warnings.catch_warnings(record=True, action="always") as caught:
                sampler.fit_resample(X, y)
            notes.update((label, str(note.message)) for note in caught)
    for (label, note), count in sorted(notes.items()):
        print(f"{label:14}{count:4} sets  {note}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for job in (spread, defaults):
        parser.add_argument(f"--{job.__name__}", dest="job", action="store_const", const=job, default=times)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        parser.parse_args().job()
