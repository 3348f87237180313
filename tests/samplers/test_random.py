"""Random under- and oversampling."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from scipy import stats
from sklearn.model_selection import GridSearchCV

from simstudy import InputError
from simstudy.models import CART
from simstudy.samplers import DMwRSMOTE, Oversample, Undersample
from simstudy.splitters import SCV

X, Y = np.arange(12.0)[:, None], np.arange(12) >= 8


@pytest.mark.parametrize(("sampler", "kept", "replace"), [(Undersample, Y, False), (Oversample, ~Y, True)])
def test_one_class_is_kept_and_the_other_drawn_evenly(sampler, kept, replace):
    rng = np.random.default_rng(0)
    counts = np.array(
        [np.bincount(sampler(random_state=rng).fit(X, Y).sample_indices_, minlength=12) for _ in range(500)]
    )
    assert (counts[:, kept] == 1).all()
    assert (counts[:, ~kept].sum(axis=1) == kept.sum()).all()
    assert (counts.min(), counts.max() > 1) == (0, replace)
    assert stats.chisquare(counts[:, ~kept].sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize("sampler", [Undersample, Oversample])
def test_text_missing_values_and_row_names_pass_through(sampler):
    frame = pd.DataFrame(
        {"x": [1, 2, 3, 4, None, 6], "site": list("NNSSEE"), "count": range(6)}, index=list("abcdef")
    )
    labels, before = pd.Series([0, 0, 0, 0, 1, 1], frame.index, name="y"), frame.copy()
    sampled, sampled_labels = (fitted := sampler(random_state=1)).fit_resample(frame, labels)
    pd.testing.assert_frame_equal(sampled, before.loc[sampled.index])
    pd.testing.assert_series_equal(sampled_labels, labels.loc[sampled.index])
    pd.testing.assert_frame_equal(frame, before)
    assert frame.index[fitted.lineage_["parent_a"]].equals(sampled.index)
    assert (fitted.lineage_["kind"] == "replica").tolist() == sampled.index.duplicated().tolist()


def test_an_unused_label_is_no_class():
    labels = pd.Series(pd.Categorical(["no"] * 8 + ["yes"] * 3, ["no", "yes", "unknown"]))
    assert Undersample().fit_resample(X[:11], labels)[1].value_counts().to_dict() == {
        "no": 3,
        "yes": 3,
        "unknown": 0,
    }


def test_three_classes_need_a_choice_and_keep_their_labels():
    labels = np.array(["A"] * 20 + ["B"] * 7 + ["C"] * 6)
    rows = np.arange(33)[:, None]
    with pytest.raises(InputError, match=r"'A' \(20\), 'B' \(7\), 'C' \(6\)"):
        Oversample().fit_resample(rows, labels)
    assert pd.Series(Oversample(positive="B").fit_resample(rows, labels)[1]).value_counts().tolist() == [
        26,
        20,
        6,
    ]


def test_random_state_follows_scikit_learn():
    def twice(state):
        sampler = Oversample(random_state=state)
        return np.array_equal(*(sampler.fit_resample(X, Y)[0] for _ in range(2)))

    assert twice(1)
    assert not twice(np.random.RandomState(1))
    assert not twice(np.random.default_rng(1))


def test_our_parts_work_in_a_grid_search():
    rng = np.random.default_rng(0)
    y = np.arange(120) < 30
    rows = rng.normal(size=(120, 2)) + 3 * y[:, None]
    grid = {"dmwrsmote__perc_over": [100, 300], "cart__cp": [0.01, 2]}
    search = GridSearchCV(
        make_pipeline(DMwRSMOTE(random_state=0), CART()), grid, cv=SCV(3, random_state=0), scoring="roc_auc"
    )
    assert search.fit(rows, y).best_params_["cart__cp"] == 0.01
    assert search.best_score_ > 0.9
