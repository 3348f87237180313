"""The null study against the paper, real rpart and DMwR, and closed forms."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simstudy import cv_bias, theory
from simstudy.data import NullGaussian

pytestmark = pytest.mark.filterwarnings("ignore:SMOTE's k was lowered")

RECORDED = pd.read_csv(Path(__file__).parents[1] / "reference" / "null_study.csv")


@pytest.fixture(scope="module")
def headline():
    return cv_bias(NullGaussian(), cv=2, reps=1000, seed=1)


def figures(results):
    return results.summary().set_index(["measure", "quantity", "sampler"]).sort_index()


def test_the_published_gaps(headline):
    gaps = figures(headline).loc["auc", "gap"]["mean"].to_dict()
    published = {"over": 0.40, "smote500": 0.29, "smote200": 0.18, "smote100": 0.11, "under": 0}
    assert gaps == pytest.approx(published, abs=0.02)


@pytest.mark.parametrize("cell", RECORDED.groupby(["n", "p", "n_min", "folds", "reps"]).groups)
def test_every_mean_agrees_with_r(cell):
    n, p, n_min, folds, reps = cell
    ours = cv_bias(NullGaussian(n, p, n_min / n), cv=folds, truth=0, reps=reps, seed=2).summary()
    both = RECORDED[RECORDED["n"] == n].merge(
        ours, on=["sampler", "quantity", "measure"], suffixes=("_r", "")
    )
    assert len(both) == 66
    assert ((both["mean"] - both["mean_r"]).abs() < 4 * np.hypot(both["mcse"], both["mcse_r"])).all()


def test_the_correct_order_and_the_truth_are_at_chance(headline):
    for quantity, expected in (("correct", 0.5), ("truth", 0.5), ("bias_correct", 0)):
        auc = figures(headline).loc["auc", quantity]
        assert len(auc) == 6
        assert ((auc["mean"] - expected).abs() < 4 * auc["mcse"]).all()


def test_the_truth_is_at_the_sources_class_shares(headline):
    truth = figures(headline)["mean"].xs("truth", level="quantity").unstack("measure")
    np.testing.assert_allclose(truth["pa"], 0.1 * truth["pa_min"] + 0.9 * truth["pa_maj"])


def test_nothing_leaks_in_the_correct_order(headline):
    leaks = headline.table.query("measure == 'leak'")
    assert set(leaks["order"]) == {"correct", "incorrect"}
    assert (leaks.query("order == 'correct' or sampler == 'under'")["estimate"] == 0).all()


@pytest.mark.parametrize(("n_min", "folds"), [(10, 2), (25, 2), (50, 2), (20, 5), (33, 4)])
def test_the_observed_leak_is_the_exact_probability(n_min, folds):
    source = NullGaussian(100, 1, n_min / 100)
    results = cv_bias(source, ["over"], cv=folds, truth=0, measures=["leak"], reps=2000, seed=3)
    leak = figures(results).loc["leak", "incorrect", "over"]
    assert abs(leak["mean"] - theory.replica_leak(100, n_min, folds)) < 4 * leak["mcse"]


def test_one_nearest_neighbour_meets_its_closed_form():
    results = cv_bias(NullGaussian(100, 5, 0.2), ["over"], model="1nn", cv=2, truth=0, reps=3000, seed=4)
    for measure, expected in (("pa_min", 0.9095), ("pa_maj", 0.6968)):
        figure = figures(results).loc[measure, "incorrect", "over"]
        assert abs(figure["mean"] - expected) < 4 * figure["mcse"]


def test_differences_are_paired_within_replications(headline):
    wide = headline.table.query("measure == 'pa_maj' and sampler == 'smote200'")
    wide = wide.pivot(index="rep", columns="order", values="estimate")
    for quantity, values in {
        "correct": wide["correct"],
        "gap": wide["incorrect"] - wide["correct"],
        "bias_correct": wide["correct"] - wide["truth"],
        "bias_incorrect": wide["incorrect"] - wide["truth"],
    }.items():
        figure = figures(headline).loc["pa_maj", quantity, "smote200"]
        assert (figure["mean"], figure["mcse"], figure["reps"]) == pytest.approx(
            (values.mean(), values.sem(), 1000)
        )


def test_the_finding_gives_the_largest_gap_with_its_error(headline):
    gap = figures(headline).loc["auc", "gap", "over"]
    assert f"{gap['mean']:.3f} (Monte Carlo SE {gap['mcse']:.3f}): with 'over'" in headline.finding()
    assert "did not clearly" in cv_bias(NullGaussian(), ["under"], reps=200, seed=1, truth=0).finding()
