"""All rows filed by their direction from one row, so that those on the opposite side are found at once.

A row between two others sees them in opposite directions. Looking each direction up takes one pass over the
rows, where trying every pair would take as many passes as there are rows. It needs no neighbour lists, which
matters because rescaling changes who is whose neighbour.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.audit.space import Space
from simstudy.core.arrays import Floats, Integers, Singles
from simstudy.core.jit import helper, inline

SHELLS = 128  # of distance, eight to a doubling
_COLUMNS = 8  # in which directions are taken
_KEYS = 3  # of those, by which they are filed
_ERROR, _CELL = 0, 1
_NONE = -1

Links = NDArray[np.int32]


class Directions(NamedTuple):
    scores: Floats  # of the columns
    keys: Singles  # [key, row]: components of the unit vector
    distances: Singles
    distance_bits: Links  # the same memory; the top bits of a float are its logarithm
    cells: Links
    cell_first: Links
    cell_next: Links
    shell_first: Links
    shell_next: Links
    shell_sizes: Links
    gathered: Links
    sizes: Floats  # how far off its line the row may be, and the width of a cell
    spent: Integers  # rows and cells visited since the filing

    @classmethod
    def for_space(cls, space: Space) -> "Directions":
        n, p = space.values.shape
        distances = np.empty(n, np.float32)
        lengths = (n, 1 << (2 * n).bit_length(), n, SHELLS, n, SHELLS, n)
        links = [np.empty(length, np.int32) for length in lengths]
        keys, totals = np.empty((_KEYS, n), np.float32), (np.empty(2), np.empty(1, np.int64))
        return cls(np.empty(p), keys, distances, distances.view(np.int32), *links, *totals)  # type: ignore[call-arg, arg-type]


@helper
def file_rows(space: Space, row: int, absent: NDArray[np.bool_], seen: Directions) -> None:
    """File the other rows by direction and by distance. One that lacks a value of `row` may be left out."""
    n, distances = len(space.values), seen.distances
    used = _measure(space, row, seen)
    total, count = 0.0, 0
    for i in range(0, n, n // 16 + 1):
        if distances[i] > seen.sizes[_ERROR]:
            total, count = total + math.log2(distances[i]), count + 1
    typical = total / max(count, 1)
    finest = 0.1 * n ** (-1 / max(min(used - 1, _KEYS), 1))
    seen.sizes[_CELL] = max(8 * seen.sizes[_ERROR] / 2**typical, finest, 1e-6)
    per_unit, mask = np.float32(1 / seen.sizes[_CELL]), len(seen.cell_first) - 1
    x, y, z, cells = seen.keys[0], seen.keys[1], seen.keys[2], seen.cells
    for i in range(n):
        cells[i] = _cell(_index(x[i], per_unit), _index(y[i], per_unit), _index(z[i], per_unit)) & mask
    for i in range(mask + 1):
        seen.cell_first[i] = _NONE
    for i in range(SHELLS):
        seen.shell_first[i], seen.shell_sizes[i] = _NONE, 0
    innermost = int(8 * (typical + 127 + 3)) - SHELLS
    for i in range(n):
        if distances[i] >= 0 and i != row and not absent[i]:
            cell = np.uint32(cells[i])
            shell = np.uint32(min(max((seen.distance_bits[i] >> 20) - innermost, 0), SHELLS - 1))
            seen.cell_next[i], seen.cell_first[cell] = seen.cell_first[cell], i
            seen.shell_next[i], seen.shell_first[shell] = seen.shell_first[shell], i
            seen.shell_sizes[shell] += 1
        else:
            distances[i] = np.nan
    seen.spent[0] = 0


@helper
def _measure(space: Space, row: int, seen: Directions) -> int:
    """Distances and unit vectors, in the columns where this row's value is the rarest and the finest."""
    n, scores, distances = len(space.values), seen.scores, seen.distances
    for j in range(len(scores)):
        rarity = max((space.ties[row, j] - 1) / n, space.slack[j]) / max(space.freedom[j], 1e-3)
        scores[j] = rarity if space.values[row, j] == space.values[row, j] else np.inf
    for i in range(n):
        distances[i] = 1e-30
    used, error = 0, 0.0
    while used < _COLUMNS:
        j = 0
        for other in range(len(scores)):
            j = other if scores[other] < scores[j] else j
        if scores[j] == np.inf or (used >= _KEYS and space.slack[j] ** 2 > 8 * error):
            break
        scores[j] = np.inf
        column, key = space.standard[j], seen.keys[min(used, _KEYS - 1)]
        own = column[row]
        for i in range(n):
            distances[i] += (column[i] - own) * (column[i] - own)
        for i in range(n if used < _KEYS else 0):
            key[i] = column[i] - own
        error += (space.slack[j] + 3e-7 * abs(own)) ** 2
        used += 1
    for i in range(n):
        distances[i] = np.sqrt(distances[i])
    for k in range(_KEYS):
        key = seen.keys[k]
        for i in range(n):
            key[i] = key[i] / distances[i] if k < used and distances[i] > 0 else np.float32(0)
    seen.sizes[_ERROR] = math.sqrt(error)
    return used


