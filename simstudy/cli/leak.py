"""`simstudy leak`: the closed forms beside simulations of their models."""

import math
import secrets
from typing import Annotated

import typer

from simstudy.cli.output import Format, FormatOption, note, print_frame, print_table, say, with_error

_REPS = 10_000
_DRAWS = 50_000_000


def leak(
    n: Annotated[int, typer.Option(help="Rows before oversampling.")] = 100,
    n_min: Annotated[int, typer.Option(help="Minority rows among them.")] = 10,
    folds: Annotated[int, typer.Option(help="Stratified folds.")] = 2,
    reps: Annotated[
        int | None,
        typer.Option(help="Replications of each simulation.", show_default="10,000; fewer if n is large"),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Seed of the simulations.", show_default="drawn")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Show how often a test row has a replica in training, when oversampling comes before the split."""
    from simstudy import theory
    from simstudy.theory.simulation import has_eq1_model

    nearest = theory.one_nn_accuracy(n, n_min, folds)
    exact = theory.replica_leak(n, n_min, folds)
    reps = min(_REPS, _DRAWS // n) if reps is None else reps
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    simulated = theory.simulate_replica_leak(n, n_min, folds, reps=reps, seed=seed)
    simulated_eq1 = unsimulated = theory.Simulated(math.nan, math.nan)
    if has_eq1_model(n, n_min, folds):
        simulated_eq1 = theory.simulate_replica_leak_eq1(n, n_min, folds, reps=reps, seed=seed)
    else:
        note(
            "Equation 1 is not simulated: its model needs whole numbers of copies and of test rows, "
            f"and here they are {n / n_min - 1:g} and {n / folds:g}."
        )
    rows = [
        ("leak", "Replica in training, exact", exact, simulated),
        (
            "leak_eq1",
            "Replica in training, Equation 1",
            theory.replica_leak_eq1(n, n_min, folds),
            simulated_eq1,
        ),
        ("one_nn_pa_min", "1-NN on noise, minority accuracy", nearest.pa_min, unsimulated),
        ("one_nn_pa_maj", "1-NN on noise, majority accuracy", nearest.pa_maj, unsimulated),
        ("one_nn_auc", "1-NN on noise, AUC", nearest.auc, unsimulated),
    ]
    if format is not Format.table:
        import pandas as pd

        records = [(n, n_min, folds, key, value, *check, reps, seed) for key, _, value, check in rows]
        columns = ["n", "n_min", "folds", "quantity", "formula", "simulated", "mcse", "reps", "seed"]
        print_frame(pd.DataFrame(records, columns=columns), format)
        return
    say(f"{n:,} rows, {n_min:,} in the minority, {folds:,} folds; {reps:,} replications, seed {seed}")
    say()
    cells = [[label, f"{value:.4f}", with_error(*check, digits=4)] for _, label, value, check in rows]
    print_table(["", "formula", "simulated (Monte Carlo SE)"], cells)
    say()
    say(
        f"Oversampling before the split gives {exact:.1%} of the minority test rows a replica in training, "
        f"so on pure noise one nearest neighbour reaches an AUC of {nearest.auc:.2f} where the truth is 0.50."
    )
