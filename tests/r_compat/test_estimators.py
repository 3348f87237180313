import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV

import simstudy
from r_compat import RError, RFunction, RMissingError, RModel, Rpart, RRandom, RSampler, RSmote, smote
from simstudy import InputError, StudyWarning
from simstudy.data import NullGaussian
from simstudy.models import CART

GLM = (
    "function(formula, data) glm(formula, binomial, data)",
    "function(model, data) predict(model, data, type = 'response')",
)
UNDERSAMPLE = """function(formula, data) {
  rows <- split(seq_len(nrow(data)), data[[ncol(data)]])
  unlist(lapply(rows, sample, min(lengths(rows))))
}"""


def numeric_table(n=120):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 3))
    return X, (X[:, 0] + rng.normal(size=n) > 1).astype(int)


def awkward_table():
    X, y = numeric_table()
    frame = pd.DataFrame(X, columns=["y", "a` + stop('name') + `b", "größe (cm)"])
    frame["site"] = pd.Categorical(
        np.resize(["N", "NA", "'); stop('level", None], len(y)), ["NA", "N", "'); stop('level"]
    )
    frame.iloc[::7, 0] = np.nan
    return frame, pd.Series(np.where(y, 'yes"); stop("label', "no"), name="outcome")


def test_rpart_equals_cart_whatever_the_names(rpart):
    X, y = awkward_table()
    X.columns = ["y", "y", "", "..."]
    ours, theirs = CART(minsplit=9).fit(X, y), Rpart(minsplit=9).fit(X, y)
    assert ours.get_n_leaves() > 3
    assert np.array_equal(theirs.classes_, ours.classes_)
    assert np.array_equal(theirs.predict_proba(X)[:, 1], ours.predict_proba(X)[:, 1])
    assert np.array_equal(theirs.predict(X), ours.predict(X))
    assert np.array_equal(theirs.predict(X[:1]), ours.predict(X[:1]))
    assert theirs.predict_proba(X[:1]).shape == (1, 2)


@pytest.mark.parametrize("seed", range(20))
def test_cart_prints_as_rpart_does(rpart, seed):
    rng = np.random.default_rng(seed)
    n, minsplit = int(rng.choice([12, 60, 400])), int(rng.choice([2, 20]))
    X = pd.DataFrame(
        {"dose": rng.normal(size=n) * 10.0 ** rng.integers(-7, 9), "age": rng.integers(20, 90, n) * 1.0}
    )
    X["site"] = pd.Categorical(rng.choice(["east", "north", "south", "west"], n))
    X["stage"] = pd.Categorical(rng.choice(["I", "II", "III"], n), ["I", "II", "III"], ordered=True)
    y = np.where(
        (X["stage"] > "I") ^ (X["site"] == "east") ^ (X["dose"] > 0) ^ (rng.random(n) < 0.1), "ill", "no"
    )
    X.iloc[: seed % 3] = np.nan
    printed = RFunction(
        "function(d, minsplit) paste(capture.output(print(rpart::rpart(y ~ ., d, "
        "control = rpart::rpart.control(minsplit = minsplit, xval = 0)))), collapse = '\\n')"
    )(X.assign(y=pd.Categorical(y)), minsplit)
    assert str(CART(minsplit).fit(X, y)) == printed


def test_rpart_takes_three_classes(rpart):
    X, y = np.arange(9.0)[:, None], np.repeat(["c", "a", "b"], 3)
    model = Rpart().fit(X, y)
    assert model.predict(X).tolist() == y.tolist()
    assert model.predict_proba([[0.0]]).tolist() == [[0, 0, 1]]


def test_a_fitted_model_unpickles_in_a_fresh_process(rpart):
    X, y = numeric_table()
    model = Rpart().fit(X, y)
    script = "import pickle, sys; model, X = pickle.load(sys.stdin.buffer); print(model.predict(X).tolist())"
    done = subprocess.run([sys.executable, "-c", script], input=pickle.dumps((model, X)), capture_output=True)
    assert done.stdout.decode().strip() == str(model.predict(X).tolist())


def test_glm_equals_unpenalised_logistic_regression(r):
    X, y = numeric_table()
    expected = LogisticRegression(C=1e12, tol=1e-10).fit(X, y).predict_proba(X)
    assert RModel(*GLM).fit(X, y).predict_proba(X) == pytest.approx(expected, abs=1e-5)


def test_a_categorical_in_reverse_order_does_not_turn_the_auc_over(r):
    X, y = numeric_table()
    labels = pd.Series(pd.Categorical(np.where(y, "yes", "no"), ["yes", "no"]))
    assert get_scorer("roc_auc")(RModel(*GLM).fit(X, labels), X, labels) > 0.7


def test_a_model_sees_the_users_names_and_levels_and_a_response_of_its_own(r):
    X, y = awkward_table()
    seen = RModel(
        "function(formula, data, extra) list(all.vars(formula), data, extra)", arguments={"extra": 3}
    )
    variables, data, extra = RFunction("identity")(seen.fit(X, y).model_)
    assert (variables.tolist(), extra) == ([".y", "."], 3)
    pd.testing.assert_frame_equal(data.iloc[:, :-1], X)
    assert data[".y"].tolist() == y.tolist()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("predict(model, data)", "from 0 to 1"),
        ("factor(data[[1]] > 0)", "not a factor"),
        ("0.5", "1 by 2 values for 120 rows"),
        ("rep(NA_real_, nrow(data))", "returned NA"),
    ],
)
def test_answers_that_are_not_probabilities_are_refused(r, answer, message):
    X, y = numeric_table()
    with pytest.raises(RError, match=message):
        RModel(GLM[0], f"function(model, data) {answer}").fit(X, y).predict(X)


