"""Each leak formula's own model, simulated."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.errors import InputError, whole_number
from simstudy.core.streams import Streams
from simstudy.theory.leak import checked

MAX_REPS = 10_000_000
MAX_DRAWS = 10_000_000_000
_DRAWS_AT_ONCE = 1 << 17


class Simulated(NamedTuple):
    """A simulated probability with its Monte Carlo standard error."""

    mean: float
    mcse: float


def simulate_replica_leak(n: int, n_min: int, folds: int, *, reps: int = 10_000, seed: int = 1) -> Simulated:
    """Oversample, split, and count the minority test rows that have a replica in training."""
    n, n_min, folds = checked(n, n_min, folds)
    reps = whole_number("reps", reps, 2, min(MAX_REPS, MAX_DRAWS // n))
    rng = _generator(seed, "replica leak")
    draws = n - n_min
    # The draws are independent, so dealing them out in order is as good as shuffling first.
    shares = np.empty(reps)
    blocks = np.array_split(shares, min(reps, reps * draws // _DRAWS_AT_ONCE + 1))
    fold = np.tile((np.arange(draws) % folds).astype(np.min_scalar_type(folds)), len(blocks[0]))
    for block in blocks:
        drawn = rng.integers(n_min, size=(len(block), draws))
        drawn += 1 + n_min * np.arange(len(block))[:, None]
        originals, own = drawn.ravel(), fold[: drawn.size]
        one_of_its_folds = np.empty(1 + len(block) * n_min, fold.dtype)
        one_of_its_folds[originals] = own
        in_several = np.zeros(len(one_of_its_folds), bool)
        # No row has the number 0, and sending the others there is faster than picking these out.
        in_several[originals * (one_of_its_folds.take(originals) != own)] = True
        block[:] = in_several.take(drawn).sum(axis=1, dtype=np.uint32) / draws
    return _summary(shares)


def simulate_replica_leak_eq1(
    n: int, n_min: int, folds: int, *, reps: int = 10_000, seed: int = 1
) -> Simulated:
    """Draw the rest of a row's test set at random, and see whether a copy of the row stays behind.

    The model exists only where the copies, n_maj / n_min, and the test rows, n / folds, are whole numbers.
    """
    n, n_min, folds = checked(n, n_min, folds)
    reps = whole_number("reps", reps, 2, MAX_REPS)
    if not has_eq1_model(n, n_min, folds):
        raise InputError(
            f"Equation 1 has a model only for whole numbers of copies and test rows, not {n / n_min - 1:g} "
            f"and {n / folds:g}. Choose an n that both n_min and folds divide."
        )
    others = n // n_min - 2
    tested = _generator(seed, "equation 1").hypergeometric(others, n - 1 - others, n // folds - 1, reps)
    return _summary((tested < others).astype(np.float64))


def has_eq1_model(n: int, n_min: int, folds: int) -> bool:
    """Whether Equation 1 describes something that can be simulated."""
    return n % n_min == 0 and n % folds == 0


def _generator(seed: int, purpose: str) -> np.random.Generator:
    return Streams(whole_number("seed", seed, 0), {}).generator(0, purpose)


def _summary(values: Floats) -> Simulated:
    return Simulated(float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values))))
