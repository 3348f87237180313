"""What diversity oversampling makes. It needs the `datasets` extra.

python benchmarks/check_diversity.py spread     # diversity of the new rows against SMOTE's
python benchmarks/check_diversity.py run_size   # diversity of DADO's rows by the size of its runs
python benchmarks/check_diversity.py defaults   # on how many KEEL sets each sampler warns
"""

import argparse
import warnings
from collections import Counter

import numpy as np
from threadpoolctl import threadpool_limits

from simstudy import data, samplers

SEARCHERS = ["dado", "diwo", "dbcdo", "nbcdo"]
COMPARATORS = ["dbsmote", "mahakil", "kmeans-smote", "mc-smote"]
KEEL = ["ecoli1", "glass0", "haberman", "new-thyroid1", "pima", "vehicle0", "vowel0", "wisconsin", "yeast1"]


def show(label, values, form="{:10.4f}"):
    print(f"{label:24}" + "".join(form.format(value) for value in values), flush=True)


def run_size():
    sizes, (X, y) = (
        [25, 50, 100, 200, 400],
        data.NullGaussian(1000, 10, 0.1).draw(np.random.default_rng(1010)),
    )
    runs = [samplers.DADO(run_size=size, random_state=1) for size in sizes]
    show("run_size", sizes, "{:10}")
    show("diversity", [diversity(sampler, X + y[:, None], y) for sampler in runs])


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
    jobs = {job.__name__: job for job in (spread, run_size, defaults)}
    parser.add_argument("job", choices=jobs)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        jobs[parser.parse_args().job]()
