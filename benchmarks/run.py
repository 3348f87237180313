"""Time every feature beside its best peer, in CPU time on one thread, and print the ratios, worst first.

python benchmarks/run.py [GROUP ...] [--seed N] [--size quick|normal|full] [--match TEXT]

It needs the `test` extra. These peers join where they are installed: R with rpart and DMwR, rpy2,
smote-variants, and SimDesign (in the R that SIMDESIGN_RSCRIPT names, if not in the usual one).
"""

import argparse
import importlib
import os
import secrets
import sys
import tempfile
import traceback
import warnings
from contextlib import chdir
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[variable] = "1"  # before NumPy loads, and for R and our command too
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # without bytecode a command starts three times slower

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
from harness import measure, measure_afresh  # noqa: E402

from simstudy.report import to_markdown  # noqa: E402

GROUPS = sorted(path.stem for path in Path(__file__).with_name("cases").glob("*.py"))
BUDGETS = {"quick": 0.01, "normal": 0.08, "full": 0.3}  # seconds for each job


def figure(value):
    return "" if np.isnan(value) else f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def row_of(case, budget):
    ours = (measure_afresh if case.tenth else measure)(case.ours, budget)
    row = {"feature": case.feature, "interface": case.interface, "input": case.input}
    row |= {"ms": figure(ours.seconds * 1000), "peak MB": f"{ours.megabytes:,.0f}"}
    if case.tenth:
        tenth = measure_afresh(case.tenth, budget)
        memory = ours.megabytes / tenth.megabytes if tenth.megabytes >= 1 else np.nan  # less is noise
        return row | {"time growth": ours.seconds / tenth.seconds, "memory growth": figure(memory)}
    if peers := {name: measure(job, budget).seconds for name, job in case.peers.items()}:
        listed = "; ".join(f"{name} {figure(seconds * 1000)}" for name, seconds in peers.items())
        return row | {"peers, ms": listed, "ratio": min(peers.values()) / ours.seconds}
    return row


def rows_of(group, options):
    rng = np.random.default_rng([options.seed, *group.encode()])
    cases = importlib.import_module(f"cases.{group}").cases(rng, list(BUDGETS).index(options.size))
    for case in cases:
        if options.match.lower() in f"{case.feature} {case.input}".lower():
            state = rng.bit_generator.state
            row = row_of(case, BUDGETS[options.size])
            rng.bit_generator.state = state  # jobs draw from it, as often as time allows
            print(
                *(figure(x) if isinstance(x, float) else x for x in row.values()), sep=" | ", file=sys.stderr
            )
            yield row


def show(title, rows, worst=None, ascending=True):
    if rows:
        table = pd.DataFrame(rows)
        if worst:
            table = table.sort_values(worst, ascending=ascending, kind="stable", ignore_index=True)
            table[worst] = table[worst].map(figure)
        print(f"\n## {title}\n\n{to_markdown(table)}", end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="fixes shapes and values")
    parser.add_argument("--size", choices=BUDGETS, default="normal", help="normal takes about five minutes")
    parser.add_argument("--match", default="", help="only the cases with this text in their feature or input")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")
    warnings.simplefilter("ignore")
    rows, failed = [], []
    for group in options.groups or GROUPS:
        start = sum(os.times()[:4])
        try:
            # Cases write their files into the working folder.
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                for row in rows_of(group, options):
                    rows.append(row)
        except Exception:
            traceback.print_exc()
            failed.append(group)
        print(f"The group {group} took {sum(os.times()[:4]) - start:.0f} CPU seconds.\n", file=sys.stderr)
    print(
        f"Seed {options.seed}, size {options.size}. Peak memory is the job's own; for a command, the process's."
    )
    show("Beside a peer", [row for row in rows if "ratio" in row], "ratio")
    show("Without a peer", [row for row in rows if row.keys().isdisjoint({"ratio", "time growth"})])
    show("Ten times the rows", [row for row in rows if "time growth" in row], "time growth", ascending=False)
    if failed:
        sys.exit(f"These groups failed, and their rows are incomplete: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
