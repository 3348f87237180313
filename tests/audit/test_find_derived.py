from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn import over_sampling

from simstudy import InputError
from simstudy.audit import find_derived
from simstudy.audit.precision import infer_precision, rounding_step
from simstudy.audit.search import Search
from simstudy.audit.space import Space
from simstudy.samplers import DMwRSMOTE


def flagged(X, y, **options):
    return np.isin(np.arange(len(y)), find_derived(X, y, **options)["row"])


@pytest.mark.parametrize("decimals", [None, 4])
def test_every_row_is_found_with_its_parents(sampled, decimals):
    table = sampled(decimals=decimals)
    found = find_derived(table.X, table.y)
    assert list(found.columns) == ["row", "kind", "parent_a", "parent_b"]
    assert found["row"].tolist() == np.flatnonzero(table.derived).tolist()
    assert set(found["kind"]) == {"synthetic"}
    parents = found[["parent_a", "parent_b"]].to_numpy(int)
    assert np.array_equal(np.sort(parents), np.sort(table.parents[table.derived]))
    distances = np.abs(table.X[parents] - table.X[found["row"], None]).sum(axis=2)
    assert np.all(distances[:, 0] <= distances[:, 1] + 1e-3)


@pytest.mark.parametrize(
    "sampler",
    [
        over_sampling.SMOTE(),
        over_sampling.ADASYN(),
        over_sampling.BorderlineSMOTE(),
        over_sampling.BorderlineSMOTE(kind="borderline-2"),
    ],
    ids=repr,
)
def test_neighbours_chosen_on_another_scale_are_found(sampled, noise, sampler):
    X, y = noise(60, 300)
    table = sampled(sampler, data=(X * [1e4, 1, 1e-3, 10, 1, 1], y))
    assert np.array_equal(flagged(table.X, table.y), table.derived)


def test_all_but_the_first_of_identical_rows_are_replicas(sampled):
    table = sampled(over_sampling.RandomOverSampler())
    found = find_derived(table.X, table.y)
    assert found["row"].tolist() == np.flatnonzero(pd.DataFrame(table.X).duplicated()).tolist()
    assert np.array_equal(table.X[found["row"]], table.X[found["parent_a"]])
    assert set(found["kind"]) == {"replica"}
    assert found["parent_b"].isna().all()


def test_dmwr_repeats_majority_rows_and_leaves_the_minority_larger(noise):
    sampler = DMwRSMOTE(perc_over=300, random_state=1)
    X, y = sampler.fit_resample(*noise())
    kinds = sampler.lineage_["kind"]
    assert 2 * y.sum() > len(y) and (kinds == "replica").sum() > 5
    assert find_derived(X, y).set_index("row")["kind"].to_dict() == kinds[kinds != "original"].to_dict()


def test_factors_gaps_codes_and_constants_do_not_hide_rows(noise):
    X, y = noise(p=8)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.04, np.nan, X)).add_prefix("x")
    frame = frame.assign(site=rng.choice(list("abc"), len(y)), sex=rng.integers(2, size=len(y)), one=1.0)
    sampler = DMwRSMOTE(perc_over=300, random_state=1)
    Z, z = sampler.fit_resample(frame, y)
    assert np.array_equal(flagged(Z, z), sampler.lineage_["kind"] != "original")


def test_integer_codes_that_the_sampler_voted_on_do_not_hide_rows(noise):
    X, y = noise()
    X = np.column_stack([X, np.random.default_rng(1).integers(6, size=len(y))])
    Z, z = over_sampling.SMOTENC([6], random_state=0).fit_resample(X, y)
    assert np.array_equal(flagged(Z, z), np.arange(len(z)) >= len(y))


@pytest.mark.parametrize("p", [4, 12])
def test_a_column_added_after_sampling_does_not_hide_rows(sampled, p):
    table = sampled(p=p)
    score = np.random.default_rng(1).normal(size=len(table.y))
    assert np.array_equal(flagged(np.column_stack([score, table.X]), table.y), table.derived)


def test_row_numbers_do_not_hide_replicas(sampled):
    table = sampled(over_sampling.RandomOverSampler())
    assert flagged(np.column_stack([np.arange(len(table.y)), table.X]), table.y).sum() == table.derived.sum()


@pytest.mark.parametrize(
    "save",
    [
        lambda X: X.astype(np.float32),
        lambda X: (X + 50).astype(np.float32).astype(str).astype(float),
        lambda X: X.round(3) * 0.37 + 11.1,
        lambda X: np.char.mod("%.4g", X).astype(float),
        lambda X: X * 1e-30,
        lambda X: X + 1e9,
    ],
    ids=["single", "single as text", "rounded and then rescaled", "4 digits", "tiny", "far from zero"],
)
def test_ways_of_saving(sampled, save):
    table = sampled(p=8)
    assert np.sum(flagged(save(table.X), table.y) != table.derived) <= 2


