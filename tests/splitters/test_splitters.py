import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

from simstudy import InputError, cv_bias, splitters
from simstudy.data import NullGaussian, encode_features
from simstudy.models import KNN
from simstudy.neighbours import FACTOR, NUMERIC, nearest
from simstudy.splitters import DBSCV, DOBSCV, SCV, Holdout

BUILDERS = [SCV, DBSCV, DOBSCV]


def table(n=60, n_min=15, p=3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, p)), rng.permutation(np.arange(n) < n_min).astype(int)


def fold_of(splitter, X, y, groups=None):
    folds = np.full(len(y), -1)
    for fold, (_, test) in enumerate(splitter.split(X, y, groups)):
        folds[test] = fold
    return folds


@pytest.mark.parametrize("builder", BUILDERS)
@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    k=st.integers(2, 7), extra=st.lists(st.integers(0, 40), min_size=2, max_size=4), seed=st.integers(0, 99)
)
def test_folds_partition_the_rows_and_share_each_class_evenly(builder, k, extra, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(extra)), np.add(extra, k)))
    X = rng.integers(3, size=(len(y), 2))
    folds = list(builder(k, n_repeats=2, random_state=seed).split(X, y))
    assert len(folds) == 2 * k
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(len(y)))
    for repeat in (folds[:k], folds[k:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(len(y)))
        assert np.ptp([np.bincount(y[test]) for _, test in repeat], axis=0).max() <= 1


@pytest.mark.parametrize("builder", [*BUILDERS, Holdout])
def test_seeds_repeats_and_spelling(builder):
    X, y = table()
    first = fold_of(builder(random_state=1), X, y)
    assert (first == fold_of(builder(random_state=1), pd.DataFrame(X), np.where(y, "a", "b"))).all()
    assert (first != fold_of(builder(random_state=2), X, y)).any()
    repeated = builder(n_repeats=3, random_state=1)
    tests = [tuple(test) for _, test in repeated.split(X, y)]
    assert len(set(tests)) == len(tests) == repeated.get_n_splits()
    assert len(cross_val_score(KNN(), X, y, cv=repeated, error_score="raise")) == len(tests)


@pytest.mark.parametrize(("splitter", "share"), [(SCV(4), 0.25), (Holdout(0.25), 0.25)])
def test_every_row_is_as_likely_to_be_tested(splitter, share):
    X, y = table(24, 8)
    splitter.n_repeats, splitter.random_state = 2000, 0
    tests = [test for _, test in splitter.split(X, y)][:: splitter.n_splits]
    shares = np.bincount(np.concatenate(tests)) / 2000
    assert np.abs(shares - share).max() < 4 * np.sqrt(share * (1 - share) / 2000)


@pytest.mark.parametrize("builder", [DBSCV, DOBSCV])
def test_tight_clumps_are_spread_over_the_folds(builder):
    clump = np.random.default_rng(0).permutation(np.arange(200) // 5)
    X = 100 * clump[:, None] + np.random.default_rng(1).normal(size=(200, 2))
    folds = fold_of(builder(5, random_state=0), X, clump < 10)
    assert (pd.crosstab(clump, folds) == 1).all(axis=None)


@pytest.mark.parametrize(("builder", "order"), [(DOBSCV, [0, 2, -2.5, 3]), (DBSCV, [0, 2, 3, -2.5])])
def test_four_points_on_a_line(builder, order):
    x, y = np.array([-2.5, 0, 2, 3, 50, 51, 52, 53]), np.arange(8) // 4
    placed = [x[fold_of(builder(4, random_state=seed), x[:, None], y)[:4].argsort()] for seed in range(30)]
    assert {tuple(rows) for rows in placed if rows[0] == 0} == {tuple(order)}
    assert len({rows[0] for rows in placed}) == 4


def by_search(X, y, k, seed, chained):
    """The definition, on the shared neighbour search, with the splitter's own random picks."""
    matrix, columns = encode_features(X)
    kinds = np.where(columns.n_levels, FACTOR, NUMERIC)
    uniforms, folds = iter(np.random.default_rng(seed).random(len(y))), np.empty(len(y), int)
    for label in pd.unique(y):
        left, anchor = list(np.flatnonzero(y == label)), None
        for placed in range(len(left)):
            uniform, fresh = next(uniforms), anchor is None or (placed % k == 0 and not chained)
            if fresh:
                row = left[int(uniform * len(left))]
            else:
                row = sorted(left)[
                    nearest(matrix[sorted(left)], 1, matrix[[anchor]], kinds=kinds).positions[0, 0]
                ]
            anchor = row if fresh or chained else anchor
            folds[row] = placed % k
            left[left.index(row)] = left[-1]
            left.pop()
    return folds


@pytest.mark.parametrize("builder", [DBSCV, DOBSCV])
@pytest.mark.parametrize("kind", ["continuous", "ties", "mixed"])
def test_balanced_folds_follow_their_definition(builder, kind):
    X, y = table(1103, 61)  # enough rows for several leaves
    if kind != "continuous":
        X = X.round()
    if kind == "mixed":
        X[::5, 0] = X[::7, 1] = np.nan
        X = pd.DataFrame(X).assign(site=np.resize(["a", "b", "c", None, "d", "a"], len(y)))
    expected = by_search(X, y, 5, 3, builder is DBSCV)
    np.testing.assert_array_equal(fold_of(builder(5, random_state=3), X, y), expected)


def test_standardizing_removes_the_units():
    X, y = table()
    wide = X * [1, 1000, 1]
    plain = fold_of(DOBSCV(random_state=0), X / X.std(axis=0), y)
    assert (fold_of(DOBSCV(standardize=True, random_state=0), wide, y) == plain).all()
    assert (fold_of(DOBSCV(random_state=0), wide, y) != plain).any()


@pytest.mark.parametrize("builder", [DBSCV, DOBSCV])
def test_a_column_too_wide_to_standardize_adds_nothing(builder):
    X, y = table()
    splitter, signs = builder(standardize=True, random_state=0), np.sign(X[:, 0])
    X[:, 0] = 0
    expected = fold_of(splitter, X, y)
    X[:, 0] = signs * 1e308
    assert (fold_of(splitter, X, y) == expected).all()


@pytest.mark.parametrize(
    ("n_min", "share", "tested"), [(20, 0.25, [20, 5]), (2, 0.1, [10, 1]), (2, 0.9, [88, 1])]
)
def test_holdout_counts(n_min, share, tested):
    X, y = table(100, n_min)
    for train, test in Holdout(share, n_repeats=5, random_state=0).split(X, y):
        assert np.bincount(y[test]).tolist() == tested
        assert sorted([*train, *test]) == list(range(100))


@pytest.mark.parametrize(
    "splitter", [SCV(4, n_repeats=5, random_state=0), Holdout(n_repeats=20, random_state=0)]
)
def test_groups_stay_whole(splitter):
    patient = np.random.default_rng(0).permutation(np.arange(36) // 3)
    X, y = table(36)[0], (patient < 4).astype(int)
    folds = list(splitter.split(X, y, [f"p{i}" for i in patient]))
    for train, test in folds:
        assert not set(patient[train]) & set(patient[test])
        assert np.bincount(y[test]).tolist() == [6, 3]
    assert len({tuple(test) for _, test in folds}) > 10
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_val_score(KNN(), X, y, cv=splitter, params={"groups": patient})
    np.testing.assert_array_equal(routed, cross_val_score(KNN(), X, y, cv=splitter, groups=patient))


@pytest.mark.parametrize("builder", [DBSCV, DOBSCV])
def test_balanced_folds_refuse_groups(builder):
    X, y = table()
    with pytest.raises(InputError, match="cannot keep groups whole"):
        list(builder().split(X, y, np.arange(60) // 2))
    with pytest.raises(InputError, match="cannot keep groups whole"):
        cv_bias((X, y), cv=builder(), groups=np.arange(60) // 2, reps=1)


@pytest.mark.parametrize("builder", BUILDERS)
def test_bad_input(builder):
    X, y = table(20, 3)
    with pytest.raises(InputError, match=r"Class 1 has only 3 rows.*at most 3 folds"):
        list(builder(5).split(X, y))
    with pytest.raises(InputError, match="needs y"):
        list(builder(2).split(X))
    with pytest.raises(InputError, match="same number of rows"):
        list(builder(2).split(X[1:], y))
    with pytest.raises(InputError, match="n_splits"):
        builder(1)


def test_limits():
    with pytest.raises(InputError, match="test_share"):
        Holdout(25)
    with pytest.raises(InputError, match="at most 1,000,000 rows"):
        list(DOBSCV().split(np.zeros((1_000_001, 1)), np.arange(1_000_001) % 2))


def test_in_a_study_balanced_folds_alone_are_optimistic_on_noise():
    study = {"model": "knn", "cv": splitters.names(), "measures": ["auc"], "truth": 0, "seed": 1}
    results = cv_bias(NullGaussian(200, 4, 0.2), "none", reps=300, **study)
    summary = results.summary().set_index("cv")
    z = (summary["mean"] - 0.5) / summary["mcse"]
    assert z[["scv", "holdout"]].abs().max() < 3 < z[["dbscv", "dobscv"]].min()
    few = cv_bias(NullGaussian(200, 4, 0.2), "none", reps=3, **study).table
    np.testing.assert_array_equal(few["estimate"], results.table.query("rep <= 3")["estimate"])
