"""All rows filed by their direction from one row, so that those on the opposite side are found at once.

A row between two others sees them in opposite directions. Looking each direction up takes one pass over the
rows, where trying every pair would take as many passes as there are rows. It needs no neighbour lists, which
matters because rescaling changes who is whose neighbour.
"""

import math
from typing import Any, NamedTuple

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
    cells: Links  # each row's cell, hashed to a slot and one of its 32 bits
    opposites: Links  # likewise the cell opposite, or none if rounding blurs it over several
    occupied: Links
    slot_first: Links
    slot_next: Links
    shell_first: Links  # the shells list only rows that may have another opposite
    shell_next: Links
    shell_sizes: Links
    gathered: Links
    sizes: Floats  # how far off its line the row may be, and the width of a cell
    spent: Integers  # rows and cells visited since the filing

    @classmethod
    def for_space(cls, space: Space) -> "Directions":
        n, p = space.values.shape
        distances = np.empty(n, np.float32)
        slots = 1 << n.bit_length()
        lengths = (n, n, slots, slots, n, SHELLS, n, SHELLS, n)
        links = [np.empty(length, np.int32) for length in lengths]
        keys, totals = np.empty((_KEYS, n), np.float32), (np.empty(2), np.empty(1, np.int64))
        return cls(np.empty(p), keys, distances, distances.view(np.int32), *links, *totals)  # type: ignore[call-arg, arg-type]


@helper
def file_rows(space: Space, row: int, absent: NDArray[np.bool_], seen: Directions) -> None:
    """File the other rows by direction and by distance. One that lacks a value of `row` may be left out."""
    n, distances, cells, opposites = len(space.values), seen.distances, seen.cells, seen.opposites
    occupied, slot_first, slot_next = seen.occupied, seen.slot_first, seen.slot_next
    used = _measure(space, row, seen)
    total, count = 0.0, 0
    for i in range(0, n, n // 16 + 1):
        if distances[i] > seen.sizes[_ERROR]:
            total, count = total + math.log2(distances[i]), count + 1
    typical = total / max(count, 1)
    finest = 0.25 * n ** (-1 / max(min(used - 1, _KEYS), 1))
    seen.sizes[_CELL] = max(6 * seen.sizes[_ERROR] / 2**typical, finest, 4e-6)
    _hash_cells(seen)
    for i in range(len(slot_first)):
        slot_first[i], occupied[i] = _NONE, 0
    for i in range(SHELLS):
        seen.shell_first[i], seen.shell_sizes[i] = _NONE, 0
    distances[row] = np.nan
    for i in range(n):
        if absent[i]:
            distances[i] = np.nan
        elif distances[i] >= 0:
            slot = np.uint32(cells[i] >> 5)
            slot_next[i], slot_first[slot] = slot_first[slot], i
            occupied[slot] |= 1 << (cells[i] & 31)
    innermost = int(8 * (typical + 127 + 3)) - SHELLS
    for i in range(n):
        if distances[i] >= 0:
            shell = np.uint32(min(max((seen.distance_bits[i] >> 20) - innermost, 0), SHELLS - 1))
            seen.shell_sizes[shell] += 1
            if opposites[i] == _NONE or _is_occupied(occupied, opposites[i]):
                seen.shell_next[i], seen.shell_first[shell] = seen.shell_first[shell], i
    seen.spent[0] = 0


@helper
def _hash_cells(seen: Directions) -> None:
    xs, ys, zs, cells, opposites = seen.keys[0], seen.keys[1], seen.keys[2], seen.cells, seen.opposites
    distances, error = seen.distances, np.float32(seen.sizes[_ERROR])
    per_unit, mask = np.float32(1 / seen.sizes[_CELL]), 32 * len(seen.occupied) - 1
    for i in range(len(cells)):
        cells[i] = _cell(_index(xs[i], per_unit), _index(ys[i], per_unit), _index(zs[i], per_unit)) & mask
    for i in range(len(cells)):
        radius = _blur(error, distances[i])
        x, y, z = (
            _index(radius - xs[i], per_unit),
            _index(radius - ys[i], per_unit),
            _index(radius - zs[i], per_unit),
        )
        lowest = (
            _index(-radius - xs[i], per_unit)
            + _index(-radius - ys[i], per_unit)
            + _index(-radius - zs[i], per_unit)
        )
        opposites[i] = _cell(x, y, z) & mask if x + y + z == lowest else _NONE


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
def _index(key: Any, per_unit: np.float32) -> Any:
    return np.int32((np.float32(key) + np.float32(3)) * per_unit)


@inline
def _cell(x: int, y: int, z: int) -> int:
    return x * 73856093 + y * 19349663 + z * 83492791


@inline
def _is_occupied(occupied: Links, cell: int) -> bool:
    return bool(occupied[np.uint32(cell >> 5)] >> (cell & 31) & 1)


@inline
def _blur(error: np.float32, distance: np.float32) -> np.float32:
    """Twice the tangent, which bounds the two angles, and the rounding of single precision."""
    radius = (error + error) / np.sqrt(distance * distance - error * error) + np.float32(2e-6)
    return radius if radius < np.float32(2) else np.float32(2)


@inline
def blur(seen: Directions, near: int) -> float:
    """How far rounding can turn the direction of `near`, and of a row at least as far, from opposite."""
    return float(_blur(np.float32(seen.sizes[_ERROR]), seen.distances[near]))


@inline
def is_wide(seen: Directions, radius: float) -> bool:
    return bool(radius > seen.sizes[_CELL])


@inline
def gather(seen: Directions, toward: int, sign: float, radius: float) -> int:
    """List in `gathered` the rows within `radius` of a row's direction times `sign`, and return how many."""
    keys, n = seen.keys, len(seen.distances)
    x, y, z = sign * keys[0, toward], sign * keys[1, toward], sign * keys[2, toward]
    per_unit, mask = np.float32(1 / seen.sizes[_CELL]), 32 * len(seen.occupied) - 1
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
                    cell = _cell(at_x, at_y, at_z) & mask
                    i = seen.slot_first[np.uint32(cell >> 5)] if _is_occupied(seen.occupied, cell) else _NONE
                    # Cells can share a slot, so a row can come twice.
                    while i != _NONE and count < n:
                        if (
                            abs(keys[0, i] - x) <= radius
                            and max(abs(keys[1, i] - y), abs(keys[2, i] - z)) <= radius
                        ):
                            seen.gathered[count] = i
                            count += 1
                        i, spent = seen.slot_next[i], spent + 1
    seen.spent[0] += int(spent) + count
    return count
