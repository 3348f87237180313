"""Fresh cases, rich in what makes implementations part: ties, repeated rows, factors and gaps."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.random import Generator

from simstudy.core.arrays import Floats, Integers
from simstudy.data import Dataset, encode_features

# The arguments of both sides of a comparison.
Case: TypeAlias = dict[str, Any]
# Gives training rows, their 0/1 labels, and rows to predict.
Source: TypeAlias = Callable[[Generator], tuple[pd.DataFrame, Integers, pd.DataFrame]]

_NEW_ROWS = 30
_VALUE_KINDS: list[Callable[[Floats], Floats]] = [
    lambda x: x,
    lambda x: x.round(3),
    lambda x: x.round(1),
    lambda x: (2 * x).round(),
    lambda x: (x + 1.5).round().clip(0, 3),  # tied distances, which the order of a sum decides
    lambda x: (x > 0) * 1.0,
    lambda x: 1 + (3 * x).round() * 2.0**-52,  # adjacent doubles
]


@dataclass(frozen=True)
class Generated:
    """Tables with about this share of unordered factors, ordered factors and missing values."""

    unordered: float = 0
    ordered: float = 0
    missing: float = 0
    fewest_rows: int = 8

    def __call__(self, rng: Generator) -> tuple[pd.DataFrame, Integers, pd.DataFrame]:
        n, p = _log_uniform(rng, self.fewest_rows, 500), _log_uniform(rng, 1, 20)
        latent = rng.normal(size=(n + _NEW_ROWS, p)) + rng.uniform(0, 2) * rng.normal(size=(n + _NEW_ROWS, 1))
        risk = rng.uniform(0, 1) * latent[:n, 0] + rng.normal(size=n)
        y = (risk > np.quantile(risk, rng.uniform(0.5, 0.85))).astype(np.int64)
        if rng.random() < 0.3:  # Repeat rows, as oversampling does, though not always with their label.
            latent[: n // 2] = latent[rng.integers(n, size=n // 2)]
        if rng.random() < 0.2:
            latent[:, -1] = latent[:, 0]
        kinds = _VALUE_KINDS if rng.random() < 0.3 else [_pick(rng, _VALUE_KINDS)]
        frame = pd.DataFrame({f"x{j}": self._column(rng, latent[:, j], _pick(rng, kinds)) for j in range(p)})
        gaps = rng.random(frame.shape) < rng.uniform(0, 2 * self.missing, p)
        gaps[[y.argmin(), y.argmax()]] = False  # rpart drops empty rows, and needs both classes.
        frame = frame.mask(gaps)
        return frame[:n], y, frame

    def _column(self, rng: Generator, x: Floats, values: Callable[[Floats], Floats]) -> Any:
        kind = rng.random()
        if kind >= self.unordered + self.ordered:
            return values(x)
        levels = int(rng.integers(2, 9))
        codes = np.searchsorted(np.sort(rng.normal(size=levels - 1)), x)
        ordered = kind < self.ordered
        codes = codes if ordered else rng.permutation(levels)[codes]
        return pd.Categorical.from_codes(codes, pd.Index(list("abcdefgh"[:levels])), ordered)


class Subsets:
    """A user's table: whole the first time, and then a random two thirds of each class."""

    def __init__(self, dataset: Dataset) -> None:
        table = dataset.table()
        # Names that are safe in any formula, and that the user still knows in a message.
        names = [
            re.sub(r"[^a-zA-Z0-9]", "_", f"x{j}_{table.columns.name(j)}") for j in range(table.X.shape[1])
        ]
        self._frame = pd.DataFrame(table.columns.decode(table.X)).set_axis(names, axis="columns")
        self._y = table.y.astype(np.int64)
        self._whole = True

    def __call__(self, rng: Generator) -> tuple[pd.DataFrame, Integers, pd.DataFrame]:
        kept = np.full(len(self._y), self._whole)
        for rows in (np.flatnonzero(self._y == label) for label in (0, 1)):
            kept[rng.choice(rows, -(-2 * len(rows) // 3), replace=False)] = True
        self._whole = False
        return self._frame[kept], self._y[kept], self._frame


def generator(rng: Generator) -> Case:
    calls = []
    for name in rng.choice(["runif", "rnorm", "sample"], 8).tolist():
        size, low, width = _log_uniform(rng, 1, 2000), rng.normal(), _pick(rng, [0, 1, rng.exponential()])
        arguments: Case = {"n": size, "mean": low, "sd": width}
        if name == "runif":
            arguments = {"n": size, "min": low, "max": low + width}
        elif name == "sample":
            x = _pick(
                rng,
                [size, _log_uniform(rng, 1, 2**31 - 1), 2 ** int(rng.integers(31)) + int(rng.integers(2))],
            )
            arguments = {"x": x, "size": size, "replace": size > x or rng.random() < 0.5}
        calls.append({"name": name, "arguments": arguments})
    return _seeded(rng) | {"calls": calls}


def tree(source: Source, rng: Generator) -> Case:
    X, y, X_new = source(rng)
    control: Case = {"minsplit": _pick(rng, [2, 2, 5, 20]), "cp": _pick(rng, [0.01, 0.01, 0, 0.05])}
    for name, values in (
        ("minbucket", [1, 2, 5]),
        ("maxdepth", [1, 3]),
        ("maxsurrogate", [0, 1]),
        ("usesurrogate", [0, 1]),
    ):
        if rng.random() < 0.15:
            control[name] = _pick(rng, values)
    return {"X": X, "y": y, "X_new": X_new, "control": control}


def smote(source: Source, rng: Generator) -> Case:
    X, y, _ = source(rng)
    p = X.shape[1]
    partial = [50, 80] if p > 1 and np.bincount(y).min() >= 4 else []
    return _seeded(rng) | {
        "X": X,
        "y": y,
        "perc_over": _pick(rng, [100, 150, 200, 500, *partial]),
        "perc_under": _pick(rng, [58, 100, 200]),
        "k": _pick(rng, [1, 3, 5, 5]),
        "target_position": _pick(rng, [p, int(rng.integers(p))]),
    }


def measures(source: Source, rng: Generator) -> Case:
    """Scores are the ranks of a column, ties and all."""
    X, y, _ = source(rng)
    column = encode_features(X)[0][:, rng.integers(X.shape[1])]
    scores = np.unique(column, return_inverse=True)[1].astype(float)
    return {"y": y, "scores": scores, "threshold": _pick(rng, scores.tolist()) + 0.5}


def replication(samplers: list[str], rng: Generator) -> Case:
    n = _pick(rng, [100, 100, 200, 500])
    shape = {"n": n, "p": _pick(rng, [2, 10, 10, 30]), "n_min": n // 10, "folds": _pick(rng, [2, 5])}
    return _seeded(rng) | shape | {"samplers": samplers}


def study(source: Source, rng: Generator) -> Case:
    X, y, _ = source(rng)
    return {"X": X, "y": y, "folds": _pick(rng, [2, 3]), "seed": int(rng.integers(2**31))}


def _seeded(rng: Generator) -> Case:
    return {"seed": int(rng.integers(1 - 2**31, 2**31)), "sample_kind": _pick(rng, ["Rejection", "Rounding"])}


def _pick(rng: Generator, values: Sequence[Any]) -> Any:
    return values[int(rng.integers(len(values)))]


def _log_uniform(rng: Generator, low: int, high: int) -> int:
    return int(np.exp(rng.uniform(np.log(low + 0.01), np.log(high))))
