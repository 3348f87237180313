import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import simstudy
from r_compat import RError, RFunction, RMissingError, RTrial
from simstudy import InputError, StudyWarning

MEAN = """
shift <- runif(1)
function(n, sd) { x <- rnorm(n, shift, sd); c(estimate = mean(x), se = sd(x) / sqrt(n)) }
"""


def test_an_error_arrives_with_rs_message_and_r_goes_on(r, capfd):
    with pytest.raises(RError, match=r"^too few rows: 3$"):
        RFunction("function(n) stop('too few rows: ', n)")(n=3)
    with pytest.raises(RError, match="unexpected"):
        RFunction("function(x) {{ x +* }")
    assert RFunction("sum")(1, 2, np.nan, **{"na.rm": True}) == 3
    assert capfd.readouterr().err == ""


def test_a_warning_arrives_as_a_warning(r):
    with pytest.warns(StudyWarning, match="R: NaNs produced"):
        assert np.isnan(RFunction("sqrt")(-1))


def test_code_must_be_text_that_ends_in_a_function(r):
    with pytest.raises(InputError, match="must end in a function"):
        RFunction("1 + 1")
    with pytest.raises(InputError, match="source text"):
        RFunction(print)


@pytest.mark.parametrize("code", ["absentpkg::f", "library(absentpkg); f"])
def test_a_missing_package_says_how_to_get_it(r, code):
    with pytest.raises(RMissingError, match=r"install.packages\('absentpkg'\)"):
        RFunction(code)


def start_r_afresh(before="", after="", **environment):
    script = f"{before}\nfrom r_compat.bridge.session import rinterface\nrinterface()\n{after}"
    inherited = {name: value for name, value in os.environ.items() if name != "R_HOME"}
    return subprocess.run(
        [sys.executable, "-c", script], env=inherited | environment, capture_output=True, text=True
    )


def test_missing_rpy2_says_how_to_get_it():
    errors = start_r_afresh("import sys; sys.modules['rpy2'] = None").stderr
    assert 'RMissingError: Running R needs rpy2: in your clone of simstudy, run pip install ".[r]"' in errors


def test_missing_r_says_how_to_get_it(r, tmp_path):
    assert "RMissingError: R was not found. Install R from" in start_r_afresh(PATH=str(tmp_path)).stderr
    assert (
        f"RMissingError: rpy2 could not start the R in {tmp_path}"
        in start_r_afresh(R_HOME=str(tmp_path)).stderr
    )


def test_starting_r_keeps_the_interrupt_handler_and_leaves_no_files(r, tmp_path):
    before = "import signal; signal.signal(signal.SIGINT, print)"
    done = start_r_afresh(before, "print(signal.getsignal(signal.SIGINT) is print)", TMPDIR=str(tmp_path))
    assert (done.stdout, done.stderr) == ("True\n", "")
    assert not list(tmp_path.iterdir())


def test_threads_take_turns(r):
    total = RFunction("function(frame) sum(frame$x)")
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda n: total(pd.DataFrame({"x": np.arange(n)})), range(200)))
    assert totals == [n * (n - 1) // 2 for n in range(200)]


def test_a_trial_follows_its_stream_and_leaves_rs_own_alone(r):
    trial = RTrial(MEAN)
    RFunction("set.seed")(1)
    first, again, other = (trial(np.random.default_rng(seed), n=5, sd=1) for seed in (1, 1, 2))
    assert first == again != other
    assert RFunction("runif")(1) == 0.26550866314209998


@pytest.mark.parametrize(
    "rows",
    [
        "data.frame(method = factor(c('a', 'b')), estimate = c(1L, NA))",
        "list(list(method = 'a', estimate = c(x = 1)), list(method = 'b', estimate = NA))",
    ],
)
def test_a_trial_may_return_several_rows(r, rows):
    table = simstudy.simulate(RTrial(f"function(n) {rows}"), simstudy.grid(n=[1]), reps=2, seed=1).table
    assert table["method"].tolist() == ["a", "b", "a", "b"]
    assert table["estimate"].isna().tolist() == [False, True, False, True]
    assert table["estimate"].sum() == 2


def test_a_trial_must_name_its_values(r):
    with pytest.raises(RError, match="a name each"):
        RTrial("function() 1:2")(np.random.default_rng(1))


def test_an_r_trial_has_the_right_distribution_on_any_number_of_workers(r):
    design = simstudy.grid(n=[4], sd=[1, 2])
    one, two = (simstudy.simulate(RTrial(MEAN), design, reps=300, seed=1, workers=w).table for w in (1, 2))
    pd.testing.assert_frame_equal(one, two)
    z = (one["estimate"] - 0.26550866314209998) / (one["sd"] / 2)
    assert z.is_unique
    assert abs(z.mean()) < 4 / len(z) ** 0.5
    assert abs(z.var() - 1) < 4 * (2 / len(z)) ** 0.5


def test_an_r_trial_runs_off_the_main_thread_of_a_dask_worker(r, client):
    call = {"design": simstudy.grid(n=[5], sd=[1]), "reps": 20, "seed": 1}
    there = simstudy.simulate(RTrial(MEAN), **call, executor=client)
    assert len(there.table) == 20 and there.table.equals(simstudy.simulate(RTrial(MEAN), **call).table)


def test_r_errors_are_kept_as_failures(r):
    trial = RTrial("function(n) if (runif(1) < 0.3) stop('no convergence') else c(x = 1)")
    results = simstudy.simulate(trial, simstudy.grid(n=[1]), reps=30, seed=1)
    assert len(results.table) + len(results.failures) == 30
    assert set(results.failures["error"]) == {"RError: no convergence"}


def test_a_store_resumes_the_same_r_code_and_refuses_other_code(r, tmp_path):
    def study(code, reps, store):
        return simstudy.simulate(
            RTrial(code), simstudy.grid(n=[4], sd=[1]), reps=reps, seed=1, store=store
        ).table

    study(MEAN, 3, tmp_path / "run")
    pd.testing.assert_frame_equal(study(MEAN, 6, tmp_path / "run"), study(MEAN, 6, None))
    with pytest.raises(InputError):
        study(MEAN.replace("mean", "median"), 6, tmp_path / "run")


def test_starting_r_leaves_the_library_path_of_later_workers_alone(r):
    check = (
        "import os; from r_compat import RFunction; before = os.environ.get('LD_LIBRARY_PATH');"
        "RFunction('function() 1')(); assert os.environ.get('LD_LIBRARY_PATH') == before"
    )
    subprocess.run([sys.executable, "-c", check], check=True)
