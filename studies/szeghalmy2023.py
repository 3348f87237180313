"""Stratified folds against DOB-SCV under oversampling (Szeghalmy & Fazekas 2023), with the truth beside them.

    python studies/szeghalmy2023.py            # the run that docs/szeghalmy2023.md reports
    python studies/szeghalmy2023.py --quick    # a few seconds, to see that it works
    python studies/szeghalmy2023.py --full --scheduler tcp://HOST:8786    # the whole design, on a dask cluster

Tables (CSV) and figures go to the folder --out. Repeat a command to resume it.
All but --quick need `pip install ".[datasets]"`.
"""

import argparse
import sys
import time
import warnings
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import szeghalmy2023_design as design
import szeghalmy2023_figures as figures
import szeghalmy2023_tables as tables

import simstudy
from simstudy.report import to_markdown

DPI = 120


def run(jobs, folder, **how):
    for job in jobs:
        start = time.perf_counter()
        # The stores keep every warning and failure, and the report counts them.
        with warnings.catch_warnings(action="ignore", category=simstudy.StudyWarning):
            simstudy.cv_bias(
                job.data,
                **job.arguments,
                incorrect=False,
                seed=design.SEED,
                store=folder / job.part / job.name,
                **how,
            )
        print(f"{job.part}/{job.name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", dest="design", action="store_const", const=design.quick)
    size.add_argument("--full", dest="design", action="store_const", const=design.full)
    parser.set_defaults(design=design.recorded)
    parser.add_argument(
        "--out", type=Path, help="the folder for stores, tables and figures (default: under runs/)"
    )
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--scheduler", help="the address of a dask scheduler")
    parser.add_argument("--report-only", action="store_true", help="report what is stored, and run nothing")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = options.out or Path("runs", "szeghalmy2023", options.design.__name__)
        if options.design is design.quick and options.out is None:
            folder = Path(stack.enter_context(TemporaryDirectory()))
        how = {"workers": options.workers}
        if options.scheduler:
            from distributed import Client

            how = {"executor": stack.enter_context(Client(options.scheduler))}
        if not options.report_only:
            run(options.design(), folder / "stores", **how)
        report(folder)


def report(folder):
    """Write the tables and figures of whatever the stores hold, and print the main tables."""
    scores, errors, events = [], [], []
    for store in sorted(folder.glob("stores/*/*/")):
        results, part = simstudy.load(store), store.parent.name
        if results.table.empty:
            continue
        events.append(tables.events(results, part))
        if part == "truth":
            errors.append(tables.errors(results, store.name))
        else:
            scores.append(tables.best_scores(results, part))
    if not scores or not errors:
        raise simstudy.InputError(f"{folder} holds too little for a report. Run the study first.")
    scores, errors = pd.concat(scores, ignore_index=True), pd.concat(errors, ignore_index=True)
    gained, properties = tables.gains(scores), design.properties(scores["source"].unique())
    means, main = tables.mean_gains(gained), scores[scores["part"] == "paper"]

    written = {
        "scores": scores,
        "properties": properties,
        "gains": means,
        "friedman": tables.friedman_tests(main),
        "errors": errors,
        "events": pd.concat(events)
        .groupby(["part", "sampler", "message"], observed=True)
        .sum()
        .reset_index(),
    }
    for name, table in written.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    figures.error_figure(errors).savefig(folder / "errors.png", dpi=DPI)
    for name, figure in figures.paper_figures(main, gained[gained["part"] == "paper"], properties):
        figure.savefig(folder / f"{name}.png", dpi=DPI)

    print("Gain of DOB-SCV over SCV in percent: ours (SE over the sets) / published\n")
    print(to_markdown(tables.beside_published(means)))
    print("Estimate against the truth, with Monte Carlo SEs\n")
    print(to_markdown(tables.errors_by_splitter(errors)))


if __name__ == "__main__":
    try:
        main()
    except simstudy.InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