@pytest.mark.parametrize(
    ("save", "step"),
    [
        (lambda x: x.round(2), 0.01),
        (lambda x: (x * 100).round() * 5, 5),
        (lambda x: x.round(3) / 7 + 0.1, 0.001 / 7),
        (lambda x: np.append(x.round(4), 9999), 1e-4),
        (lambda x: np.char.mod("%.3g", x).astype(float), 0.01),
        (lambda x: x.round(2).astype(np.float32).astype(float), 0.01),
    ],
)
def test_rounding_step(save, step):
    assert rounding_step(np.unique(save(np.random.default_rng(0).normal(size=300)))) == pytest.approx(
        step, 1e-4
    )


def _natural_tables():
    rng = np.random.default_rng(0)
    grid = np.array(np.meshgrid(*[np.arange(12.0)] * 3)).reshape(3, -1).T[::3]
    two = rng.normal(size=(400, 2)).round(2)
    formula = rng.normal(size=(400, 6))
    formula[:30] = np.outer(rng.random(30), np.arange(6))
    return {
        "noise": rng.normal(size=(400, 5)),
        "coarse": rng.normal(size=(400, 3)).round(1),
        "a standardised grid": (grid - grid.mean(axis=0)) / grid.std(axis=0),
        "columns that follow from two": two @ rng.normal(size=(2, 8)),
        "mostly zeros": rng.exponential(size=(400, 8)) * (rng.random((400, 8)) < 0.15),
        "categories": rng.integers(3, size=(400, 4)),
        "one line that follows a formula": formula,
        "one column": rng.normal(size=(400, 1)),
        "constant": np.ones((400, 3)),
        "all missing": np.full((400, 3), np.nan),
        "infinities": np.where(rng.random((400, 5)) < 0.05, np.inf, rng.normal(size=(400, 5))),
        "records entered twice in both classes": rng.normal(size=(360, 5))[np.arange(400) % 360],
    }


@pytest.mark.parametrize("name", _natural_tables())
def test_natural_tables_raise_no_alarm(name):
    X = _natural_tables()[name]
    assert find_derived(X, np.arange(len(X)) % 5 == 0).empty


def test_a_few_replicas_that_even_the_classes_are_found(sampled):
    table = sampled(over_sampling.RandomOverSampler(), n_min=48, n_maj=52)
    assert len(find_derived(table.X, table.y)) == 4


def test_threads_do_not_change_the_result(sampled):
    table = sampled(n_min=200, n_maj=2100, decimals=3)
    alone = find_derived(table.X, table.y)
    pd.testing.assert_frame_equal(alone, find_derived(table.X, table.y, workers=2))
    assert len(alone) == pytest.approx(table.derived.sum(), rel=0.01)


def _lies_between(x, a, b, step):
    """From the definition: the largest miss is convex in the fraction, so it is least where two misses cross."""
    gone, whole = (x - a) / step, (b - a) / step
    if np.any((gone < np.minimum(whole, 0) - 0.5) | (gone > np.maximum(whole, 0) + 0.5)):
        return False
    gones, wholes = np.r_[gone, -gone], np.r_[whole, -whole]
    with np.errstate(all="ignore"):
        fractions = np.nan_to_num((gones[:, None] - gones) / (wholes[:, None] - wholes)).clip(0, 1).ravel()
    return np.abs(gone - np.outer(np.r_[fractions, 1], whole)).max(axis=1).min() <= 1


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 999), st.integers(2, 10), st.integers(1, 3))
def test_filing_by_direction_misses_no_pair(seed, p, decimals):
    rng = np.random.default_rng(seed)
    real = rng.normal(size=(10, p)) * 10 ** rng.uniform(0, 1, p)
    a, b = real[rng.integers(10, size=(2, 14))]
    X = np.unique(np.r_[real, a + rng.random((14, 1)) ** 3 * (b - a)].round(decimals), axis=0)
    precision = infer_precision(X, np.ones(p, bool))
    parents, doubtful = Search().sure(Space.of(X, precision), np.arange(len(X)), "")
    X = X[:, precision.columns]
    expected = [
        any(_lies_between(x, *pair, precision.tolerance) for pair in combinations(np.delete(X, i, 0), 2))
        for i, x in enumerate(X)
    ]
    assert ((parents[:, 0] >= 0) | doubtful).tolist() == expected


def test_more_than_two_classes_need_a_choice(sampled):
    table = sampled()
    y = np.where(table.y == 1, "a", np.where(np.arange(len(table.y)) % 2, "b", "c"))
    with pytest.raises(InputError, match="3 classes"):
        find_derived(table.X, y)
    assert np.array_equal(flagged(table.X, y, positive="a"), table.derived)


def test_too_many_rows_are_refused_at_once():
    with pytest.raises(InputError, match="at most 1,000,000"):
        find_derived(np.zeros((1_000_001, 1)), np.arange(1_000_001) % 2)
