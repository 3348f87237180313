"""How often the audit is right.

python benchmarks/check_audit.py [recovery] [keel] [repair] [null] [large] [peer] [--seed N]

Needs the `test` and `datasets` extras. Every table is drawn from the seed, so a new seed is a fresh test.
"""

import argparse
import warnings
from collections import Counter

import numpy as np
import pandas as pd
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE, RandomOverSampler
from peers.plain_search import plain_search

import r_compat
from simstudy import cv_bias
from simstudy.audit import audit_table, find_derived, null_check, repair
from simstudy.data import keel, keel_names
from simstudy.measures import score
from simstudy.models import KNN
from simstudy.samplers import Oversample
from simstudy.splitters import SCV


def dmwr(X, y, rng):
    generator = r_compat.RRandom(int(rng.integers(2**31)))
    return r_compat.smote(
        X, y, perc_over=int(rng.choice([100, 200, 500])), perc_under=200, k=5, rng=generator
    )


def imblearn(sampler, **options):
    return lambda X, y, rng: sampler(random_state=int(rng.integers(2**31)), **options).fit_resample(X, y)


SAMPLERS = {
    "SMOTE": imblearn(SMOTE),
    "ADASYN": imblearn(ADASYN),
    "Borderline-SMOTE 1": imblearn(BorderlineSMOTE),
    "Borderline-SMOTE 2": imblearn(BorderlineSMOTE, kind="borderline-2"),
    "random oversampling": imblearn(RandomOverSampler),
    "DMwR": dmwr,
}


def null_table(rng, most_minority):
    """5 to 100 columns: independent, correlated or skewed, and in half of the tables on very different scales."""
    n_min = int(np.exp(rng.uniform(np.log(20), np.log(most_minority))))
    n, p = int(n_min * rng.uniform(3, 11)), int(rng.choice([5, 5, 6, 8, 10, 20, 100]))
    X = rng.normal(size=(n, p))
    X = [X, X + rng.normal(size=(n, 1)), np.exp(X)][rng.integers(3)]
    return X * 10 ** (rng.uniform(-2, 2, p) * rng.integers(2)), (np.arange(n) < n_min).astype(int)


def balanced(X, y, sampler, decimals, rng):
    """Sampled, standardised, rounded and shuffled, with the truth about which rows are derived."""
    Z, z = map(np.asarray, SAMPLERS[sampler](X, y, rng))
    given = {row.tobytes() for row in X}
    derived = np.array([row.tobytes() not in given for row in Z]) | pd.DataFrame(Z).duplicated().to_numpy()
    Z, order = (Z - Z.mean(axis=0)) / Z.std(axis=0), rng.permutation(len(z))
    return (Z if decimals is None else Z.round(decimals))[order], z[order], derived[order]


def recovery(rng):
    """Of m identical rows, any m - 1 count as right."""
    lines = []
    for sampler in SAMPLERS:
        for decimals in (None, 4):
            for _ in range(20):
                X, y, derived = balanced(*null_table(rng, 400), sampler, decimals, rng)
                same = np.unique(X, axis=0, return_inverse=True)[1].ravel()
                found = np.bincount(same[find_derived(X, y)["row"]], minlength=same.max() + 1)
                right = np.minimum(found, np.bincount(same, derived)).sum()
                lines.append((sampler, decimals or "all", right / max(found.sum(), 1), right / derived.sum()))
    table = pd.DataFrame(lines, columns=["sampler", "decimals", "precision", "recall"])
    print(table.groupby(["decimals", "sampler"], sort=False).agg(["mean", "sem", "min"]).round(4).to_string())


def untouched(rng):
    verdicts = {name: audit_table(*keel(name)).verdict for name in keel_names()}
    print(
        dict(Counter(verdicts.values())), [name for name, verdict in verdicts.items() if verdict == "found"]
    )


