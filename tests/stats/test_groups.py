import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import rankdata, spearmanr

from simstudy import stats
from simstudy.stats import segments
from simstudy.stats.groups import group_by
from simstudy.stats.ranks import ranks_by_column

LEVELS = {
    "small": np.array([-100, 0, 100], np.int8),
    "sparse": np.array([-(10**18), 3, 10**18]),
    "real": np.array([-0.5, 2, np.nan]),
    "text": np.array(["a", "b", None]),
    "factor": pd.Categorical(["z", "a", None], ["z", "unused", "a"]),
}


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=1, max_size=12),
    st.sampled_from([1, 3, 40]),
    st.permutations(list(LEVELS)),
)
def test_groups_are_numbered_in_sorted_order_with_missing_values_last(places, run, names):
    places = [place for place in places for _ in range(run)]
    table = pd.DataFrame(
        {name: LEVELS[name][at] for name, at in zip(names, np.array(places).T, strict=False)}
    )
    groups, distinct = group_by(table, table.columns), sorted(set(places))
    assert groups.codes.tolist() == [distinct.index(place) for place in places]
    assert groups.first.tolist() == [places.index(place) for place in distinct]
    seen = list(dict.fromkeys(places))
    assert groups.by_appearance().codes.tolist() == [seen.index(place) for place in places]


def test_taking_scenarios_a_few_at_a_time_changes_nothing(monkeypatch):
    rng = np.random.default_rng(1)
    table = pd.MultiIndex.from_product([range(7), range(9), list("abc")], names=["n", "rep", "method"])
    table = table.to_frame(index=False).sample(frac=0.8, random_state=1)
    table[["estimate", "se", "true"]] = rng.random((len(table), 3))
    table["df"] = rng.integers(2, 9, len(table))
    whole = stats.performance(table, by="n", df="df", power_df="df"), stats.means(table, by="n")
    monkeypatch.setattr(segments, "_CACHED_SLOTS", 20)
    parted = stats.performance(table, by="n", df="df", power_df="df"), stats.means(table, by="n")
    for one, other in zip(whole, parted, strict=True):
        pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize("methods", [3, 300])
def test_ranks_within_blocks_are_scipys(methods):
    values = np.random.default_rng(1).integers(4, size=(methods, 20)).astype(float)
    values[:, 0] = 1
    ranks, ties = ranks_by_column(values)
    np.testing.assert_array_equal(ranks, rankdata(values, axis=0))
    sizes = np.concatenate([np.unique(block, return_counts=True)[1] for block in values.T])
    assert ties == (sizes**3 - sizes).sum()


def test_each_correlation_ranks_the_rows_that_have_both_values():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(6, size=(40, 4)), columns=list("abcd"), dtype=float)
    table[["a", "c"]] = table[["a", "c"]].mask(rng.random((40, 2)) < 0.2)
    found = stats.spearman(table, ["b", "a"], ["c", "d", "a"])
    for (row, column), value in found.stack().items():
        both = table[[row, column]].dropna().to_numpy()
        assert value == pytest.approx(spearmanr(*both.T).statistic, abs=1e-14)
    assert found.notna().all(axis=None)
