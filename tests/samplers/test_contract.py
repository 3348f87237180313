"""What every registered sampler promises. A sampler joins these tests by being in the registry."""

import pickle
import warnings
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from simstudy import cv_bias, samplers
from simstudy.core.errors import InputError, StudyWarning
from simstudy.data import NullGaussian
from simstudy.models import KNN

# A step of 19 meets every grouping, every weighting and every partner rule.
NAMES = samplers.names() + samplers.modular_names()[::19]
FILTERS = {"smote-tomek", "smote-ipf"}
UNDERSAMPLERS = {"under", "nearmiss", "most-distant", "cluster-under"}

pytestmark = pytest.mark.filterwarnings("ignore::simstudy.core.errors.StudyWarning", "error::RuntimeWarning")
every_sampler = pytest.mark.parametrize("name", NAMES)
every_named = pytest.mark.parametrize("name", NAMES[: len(samplers.names()) + 1])
balancers = pytest.mark.parametrize(
    "name", [n for n in NAMES if "proportion" in samplers.get(n).get_params()]
)


def table(n_min=12, n_maj=50, p=3, shift=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n_min + n_maj) < n_min).astype(int)
    return rng.standard_normal((len(y), p)) + shift * y[:, None], y


def sample(name, X, y, seed=1, **params):
    return samplers.get(name, random_state=seed, **params).fit_resample(X, y)


def assert_counts(name, y, sampled):
    (n_maj, n_min), found = np.bincount(y), np.bincount(sampled, minlength=2).tolist()
    if percent := samplers.get(name).get_params().get("perc_over"):
        assert found == [percent // 100 * n_min, (percent // 100 + 1) * n_min]
    elif name in FILTERS:
        assert min(found) > 0 and max(found) <= n_maj
    elif name == "cluster-under":
        assert min(n_min, n_maj / 3) <= found[0] <= n_min == found[1]
    else:
        assert found == ([n_min, n_min] if name in UNDERSAMPLERS else [n_maj, n_maj])


@every_sampler
def test_counts_are_exact(name):
    X, y = table()
    rows, labels = sample(name, X, y)
    assert rows.shape == (len(labels), 3)
    assert_counts(name, y, labels)


@balancers
@pytest.mark.parametrize(("proportion", "added"), [(0, 0), (0.009, 0), (0.015, 1), (0.29, 29), (1.5, 150)])
def test_proportion_sets_the_number_of_new_rows(name, proportion, added):
    X, y = table(12, 112, shift=30)
    rows, labels = sample(name, X, y, proportion=proportion)
    assert np.bincount(labels).tolist() == [112, 12 + added]
    assert np.array_equal(rows[: len(X)], X)


@every_sampler
def test_a_seed_repeats_and_the_input_is_untouched(name):
    X, y = table()
    sampler = samplers.get(name, random_state=3)
    before, state = sampler.get_params(), np.random.get_state()[1].copy()  # noqa: NPY002
    first = sampler.fit_resample(X, y)
    for again in (sampler, clone(sampler), pickle.loads(pickle.dumps(sampler))):
        assert all(map(np.array_equal, again.fit_resample(X, y), first))
    assert all(map(np.array_equal, (X, y), table()))
    assert not np.shares_memory(first[0], X)
    assert sampler.get_params() == before
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"nearmiss", "most-distant", "mahakil"}))
def test_seeds_differ(name):
    X, y = table()
    assert not np.array_equal(sample(name, X, y, 1)[0], sample(name, X, y, 2)[0])


@every_named
def test_frames_keep_their_names(name):
    X, y = table()
    frame = pd.DataFrame(X, columns=["z", "a", "m"], index=[f"p{i}" for i in range(len(y))])
    outcome = pd.Series(y, frame.index, name="outcome")
    rows, labels = sample(name, frame, outcome)
    assert list(rows.columns) == ["z", "a", "m"] and labels.name == "outcome"
    assert rows.index.equals(labels.index) and np.array_equal(outcome[rows.index], labels)
    assert np.array_equal(rows, sample(name, X, y)[0])
    assert np.array_equal(frame, table()[0])


@every_named
@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_integers_are_never_truncated(name, dtype):
    X, y = table()
    X = np.round(20 * X + 100)
    expected = sample(name, X, y)[0]
    assert np.array_equal(sample(name, X.astype(dtype), y)[0], expected)
    assert np.array_equal(sample(name, pd.DataFrame(X.astype(dtype)), y)[0], expected)


@every_named
@pytest.mark.parametrize("pair", [("well", "ill"), (True, False), (2.5, -1.0)])
def test_labels_may_be_of_any_type(name, pair):
    X, y = table()
    (rows, labels), (expected, codes) = sample(name, X, np.array(pair)[y]), sample(name, X, y)
    assert np.array_equal(rows, expected) and np.array_equal(labels, np.array(pair)[codes])


@every_named
def test_three_classes_need_a_positive_one(name):
    X, y = table()
    labels = pd.Series(np.where(y, "c", np.resize(["a", "b"], len(y))), dtype="category")
    with pytest.raises(InputError, match="3 classes"):
        sample(name, X, labels)
    sampled = sample(name, X, labels, positive="c")[1]
    assert sampled.dtype == labels.dtype
    assert np.array_equal(sampled == "c", sample(name, X, y)[1])


@every_sampler
def test_a_constant_column_stays_constant(name):
    X, y = table()
    X[:, 1] = 0.1
    rows, labels = sample(name, X, y)
    assert (rows[:, 1] == 0.1).all() and np.isfinite(rows).all()
    assert_counts(name, y, labels)


