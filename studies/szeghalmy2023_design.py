"""The data sets and the arms of the study in szeghalmy2023.py."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from simstudy import models, samplers
from simstudy.data import ClusteredGaussian, NullGaussian, keel, keel_names, overlap
from simstudy.splitters import DBSCV, DOBSCV, SCV, Holdout

SEED = 2023
NAMED = [
    "smote",
    "smote-tomek",
    "smote-ipf",
    "ccr",
    "assembled",
    "prowsyn",
    "smobd",
    "lvq",
    "polyfit",
    "gmm",
    "lee",
]
MEASURES = ["auc", "pa", "f1", "gm", "balanced_accuracy"]
AGAIN = (
    " again"  # a sampler's name fixes its random numbers, so a new name gives fresh ones on the same folds
)
SAMPLERS_PER_STORE = 20

CLUSTERED = [ClusteredGaussian(600, *cell) for cell in product((4, 8), (8, 16), range(1, 5), range(1, 5))]
NULL = [NullGaussian(600, p, n_min / 600) for p in (4, 8) for n_min in (67, 36)]
SYNTHETIC = {
    f"p{source.p}-ir{source.imbalance:g}-{source.minority_clusters}v{source.majority_clusters}-{copy}": (
        source,
        cell,
        copy,
    )
    for cell, source in enumerate(CLUSTERED)
    for copy in range(1, 6)
}


@dataclass(frozen=True)
class Job:
    """One call of cv_bias. Its store is the folder `part/name`."""

    part: str
    name: str
    data: object
    arguments: dict


@cache
def data_set(name):
    if name not in SYNTHETIC:
        return keel(name, one_hot=True)
    source, cell, copy = SYNTHETIC[name]
    return source.draw(np.random.default_rng([SEED, cell, copy]))


def properties(names):
    """What the paper correlates the scores with."""
    rows = []
    for name in names:
        X, y = data_set(name)
        n_min, n_maj = sorted(pd.Series(y).value_counts())
        row = {"source": name, "n_min": n_min, "n_maj": n_maj, "IR": n_maj / n_min, "D": X.shape[1]}
        row |= overlap(X, y)._asdict()
        if name in SYNTHETIC:
            source = SYNTHETIC[name][0]
            row |= {
                "minority clusters": source.minority_clusters,
                "majority clusters": source.majority_clusters,
            }
        rows.append(row)
    return pd.DataFrame(rows)


def settings(name):
    """Every setting of a named sampler, under a name that starts with the sampler's."""
    return {
        " ".join([name, *(f"{key}={value}" for key, value in setting.items())]): samplers.get(name, **setting)
        for setting in samplers.parameter_grid(name)
    }


def paper(part, sets, chosen, families=(), *, repeats=1, dob2=False):
    """The paper's protocol: five folds, pooled scores, and every sampler on the same folds."""
    chosen = list(chosen.items() if isinstance(chosen, dict) else zip(chosen, chosen, strict=True))
    scv, dob = SCV(5, n_repeats=repeats), DOBSCV(5, n_repeats=repeats)
    shared = {
        "model": models.grid(*families),
        "cv": {"DOB2": dob} if dob2 else {"SCV": scv, "DOB": dob},
        "measures": MEASURES,
        "pooled": True,
        "reps": 1,
    }
    data = {name: data_set(name) for name in sets}
    for first in range(0, len(chosen), SAMPLERS_PER_STORE):
        some = {name + AGAIN * dob2: sampler for name, sampler in chosen[first : first + SAMPLERS_PER_STORE]}
        collection = "synthetic" if sets[0] in SYNTHETIC else "keel"
        name = f"{collection}-{chosen[first][0].split()[0]}-{first}{'-again' * dob2}"
        yield Job(part, name, data, {"samplers": some, **shared})


def truth(sets_of_each_kind, clustered=CLUSTERED):
    """Each splitter's estimate beside the same fold models' score on fresh rows."""
    shared = {
        "samplers": ["none", "smote"],
        "model": {"tree": "gini-tree", "5-NN": models.get("knn", standardize=True)},
        "cv": {"SCV": SCV(5), "DB-SCV": DBSCV(5), "DOB-SCV": DOBSCV(5), "holdout": Holdout()},
        "measures": ["auc", "f1"],
        "truth": 2000,
    }
    for name, sources in (("clustered", clustered), ("noise", NULL)):
        yield Job("truth", name, sources, {"reps": sets_of_each_kind // len(sources), **shared})


def full():
    """The whole published design."""
    every_setting = {key: sampler for name in NAMED for key, sampler in settings(name).items()}
    yield from truth(12_800)
    for sets in (list(SYNTHETIC), keel_names()):
        for chosen in (["none"], every_setting, samplers.modular_names()):
            for dob2 in (False, True):
                yield from paper("paper", sets, chosen, repeats=3, dob2=dob2)


def recorded():
    """What two cores can afford: all sets under the cheap arms, and a seeded subset under the others."""
    rng, cheap = np.random.default_rng(SEED), ("gini-tree", "knn")
    everything = list(SYNTHETIC), keel_names()
    yield from paper("smote", everything[0], ["smote"], ("entropy-tree", *cheap))
    yield from truth(1280)
    for sets, name in product(everything, ["none", *NAMED]):
        yield from paper("paper", sets, [name], cheap)

    # One synthetic set for each imbalance and pair of cluster counts.
    cells = pd.Series(list(SYNTHETIC)).groupby(lambda i: everything[0][i].split("-", 1)[1][:-2], sort=False)
    subset = (
        [str(rng.choice(names)) for _, names in cells],
        rng.choice(keel_names(), 10, replace=False).tolist(),
    )
    modular = rng.choice(samplers.modular_names(), 20, replace=False).tolist()
    grids = dict(list(grid.items())[rng.integers(len(grid))] for grid in map(settings, NAMED))
    for sets in subset:
        yield from paper("paper", sets, NAMED, cheap, dob2=True)
        yield from paper("paper", sets, modular, cheap)
        yield from paper("settings", sets, grids, cheap)
        yield from paper("svm", sets, ["smote"], ["linear-svm"])
    yield from paper("mlp", rng.choice(subset[0], 4, replace=False).tolist(), ["smote"], ["mlp"])


def quick():
    """Enough to exercise every table and figure."""
    sets = [name for name in SYNTHETIC if name.startswith("p4") and name.endswith(("1v1-1", "4v4-1"))]
    chosen = ["none", "smote", "ccr", *samplers.modular_names()[:2]]
    yield from truth(8, CLUSTERED[::16])
    for dob2 in (False, True):
        yield from paper("paper", sets, chosen, ("gini-tree", "knn"), dob2=dob2)
