"""Small inputs on which other tools fail their users."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from simstudy import InputError, StudyWarning, cv_bias
from simstudy.data import NullGaussian, read_table
from simstudy.models import CART, KNN


def line(n, positives):
    return np.arange(n)[:, None], np.arange(n) >= n - positives


def figure(results, measure, quantity, sampler):
    query = f"measure == '{measure}' and quantity == '{quantity}' and sampler == '{sampler}'"
    return results.summary().query(query).squeeze()


def test_oversampling_before_the_split_is_shown_beside_sampling_inside():
    results = cv_bias(NullGaussian(100, 5, 0.1), ["over"], model="1nn", cv=5, reps=200, seed=1)
    inside, gap = (figure(results, "auc", quantity, "over") for quantity in ("correct", "gap"))
    assert abs(inside["mean"] - 0.5) < 4 * inside["mcse"]
    assert gap["mean"] > 0.4 > 50 * gap["mcse"] > 0


def test_a_lowered_k_is_said_once_and_counted():
    with pytest.warns(StudyWarning) as said:
        results = cv_bias(line(30, 6), ["smote200"], cv=3, reps=7, seed=1)
    assert [str(warning.message)[:33] for warning in said] == ["SMOTE's k was lowered from 5 to 3"]
    assert figure(results, "auc", "correct", "smote200")["warnings"] == 7
    assert figure(results, "auc", "incorrect", "smote200")["warnings"] == 0


def test_one_positive_in_training_is_refused_with_the_folds_that_work():
    with pytest.raises(InputError, match=r"only 1 minority row.*Use 3 folds"):
        cv_bias(line(30, 3), ["smote200"], cv=2)


def test_a_sampler_that_does_nothing_is_not_read_as_safe():
    class Idle:
        def fit_resample(self, X, y):
            return X, y

    with pytest.warns(StudyWarning, match="left the class counts as they were"):
        results = cv_bias(line(23, 3), [Idle()], cv=3, reps=2, seed=1)
    counts = results.counts.query("order == 'incorrect'").iloc[0]
    assert counts[["majority_before", "minority_before", "majority_after", "minority_after"]].tolist() == [
        20,
        3,
        20,
        3,
    ]
    assert results.table.query("measure == 'leak'")["estimate"].isna().all()


def test_the_leak_follows_a_foreign_samplers_lineage_or_is_missing():
    results = cv_bias(NullGaussian(60, 2, 0.2), [RandomOverSampler(), SMOTE()], cv=3, truth=0, reps=5, seed=1)
    assert figure(results, "leak", "incorrect", "randomoversampler")["mean"] > 0.8
    assert figure(results, "leak", "correct", "randomoversampler")["mean"] == 0
    assert np.isnan(figure(results, "leak", "incorrect", "smote")["mean"])


def test_renaming_labels_changes_nothing_and_the_positive_class_is_said():
    X, y = NullGaussian(60, 2, 0.25).draw(np.random.default_rng(0))
    plain = cv_bias((X, y), reps=3, seed=1)
    for names in (["no", "yes"], ["z", "a"], [True, False], [2.5, -1]):
        renamed = cv_bias((X, np.array(names)[y]), reps=3, seed=1)
        assert renamed.table["estimate"].equals(plain.table["estimate"])
        assert f"is '{np.array(names)[1]}'" in renamed.caveats()[-1]


@pytest.mark.filterwarnings("ignore:In table the positive class")
def test_the_rarer_class_is_sampled_even_if_the_other_is_positive():
    results = cv_bias(line(40, 10), ["over"], model=DummyClassifier(), positive=False, reps=1, seed=1)
    assert results.counts.iloc[1][["minority_before", "minority_after"]].tolist() == [10, 30]
    plain = cv_bias(line(40, 10), ["none"], model=DummyClassifier(), positive=False, reps=1, seed=1)
    assert figure(plain, "pa_min", "correct", "none")["mean"] == 1


def test_class_weights_follow_the_users_labels():
    X, y = np.zeros((40, 1)), (np.arange(40) < 30).astype(int)  # the rarer label is 0
    results = cv_bias((X, y), ["none"], model=LogisticRegression(class_weight={0: 100, 1: 1}), reps=1, seed=1)
    assert figure(results, "pa_min", "correct", "none")["mean"] == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1] * 10, "equal counts"), (["A"] * 20 + ["B"] * 7 + ["C"] * 6, r"'B' \(7\).*positive=")],
)
def test_an_unclear_positive_class_needs_a_choice(labels, message):
    table = np.arange(len(labels))[:, None], labels
    with pytest.raises(InputError, match=message):
        cv_bias(table)
    assert cv_bias(table, ["none"], positive=labels[-1], reps=1).conditions["positive"][0] == str(labels[-1])


class Stranger(ClassifierMixin, BaseEstimator):
    """Fails if a test row's patient, which is its first column, was in training."""

    def fit(self, X, y):
        self.patients_ = set(X[:, 0])
        return self

    def predict(self, X):
        assert not self.patients_ & set(X[:, 0])
        return np.zeros(len(X))


