import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from statsmodels.stats.multitest import multipletests

from simstudy.core.errors import InputError
from simstudy.stats import contrasts, friedman, rank_tests, spearman, win_counts


def scores(shifts=(0, 0.1, 1), sets=3, reps=30, seed=0, decimals=8, missing=0.0):
    rng = np.random.default_rng(seed)
    index = [range(sets), range(1, reps + 1), list("abcde")[: len(shifts)]]
    table = pd.MultiIndex.from_product(index, names=["set", "rep", "method"]).to_frame(index=False)
    values = rng.normal(size=(sets, reps, 1)) + rng.normal(shifts, 0.3, (sets, reps, len(shifts)))
    values[rng.random(values.shape) < missing] = np.nan
    return table.assign(estimate=values.round(decimals).ravel()).sample(frac=1, random_state=seed)


def pair(table, row):
    wide = table[table["set"] == row.set].pivot(index="rep", columns="method", values="estimate")
    return wide[row.method], wide[row.versus]


def test_contrasts_equal_paired_t_tests():
    table = scores(missing=0.1)
    found = contrasts(table.dropna())
    assert len(found) == 9
    for row in found.itertuples():
        first, second = pair(table, row)
        test = scipy_stats.ttest_rel(first, second, nan_policy="omit")
        assert row.difference == pytest.approx((first - second).mean())
        assert row.mcse == pytest.approx((first - second).sem())
        assert (row.lower, row.upper, row.p) == pytest.approx((*test.confidence_interval(), test.pvalue))
        assert (row.reps, row.failures) == ((first - second).count(), (first - second).isna().sum())


def test_relative_contrasts_count_a_base_of_zero_as_a_failure():
    table = pd.DataFrame({"rep": [1, 2, 3] * 2, "method": list("aaabbb"), "estimate": [2, 4, 0, 3, 5, 1]})
    row = contrasts(table, ref="a", relative=True).iloc[0]
    assert row[["method", "versus", "difference", "reps", "failures"]].tolist() == ["b", "a", 37.5, 2, 1]


def test_holm_covers_every_test_of_the_call():
    table = scores()
    table.loc[(table["set"] == 1) & (table["method"] == "a"), "estimate"] = np.nan
    found = contrasts(table).dropna(subset="p")
    assert len(found) == 7
    np.testing.assert_allclose(found["p_adjusted"], multipletests(found["p"], method="holm")[1])
    plain = rank_tests(scores(), adjust="none")
    assert plain["p_adjusted"].equals(plain["p"])
    controlled = rank_tests(scores(), adjust="bh")
    np.testing.assert_allclose(controlled["p_adjusted"], scipy_stats.false_discovery_control(plain["p"]))


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.sampled_from([0, 1, 8]), st.sampled_from([0, 0.2]))
def test_rank_tests_equal_scipy(seed, decimals, missing):
    table = scores((0, 0.3), seed=seed, decimals=decimals, missing=missing).query("set > 0 or rep < 25")
    for row in rank_tests(table, test="mann-whitney", adjust="none").itertuples():
        first, second = pair(table, row)
        test = scipy_stats.mannwhitneyu(first.dropna(), second.dropna(), method="asymptotic")
        assert (row.statistic, row.p) == pytest.approx((test.statistic, test.pvalue))
    for row in rank_tests(table, adjust="none").itertuples():
        first, second = pair(table, row)
        options = {"x": (first - second).dropna(), "method": "approx", "correction": True}
        assert row.p == pytest.approx(scipy_stats.wilcoxon(**options).pvalue)
        assert row.statistic == scipy_stats.wilcoxon(**options, alternative="greater").statistic


@pytest.mark.parametrize("test", ["wilcoxon", "mann-whitney"])
def test_identical_scores_give_no_win(test):
    found = rank_tests(scores().assign(estimate=0.5), test=test)
    assert (found["p"] == 1).all()
    assert win_counts(found)[["wins", "losses", "ties"]].to_numpy().tolist() == [[0, 0, 6]] * 3


