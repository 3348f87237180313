"""DMwR's SMOTE, where DMwR is sound and where it is not."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simstudy import InputError, StudyWarning
from simstudy.samplers import DMwRSMOTE

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parents[1] / "reference" / "smote.json.gz").read_bytes())
)
UNSOUND = {"factor", "missing", "constant_column", "few_minority", "balanced", "over_below_100"}
SOUND = [
    case
    for case in RECORDED["cases"]
    if "cont" in case["tags"] and case["perc_under"] and not UNSOUND & set(case["tags"])
]


def synthetic(sampler, sampled):
    return sampled[(sampler.lineage_["kind"] == "synthetic").to_numpy()]


def test_there_are_sound_recordings():
    assert len(SOUND) >= 10


@pytest.mark.parametrize("case", SOUND, ids=lambda case: case["id"])
def test_counts_and_segments_are_those_of_dmwr(case):
    X, y, recorded = np.array(case["X"], float), np.array(case["y"]), np.array(case["X_out"], float)
    sampler = DMwRSMOTE(case["perc_over"], case["perc_under"], case["k"], random_state=0)
    assert sampler.fit_resample(X, y)[1].tolist() == case["y_out"]
    new = (sampler.lineage_["kind"] == "synthetic").to_numpy()
    bases = sampler.lineage_["parent_a"][new]
    # With this many draws every neighbour is seen, and each of DMwR's rows must lie toward one of them.
    segments = DMwRSMOTE(20_000, 1, case["k"], random_state=0).fit(X, y).lineage_.dropna().drop_duplicates()
    partners = segments.groupby("parent_a")["parent_b"].apply(list)
    assert set(partners.map(len)) == {case["k"]}
    for base, row in zip(bases, recorded[new], strict=True):
        ends = X[partners[base]]
        detour = (
            np.linalg.norm(row - X[base])
            + np.linalg.norm(ends - row, axis=1)
            - np.linalg.norm(ends - X[base], axis=1)
        )
        assert detour.min() < 1e-9


def test_a_column_constant_in_the_minority_does_no_harm():
    x = [*range(40, 60), 1, 100, 2, 101, 3, 102, 4, 103]
    frame = pd.DataFrame({"x": x, "z": [*range(20)] + [7] * 8, "smoker": ["no"] * 20 + ["yes"] * 8})
    sampler = DMwRSMOTE(500, k=1, random_state=0)
    new = synthetic(sampler, sampler.fit_resample(frame, np.arange(28) >= 20)[0])
    assert len(new) == 40
    assert (new["z"] == 7).all()
    assert (new["smoker"] == "yes").all()
    assert not new["x"].between(5, 99).any()


def test_rows_are_compared_on_shared_columns_and_missing_values_are_inherited():
    X = np.array([[50, 50]] * 6 + [[0, np.nan], [90, 90], [1, 1], [91, 91]])
    sampler = DMwRSMOTE(100, k=1, random_state=0)
    new = synthetic(sampler, sampler.fit_resample(X, np.arange(10) >= 6)[0])
    assert sampler.lineage_["parent_b"].dropna().tolist() == [8, 9, 6, 7]
    assert np.isnan(new).tolist() == [[False, True], [False, False], [False, True], [False, False]]


def test_a_factor_keeps_observed_levels_and_draws_like_rows_together():
    frame = pd.DataFrame({"x": 1, "site": list("WWWWWW" + "NSNS")})
    sampler = DMwRSMOTE(1000, k=1, random_state=0)
    sampled = sampler.fit_resample(frame, np.arange(10) >= 6)[0]
    assert "".join(synthetic(sampler, sampled)["site"]) == ("N" * 10 + "S" * 10) * 2
    assert sampled["site"].dtype == frame["site"].dtype


@pytest.mark.parametrize("dtype", [np.int64, np.uint8, np.float64])
def test_integer_columns_are_interpolated_as_floats(dtype):
    X = np.array([5] * 1002 + [0, 1], dtype)[:, None]
    sampler = DMwRSMOTE(50_000, k=1, random_state=0)
    new = synthetic(sampler, sampler.fit_resample(X, np.arange(1004) >= 1002)[0])
    assert len(new) == 1000
    assert 0 < new.min() < new.max() < 1
    assert abs(new.mean() - 0.5) < 4 / (12 * 1000) ** 0.5


def test_a_percentage_below_100_uses_a_share_of_the_minority():
    sampler = DMwRSMOTE(50, 200, k=2, random_state=0).fit(np.arange(30.0)[:, None], np.arange(30) >= 20)
    new = sampler.lineage_.dropna()
    assert (len(sampler.lineage_), new["parent_a"].nunique()) == (10 + 10 + 5, 5)
    assert set(new["parent_b"]) <= set(new["parent_a"])


def test_too_few_rows_lower_k_with_a_warning_or_are_refused():
    X = np.arange(9.0)[:, None]
    with pytest.warns(StudyWarning, match="from 5 to 2"):
        assert np.isfinite(DMwRSMOTE().fit_resample(X, np.arange(9) >= 6)[0]).all()
    with pytest.raises(InputError, match="needs 2 minority rows"):
        DMwRSMOTE().fit_resample(X, np.arange(9) >= 8)
