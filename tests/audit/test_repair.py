import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler

from simstudy import InputError
from simstudy.audit import audit_table, repair
from simstudy.samplers import LVQSMOTE, DMwRSMOTE


def test_a_full_repair_leaves_the_real_rows_and_no_bias(sampled):
    table = sampled()
    mended = repair(audit_table(table.X, table.y), reps=8, seed=1)
    assert mended.rows.tolist() == np.flatnonzero(~table.derived).tolist()
    auc = mended.auc
    assert auc["before"].mean > 0.7 > auc["after"].mean
    assert auc["null_before"].mean > 0.7
    assert abs(auc["null_after"].mean - 0.5) < 3 * auc["null_after"].mcse
    assert abs(auc["bias"].mean) < 0.005
    assert repair(mended.audit, reps=8, seed=1).to_dict() == mended.to_dict()


def test_the_positive_class_is_the_rarer_after_repair(noise):
    X, y = noise()
    Z, z = DMwRSMOTE(perc_over=400, random_state=0).fit_resample(X, np.where(y, "ill", "well"))
    assert np.mean(z == "ill") > 0.5
    mended = repair(audit_table(Z, z), reps=3, seed=1)
    assert mended.accepted and mended.positive == "ill"


def test_coarse_rounding_is_refused(sampled):
    table = sampled(decimals=2, p=6, n_maj=400)
    audit = audit_table(table.X, table.y)
    mended = repair(audit, reps=3, seed=1)
    assert audit.verdict == "found" and "incomplete" in audit.caveats()[0]
    with pytest.raises(InputError, match=r"refused.*partial"):
        _ = mended.rows


def test_replicas_alone_are_removed_from_a_coarse_table_only_if_they_are_all(noise):
    X, y = noise(40, 200)
    copied = RandomOverSampler(random_state=0).fit_resample(X.round(1), y)
    assert len(repair(audit_table(*copied), reps=3, seed=1).rows) == 240
    # Rounding hides DMwR's interpolated rows, and leaves its repeated majority rows in sight.
    Z, z = DMwRSMOTE(perc_over=500, perc_under=200, random_state=0).fit_resample(X, y)
    audit = audit_table(Z.round(1), z)
    assert audit.verdict == "found" and "may be partial" in repair(audit).refusal


def test_natural_repeats_that_would_go_too_are_refused():
    rng = np.random.default_rng(0)
    X = np.r_[rng.integers(4, size=(300, 6)), np.zeros((140, 6))][rng.permutation(440)]
    audit = audit_table(*RandomOverSampler(random_state=0).fit_resample(X, np.arange(440) < 40))
    assert "on null data treated the same way" in repair(audit, reps=4, seed=1).refusal


@pytest.mark.parametrize(("count", "reason"), [(4, "not in the table"), (8, "parents were removed")])
@pytest.mark.parametrize("decimals", [None, 4])
def test_lost_parents_are_refused(sampled, decimals, count, reason):
    table = sampled(decimals=decimals, n_min=50, n_maj=300)
    lost = np.flatnonzero((table.y == 1) & ~table.derived)[:count]
    audit = audit_table(np.delete(table.X, lost, axis=0), np.delete(table.y, lost))
    assert reason in repair(audit).refusal


def test_nothing_to_remove(noise):
    assert "nothing to remove" in repair(audit_table(*noise())).finding()


@pytest.mark.parametrize(("values", "copies", "verdict"), [(2, 120, "found"), (10**9, 30, "cannot tell")])
def test_a_column_added_after_copying_is_named_and_stops_the_repair(noise, values, copies, verdict):
    X, y = noise(p=8)
    rng = np.random.default_rng(1)
    rows = np.r_[np.arange(len(y)), rng.integers(30, size=copies)]
    added = pd.DataFrame(X[rows]).assign(part=rng.integers(values, size=len(rows)))
    audit = audit_table(added, y[rows])
    assert audit.verdict == verdict and "except 'part'" in repr(audit)
    assert "except 'part'" in repair(audit).refusal
    assert audit_table(X[rows], y[rows]).hiding_column is None


@pytest.mark.parametrize(("n_min", "n_maj"), [(40, 80), (40, 200), (300, 1500)])
def test_replicas_of_a_samplers_own_new_rows_are_refused(noise, n_min, n_maj):
    audit = audit_table(*LVQSMOTE(random_state=0).fit_resample(*noise(n_min, n_maj, 8)))
    assert audit.verdict == "found" and "random copies of real rows" in repair(audit).refusal