def repairs(rng):
    lines = []
    for i in range(200):
        decimals = [None, 4, 3, 2][i % 4]
        X, y, _ = balanced(*null_table(rng, 50), rng.choice(list(SAMPLERS)), decimals, rng)
        mended = repair(audit_table(X, y), seed=int(rng.integers(2**31)))
        aucs = [np.nan, np.nan]
        if mended.accepted:
            # Measured afresh, and also by the model that a leftover neighbour helps most.
            options = {"measures": ["auc"], "reps": 5, "seed": i, "positive": mended.positive}
            results = cv_bias((X[mended.rows], y[mended.rows]), ["none"], model=["cart", "1nn"], **options)
            aucs = results.summary().set_index("model")["mean"][["cart", "1nn"]]
        lines.append((decimals or "all", mended.accepted, *aucs))
    table = pd.DataFrame(lines, columns=["decimals", "accepted", "tree", "1nn"])
    print(table.groupby("decimals", sort=False).agg(["mean", "sem"]).round(4).to_string())
    print(table.drop(columns="decimals").agg(["mean", "sem"]).round(4).to_string())


def _select(X, y):
    return np.argsort(-np.abs(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)))[:5]


def _cross_validate(X, y, inside=False):
    aucs = []
    for train, test in SCV(2).split(X, y):
        columns = _select(X[train], y[train]) if inside else slice(None)
        rows = X[train][:, columns], y[train]
        model = KNN().fit(*(Oversample().fit_resample(*rows) if inside else rows))
        aucs.append(
            score(y[test], y[test], model.predict_proba(X[test][:, columns])[:, 1], positive=1)["auc"]
        )
    return np.mean(aucs)


def null_checks(rng):
    procedures = {
        "selection and sampling inside the folds": (lambda X, y: _cross_validate(X, y, inside=True), 200),
        "sampling before the split": (lambda X, y: _cross_validate(*Oversample().fit_resample(X, y)), 20),
        "selection before the split": (lambda X, y: _cross_validate(X[:, _select(X, y)], y), 20),
    }
    y = (np.arange(100) < 20).astype(int)
    for name, (procedure, trials) in procedures.items():
        tables = (rng.normal(size=(100, 50)) + y[:, None] * (np.arange(50) < 3) for _ in range(trials))
        checks = [null_check(procedure, X, y, reps=50, seed=int(rng.integers(2**31))) for X in tables]
        print(f"{name}: {sum(check.leaks for check in checks)} of {trials} flagged")


def large(rng):
    """Tables of 100,000 rows by 20 columns."""
    cases = {
        "untouched": (10_000, 90_000, None, None),
        "SMOTE from 5,000 rows": (5_000, 50_000, "SMOTE", None),
        "SMOTE from 40,000 rows": (40_000, 50_000, "SMOTE", None),
        "SMOTE from 5,000 rows, 2 decimals": (5_000, 50_000, "SMOTE", 2),
    }
    for name, (n_min, n_maj, sampler, decimals) in cases.items():
        X, y = rng.normal(size=(n_min + n_maj, 20)), np.repeat([1, 0], [n_min, n_maj])
        X, y, derived = balanced(X, y, sampler, decimals, rng) if sampler else (X, y, y < 0)
        rows = find_derived(X, y, workers=-1)["row"]
        print(f"{name}: {derived[rows].sum()} of {derived.sum()} found, {np.sum(~derived[rows])} wrongly")


def peer(rng):
    for n_min, scales in ((50, 0), (500, 0), (500, 2), (2000, 0)):
        X = rng.normal(size=(11 * n_min, 20)) * 10 ** rng.uniform(-scales, scales, 20)
        X, y, derived = balanced(X, (np.arange(len(X)) < n_min).astype(int), "SMOTE", None, rng)
        ours = derived[find_derived(X, y)["row"]].sum() / derived.sum()
        plain = derived[plain_search(X, y)].sum() / derived.sum()
        print(
            f"{len(y):,} x 20{', mixed scales' * (scales > 0)}: recall {ours:.3f}; NumPy on 100 neighbours {plain:.3f}"
        )


PARTS = {
    "recovery": recovery,
    "keel": untouched,
    "repair": repairs,
    "null": null_checks,
    "large": large,
    "peer": peer,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in arguments.parts:
        print(f"\n{part}, seed {arguments.seed}", flush=True)
        PARTS[part](np.random.default_rng(arguments.seed))
