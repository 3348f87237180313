import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from simstudy import InputError
from simstudy.data import Classes, NullGaussian, as_table, encode_features, encode_labels

FRAME = pd.DataFrame(
    {
        "count": pd.array([1, None, 3], "Int64"),
        "site": ["south", None, "North"],
        "grade": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"], ordered=True),
        "smoker": [True, None, False],
    }
)


def test_a_frame_becomes_floats_and_comes_back():
    X, columns = encode_features(FRAME)
    np.testing.assert_array_equal(X, [[1, 1, 0, 1], [np.nan, np.nan, 2, np.nan], [3, 0, 0, 0]])
    assert columns.n_levels.tolist() == [0, 2, 3, 0]
    back = columns.decode(X)
    pd.testing.assert_series_equal(back["grade"], FRAME["grade"])
    np.testing.assert_array_equal(columns.encode(back), X)


def test_only_unsuitable_arrays_are_copied():
    X = np.ones((3, 2))
    assert encode_features(X)[0] is X
    for other in (np.asfortranarray(X), pd.DataFrame(X), np.broadcast_to(1.0, (3, 2)), X.astype(np.uint8)):
        flags = encode_features(other)[0].flags
        assert flags.c_contiguous and flags.writeable


def test_new_rows_must_fit_the_old_columns():
    _, columns = encode_features(FRAME)
    np.testing.assert_array_equal(
        columns.encode(FRAME.assign(site=["west", "south", None]))[:2, 1], [np.nan, 1]
    )
    with pytest.raises(InputError, match="'smoker' where 'count'"):
        columns.encode(FRAME.iloc[:, ::-1])
    with pytest.raises(InputError, match="3 features, but 4"):
        columns.encode(FRAME.iloc[:, :3])
    with pytest.raises(InputError, match="'count' held numbers"):
        columns.encode(FRAME.assign(count="many"))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame({"day": pd.date_range("2020", periods=2)}), "'day' holds dates"),
        (pd.DataFrame({"z": [1j, 2]}), "Complex.*'z'"),
        (pd.DataFrame({"dose": [1.5, "high"]}), "'dose' holds float and str"),
        (pd.DataFrame({"age": [*map(str, range(20)), "?"]}), "'age' holds numbers as text"),
        (sparse.eye(2), "toarray"),
        ([1, 2], "Reshape"),
        ([[1, 2], [3]], "differ in length"),
    ],
)
def test_bad_predictors_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        encode_features(X)


@pytest.mark.parametrize(("common", "rare"), [("no", "yes"), ("z", "a"), (1, 0), (False, True), (2.5, -1.0)])
def test_the_rarer_label_is_positive_whatever_its_spelling(common, rare):
    labels = [common] * 3 + [rare] * 2
    y, classes = encode_labels(labels)
    assert y.tolist() == [0, 0, 0, 1, 1]
    assert classes.decode(y).tolist() == labels
    assert encode_labels(labels, positive=str(common).upper())[1] == Classes(rare, common)


def test_one_class_against_the_rest_and_unused_levels():
    y, classes = encode_labels(list("AAABBC"), positive="B")
    assert (y.tolist(), classes) == ([0, 0, 0, 1, 1, 0], Classes("not B", "B"))
    declared = pd.Categorical(["no"] * 8 + ["yes"] * 3, ["no", "yes", "unknown"])
    assert encode_labels(declared)[1] == Classes("no", "yes")


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["A"] * 20 + ["B"] * 7 + ["C"] * 6, r"'A' \(20\), 'B' \(7\), 'C' \(6\).*--positive"),
        ([0, 1], "equal counts.*--positive"),
        ([1, 1], "only one class"),
        (["a", np.nan, "b"], "missing in 1 of 3"),
    ],
)
def test_unclear_labels_are_refused(y, message):
    with pytest.raises(InputError, match=message):
        encode_labels(y)


def test_groups_are_coded_by_first_appearance():
    assert as_table(FRAME, [0, 0, 1], groups=["q", "p", "q"]).groups.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match="3 rows but groups has 2"):
        as_table(FRAME, [0, 0, 1], groups=[1, 2])


def test_null_data_is_one_normal_draw_and_the_truth_follows_it():
    source = NullGaussian(50, 3, 0.1)
    X, y, fresh, fresh_y = source.draw_with_truth(np.random.default_rng(1), 200)
    np.testing.assert_array_equal(np.vstack([X, fresh]), np.random.default_rng(1).standard_normal((250, 3)))
    assert (y.tolist(), fresh_y.sum()) == ([1] * 5 + [0] * 45, 20)
    assert source.draw_with_truth(np.random.default_rng(1), 2)[3].tolist() == [1, 0]


@pytest.mark.parametrize("bad", [{"n": 1e12}, {"p": 0}, {"minority": 10}, {"minority": 0.001}, {"n": 10.5}])
def test_impossible_null_data_is_refused(bad):
    with pytest.raises(InputError):
        NullGaussian(**bad)
