import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from simstudy.core.errors import InputError
from simstudy.stats import meta_model

FACTORS = ["n", "sd", "method"]
NAMES = {"C(n)": "n", "C(sd)": "sd", "C(method)": "method", "C(n):C(sd)": "n:sd"}
INDEX = [[10, 20, 40], [1, 4], range(1, 101), ["a", "b"]]
DESIGN = pd.MultiIndex.from_product(INDEX, names=["n", "sd", "rep", "method"]).to_frame(index=False)


def study(seed):
    """Only n and method matter. Methods share their data, and the variance differs between scenarios."""
    rng = np.random.default_rng(seed)
    noise = np.repeat(rng.normal(size=len(DESIGN) // 2), 2) + rng.normal(0, 0.2, len(DESIGN))
    return DESIGN.assign(estimate=DESIGN["n"] / 10 + (DESIGN["method"] == "b") + noise * DESIGN["sd"])


def test_sums_of_squares_equal_a_fit_to_all_rows_of_an_unbalanced_study():
    table = study(0)
    table.loc[table.sample(frac=0.3, random_state=0).index, "estimate"] = np.nan
    expected = anova_lm(ols("estimate ~ (C(n) + C(sd) + C(method))**2", table).fit(), typ=2)
    found = meta_model(table, factors=FACTORS).set_index("term")
    unpaired = meta_model(table.drop(columns="rep"), factors=FACTORS).set_index("term")
    for theirs, ours in NAMES.items():
        assert found.loc[ours, ["df", "sum_sq"]].tolist() == pytest.approx(
            expected.loc[theirs, ["df", "sum_sq"]]
        )
        assert unpaired.loc[ours, ["F", "p"]].tolist() == pytest.approx(expected.loc[theirs, ["F", "PR(>F)"]])
    assert found.index[[0, 1, -1]].tolist() == ["n", "method", "(rest)"]
    assert found.loc["n", ["rows", "failures"]].tolist() == [840, 360]


def test_errors_and_p_values_hold_under_pairing_and_unequal_variances():
    runs = 200
    fits = pd.concat(meta_model(study(seed), factors=FACTORS, interactions=1) for seed in range(runs))
    assert (fits.query("term == 'sd'")["p"] < 0.1).mean() == pytest.approx(0.1, abs=3 * np.sqrt(0.09 / runs))
    assert (fits.query("term == 'method'")["p"] < 1e-6).all()
    shares = fits.query("term == 'n'")
    assert shares["mcse"].mean() / shares["share"].std() == pytest.approx(1, abs=4 / np.sqrt(2 * runs))


def test_shares_of_a_balanced_study_add_up_and_names_are_not_formulas():
    table = study(1).rename(columns={"n": "a + b", "sd": "C(x)"})
    found = meta_model(table, factors=["a + b", "C(x)", "method"])
    assert found["share"].sum() == pytest.approx(1)
    assert "a + b:C(x)" in found["term"].tolist()


@pytest.mark.filterwarnings("error")
def test_an_absent_scenario_costs_a_degree_of_freedom():
    found = meta_model(study(2).query("n > 10 or sd > 1"), factors=FACTORS).set_index("term")
    assert found.loc["n:sd", "df"] == 1


def test_bad_input_names_its_cause():
    with pytest.raises(InputError, match="does not vary"):
        meta_model(study(0).assign(estimate=1), factors=FACTORS)
    with pytest.raises(InputError, match="None of the factors varies"):
        meta_model(study(0).query("n == 10"), factors="n")
    with pytest.raises(InputError, match="too large"):
        meta_model(study(0), factors=["estimate", "n"])
