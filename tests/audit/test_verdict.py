import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler

from simstudy import InputError
from simstudy.audit import audit_table, repair


def test_not_found_needs_planted_rows_to_be_seen(noise):
    X, y = noise()
    fine, coarse = audit_table(X, y), audit_table(X.round(1), y)
    assert (fine.verdict, coarse.verdict) == ("not found", "cannot tell")
    assert fine.planted.synthetic_seen > 0.95 and coarse.planted.synthetic_seen < 0.05
    assert "never see undersampling" in repr(fine)


def test_sampling_that_rounding_hid_is_never_called_absent(noise):
    X, y = noise()
    assert audit_table(*SMOTE(random_state=0).fit_resample((X * 4).astype(int), y)).verdict != "not found"


@pytest.mark.parametrize(
    "X", [[[1], [2]], [[1.5, 2.5, 3.1], [0.2, 0.1, 7.7], [4.4, 1.2, 0.3]], [["a"], ["b"], ["a"]]]
)
def test_tiny_tables_cannot_tell(X):
    assert audit_table(X, np.arange(len(X)) % 2).verdict == "cannot tell"


def test_a_column_that_was_left_out_is_named(sampled):
    table = sampled()
    frame = pd.DataFrame(table.X).assign(risk=np.random.default_rng(1).random(len(table.y)))
    assert "except in 'risk'" in audit_table(frame, table.y).caveats()[0]


def test_leaks_match_the_samplers_own_lineage(sampled):
    table = sampled(n_min=40, n_maj=90)
    n = len(table.y)
    folds = np.arange(n) % 2
    parents = [set(pair) - {-1} for pair in table.parents.tolist()]
    tests = {
        "parent": lambda row, other: other in parents[row],
        "child": lambda row, other: row in parents[other],
        "sibling": lambda row, other: parents[row] & parents[other],
    }
    expected = {}
    for row in range(n):
        for relation, holds in tests.items():
            if any(holds(row, other) for other in np.flatnonzero(folds != folds[row])):
                expected.setdefault(row, relation)
    audit = audit_table(table.X, table.y, folds=folds)
    assert set(expected.values()) == set(tests)
    assert audit.leaks.set_index("row")["relation"].to_dict() == expected
    for row, fold, relation, relative in audit.leaks.itertuples(index=False):
        assert tests[relation](row, relative) and fold == folds[row] != folds[relative]
    assert audit.leak_counts["leaking"] == len(expected)
    assert json.loads(json.dumps(audit.to_dict()))["split"]["counts"]["tested"] == n


@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), RandomOverSampler(random_state=0)], ids=repr)
def test_sampling_only_the_training_part_is_no_fault(noise, sampler):
    X, y = noise()
    right = audit_table(*sampler.fit_resample(X[::2], y[::2]), test=(X[1::2], y[1::2]))
    assert right.verdict == "not found" and len(right.derived) == 60 and right.leaks.empty
    Z, z = sampler.fit_resample(X, y)
    wrong = audit_table(Z[::2], z[::2], test=(Z[1::2], z[1::2]))
    assert wrong.verdict == "found" and wrong.leaks["row"].min() >= len(z[::2])


def test_one_copied_record_leaks_but_equal_categories_do_not(noise):
    X, y = noise()
    audit = audit_table(X[:-20], y[:-20], test=(X[[-1, -2, 3]], y[[-1, -2, 3]]))
    assert audit.verdict == "found"
    assert audit.leaks.to_numpy().tolist() == [[162, "test", "replica", 3]]
    assert audit_table(X[:, :3] > 0, y, folds=np.arange(len(y)) % 3).leaks.empty


