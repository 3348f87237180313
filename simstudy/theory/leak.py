"""The probability that a minority test row has a replica in training (Blagus & Lusa 2015)."""

from math import exp, lgamma

from simstudy.core.errors import InputError, whole_number

MAX_ROWS = 10_000_000


def checked(n: int, n_min: int, folds: int, max_rows: int = MAX_ROWS) -> tuple[int, int, int]:
    """The three arguments of every formula, as integers that describe a possible study."""
    n = whole_number("n", n, 3, max_rows)
    n_min = whole_number("n_min", n_min, 1)
    folds = whole_number("folds", folds, 2)
    if n_min > n / 2:
        raise InputError(f"n_min counts the minority rows, so it is at most {n // 2} of n={n}, not {n_min}.")
    if folds > n - n_min:
        raise InputError(f"folds must be at most {n - n_min}, so that each has both classes, not {folds}.")
    return n, n_min, folds


def replica_leak(n: int, n_min: int, folds: int) -> float:
    """The exact probability, when `n_min` of `n` rows are oversampled before stratified folds are made.

    As many minority rows are drawn, with replacement, as there are majority rows. With T of those draws in
    training, a test row has a replica there with probability 1 - (1 - 1 / n_min) ** T.
    """
    n, n_min, folds = checked(n, n_min, folds)
    draws = n - n_min
    size, larger = divmod(draws, folds)
    tested = ((size, folds - larger), (size + 1, larger))
    return sum(rows * count * (1 - (1 - 1 / n_min) ** (draws - rows)) for rows, count in tested) / draws


def replica_leak_eq1(n: int, n_min: int, folds: int) -> float:
    """The paper's Equation 1: 1 - C(n - r, t - r) / C(n - 1, t - 1), and 1 if t < r.

    Its model has `n` rows, of which a row and its copies are exactly r = n_maj / n_min, and t = n / folds
    test rows drawn at random. That is close to `replica_leak` under strong imbalance, and far too low near
    balance. The gamma function extends it to fractional r and t.
    """
    n, n_min, folds = checked(n, n_min, folds)
    r, t = (n - n_min) / n_min, n / folds
    if (n - n_min) * folds > n * n_min:
        return 1.0
    return 1 - exp((lgamma(n - (r - 1)) - lgamma(n)) + (lgamma(t) - lgamma(t - (r - 1))))
