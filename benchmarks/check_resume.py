"""A run on two workers, killed at random moments and resumed, must equal an unbroken one.

python benchmarks/check_resume.py [--kills 20]
"""

import argparse
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd

from simstudy import load, simulate

REPS_PER_KILL = 1400


def trivial(rng):
    return {"estimate": rng.random()}


def sleepy(rng):
    time.sleep(0.005)
    return trivial(rng)


def stored_run(kills, store):
    return simulate(sleepy, reps=REPS_PER_KILL * kills, seed=1, workers=2, store=store)


def killed_run(kills, store):
    """The replications that are in the store afterwards."""
    command = [sys.executable, __file__, "--kills", str(kills), "--victim", store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        child.stdout.readline()
        time.sleep(random.uniform(0, 7))
        child.send_signal(random.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        with suppress(subprocess.TimeoutExpired):
            child.wait(5)
        child.kill()
    return load(store).finished if Path(store, "manifest.json").exists() else 0


def check(kills):
    reps = REPS_PER_KILL * kills
    with tempfile.TemporaryDirectory() as store:
        reached = [killed_run(kills, store) for _ in range(kills)]
        resumed = stored_run(kills, store)
    print(f"Stored after each kill, of {reps:,}: {reached}")
    assert 0 < reached[-1] < reps, "The kills did not all strike a running study; run this again."
    unbroken = simulate(trivial, reps=reps, seed=1)  # the same draws, without the wait
    pd.testing.assert_frame_equal(resumed.table, unbroken.table, check_exact=True)
    print("The resumed run equals an unbroken one.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--victim", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.victim:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
        print(flush=True)  # imports are done, so the clock for the kill may start
        stored_run(options.kills, options.victim)
    else:
        check(options.kills)