@every_sampler
@pytest.mark.parametrize("n_min", [2, 3, 4, 5])
def test_a_tiny_minority_is_enough(name, n_min):
    X, y = table(n_min, 20)
    rows, labels = sample(name, X, y)
    assert np.isfinite(rows).all()
    assert_counts(name, y, labels)


@balancers
def test_one_minority_row_is_refused_with_the_counts(name):
    with pytest.raises(InputError, match=r"\(1\).*\(20\)"):
        sample(name, *table(1, 20))


@every_sampler
@pytest.mark.parametrize("equal", ["minority", "majority", "all"])
def test_rows_that_are_all_equal(name, equal):
    X, y = table()
    X[{"minority": y == 1, "majority": y == 0, "all": y >= 0}[equal]] = 0.3
    try:
        rows, labels = sample(name, X, y)
    except InputError as refusal:
        assert equal != "majority" and "distinct" in str(refusal)
        return
    assert np.isfinite(rows).all()
    assert_counts(name, y, labels)


@every_sampler
@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 9), st.integers(1, 12), st.sampled_from([1, 2, 30]), st.sampled_from([1e-9, 1, 1e9]))
def test_duplicates_in_any_shape_and_unit(name, n_min, more, p, unit):
    X, y = table(n_min, n_min + more, p, shift=0, seed=more)
    X = np.round(X)
    X[y.argmax(), 0] = 9
    rows, labels = sample(name, X * unit, y)
    assert np.isfinite(rows).all()
    assert_counts(name, y, labels)


@every_named
def test_missing_values_are_carried_or_refused_by_name(name):
    X, y = table()
    frame = pd.DataFrame(X, columns=["age", "dose", "weight"])
    frame.iloc[[y.argmax(), y.argmin()], 1] = np.nan
    try:
        rows, labels = sample(name, frame, y)
    except InputError as refusal:
        assert "missing values in 'dose' (2)" in str(refusal)
        return
    assert_counts(name, y, labels)
    assert rows[["age", "weight"]].notna().all(axis=None) and rows["dose"].notna().mean() > 0.5


@every_named
def test_text_is_carried_or_refused_by_name(name):
    X, y = table()
    frame = pd.DataFrame({"age": X[:, 0], "site": np.where(y, np.where(X[:, 1] > 1.5, "a", "c"), "b")})
    try:
        rows, labels = sample(name, frame, y)
    except InputError as refusal:
        assert "text" in str(refusal) and "'site'" in str(refusal)
        return
    assert_counts(name, y, labels)
    assert set(rows["site"][labels == 1]) == {"a", "c"} and set(rows["site"][labels == 0]) == {"b"}


@every_sampler
def test_lineage_names_each_rows_source(name):
    X, y = table()
    sampler = samplers.get(name, random_state=1)
    (rows, labels), lineage = sampler.fit_resample(X, y), sampler.lineage_
    assert len(lineage) == len(rows)
    copied = (lineage["kind"] != "synthetic").to_numpy()
    assert np.array_equal(rows[copied], X[lineage["parent_a"][copied].to_numpy(int)])
    for parent in (lineage["parent_a"], lineage["parent_b"]):
        assert np.array_equal(y[parent.dropna().to_numpy(int)], labels[parent.notna().to_numpy()])


@every_named
def test_bad_parameters_are_refused_by_name(name):
    for parameter in fields(samplers.get(name)):
        if parameter.name not in ("random_state", "positive"):
            for bad in (-1, "many", np.nan):
                with pytest.raises(InputError, match=parameter.name):
                    sample(name, *table(), **{parameter.name: bad})


@every_named
def test_pipelines_and_grid_searches(name):
    X, y = table(shift=30)
    pipeline = make_pipeline(samplers.get(name), KNN())
    grid = {f"{pipeline.steps[0][0]}__random_state": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc", error_score="raise").fit(X, y)
    assert search.best_score_ == 1
    assert np.array_equal(search.predict(X), y)


def test_in_a_study_nothing_leaks_in_the_correct_order_and_arms_do_not_depend_on_each_other():
    def study(names, reps):
        source = NullGaussian(60, 3, 0.3)
        results = cv_bias(source, names, cv=2, truth=0, measures=["auc", "leak"], reps=reps, seed=1)
        assert results.failures.empty
        return results.table.astype({"sampler": str}).set_index(["sampler", "rep", "order", "measure"])[
            "estimate"
        ]

    whole, part = study(NAMES, 2), study(NAMES[::-1], 1)
    pd.testing.assert_series_equal(whole[part.index], part)
    leak = whole.xs("leak", level="measure").unstack("order")
    assert (leak["correct"].dropna() == 0).all()
    assert leak["correct"].isna().equals(leak["incorrect"].isna())
    for name, share in leak["incorrect"].groupby("sampler").mean().dropna().items():
        assert share == 0 if name in UNDERSAMPLERS else share > 0.5, name


def test_a_fallback_is_counted_in_the_results_and_said_once():
    with warnings.catch_warnings(record=True, action="always") as said:
        results = cv_bias(NullGaussian(70, 3, 0.1), ["lvq"], cv=7, truth=0, reps=3, seed=1)
    messages = [str(warning.message) for warning in said if warning.category is StudyWarning]
    assert len(messages) == 1 and "fell back to SMOTE" in messages[0] and "3 of 3" in messages[0]
    assert results.warnings.groupby("order", observed=True).size().tolist() == [3, 3]


def test_rows_without_parents_have_no_leak():
    curve = {"curve": samplers.PolyfitSMOTE(topology="poly")}
    estimates = cv_bias(NullGaussian(), curve, truth=0, reps=2, seed=1).table.set_index("measure")["estimate"]
    assert estimates["leak"].isna().all() and estimates["auc"].notna().all()
