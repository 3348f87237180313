import warnings

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score

from simstudy import InputError, StudyWarning, cv_bias, measures, models
from simstudy.data import ClusteredGaussian, NullGaussian
from simstudy.measures import score

CALIBRATION = ["calibration_intercept", "calibration_slope"]


def by_statsmodels(y, chance):
    x, family = logit(chance), sm.families.Binomial()
    intercept = sm.GLM(y, np.ones(len(y)), family, offset=x).fit(tol=1e-12).params[0]
    return [intercept, sm.GLM(y, sm.add_constant(x), family).fit(tol=1e-12).params[1]]


def calibration(y, chance):
    values = score(y, y, probabilities=chance, positive=1)
    return [values[name] for name in CALIBRATION]


def table():
    return ClusteredGaussian(150, 3, 3, 2, 2).draw(np.random.default_rng(0))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(n=st.integers(2, 80), decimals=st.integers(0, 3), seed=st.integers(0, 999))
def test_measures_equal_scikit_learns(n, decimals, seed):
    rng = np.random.default_rng(seed)
    y, chance = np.r_[0, 1, rng.integers(2, size=n - 2)], rng.random(n).round(decimals)
    predicted = (chance > 0.6).astype(int)
    recalls = metrics.recall_score(y, predicted, average=None)
    expected = {
        "auc": metrics.roc_auc_score(y, chance),
        "gm": np.sqrt(recalls.prod()),
        "f1": metrics.f1_score(y, predicted),
        "pa": metrics.accuracy_score(y, predicted),
        "pa_min": recalls[1],
        "pa_maj": recalls[0],
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "precision": metrics.precision_score(y, predicted, zero_division=np.nan),
        "pr_auc": metrics.average_precision_score(y, chance),
        "brier": metrics.brier_score_loss(y, chance),
    }
    values = score(y, predicted, probabilities=chance, positive=1)
    assert list(values) == measures.names() == [*expected, *CALIBRATION]
    assert {name: values[name] for name in expected} == pytest.approx(expected, nan_ok=True)


def test_the_rarer_label_is_positive():
    values = score(["no", "no", "no", "yes", "yes"], ["no", "no", "no", "yes", "no"])
    assert (values["pa_min"], values["pa_maj"], values["precision"]) == (0.5, 1, 1)


def test_the_other_label_can_be_made_positive():
    values = score(["no", "no", "no", "yes", "yes"], ["no", "no", "no", "yes", "no"], positive="no")
    assert (values["pa_min"], values["pa_maj"], values["precision"]) == (1, 0.5, 0.75)


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (2, 1), (-9, 0.1), (1, 5), (0, -1), (0, 0.001)])
def test_calibration_equals_statsmodels(shift, stretch):
    rng = np.random.default_rng(1)
    risk = rng.normal(-1.5, 1.2, 400)
    y, chance = (rng.random(400) < expit(risk)).astype(int), expit(shift + stretch * risk)
    np.testing.assert_allclose(calibration(y, chance), by_statsmodels(y, chance), rtol=1e-6)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(n=st.integers(4, 30), spread=st.sampled_from([0.1, 3, 30, 200]), seed=st.integers(0, 999))
def test_the_intercept_makes_the_mean_prediction_right(n, spread, seed):
    rng = np.random.default_rng(seed)
    y, x = np.r_[0, 1, rng.integers(2, size=n - 2)], np.minimum(rng.normal(0, spread, n), 30).clip(-700)
    intercept, slope = calibration(y, expit(x))
    assert expit(logit(expit(x)) + intercept).sum() == pytest.approx(y.sum(), abs=1e-6)
    assert np.isnan(slope) == (x[y == 0].max() <= x[y == 1].min() or x[y == 1].max() <= x[y == 0].min())


def test_calibration_without_a_maximum_is_missing():
    y, chance = np.array([0, 0, 1, 0, 1, 1]), np.array([0.1, 0.2, 0.3, 0.4, 0.5, 0.9])
    np.testing.assert_allclose(calibration([*y, 0, 1], [*chance, 0, 1]), by_statsmodels(y, chance))
    assert np.isnan(calibration([*y, 1], [*chance, 0])).all()
    for separated in (chance, np.full(6, 0.2), [0.1, 0.2, 0.3, 0.3, 0.5, 0.9]):
        intercept, slope = calibration(np.sort(y), separated)
        assert np.isfinite(intercept) and np.isnan(slope)