def test_groups(noise, sampled):
    X, y = noise()
    groups = np.arange(len(y)) // 3
    folds = groups % 4
    assert audit_table(X, y, folds=folds, groups=groups).verdict == "not found"
    folds[0] = 1
    split = audit_table(X, y, folds=folds, groups=groups)
    assert split.verdict == "found"
    assert split.leaks[["row", "relation"]].to_numpy().tolist() == [[0, "group"], [1, "group"], [2, "group"]]
    assert "180 rows that share a group" in repr(audit_table(X, y, groups=groups))
    table = sampled()
    assert "in another group" in audit_table(table.X, table.y, groups=np.arange(300) // 3).finding()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": [1, 2]}, "one value for each row"),
        ({"folds": [1] * 180}, "nothing to train on"),
        ({"folds": [1] * 180, "test": ()}, "not both"),
        ({"test": np.zeros((3, 6))}, "test must be"),
        ({"test": (np.zeros((3, 5)), [0, 1, 0])}, "only one of"),
        ({"test": (np.zeros((3, 6)), [0, 1])}, "one label"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_input(noise, options, message):
    with pytest.raises(InputError, match=message):
        audit_table(*noise(), **options)


def _standardised(X):
    return (X - X.mean(axis=0)) / X.std(axis=0)


def _rotated(X):
    return X @ np.linalg.svd(X, full_matrices=False)[2].T


HIDDEN_ROUNDINGS = {
    "2 decimals, rotated": lambda X: _rotated(X.round(2)),
    "3 decimals, rotated": lambda X: _rotated(X.round(3)),
    "3 digits, standardised": lambda X: _standardised(np.char.mod("%.3g", X).astype(float)),
    "4 digits, standardised": lambda X: _standardised(np.char.mod("%.4g", X).astype(float)),
    "2 decimals, standardised, 3 decimals": lambda X: _standardised(X.round(2)).round(3),
}


@pytest.mark.parametrize("name", HIDDEN_ROUNDINGS)
def test_rounding_that_a_later_step_hid_does_not_hide_rows(noise, name):
    X, y = noise(40, 200, 8, seed=11)
    Z, z = SMOTE(random_state=0).fit_resample(X, y)
    audit = audit_table(HIDDEN_ROUNDINGS[name](Z), z)
    synthetic = audit.derived["row"] >= len(y)
    assert audit.verdict == "found" and synthetic.sum() >= 140 and np.sum(~synthetic) <= 3
    assert "may be incomplete" in audit.caveats()[0] and "may be partial" in repair(audit).refusal
    assert audit_table(HIDDEN_ROUNDINGS[name](X), y).verdict == "not found"


def test_hidden_rounding_too_coarse_for_sure_fits_cannot_tell(noise):
    Z, z = SMOTE(random_state=0).fit_resample(*noise(40, 200, 5))
    audit = audit_table(_standardised(np.char.mod("%.2g", Z).astype(float)), z)
    assert audit.verdict == "cannot tell" and "less closely" in audit.finding()


@pytest.mark.parametrize("decimals", [15, 4, 2])
@pytest.mark.parametrize("labels", ["random", "one stretch"])
def test_a_curve_without_noise_is_never_found(decimals, labels):
    rng = np.random.default_rng(0)
    t = rng.random(700)
    y = t > 0.8 if labels == "one stretch" else rng.random(len(t)) < 0.2
    audit = audit_table(np.sin(t[:, None] * np.arange(5, 25)).round(decimals), y)
    assert audit.verdict == "cannot tell" and "follow a smooth curve" in audit.finding()
    assert audit.derived.empty


@pytest.mark.parametrize("sampler", [SMOTE(random_state=0), RandomOverSampler(random_state=0)], ids=repr)
def test_sampling_of_a_curve_is_still_found(sampler):
    X = np.sin(np.random.default_rng(0).random((300, 1)) * np.arange(5, 25))
    assert audit_table(*sampler.fit_resample(X, np.arange(300) < 60)).verdict == "found"


def test_a_smooth_curve_is_not_taken_for_sampling():
    rng = np.random.default_rng(0)
    X = np.sin(rng.random((400, 1)) * np.arange(5, 25)) + rng.normal(0, 1e-4, (400, 20))
    audit = audit_table(X, np.arange(400) % 2)
    assert audit.verdict == "cannot tell" and "smooth curves" in audit.finding()
