"""A user's labels as 0 and 1, with the record of which class is which."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Integers, Labels
from simstudy.core.errors import InputError

_SHOWN_CLASSES = 8
_TRUTH_VALUES = {"true": 1.0, "t": 1.0, "false": 0.0, "f": 0.0}


@dataclass(frozen=True)
class Classes:
    """The two labels. With one class against several, `negative` is the text "not <positive>"."""

    negative: Any
    positive: Any

    def decode(self, y: Labels) -> np.ndarray:
        """The labels that 0 and 1 stand for."""
        pair = [self.negative, self.positive]
        return np.array(pair, None if type(self.negative) is type(self.positive) else object)[y]


def encode_labels(y: Any, positive: Any = None) -> tuple[Labels, Classes]:
    """Code the positive class as 1 and the rest as 0. Without `positive`, the rarer of two is positive."""
    codes, labels = factorize(y, "y")
    counts = np.bincount(codes)
    if len(labels) < 2:
        raise InputError(f"The labels have only one class, {_listing(labels, counts)}. Two are needed.")
    chosen = _rarer(labels, counts) if positive is None else find_label(positive, labels, counts)
    negative = labels[1 - chosen] if len(labels) == 2 else f"not {labels[chosen]}"
    return (codes == chosen).view(np.uint8), Classes(negative, labels[chosen])


def factorize(values: Any, name: str) -> tuple[Integers, list[Any]]:
    """Code one value per row by first appearance, and list the values seen. None may be missing."""
    if not isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        array = np.asarray(values)
        # NumPy would turn a NaN beside a word into the text "nan".
        values = np.array(values, object) if array.dtype.kind == "U" else array
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise InputError(
                f"{name} should be a 1d array, one value per row, but its shape is {values.shape}."
            )
    if len(values) == 0:
        raise InputError(f"{name} is empty. Give one value for each row.")
    if type(values) is np.ndarray and values.dtype.kind in "biu":
        # Two whole numbers, the usual labels, need no hash table.
        differs = values != values[0]
        second, others = values[differs.argmax()], np.count_nonzero(differs)
        if others == np.count_nonzero(values == second):
            return differs.astype(np.int64), [values[0].item(), second.item()]
    codes, seen = pd.factorize(values)
    if codes.min() < 0:
        raise InputError(
            f"{name} is missing in {np.sum(codes < 0)} of {len(codes)} rows, first at position "
            f"{np.argmin(codes)}. Fill those in or remove the rows."
        )
    return codes.astype(np.int64, copy=False), seen.tolist()


def find_label(wanted: Any, labels: list[Any], counts: Integers) -> int:
    """The position of a label, which may be typed as text: "1" finds 1.0 or True, and "YES" finds "yes"."""
    if wanted in labels:
        return labels.index(wanted)
    for spelling in (_as_text, _as_number):
        matches = [i for i, label in enumerate(labels) if spelling(label) == spelling(wanted)]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        f"The positive class {wanted!r} is not among the labels: {_listing(labels, counts)}. Name one."
    )


def _as_text(label: Any) -> str:
    return str(label).strip().casefold()


def _as_number(label: Any) -> float:
    text = _as_text(label)
    try:
        return float(_TRUTH_VALUES.get(text, text))
    except ValueError:
        return np.nan


def _rarer(labels: list[Any], counts: Integers) -> int:
    if len(labels) > 2:
        raise InputError(
            f"The labels have {len(labels):,} classes: {_listing(labels, counts)}. "
            "Name one with positive= (--positive) to compare it with the rest."
        )
    if counts[0] == counts[1]:
        raise InputError(
            f"The classes have equal counts, {_listing(labels, counts)}, so neither is the rarer. "
            "Name the positive one with positive= (--positive)."
        )
    return int(counts.argmin())


def _listing(labels: list[Any], counts: Integers) -> str:
    largest = np.argsort(-counts, kind="stable")[:_SHOWN_CLASSES]
    listing = ", ".join(f"{labels[i]!r} ({counts[i]:,})" for i in largest)
    return listing + (", ..." if len(labels) > _SHOWN_CLASSES else "")
