"""A user's own parts and DataFrames: mistakes get a message, never a crash or a leak."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline

from simstudy import InputError, cv_bias
from simstudy.data import read_table
from simstudy.models import CART
from simstudy.samplers import OneByOneSampler, Sample
from simstudy.splitters import Splitter

pytestmark = pytest.mark.filterwarnings("ignore::simstudy.StudyWarning")

ROWS = np.arange(60)
X = pd.DataFrame({"dose": np.random.default_rng(0).normal(size=60), "site": list("abc") * 20})
Y = pd.Series(ROWS < 20, name="y")


def study(X=X, samplers="over", **options):
    return cv_bias((X, Y), samplers, **{"cv": 2, "reps": 2, "seed": 1, **options})


@dataclass(eq=False, repr=False)
class Copier(OneByOneSampler):
    """Adds the first row again, with `changes` to that sample."""

    changes: Any = None

    def sample_one(self, one, rng):
        sample = Sample(np.arange(len(one.y) + 1), one.X[:1], one.y[:1], np.zeros((1, 2), int))
        return sample._replace(**self.changes)


class Dealer(Splitter):
    def __init__(self, folds):
        super().__init__(2)
        self.folds = folds

    def deal(self, rows, sets, draws):
        return np.concatenate([self.folds(len(members)) for members in sets])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"new_X": np.array([[0, 3.0]])}, "made up levels of 'site'"),
        ({"new_X": np.array([[0, 0.5]])}, "made up levels of 'site'"),
        ({"new_X": np.zeros((1, 3))}, r"new_X of shape \(1, 2\)"),
        ({"parents": np.zeros(1, int)}, r"parents of shape \(1, 2\)"),
        ({"new_y": np.array([2])}, "1 for the minority"),
    ],
)
def test_a_sample_that_kernels_cannot_trust_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        Copier(changes).fit_resample(X, Y)


def test_unknown_parents_leave_the_leak_missing():
    samplers = {"known": Copier({}), "unknown": Copier({"parents": np.full((1, 2), -1)})}
    leaks = study(samplers=samplers, measures=["leak"]).table.groupby("sampler", observed=True)["estimate"]
    assert leaks.count().to_dict() == {"known": 4, "unknown": 0}


def test_rows_that_are_never_tested_train_in_every_fold():
    folds = list(Dealer(lambda n: np.arange(n) % 10).split(X, Y))
    assert [test.tolist() for _, test in folds] == [ROWS[0::10].tolist(), ROWS[1::10].tolist()]
    assert all(sorted([*train, *test]) == ROWS.tolist() for train, test in folds)


def test_a_splitter_must_deal_every_row_and_keep_groups_whole():
    with pytest.raises(InputError, match="each of the 60 rows"):
        study(cv=Dealer(lambda n: np.arange(10) % 2))
    with pytest.raises(InputError, match="one group in both"):
        study(cv=Dealer(lambda n: np.arange(n) % 2), groups=ROWS // 2)


@pytest.mark.parametrize(
    "arm",
    [
        {"samplers": SimpleImputer()},
        {"model": make_pipeline(KNNImputer(), CART())},
        {"model": CategoricalNB()},
    ],
    ids=["step", "pipeline", "tag"],
)
def test_estimators_that_take_only_numeric_levels_get_text_coded(arm):
    results = study(X[["site"]], **arm)
    assert results.failures.empty
    assert results.warnings["message"].str.contains("0/1 column").all() and len(results.warnings)


def test_a_frame_that_holds_the_labels_is_refused():
    with pytest.raises(InputError, match="holds the labels, in column 'y'"):
        study(X.assign(y=Y))


@pytest.mark.parametrize("text", [(), "patient_id"])
def test_groups_that_were_read_cannot_be_left_behind(tmp_path, text):
    X.assign(patient_id=[f"{row // 2:04}" for row in ROWS], y=Y).to_csv(tmp_path / "visits.csv", index=False)
    dataset = read_table(tmp_path / "visits.csv", "y", text=text)
    assert list(dataset.X) == ["dose", "site"] and dataset.groups.nunique() == 30
    with pytest.raises(InputError, match="read with groups by 'patient_id'"):
        study(dataset.X[["dose"]])
    assert study(dataset.X, groups=dataset.groups).finished == study(dataset.X, groups=False).finished == 2


def test_a_frame_with_a_repeated_identifier_needs_a_word_on_groups():
    visits = X.assign(patient_id=ROWS // 2)
    with pytest.raises(InputError, match=r"groups=X.pop\('patient_id'\).*groups=False"):
        study(visits)
    assert study(visits, groups=False).finished == 2
    assert study(visits, groups=visits.pop("patient_id")).finished == 2
