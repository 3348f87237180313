"""A study stored in format 1 opens whole in every release."""

from pathlib import Path

import pandas as pd
import pytest

import simstudy
from simstudy.data import NullGaussian
from simstudy.report import write_report

STORE = Path(__file__).with_name("store_format_1")


@pytest.mark.filterwarnings("ignore:SMOTE's k was lowered")
def test_a_stored_study_opens_with_its_figures_and_words(tmp_path):
    stored = simstudy.load(STORE)
    fresh = simstudy.cv_bias(NullGaussian(), ["none", "smote200"], cv=2, truth=50, reps=3, seed=1)
    pd.testing.assert_frame_equal(stored.summary(), fresh.summary())
    pd.testing.assert_frame_equal(stored.counts, fresh.counts)
    assert (stored.finding(), stored.caveats()) == (fresh.finding(), fresh.caveats())
    write_report(stored, tmp_path / "report.html")
    assert "smote200" in (tmp_path / "report.html").read_text(encoding="utf-8")
