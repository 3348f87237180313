"""The engine's own cost on a trivial trial, and opening and summarising large results."""

import copy
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import QUICK, Case, Scaled, about, r_has, r_job
from peers.joblib_loop import joblib_loop

import simstudy
from simstudy.data import NullGaussian


def trivial(rng, k):
    return {"estimate": rng.random()}


def ten_methods(rng, k):
    return [
        {"method": name, "estimate": x} for name, x in zip("abcdefghij", rng.random(10).tolist(), strict=True)
    ]


def cases(rng, size):
    total = (10_000, 100_000, 1_000_000)[size]
    rscript = os.environ.get("SIMDESIGN_RSCRIPT", "Rscript")
    for conditions, reps in ((1, about(rng, total)), (about(rng, total / 100), 100)):
        name, design = f"{conditions:,} x {reps:,} replications", simstudy.grid(k=range(conditions))
        # The peers' time is linear, so they run a part of the study.
        peers = {
            "joblib loop": Scaled(partial(joblib_loop, trivial, total // 5), conditions * reps / (total // 5))
        }
        if size > QUICK and r_has("SimDesign", rscript=rscript):
            part = (1, 3000) if conditions == 1 else (10, reps)
            job = r_job("simdesign.R", *part, rscript=rscript)
            peers["SimDesign"] = Scaled(job, conditions * reps / (part[0] * part[1]))
        run = partial(simstudy.simulate, trivial, design, reps=reps, seed=1)
        yield Case("simulate", "function", name, run, peers)
        stored = partial(lambda run: run(store=tempfile.mkdtemp(dir=".")), run)
        yield Case("simulate into a store", "function", name, stored, {"joblib loop": peers["joblib loop"]})

    results = simstudy.simulate(
        ten_methods, simstudy.grid(k=range(20)), reps=about(rng, total / 10), store="large"
    )
    name, files = f"{len(results.table):,} rows", list(Path("large").rglob("*.parquet"))
    peer = {"pandas": lambda: pd.concat(map(pd.read_parquet, files))}
    yield Case("load", "function", name, partial(simstudy.load, "large"), peer)
    peer = {
        "pandas": lambda: results.table.groupby(["k", "method"])["estimate"].agg(["mean", "sem", "count"])
    }
    yield Case("summary of simulate", "function", name, results.summary, peer)

    few, copies = simstudy.cv_bias(NullGaussian(), cv=2, reps=20, seed=1), about(rng, total / 100)
    table = few.table.iloc[np.tile(np.arange(len(few.table)), copies)].reset_index(drop=True)
    table["rep"] += np.repeat(np.arange(copies) * few.reps, len(few.table))
    few.tables["table"] = table
    peer = {"pandas": partial(pandas_bias_summary, table, list(few.conditions.columns))}
    # A copy has no cached summary.
    yield Case(
        "summary of cv_bias", "function", f"{len(table):,} rows", lambda: copy.copy(few).summary(), peer
    )


def pandas_bias_summary(table, conditions):
    keys = [*conditions, "model", "cv", "sampler", "measure"]
    wide = table.pivot(index=[*keys, "rep"], columns="order", values="estimate")
    wide = wide.set_axis(list(wide.columns), axis="columns").assign(
        gap=wide["incorrect"] - wide["correct"],
        bias_correct=wide["correct"] - wide["truth"],
        bias_incorrect=wide["incorrect"] - wide["truth"],
    )
    return wide.groupby(keys, observed=True).agg(["mean", "sem", "count"])