@pytest.mark.parametrize("cv", [4, GroupKFold(4)])
def test_no_patient_straddles_training_and_test(cv):
    patient = np.arange(12).repeat(3)
    X = np.column_stack([100 * patient, np.random.default_rng(0).random(36)])
    # Each row's two nearest are of its own patient, so synthetic rows show their patient too.
    samplers = {"none": None, "over": "over", "theirs": SMOTE(k_neighbors=2), "copies": RandomOverSampler()}
    results = cv_bias(
        (X, patient < 4), samplers, model=Stranger(), groups=patient, cv=cv, pooled=cv != 4, reps=5, seed=1
    )
    assert results.failures.empty
    assert figure(results, "leak", "incorrect", "over")["mean"] == 0


def test_a_files_group_column_keeps_its_rows_together_and_is_no_predictor(tmp_path):
    ward = np.arange(12).repeat(3)
    frame = pd.DataFrame({"ward": ward, "x": np.random.default_rng(0).random(36), "ill": ward < 4})
    frame.to_csv(tmp_path / "wards.csv", index=False)
    table = read_table(tmp_path / "wards.csv", target="ill", group="ward")
    X, _ = table
    assert list(X.columns) == ["x"]
    assert figure(cv_bias(table, ["over"], cv=4, reps=5, seed=1), "leak", "incorrect", "over")["mean"] == 0


def test_a_file_gives_the_same_results_with_1_as_with_1_point_0(tmp_path):
    frame = pd.DataFrame({"x": np.random.default_rng(0).integers(0, 20, 40), "y": np.arange(40) >= 28})

    def estimates(dtype):
        frame.astype({"x": dtype}).to_csv(tmp_path / "counts.csv", index=False)
        table = read_table(tmp_path / "counts.csv", target="y")
        return cv_bias(table, ["smote", "smote200"], cv=3, reps=3, seed=1).table["estimate"]

    pd.testing.assert_series_equal(estimates(int), estimates(float), check_exact=True)


def test_a_splitter_that_ignores_groups_is_refused():
    with pytest.raises(InputError, match="one group in both training and test"):
        cv_bias(line(36, 12), groups=np.arange(36) // 3, cv=StratifiedKFold(4, shuffle=True))


def test_a_fold_with_one_class_is_refused_or_pooled():
    with pytest.raises(InputError, match=r"at most 3 folds.*pooled"):
        cv_bias(line(20, 3), ["none"], cv=5)
    with pytest.raises(InputError, match="only one class"):
        cv_bias(line(40, 12), ["none"], cv=KFold(5))
    pooled = cv_bias(line(20, 3), ["none"], cv=5, pooled=True, reps=2, seed=1)
    assert pooled.table["estimate"].notna().all()
    assert "pooled" in " ".join(pooled.caveats())


def test_classes_are_rechecked_after_sampling():
    with pytest.raises(InputError, match="with smote50: A test fold has only one class"):
        cv_bias(line(40, 8), ["smote50"], cv=5)


def test_a_failed_arm_fails_alone_and_only_in_its_replications():
    class Moody(CART):
        def fit(self, X, y):
            if X[0, 0] > 1:
                raise RuntimeError("bad luck")
            return super().fit(X, y)

    options = {"samplers": ["none"], "measures": ["auc"], "cv": 2, "truth": 0, "reps": 40, "seed": 1}
    with pytest.warns(StudyWarning, match="bad luck"):
        results = cv_bias(NullGaussian(), model={"moody": Moody(), "cart": CART()}, **options)
    wide = results.table.pivot(index="rep", columns="model", values="estimate")
    failed = wide.index[wide["moody"].isna()]
    assert 0 < len(failed) < 40
    assert results.failures["rep"].tolist() == failed.tolist()
    assert wide["moody"].dropna().equals(wide["cart"].drop(failed))
    assert results.summary()[["reps", "failures"]].to_numpy().tolist() == [
        [40 - len(failed), len(failed)],
        [40, 0],
    ]


@pytest.fixture
def messy():
    rng = np.random.default_rng(0)
    y = np.arange(90) < 27
    site = np.where(y ^ (rng.random(90) < 0.05), "north", rng.choice(["east", "south"], 90))
    return pd.DataFrame(
        {"site": site, "dose": np.where(rng.random(90) < 0.2, np.nan, rng.normal(size=90))}
    ), y


@pytest.mark.parametrize(
    "model",
    [
        "cart",
        "knn",
        make_pipeline(StandardScaler(), LogisticRegression()),
        make_pipeline(StandardScaler(), KNN()),
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:Pipeline does not take")
def test_text_and_empty_cells_work_with_every_kind_of_model(messy, model):
    results = cv_bias(messy, model=model, cv=3, reps=2, seed=1)
    assert results.failures.empty
    assert (results.table.query("measure == 'auc'")["estimate"] > 0.75).all()


def test_a_pipeline_that_names_columns_gets_them(messy):
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["site"])), LogisticRegression())
    results = cv_bias(messy, ["over"], model=model, cv=3, reps=1, seed=1)
    assert results.failures.empty
    assert results.warnings.empty