def test_probabilities_are_matched_to_classes_by_name(r):
    model = RModel("function(...) 0", "function(model, data) data.frame(b = 0.9, a = 0.1)")
    assert model.fit([[0], [1]], ["a", "b"]).predict_proba([[0]]).tolist() == [[0.1, 0.9]]


def test_a_sampler_returns_the_table_as_it_was_given(r):
    X, y = awkward_table()
    sampled, labels = RSampler("function(formula, data) rev(droplevels(data[3:1, ]))").fit_resample(X, y)
    pd.testing.assert_frame_equal(sampled, X.iloc[[2, 1, 0]].reset_index(drop=True))
    pd.testing.assert_series_equal(labels, y.iloc[[2, 1, 0]].reset_index(drop=True))


def test_row_numbers_give_lineage_and_the_seed_acts_as_set_seed(r):
    X, y = numeric_table()
    sampler = RSampler("function(formula, data) sample(nrow(data), 5)", random_state=1)
    sampled, labels = sampler.fit_resample(X, y)
    rows = RRandom(1).sample(len(X), 5) - 1
    assert sampler.sample_indices_.tolist() == rows.tolist()
    assert np.array_equal(sampled, X[rows]) and np.array_equal(labels, y[rows])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("list(data = data)", "a data frame or row numbers"),
        ("0:3", "from 1 to"),
        ("data[-1]", "lacks the column x0"),
        ("transform(data, y = 'other')", "no such level"),
        ("transform(data, x1 = 'text')", "numeric column x1"),
        ("data[c(1, NA), ]", "no class"),
    ],
)
def test_a_samplers_bad_answer_is_refused(r, answer, message):
    with pytest.raises(RError, match=message):
        RSampler(f"function(formula, data) {answer}").fit_resample(*numeric_table())


def test_they_work_in_a_pipeline_and_a_grid_search(rpart):
    pipeline = make_pipeline(RSampler(UNDERSAMPLE, random_state=1), Rpart())
    search = GridSearchCV(
        clone(pipeline), {"rpart__cp": [0.05, 1]}, cv=3, scoring="roc_auc", error_score="raise"
    )
    assert search.fit(*numeric_table()).best_params_ == {"rpart__cp": 0.05}


def test_as_an_arm_rpart_gives_the_numbers_of_cart(rpart):
    models = {"ours": CART(), "R": Rpart()}
    table = simstudy.cv_bias(
        NullGaussian(60, 3, 0.2), samplers=["over"], model=models, cv=2, truth=50, reps=3, seed=1
    ).table
    ours, theirs = (table.loc[table["model"] == name, "estimate"].to_numpy() for name in models)
    assert len(ours) > 0
    assert theirs == pytest.approx(ours, abs=1e-12, nan_ok=True)


def test_r_arms_give_the_same_on_two_workers_and_resume_from_a_store(r, tmp_path):
    def study(reps, **options):
        arms = {"samplers": {"under": RSampler(UNDERSAMPLE)}, "model": RModel(*GLM)}
        return simstudy.cv_bias(NullGaussian(80, 2, 0.3), **arms, cv=2, truth=0, reps=reps, seed=1, **options)

    study(2, store=tmp_path / "run")
    resumed, plain = study(6, store=tmp_path / "run", workers=2), study(6)
    assert plain.failures.empty
    pd.testing.assert_frame_equal(resumed.table, plain.table)
    assert (plain.table.query("measure == 'leak'")["estimate"] == 0).all()


def test_a_study_refuses_a_missing_package_or_broken_code_before_any_fit(r, tmp_path):
    with pytest.raises(RMissingError, match="absentpkg"):
        simstudy.cv_bias(NullGaussian(), model=["cart", RModel("absentpkg::f")], store=tmp_path / "store")
    with pytest.raises(RError, match="unexpected"):
        simstudy.cv_bias(NullGaussian(), RSampler("function(formula, data) +*"), store=tmp_path / "store")
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    "arm", [{"model": Rpart()}, {"model": make_pipeline(Rpart())}, {"samplers": ["over", RSmote()]}]
)
def test_a_study_refuses_a_missing_r_before_any_fit(arm, monkeypatch):
    def absent(*_):
        raise RMissingError("R was not found.")

    monkeypatch.setattr("r_compat.bridge.function._defined", absent)
    with pytest.raises(RMissingError):
        simstudy.cv_bias(NullGaussian(), **arm, reps=1)


def test_real_smote_equals_our_copy(dmwr):
    X, y = awkward_table()
    X = X.iloc[:, 1:3]
    theirs = RSmote(300, 100, 3, random_state=5).fit_resample(X, y)
    ours = smote(X, y, perc_over=300, perc_under=100, k=3, rng=RRandom(5))
    pd.testing.assert_frame_equal(theirs[0], ours[0], check_exact=True)
    pd.testing.assert_series_equal(theirs[1], ours[1])


def test_real_smote_lowers_k_and_warns_of_defects(dmwr):
    X, y = numeric_table(10)[0], np.arange(10) < 3
    with pytest.warns(StudyWarning, match="lowered from 5 to 2"):
        assert np.isfinite(RSmote(random_state=1).fit_resample(X, y)[0]).all()
    X[:3, 1] = 7
    with pytest.warns(StudyWarning, match="'x1' is constant"):
        RSmote(k=2, random_state=1).fit_resample(X, y)
    with pytest.raises(InputError, match="at least 2 minority rows"):
        RSmote().fit_resample(X, np.arange(10) < 1)