@inline
def _index(key: float, per_unit: float) -> int:
    return np.int32((key + np.float32(1)) * per_unit)  # type: ignore[return-value]


@inline
def _cell(x: int, y: int, z: int) -> int:
    return x * 73856093 + y * 19349663 + z * 83492791


@inline
def blur(seen: Directions, near: int) -> float:
    """How far rounding can turn the direction of `near`, and of a row at least as far, from opposite."""
    error, distance = seen.sizes[_ERROR], seen.distances[near]
    return 2 * error / math.sqrt(distance**2 - error**2) + 2e-6 if distance > 1.5 * error else 2.0


@inline
def is_wide(seen: Directions, radius: float) -> bool:
    return bool(radius > seen.sizes[_CELL])


@inline
def gather(seen: Directions, toward: int, sign: float, radius: float) -> int:
    """List in `gathered` the rows within `radius` of a row's direction times `sign`, and return how many."""
    keys, n = seen.keys, len(seen.distances)
    x, y, z = sign * keys[0, toward], sign * keys[1, toward], sign * keys[2, toward]
    per_unit, mask = np.float32(1 / seen.sizes[_CELL]), len(seen.cell_first) - 1
    x0, x1 = _index(max(x - radius, -1.0), per_unit), _index(min(x + radius, 1.0), per_unit) + 1
    y0, y1 = _index(max(y - radius, -1.0), per_unit), _index(min(y + radius, 1.0), per_unit) + 1
    z0, z1 = _index(max(z - radius, -1.0), per_unit), _index(min(z + radius, 1.0), per_unit) + 1
    count, spent = 0, float(x1 - x0) * (y1 - y0) * (z1 - z0)
    if 4 * spent > n:
        spent = n / 4
        for i in range(n):
            if max(abs(keys[0, i] - x), abs(keys[1, i] - y), abs(keys[2, i] - z)) <= radius:
                seen.gathered[count] = i
                count += seen.distances[i] >= 0
    else:
        for at_x in range(x0, x1):
            for at_y in range(y0, y1):
                for at_z in range(z0, z1):
                    i = seen.cell_first[np.uint32(_cell(at_x, at_y, at_z) & mask)]
                    # Cells can share a list, so a row can come twice.
                    while i != _NONE and count < n:
                        if (
                            abs(keys[0, i] - x) <= radius
                            and max(abs(keys[1, i] - y), abs(keys[2, i] - z)) <= radius
                        ):
                            seen.gathered[count] = i
                            count += 1
                        i, spent = seen.cell_next[i], spent + 1
    seen.spent[0] += int(spent) + count
    return count
