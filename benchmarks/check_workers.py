"""The gain from two workers on the clock, beside a plain joblib loop's. It needs two idle cores.

python benchmarks/check_workers.py [--seconds 60]
"""

import argparse
import time
from functools import partial

import numpy as np
from harness import measure
from peers.joblib_loop import joblib_loop

import simstudy


def bootstrap(rng, k=0):
    """A few milliseconds of ordinary work."""
    x = rng.normal(size=50)
    return {"estimate": np.std([np.median(rng.choice(x, 50)) for _ in range(100)])}


def clock_seconds(run, **options):
    start = time.perf_counter()
    run(bootstrap, **options)
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60, help="of a run on one worker")
    reps = int(
        parser.parse_args().seconds / measure(partial(bootstrap, np.random.default_rng(1)), 0.3).seconds
    )
    for name, run in (("simstudy", partial(simstudy.simulate, seed=1)), ("joblib loop", joblib_loop)):
        one, two = (clock_seconds(run, reps=reps, workers=workers) for workers in (1, 2))
        print(
            f"{name}: {reps:,} replications, {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f}x"
        )