def test_a_foreign_sampler_that_cannot_take_the_table_names_the_columns(messy):
    with pytest.warns(StudyWarning, match=r"text in 'site' and missing values in 'dose' \(\d+\)"):
        cv_bias(messy, [SMOTE()], reps=1, seed=1)


def test_a_sampler_that_cannot_take_the_table_is_refused_before_any_fit(messy):
    with pytest.raises(InputError, match="'site'"):
        cv_bias(messy, ["ccr"])


def test_a_sample_may_have_fewer_rows_than_there_are_folds():
    results = cv_bias(
        NullGaussian(40, 2, 0.2), "under", model="naive-bayes", cv=20, pooled=True, truth=0, reps=2, seed=1
    )
    assert results.table["estimate"].notna().all()


def test_a_subclass_that_changes_the_draw_changes_the_truth():
    class Apart(NullGaussian):
        def draw(self, rng):
            X, y = super().draw(rng)
            return X + 20 * y[:, None], y

    assert figure(cv_bias(Apart(), "none", truth=100, reps=2, seed=1), "auc", "truth", "none")["mean"] == 1


def test_a_users_own_source_has_a_truth():
    class Shifted:
        shift = 2.0

        def draw(self, rng):
            y = rng.random(80) < 0.3
            return rng.normal(size=(80, 1)) + self.shift * y[:, None], np.where(y, "ill", "well")

    results = cv_bias(Shifted(), ["none"], model=LogisticRegression(), cv=2, truth=400, reps=20, seed=1)
    truth = figure(results, "auc", "truth", "none")
    assert abs(truth["mean"] - 0.92135) < 4 * truth["mcse"]  # the normal distribution at 2 / sqrt(2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"samplers": ["ovre"]}, "Did you mean 'over'"),
        ({"samplers": ["over", "Over"]}, "twice"),
        ({"samplers": [make_sampling_pipeline(StandardScaler(), SMOTE())]}, "samplers alone"),
        ({"model": CART}, "no classifier"),
        ({"model": CART(cp=-1)}, "cp must be"),
        ({"model": LinearRegression()}, "no classifier"),
        ({"model": KNN(11), "cv": 2}, "with under: knn needs 11 rows"),
        ({"cv": PredefinedSplit(np.arange(100) % 2)}, "Predefined folds"),
        ({"data": np.ones((9, 2)), "samplers": np.arange(9) < 3}, "in brackets"),
        ({"cv": 1}, "at least 2"),
        ({"measures": ["roc"]}, "no measure named"),
        ({"truth": 10**10}, "GB"),
        ({"groups": [1, 2]}, "fixed table"),
        ({"data": "table.csv"}, "read_table"),
        ({"data": [NullGaussian(), NullGaussian()]}, "Two sources"),
    ],
)
def test_bad_arguments_are_refused_with_the_cure(options, message):
    with pytest.raises(InputError, match=message):
        cv_bias(**{"data": NullGaussian()} | options)


def test_an_own_measure_gets_its_optional_arguments_too():
    def highest(y, predicted, probabilities=None, power=1):
        return probabilities.max() ** power

    results = cv_bias(line(40, 10), "none", model=DummyClassifier(), measures=highest, reps=1, seed=1)
    assert results.table["estimate"].tolist() == [0.25]


def test_with_the_largest_class_positive_the_rest_is_sampled_as_one_and_that_is_said():
    X, y = np.random.default_rng(0).normal(size=(33, 2)), np.repeat(["A", "B", "C"], [20, 7, 6])
    with pytest.warns(StudyWarning, match="'A', is the larger.*'not A' as one minority"):
        results = cv_bias((X, y), "over", positive="A", cv=2, reps=2, seed=1)
    whole = results.counts.query("order == 'incorrect'")
    assert whole[["minority_before", "minority_after"]].to_numpy().tolist() == [[13, 20]] * 2
