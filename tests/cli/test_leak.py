import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest

from simstudy.cli import main


@pytest.fixture
def leak(capsys):
    def leak(*args):
        with pytest.raises(SystemExit) as ending:
            main(["leak", *args])
        return ending.value.code, *capsys.readouterr()

    return leak


def test_the_table_shows_both_formulas_and_repeats_with_its_seed(leak):
    status, out, err = leak("--seed", "1")
    assert (status, err) == (0, "")
    assert "0.9913" in out and "0.9974" in out and "99.1% of the minority test rows" in out
    assert leak("--seed", "1")[1] == out


def test_csv_has_the_simulations_with_their_errors(leak):
    rows = pd.read_csv(io.StringIO(leak("--n-min", "20", "--seed", "1", "--format", "csv")[1]))[:2]
    assert ((rows["formula"] - rows["simulated"]).abs() < 4 * rows["mcse"]).all()


def test_equation_1_is_not_simulated_for_fractional_copies(leak):
    _, out, err = leak("--n-min", "40", "--format", "json")
    assert json.loads(out)[1]["simulated"] is None
    assert err.startswith("Note: Equation 1 is not simulated")


def test_bad_input_exits_with_2(leak):
    status, out, err = leak("--n-min", "60")
    assert (status, out) == (2, "")
    assert "at most 50" in err


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "simstudy", "leak"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
