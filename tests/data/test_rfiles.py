import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from simstudy import InputError
from simstudy.data import read_rds, read_table, write_rds

needs_r = pytest.mark.skipif(not shutil.which("Rscript") and not os.environ.get("CI"), reason="needs R")

FRAME = """
d <- data.frame(i = c(2L, NA, 4L), x = c(0.1, NA, Inf), b = c(TRUE, NA, FALSE), s = c("S\\u00e3o", NA, "NA"),
                f = factor(c("u", NA, "v"), c("v", "u", "w")), o = ordered(c("lo", "hi", NA), c("lo", "hi")),
                `odd name` = 1:3, check.names = FALSE)
"""


def run_r(code, folder):
    done = subprocess.run(["Rscript", "-"], input=code, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@needs_r
def test_r_gets_back_what_it_saved(tmp_path):
    named = 'e <- d; rownames(e) <- c("p", "q", "r"); all <- list(d = d, e = e, m = matrix(c(1:5, NA), 2));'
    run_r(FRAME + named + 'saveRDS(all, "a.rds")', tmp_path)
    content = read_rds(tmp_path / "a.rds")
    assert content["d"]["i"].mean() == 3
    assert content["d"].isna().sum().tolist() == [1, 1, 1, 1, 1, 1, 0]
    write_rds(tmp_path / "b.rds", content)
    run_r(FRAME + named + 'stopifnot(identical(all, readRDS("b.rds")))', tmp_path)


@needs_r
def test_tables_as_r_users_save_them(tmp_path):
    code = """
    d <- iris[1:70, ]; save(d, cars, file = "a.RData"); write.table(d, "a.txt"); write.csv2(d, "a.csv")
    d[[1]] <- scale(d[[1]], FALSE, FALSE); class(d) <- c("tbl_df", "tbl", "data.frame"); saveRDS(d, "a.rds")
    saveRDS(data.frame(day = as.Date("2020-01-01") + 0:2, y = c(0, 0, 1)), "dates.rds")
    """
    run_r(code, tmp_path)
    with pytest.warns(match="row names"):
        tables = [
            read_table(tmp_path / f"a.{kind}", "species").table() for kind in ("RData", "txt", "csv", "rds")
        ]
    for table in tables:
        assert (table.X[0].tolist(), table.classes.positive) == ([5.1, 3.5, 1.4, 0.2], "versicolor")
        np.testing.assert_array_equal(table.X, tables[0].X)
    with pytest.raises(InputError, match="'day' holds dates"):
        read_table(tmp_path / "dates.rds", "y")


def test_integers_stay_missing_and_never_wrap(tmp_path):
    frame = pd.DataFrame({"small": pd.array([2, None, 4], "Int64"), "large": [-(2**31), 0, 2**40]})
    write_rds(tmp_path / "a.rds", frame)
    pd.testing.assert_frame_equal(read_rds(tmp_path / "a.rds").astype(float), frame.astype(float))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_rds(tmp_path / "a.rds", np.array([1.5]))
    with pytest.raises(InputError, match="'day'"):
        write_rds(tmp_path / "a.rds", pd.DataFrame({"day": pd.date_range("2020", periods=2)}))
    assert read_rds(tmp_path / "a.rds").tolist() == [1.5]
