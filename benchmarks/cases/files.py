"""Reading a labelled table from each kind of file, and writing one for R."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import rdata
from harness import FULL, QUICK, Case, as_frame, drawn_table, real_tables, with_factors, with_holes, write_csv

from simstudy.data import read_frame, read_table, write_rds


def cases(rng, size):
    n = (5000, 100_000, 500_000)[size]
    name, X, y = drawn_table(rng, n, 20)
    frame = as_frame(X, y)
    yield csv(name, frame)
    yield Case(
        "read_frame, CSV",
        "function",
        name,
        partial(read_frame, "a.csv"),
        {"pandas": partial(pd.read_csv, "a.csv")},
    )
    frame.to_parquet("a.parquet")
    yield reading("Parquet", name, "a.parquet", "pandas", pd.read_parquet)

    name, X, y = drawn_table(rng, n // 4, 20)
    yield csv(f"{name}, factors", as_frame(with_factors(X.round(3)), y))
    yield csv(f"{name}, missing values", as_frame(with_holes(rng, X.round(3)), y))
    as_frame(X.round(2), y).to_csv("a.csv", sep=";", decimal=",", index=False)
    yield reading(
        "CSV", f"{name}, decimal commas", "a.csv", "pandas", partial(pd.read_csv, sep=";", decimal=",")
    )
    frame = as_frame(X, y)
    peer = {"rdata": partial(rdata.write_rds, "b.rds", frame.astype(float))}
    yield Case("write_rds", "function", name, partial(write_rds, "a.rds", frame), peer)
    write_rds("a.rds", frame)
    yield reading(".rds", name, "a.rds", "rdata", rdata.read_rds)

    name, X, y = drawn_table(rng, n // 50, 20)
    as_frame(X, y).to_excel("a.xlsx", index=False)
    yield reading("xlsx", name, "a.xlsx", "pandas", partial(pd.read_excel, engine="calamine"))

    name, X, y = drawn_table(rng, n, 20, ties=True)
    yield csv(name, as_frame(X.astype(np.int64), y))
    shapes = [(200, 500 if size == QUICK else 5000), (2_500_000, 20)][: 2 if size == FULL else 1]
    for name, X, y in [*real_tables(size), *(drawn_table(rng, *shape) for shape in shapes)]:
        yield csv(name, as_frame(X, y))


def csv(name, frame):
    return reading("CSV", name, write_csv(frame, "a.csv"), "pandas", pd.read_csv)


def reading(kind, name, path, peer, read):
    name = f"{name}, {Path(path).stat().st_size / 1e6:,.1f} MB"
    return Case(
        f"read_table, {kind}", "function", name, partial(read_table, path, "y"), {peer: partial(read, path)}
    )
