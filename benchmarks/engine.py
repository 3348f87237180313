"""The engine's own cost, beside a plain joblib loop.

    python benchmarks/engine.py [overhead] [workers] [kills] [--quick]

overhead: CPU time and peak memory for a trivial trial, each case in a fresh process.
workers: the gain from two workers on a run of a minute.
kills: a run on two workers, killed 20 times at random moments and resumed, against an unbroken one.
"""

import argparse
import json
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import simstudy


def trivial(rng):
    return {"estimate": rng.random()}


def bootstrap(rng):
    """A few milliseconds of ordinary work."""
    x = rng.normal(size=50)
    return {"estimate": np.std([np.median(rng.choice(x, 50)) for _ in range(100)])}


def one_replication(trial, rep):
    return {"rep": rep, **trial(np.random.default_rng([1, rep]))}


def joblib_loop(trial, reps, workers=1):
    """What a careful user writes: a stream for each replication, but no store, failures or warnings."""
    return pd.DataFrame(Parallel(workers)(delayed(one_replication)(trial, rep) for rep in range(reps)))


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def wall_seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_child(function, *arguments):
    return [sys.executable, __file__, "--call", json.dumps([function.__name__, *arguments])]


def measure_case(way, reps):
    simulate, rng = simstudy.simulate, np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder:
        ways = {
            "simstudy": lambda: simulate(trivial, reps=reps, seed=1),
            "simstudy, stored": lambda: simulate(trivial, reps=reps, seed=1, store=folder),
            "simstudy, 100 a condition": lambda: simulate(
                lambda rng, k: trivial(rng), simstudy.grid(k=range(reps // 100)), reps=100, seed=1
            ),
            "joblib loop": lambda: joblib_loop(trivial, reps),
        }
        seconds = cpu_seconds(ways[way])
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    trial_alone = cpu_seconds(lambda: all(map(trivial, [rng] * 100_000))) / 100_000
    print(f"{way:26} {reps:>12,} {(seconds / reps - trial_alone) * 1e6:>16.1f} {megabytes:>8.0f}")


def overhead(quick):
    reps = 100_000 if quick else 1_000_000
    print(f"{'':26} {'replications':>12} {'overhead, µs':>16} {'peak MB':>8}", flush=True)
    cases = [(way, count) for way in ("simstudy", "simstudy, stored") for count in (reps, 10 * reps)]
    for case in [*cases, ("simstudy, 100 a condition", reps), ("joblib loop", reps)]:
        subprocess.run(in_child(measure_case, *case), check=True)


def reps_for(seconds):
    return int(seconds * 200 / cpu_seconds(lambda: joblib_loop(bootstrap, 200)))


def workers(quick):
    reps = reps_for(10 if quick else 60)
    ways = {
        "simstudy": lambda count: simstudy.simulate(bootstrap, reps=reps, seed=1, workers=count),
        "joblib loop": lambda count: joblib_loop(bootstrap, reps, count),
    }
    for name, way in ways.items():
        one, two = (wall_seconds(lambda: way(count)) for count in (1, 2))  # noqa: B023
        print(
            f"{name}: {reps:,} replications, {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x"
        )


def sleepy(rng):
    time.sleep(0.005)
    return trivial(rng)


def stored_run(reps, store):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    simulate = simstudy.simulate
    print(flush=True)  # imports are done, so the clock for the kill may start
    return simulate(sleepy, reps=reps, seed=1, workers=2, store=store)


def kills(quick):
    times, moments = 4 if quick else 20, random.Random()
    reps = 800 * times
    with tempfile.TemporaryDirectory() as store:
        reached = []
        for _ in range(times):
            command = in_child(stored_run, reps, store)
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
                child.stdout.readline()
                time.sleep(moments.uniform(0, 7))
                child.send_signal(moments.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
                with suppress(subprocess.TimeoutExpired):
                    child.wait(5)
                child.kill()
            reached.append(simstudy.load(store).finished if Path(store, "manifest.json").exists() else 0)
        resumed = stored_run(reps, store)
    print(f"Stored after each kill, of {reps:,}: {reached}")
    assert 0 < reached[-1] < reps, "The kills did not all strike a running study; run this again."
    unbroken = simstudy.simulate(trivial, reps=reps, seed=1)  # the same draws, without the wait
    pd.testing.assert_frame_equal(resumed.table, unbroken.table, check_exact=True)
    print("The resumed run equals an unbroken one.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["overhead", "workers"])
    parser.add_argument("--quick", action="store_true", help="smaller runs")
    parser.add_argument("--call", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.call:
        {"measure_case": measure_case, "stored_run": stored_run}[options.call[0]](*options.call[1:])
    else:
        for part in options.parts:
            {"overhead": overhead, "workers": workers, "kills": kills}[part](options.quick)
