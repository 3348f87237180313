"""Finding derived rows beside plain NumPy, and the rest of the audit."""

from functools import partial

from harness import QUICK, Case, drawn_table, real_tables
from imblearn.over_sampling import SMOTE, RandomOverSampler
from peers.plain_search import plain_search
from sklearn.naive_bayes import GaussianNB

from simstudy.audit import audit_table, find_derived, null_check, repair


def cases(rng, size):
    shapes = [(200, 10), (3000, 20), (200, 1000), (30_000, 20)][: (1, 3, 4)[size]]
    smote = SMOTE(random_state=1)
    for name, X, y in [*(drawn_table(rng, *shape) for shape in shapes), next(real_tables(size))]:
        X, y = smote.fit_resample(X, y)
        peer = {"plain NumPy, 100 neighbours": partial(plain_search, X, y)}
        yield Case("find_derived", "function", f"{name}, after SMOTE", partial(find_derived, X, y), peer)

    name, X, y = drawn_table(rng, 200 if size == QUICK else 2000, 10, ties=True)
    X, y = RandomOverSampler(random_state=1).fit_resample(X, y)
    ours = partial(audit_table, X, y, folds=rng.integers(5, size=len(y)))
    yield Case("audit_table with folds", "function", f"{name}, oversampled", ours)

    name, X, y = drawn_table(rng, 200, 10)
    reps = 3 if size == QUICK else 20
    ours = partial(repair, audit_table(*smote.fit_resample(X, y)), reps=reps, seed=1)
    yield Case("repair", "function", f"{name}, after SMOTE, {reps} null tables", ours)
    ours = partial(null_check, analysis, X, y, reps=50, seed=1)
    peer = {"plain loop": lambda: [analysis(X, rng.permutation(y)) for _ in range(51)]}
    yield Case("null_check", "function", f"{name}, 50 permutations", ours, peer)


def analysis(X, y):
    return (GaussianNB().fit(X[::2], y[::2]).predict(X[1::2]) == y[1::2]).mean()
