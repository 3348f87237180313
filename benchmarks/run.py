"""Time every feature beside its best peer, in CPU time on one thread, and print the ratios, worst first.

python benchmarks/run.py [GROUP ...] [--seed N] [--size quick|normal|full]
"""

import argparse
import importlib
import os
import secrets
import sys
import warnings
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"  # before NumPy loads, and for R and our command too

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from harness import cpu_seconds, with_peak_megabytes  # noqa: E402

from simstudy.report import to_markdown  # noqa: E402

GROUPS = sorted(path.stem for path in Path(__file__).with_name("cases").glob("*.py"))
SIZES = ("quick", "normal", "full")
_BUDGET = 0.25  # seconds for each job


def measure(case):
    ours, megabytes = with_peak_megabytes(lambda: cpu_seconds(case.ours, _BUDGET) / case.units)
    peers = {name: cpu_seconds(job, _BUDGET) for name, job in case.peers.items()}
    best = min(peers, key=peers.get, default=None)
    return {
        "feature": case.feature,
        "interface": case.interface,
        "input": case.input,
        "ms": f"{ours * 1000:,.3f}" if ours < 0.01 else f"{ours * 1000:,.1f}",
        "peak MB": f"{megabytes:,.0f}",
        "peers, ms": "; ".join(f"{name} {seconds * 1000:,.2f}" for name, seconds in peers.items()),
        "ratio": round(peers[best] / ours, 1) if peers else np.nan,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; all by default")
    parser.add_argument(
        "--seed", type=int, default=secrets.randbelow(10**6), help="fixes the shapes and values"
    )
    parser.add_argument(
        "--size", choices=SIZES, default="normal", help="full adds the cases that take minutes"
    )
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    warnings.simplefilter("ignore")
    rows = []
    for group in options.groups or GROUPS:
        rng = np.random.default_rng([options.seed, *group.encode()])
        for case in importlib.import_module(f"cases.{group}").cases(rng, SIZES.index(options.size)):
            rows.append(measure(case))
            print(*rows[-1].values(), sep=" | ", file=sys.stderr)
    print(f"Seed {options.seed}, size {options.size}.\n")
    print(to_markdown(pd.DataFrame(rows).sort_values("ratio", kind="stable"), digits=1))


if __name__ == "__main__":
    main()