def test_wins_follow_the_direction_and_failed_methods_are_untested():
    table = scores((0, 2, 4, 0))
    table.loc[table["method"] == "d", "estimate"] = np.nan
    assert win_counts(rank_tests(table)).to_numpy().tolist() == [
        ["c", 6, 0, 0, 3],
        ["b", 3, 3, 0, 3],
        ["d", 0, 0, 0, 9],
        ["a", 0, 6, 0, 3],
    ]
    lowest = win_counts(rank_tests(table, higher_is_better=False), by="set")
    assert lowest.groupby("set").first()[["method", "wins"]].to_numpy().tolist() == [["a", 2]] * 3


def test_friedman_equals_scipy_with_ties_and_incomplete_blocks():
    table = scores((0, 0.1, 0.3), decimals=0, missing=0.05)
    wide = table.pivot(index=["set", "rep"], columns="method", values="estimate").dropna()
    found = friedman(table, block=["set", "rep"])
    assert (found.statistic, found.p) == pytest.approx(
        tuple(scipy_stats.friedmanchisquare(*wide.T.to_numpy()))
    )
    assert (found.blocks, found.dropped) == (len(wide), 90 - len(wide))
    expected = wide.rank(axis=1, ascending=False).mean().sort_values()
    assert found.ranks["method"].tolist() == expected.index.tolist()
    np.testing.assert_allclose(found.ranks["mean_rank"], expected)


@pytest.mark.parametrize(("alpha", "q"), [(0.05, 2.344), (0.001, 3.580)])
def test_nemenyi_agrees_with_the_tabled_critical_difference(alpha, q):
    found = friedman(scores(), block=["set", "rep"], alpha=alpha)
    assert found.critical_difference == pytest.approx(q * np.sqrt(3 * 4 / (6 * 90)), rel=3e-4)
    ranks = found.ranks.set_index("method")["mean_rank"]
    for other in "bc":
        apart = abs(ranks["a"] - ranks[other]) > found.critical_difference
        assert (found.nemenyi.loc["a", other] < alpha) == apart
    assert found.nemenyi.loc["a", "c"] < alpha


def test_friedman_on_all_ties_and_on_block_means():
    assert friedman(scores().assign(estimate=1), block=["set", "rep"]).p == 1
    with pytest.raises(InputError, match="average=True"):
        friedman(scores(), block="set")
    found = friedman(scores((0, 1, 2)), block="set", average=True)
    assert (found.blocks, found.statistic, found.ranks["method"].tolist()) == (3, 6, ["c", "b", "a"])


def test_spearman_uses_complete_pairs_and_leaves_constants_missing():
    table = scores(missing=0.1).assign(flat=1)
    found = spearman(table, "estimate", ["rep", "flat"])
    expected = scipy_stats.spearmanr(table["estimate"], table["rep"], nan_policy="omit").statistic
    assert found.shape == (1, 2)
    assert found.loc["estimate", "rep"] == pytest.approx(expected)
    assert np.isnan(found.loc["estimate", "flat"])


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="needs two methods"):
        contrasts(scores((0,)))
    with pytest.raises(InputError, match="adjust must be one of holm"):
        contrasts(scores(), adjust="tukey")
    with pytest.raises(InputError, match="test must be one of wilcoxon"):
        rank_tests(scores(), test="t")
    with pytest.raises(InputError, match="result of rank_tests"):
        win_counts(scores())


def test_nemenyi_equals_scikit_posthocs_on_tied_scores():
    from scikit_posthocs import posthoc_nemenyi_friedman

    scores = np.random.default_rng(3).integers(0, 6, (25, 5)) + np.arange(5) // 2
    table = (
        pd.DataFrame(scores).reset_index(names="rep").melt("rep", var_name="method", value_name="estimate")
    )
    np.testing.assert_allclose(friedman(table).nemenyi, posthoc_nemenyi_friedman(scores), rtol=1e-12)
