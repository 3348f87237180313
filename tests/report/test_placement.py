import io

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE as ImblearnSMOTE
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from simstudy import InputError, StudyWarning
from simstudy.data import NullGaussian, Planar
from simstudy.report import plot_placement
from simstudy.samplers import SMOTE


@pytest.fixture
def table():
    return Planar(n=100, minority=0.2).draw(np.random.default_rng(0))


def layers(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def test_new_rows_are_the_samplers_own(table):
    X, y = table
    drawn = layers(plot_placement(X, y, "smote", seed=4).axes[0])
    assert np.array_equal(
        drawn["New minority"], np.unique(SMOTE(random_state=4).fit_resample(X, y)[0][100:], axis=0)
    )
    assert np.array_equal(drawn["Minority"], np.unique(X[y == 1], axis=0))


def test_dropped_copied_and_foreign_rows(table):
    figure = plot_placement(
        *table, {"plain": "none", "under": "under", "over": "over", "$x^": ImblearnSMOTE()}
    )
    none, under, over, foreign = (
        {kind: len(rows) for kind, rows in layers(axes).items()} for axes in figure.axes
    )
    assert none == {"Majority": 80, "Minority": 20}
    assert under == {"Dropped majority": 60, "Majority": 20, "Minority": 20}
    assert "New minority" not in over
    assert over["Copied minority"] > 10
    assert foreign == none | {"New minority": 60}
    figure.savefig(io.BytesIO(), dpi=30)


def test_more_columns_show_as_principal_components():
    X, y = NullGaussian(60, 5, 0.2).draw(np.random.default_rng(0))
    drawn = layers(plot_placement(X * [1, 10, 100, 1, 1], y, "none").axes[0])["Minority"]
    assert np.sort(abs(drawn), axis=0) == pytest.approx(
        np.sort(abs(PCA(2).fit_transform(scale(X))[y == 1]), axis=0)
    )


def test_a_fallback_is_said(table):
    with pytest.warns(StudyWarning, match="k was lowered"):
        plot_placement(*table, SMOTE(k=30))


@pytest.mark.parametrize(
    ("change", "samplers", "message"),
    [
        (lambda X: X[:, :1], "smote", "two columns"),
        (lambda X: pd.DataFrame(X).assign(site="N"), "smote", "'site'"),
        (lambda X: X, "smoot", "Did you mean"),
        (lambda X: X, [], "empty"),
        (lambda X: X, PCA(), "transformer"),
    ],
)
def test_bad_input_is_named(table, change, samplers, message):
    with pytest.raises(InputError, match=message):
        plot_placement(change(table[0]), table[1], samplers)
