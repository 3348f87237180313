"""Which way a row goes at a node."""

import math

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Floats
from simstudy.core.jit import inline
from simstudy.models.tree.records import LEFT, NO_SIDE, RIGHT, Mixed, Record


@inline
def side_by_split(split: Record, row: Floats, sides: NDArray[np.int8], growing: bool) -> int:
    """Infinities are missing while a tree grows, but numbers when it predicts."""
    value = row[split["column"]]
    if math.isnan(value) or (growing and math.isinf(value)):
        return NO_SIDE
    if split["below"] == NO_SIDE:
        return int(sides[split["first_side"] + int(value)])
    return int(split["below"] if value < split["cut"] else -split["below"])


@inline
def side_by_surrogates(node: Record, row: Floats, mixed: Mixed, growing: bool) -> int:
    for i in range(node["first_surrogate"], node["first_surrogate"] + node["surrogates"]):
        side = side_by_split(mixed.surrogates[i], row, mixed.sides, growing)
        if side != NO_SIDE:
            return side
    return NO_SIDE


@inline
def larger_side(left: int, right: int) -> int:
    return LEFT if left > right else RIGHT if right > left else NO_SIDE