def test_scores_are_not_taken_for_probabilities():
    values = score([0, 0, 1, 0, 1], [0, 0, 1, 0, 0], [0.1, 0.2, 0.9, 0.4, 0.3])
    assert [name for name, value in values.items() if np.isnan(value)] == ["brier", *CALIBRATION]
    with pytest.raises(InputError, match="from 0 to 1"):
        score([0, 0, 1], [0, 0, 1], probabilities=[-1, 0, 2])
    with pytest.raises(InputError, match="brier needs probabilities, which linear-svm cannot give"):
        cv_bias(table(), model="linear-svm", measures=["auc", "brier"])
    with pytest.warns(StudyWarning, match="brier is missing for a model that gives no probabilities"):
        mixed = cv_bias(table(), "none", model=["linear-svm", "knn"], measures=["brier"], reps=1, seed=1)
    assert mixed.table["estimate"].isna().tolist() == [True, False]
    assert mixed.warnings["model"].tolist() == ["linear-svm"]


def test_a_study_averages_over_folds_but_pools_precision_and_calibration():
    (X, y), model, folds = table(), models.get("logistic"), PredefinedSplit(np.arange(150) % 5)
    scoring = {
        "pr_auc": "average_precision",
        "brier": "neg_brier_score",
        "balanced_accuracy": "balanced_accuracy",
    }
    expected = {
        name: abs(cross_val_score(model, X, y, cv=folds, scoring=how).mean()) for name, how in scoring.items()
    }
    chance = cross_val_predict(model, X, y, cv=folds, method="predict_proba")[:, 1]
    expected["precision"] = metrics.precision_score(y, chance > 0.5)
    expected |= dict(zip(CALIBRATION, by_statsmodels(y, chance), strict=True))
    results = cv_bias((X, y), "none", model=model, cv=folds, measures=list(expected), reps=1, seed=1)
    assert results.table["estimate"].tolist() == pytest.approx(list(expected.values()))
    assert any("pooled for precision, calibration_intercept and" in note for note in results.caveats())


def test_an_undefined_value_is_missing_counted_and_said():
    with pytest.warns(StudyWarning, match="precision is undefined where no row was predicted positive"):
        results = cv_bias(
            NullGaussian(), "none", model="knn", measures=["precision"], truth=0, reps=50, seed=1
        )
    missing = results.table[results.table["estimate"].isna()]
    assert 0 < len(missing) < 50
    assert missing["rep"].tolist() == results.warnings["rep"].tolist()
    assert results.summary()[["reps", "warnings"]].to_numpy().tolist() == [[50 - len(missing), len(missing)]]


def test_balancing_the_classes_shifts_the_intercept_by_the_log_of_the_imbalance():
    results = cv_bias(
        NullGaussian(200, 2, 0.1),
        ["none", "over"],
        model=DummyClassifier(),
        measures=CALIBRATION[:1],
        reps=1,
        seed=1,
    )
    truth = results.table.query("order == 'truth'")["estimate"]
    assert truth.tolist() == pytest.approx([0, -np.log(9)], abs=1e-9)


@pytest.mark.parametrize("pooled", [False, True])
def test_own_functions_agree_with_the_named_measures(pooled):
    own = {
        "f1": metrics.f1_score,
        "auc": metrics.roc_auc_score,
        "brier": lambda y, probabilities: np.mean((y - probabilities) ** 2),
        "pa": lambda y, scores, predicted: np.mean(y == predicted),
    }
    named, mine = (
        cv_bias(
            NullGaussian(), ["none", "over"], cv=2, measures=chosen, pooled=pooled, truth=50, reps=3, seed=1
        )
        for chosen in (list(own), own)
    )
    np.testing.assert_allclose(mine.table["estimate"], named.table["estimate"])


def test_own_functions_that_are_unclear_or_fail():
    with pytest.raises(InputError, match=r"This one has \(p\)"):
        cv_bias(table(), measures=[lambda y, p: 0])
    with warnings.catch_warnings(action="ignore"):
        results = cv_bias(table(), "none", measures=["auc", metrics.matthews_corrcoef], reps=1, seed=1)
        failed = cv_bias(table(), "none", measures=[lambda y, scores: 1 / 0], reps=1, seed=1)
    assert results.table["measure"].tolist() == ["auc", "matthews_corrcoef"]
    assert "ZeroDivisionError" in failed.failures["error"].item()
