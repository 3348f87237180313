import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from r_compat import RRandom, smote
from simstudy import InputError, StudyWarning

pytestmark = pytest.mark.filterwarnings("error")


def as_frame(rows, n_levels):
    frame = pd.DataFrame(np.array(rows, float))
    for j in np.flatnonzero(n_levels):
        frame[j] = pd.Categorical.from_codes(frame[j].fillna(-1).astype(int), range(n_levels[j]))
    return frame


def test_every_recorded_call_matches_and_warns_of_the_defects_that_it_meets(recorded):
    cases = recorded("smote")
    assert len(cases) == 135
    for case in cases:
        rng = RRandom(case["seed"], case["sample_kind"])
        options = {name: case.get(name) for name in ("perc_over", "perc_under", "k", "target_position")}
        with warnings.catch_warnings(record=True, action="always") as caught:
            X, y = smote(as_frame(case["X"], case["n_levels"]), case["y"], rng=rng, **options)
        pd.testing.assert_frame_equal(
            X, as_frame(case["X_out"], case["n_levels"]), check_exact=True, obj=case["id"]
        )
        assert y.tolist() == case["y_out"], case["id"]
        assert rng.runif(1)[0] == case["next_unif"], case["id"]
        if {"constant_column", "factor"} & set(case["tags"]):
            assert caught, case["id"]
        if not {"constant_column", "factor", "missing", "few_minority"} & set(case["tags"]):
            assert not caught, case["id"]


def two_clusters(z):
    x = np.r_[np.arange(20), 1, 100, 2, 101, 3, 102, 4, 103]
    return pd.DataFrame({"x": x, "z": z(x)}), np.arange(28) >= 20


def between_clusters(X, y):
    new = smote(X, y, perc_over=500, k=1, rng=RRandom(1))[0].tail(40)
    return new["x"].between(5, 99).sum()


def test_a_constant_column_gives_dmwrs_wrong_neighbours_with_a_warning():
    assert between_clusters(*two_clusters(lambda x: 2 * x)) == 0
    with pytest.warns(StudyWarning, match="'z' is constant.*DMwRSMOTE") as caught:
        assert between_clusters(*two_clusters(lambda x: 7)) >= 15
    assert caught[0].filename == __file__


def test_the_other_defects_warn():
    X, y = two_clusters(lambda x: np.where(x == 100, np.nan, x))
    with pytest.warns(StudyWarning, match="'z' has a missing value"):
        smote(X, y, rng=RRandom(1))
    with pytest.warns(StudyWarning, match="same level of a factor, here 'z'"):
        smote(*two_clusters(lambda x: np.where(x > 50, "a", "b")), rng=RRandom(1))
    with pytest.warns(StudyWarning, match="no numeric values") as caught:
        sampled, _ = smote(X[["x"]], y, k=12, rng=RRandom(1))
    assert f"so {sampled['x'].isna().sum()} of the new rows" in str(caught[0].message)
    with pytest.warns(StudyWarning, match="only the rarest, 'C'"):
        smote(X[["x"]], np.repeat(["A", "B", "C"], [15, 7, 6]), rng=RRandom(1))


def test_pandas_comes_back_with_its_names_and_labels_and_is_left_untouched():
    X, y = two_clusters(lambda x: x**2)
    labels = pd.Series(pd.Categorical(np.where(y, "yes", "no"), ["unknown", "yes", "no"]), name="ill")
    before = X.copy()
    sampled, sampled_labels = smote(X, labels, rng=RRandom(1))
    plain, plain_labels = smote(X.to_numpy(), y, rng=RRandom(1))
    assert sampled.columns.tolist() == ["x", "z"]
    assert (sampled_labels.name, sampled_labels.dtype) == ("ill", labels.dtype)
    assert np.array_equal(sampled, plain) and np.array_equal(sampled_labels == "yes", plain_labels)
    assert (plain % 1 != 0).any()
    pd.testing.assert_frame_equal(X, before)


def test_on_a_tie_the_first_level_is_the_minority():
    X, y = np.arange(12.0)[:, None], np.repeat(["a", "b"], 6)
    assert smote(X, y, rng=RRandom(1))[1][-1] == "a"
    assert smote(X, pd.Categorical(y, ["b", "a"]), rng=RRandom(1))[1][-1] == "b"


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 999), st.integers(6, 20), st.integers(1, 5), st.integers(1, 4))
def test_a_new_row_lies_between_its_base_and_one_of_its_neighbours(seed, m, k, each):
    X = np.random.default_rng(seed).normal(size=(m + 30, 3))
    new = smote(X, np.arange(len(X)) < m, perc_over=100 * each, k=k, rng=RRandom(seed))[0][-m * each :]
    for base, row in zip(X[:m].repeat(each, axis=0), new, strict=True):
        near = X[np.argsort((((X[:m] - base) / np.ptp(X[:m], axis=0)) ** 2).sum(axis=1))[1 : k + 1]]
        fractions = (row - base) / (near - base)
        assert ((np.ptp(fractions, axis=1) < 1e-6) & (fractions[:, 0] > 0) & (fractions[:, 0] < 1)).any()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rng": 1}, "RRandom"),
        ({"k": 0}, "k must be"),
        ({"perc_under": -1}, "perc_under"),
        ({"perc_over": 10}, "two chosen rows"),
        ({"perc_over": 1e15}, "limit"),
        ({"target_position": 3}, "at most 2"),
        ({"y": np.zeros(28)}, "only one class"),
        ({"y": [0, 1]}, "28 rows"),
        ({"X": two_clusters(lambda x: pd.Categorical(x, ordered=True))[0]}, "ordered factor 'z'"),
        ({"X": two_clusters(lambda x: np.inf)[0]}, "'z' is infinite"),
    ],
)
def test_bad_input_is_refused(change, message):
    X, y = two_clusters(lambda x: x)
    with pytest.raises(InputError, match=message):
        smote(**{"X": X, "y": y, "rng": RRandom(1)} | change)
