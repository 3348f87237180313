"""How trees are held: arrays of records, which many trees share."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Flags, Floats, Integers, Rows

Records: TypeAlias = NDArray[np.void]
Record: TypeAlias = Any

LEFT, NO_SIDE, RIGHT = -1, 0, 1

NODE = np.dtype(
    [
        ("n0", "i4"),
        ("n1", "i4"),
        ("left", "i4"),  # the right child follows the left one; 0 in a leaf
        ("first_surrogate", "i4"),
        ("surrogates", "i4"),
        ("probability", "f8"),
    ],
    align=True,
)
SPLIT = np.dtype(
    [
        ("column", "i4"),
        ("below", "i4"),  # the side of values under the cut; NO_SIDE for an unordered factor
        ("first_side", "i8"),  # where an unordered factor's levels start in `sides`
        ("cut", "f8"),
        ("merit", "f8"),  # a primary split's improvement, or a surrogate's agreement
    ],
    align=True,
)


class Control(NamedTuple):
    minsplit: int
    minbucket: int
    cp: float
    maxdepth: int
    maxsurrogate: int
    usesurrogate: int


class Trees(NamedTuple):
    nodes: Records
    splits: Records  # one for each node
    roots: Integers  # tree `i` has the nodes from `roots[i]` up to `roots[i + 1]`


class Mixed(NamedTuple):
    """What only tables with factors or missing values need. Kernels given None leave that code out."""

    n_levels: Integers
    unordered: Flags
    incomplete: Flags  # columns whose splits get surrogates in any case
    surrogates: Records
    sides: NDArray[np.int8]
    used: Integers  # of `surrogates` and of `sides`
    sides_per_split: int
    # Scratch for each level, and then for each entry.
    tally: Integers
    shares: Floats
    levels: Rows
    members: Rows
    voters: Rows
    votes: Integers  # an entry's weight, packed as a count for the left and one for the right
