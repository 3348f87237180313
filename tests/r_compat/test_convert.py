import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from r_compat import RFunction, RObject
from simstudy import InputError

pytestmark = pytest.mark.usefixtures("r")


def through_r(value):
    return RFunction("identity")(value)


def evaluate(expression):
    return RFunction(f"function() {expression}")()


def test_a_missing_integer_stays_missing_both_ways():
    values = evaluate("c(2L, NA, 4L)")
    assert values.isna().tolist() == [False, True, False]
    assert values.mean() == 3
    assert RFunction("function(x) identical(x, c(2L, NA, 4L))")(values) is True


def test_a_table_is_what_r_would_have_made_and_comes_back_intact():
    frame = pd.DataFrame(
        {
            "a b": [1.5, np.nan, np.inf],
            "`); stop('run') #": pd.array([1, None, -3], "Int64"),
            "größe": pd.array([True, None, False], "boolean"),
            "": ["NA", None, "é\n'\""],
            "if": pd.Categorical(["lo", None, "hi"], ["lo", "mid", "hi"], ordered=True),
            "f": pd.Categorical(["z", "a", "z"], ["z", "a"]),
        }
    )
    same = RFunction(r"""function(frame) identical(frame, setNames(data.frame(
      c(1.5, NA, Inf), c(1L, NA, -3L), c(TRUE, NA, FALSE), c("NA", NA, "\u00e9\n'\""),
      ordered(c("lo", NA, "hi"), c("lo", "mid", "hi")), factor(c("z", "a", "z"), c("z", "a"))
    ), c("a b", "`); stop('run') #", "gr\u00f6\u00dfe", "", "if", "f")))""")
    assert same(frame) is True
    pd.testing.assert_frame_equal(through_r(frame), frame)


@pytest.mark.parametrize("rows", [0, 1, 2])
def test_short_tables_and_repeated_names_keep_their_shape(rows):
    frame = pd.DataFrame([[1.0, 2, True], [3.0, 4, False]], columns=["a", "a", "b"]).head(rows)
    pd.testing.assert_frame_equal(through_r(frame), frame)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1)), min_size=2, unique=True))
def test_any_text_survives_as_names_levels_and_values(texts):
    frame = pd.DataFrame({name: pd.Categorical(texts, texts) for name in texts})
    pd.testing.assert_frame_equal(through_r(frame), frame)
    assert through_r(texts).tolist() == texts


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64, np.uint8, bool])
def test_arrays_keep_their_layout(dtype):
    array = (np.arange(24).reshape(2, 3, 4) % 5).astype(dtype)
    assert RFunction("function(x) x[2, 1, 3]")(array) == array[1, 0, 2]
    assert np.array_equal(through_r(array), array)
    assert np.array_equal(through_r(array[:, ::2, 1]), array[:, ::2, 1])


def test_integers_too_large_for_r_become_doubles_rather_than_wrap():
    assert through_r(np.array([-(2**31), 2**40])).tolist() == [-(2**31), 2**40]
    assert RFunction("function(n) n * n")(100_000) == 1e10


def test_scalars_lists_and_names():
    value = {"a": 1.5, "b": "text", "c": True, "d": None, "e": {"f": False}, "g": [1.0, "two"]}
    assert through_r(value) == value
    assert np.isnan([evaluate("NA"), evaluate("NA_integer_"), evaluate("NA_real_"), through_r(pd.NA)]).all()
    assert evaluate("NA_character_") is None
    assert evaluate("c(low = 1, high = 2)").to_dict() == {"low": 1, "high": 2}
    assert through_r([1, None, 3]).isna().tolist() == [False, True, False]
    assert np.isnan(evaluate("matrix(c(1L, NA), 1)")).tolist() == [[False, True]]


def test_a_level_that_is_na_comes_back_missing():
    assert evaluate("addNA(factor(c('a', NA, 'b')))").isna().tolist() == [False, True, False]


def test_a_model_is_opaque_pickles_and_goes_back():
    model = evaluate("lm(dist ~ speed, cars)")
    assert isinstance(model, RObject)
    assert "lm" in repr(model)
    assert RFunction("coef")(pickle.loads(pickle.dumps(model)))["speed"] == pytest.approx(3.932409)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (object(), "cannot go to R"),
        (np.array([1, "a"], object), "all numbers or all text"),
        (pd.Series(pd.to_datetime(["2020-01-01"])), "datetime"),
        (pd.Categorical([1, "1"]), "read alike"),
        (np.array([2**60]), "would round"),
        ("a\0b", "NUL"),
    ],
)
def test_what_cannot_cross_intact_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        through_r(value)
