"""Rank every sampler by how much it inflates AUC on null data when it comes before the split.

The classes do not differ, so every model's true AUC is 0.5, and the inflation is the reported AUC minus that.

    python studies/sampler_ranking.py --out runs/ranking    # a few minutes; run it again to resume
    python studies/sampler_ranking.py --quick
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd

import simstudy
from simstudy import samplers
from simstudy.data import NullGaussian

PIECES = ["grouping", "weights", "partner"]


def replications(names, reps, store, workers):
    """One row for each sampler and replication. All samplers get the same tables."""
    with warnings.catch_warnings(action="ignore"):  # they are counted below
        results = simstudy.cv_bias(
            NullGaussian(n=200, p=10, minority=0.1),
            names,
            cv=5,
            truth=0,
            measures=["auc", "leak"],
            reps=reps,
            seed=2023,
            workers=workers,
            store=store,
        )
    keys = ["sampler", "rep"]
    table = results.table.astype({"sampler": str})
    wide = table.set_index([*keys, "order", "measure"])["estimate"].unstack(["order", "measure"])
    notes = results.warnings.query("order == 'incorrect'").astype({"sampler": str})
    return pd.DataFrame(
        {
            "inflation": wide["incorrect", "auc"] - 0.5,
            "correct": wide["correct", "auc"],
            "leak": wide["incorrect", "leak"],
            "noted": wide.index.isin(notes.set_index(keys).index),
        }
    ).reset_index()


def ranking(rows, by="sampler"):
    """Means over the replications, each with its Monte Carlo SE, and the share of replications with a note."""
    groups = rows.groupby(by)
    columns = {}
    for name in ("inflation", "correct", "leak"):
        columns |= {name: groups[name].mean(), f"{name}_mcse": groups[name].sem()}
    columns |= {"noted": groups["noted"].mean(), "reps": groups["inflation"].count()}
    return pd.DataFrame(columns).sort_values("inflation", ascending=False)


def by_piece(modular, piece):
    """Samplers that share a piece share their tables too, so they are averaged within each replication first."""
    value = modular["sampler"].str.split("-").str[1 + PIECES.index(piece)].rename(piece)
    return ranking(modular.groupby([value, "rep"]).mean(numeric_only=True).reset_index(), piece)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true", help="2 replications, and 5 of the modular samplers")
    parser.add_argument("--out", type=Path, help="a folder for the stores and sampler_ranking.csv")
    parser.add_argument("--reps", type=int, default=100)
    parser.add_argument("--modular-reps", type=int, default=20)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    def run(label, names, reps):
        store = options.out and options.out / (f"{label}-quick" if options.quick else label)
        return replications(names, 2 if options.quick else reps, store, options.workers)

    named = run("named", samplers.names(), options.reps)
    modular = run("modular", samplers.modular_names()[:: 97 if options.quick else 1], options.modular_reps)
    for table in (ranking(named), *(by_piece(modular, piece) for piece in PIECES)):
        print(table.round(3).to_string(), end="\n\n")
    if options.out:
        ranking(pd.concat([named, modular])).round(4).to_csv(options.out / "sampler_ranking.csv")


if __name__ == "__main__":
    main()
