"""For one row after another, the search for two rows that it lies between."""

import numpy as np

from simstudy.audit.directions import SHELLS, Directions, blur, file_rows, gather, is_wide
from simstudy.audit.space import Space, chance, fits, is_coincidence
from simstudy.core.arrays import Flags, Integers
from simstudy.core.jit import helper, kernel

NO_PARENT = -1
_SURE = 1e-3  # a fit is beyond chance if no more than this many as good are expected by chance
# Where values are coarse, every direction is near every other. The search of a row then ends early.
_EFFORT_PER_ROW, _LEAST_EFFORT = 16, 50_000


@kernel
def find_sure(
    space: Space, rows: Integers, absent: Flags, seen: Directions, parents: Integers, doubtful: Flags
) -> None:
    """Give `parents`, the nearer first, to rows that fit beyond chance, and to others on the same segments.

    A row that fits, but might by chance, is `doubtful`.
    """
    for row in rows:
        if parents[row, 0] != NO_PARENT:
            continue
        file_rows(space, row, absent, seen)
        rank = 0
        for shell in range(SHELLS):
            near, rank = seen.shell_first[shell], rank + seen.shell_sizes[shell]
            while near >= 0 and parents[row, 0] == NO_PARENT and _has_time(seen):
                radius = blur(seen, near)
                costly = doubtful[row] and is_wide(seen, radius)
                seen.spent[0] += len(space.slack) if costly else 0
                # The rows nearer than this one had their chance too.
                if not costly or rank * chance(space, row, near) <= _SURE:
                    count = gather(seen, near, -1.0, radius)
                    far = _farthest(space, row, near, seen, count) if count else NO_PARENT
                    if far != NO_PARENT:
                        doubtful[row] = True
                        if rank * chance(space, row, near) <= _SURE:
                            _claim_segment(space, row, near, far, seen, parents)
                near = seen.shell_next[near]


@kernel
def find_doubtful(
    space: Space, rows: Integers, children: Integers, absent: Flags, seen: Directions, parents: Integers
) -> None:
    """Give `parents` to rows that fit at all. Each is then `absent`, so that one of two near twins stays."""
    for row in rows:
        file_rows(space, row, absent, seen)
        for shell in range(SHELLS):
            near = seen.shell_first[shell]
            while near >= 0 and not absent[row] and _has_time(seen):
                count = gather(seen, near, -1.0, blur(seen, near)) if children[near] >= children[row] else 0
                shortest = np.inf
                for far in seen.gathered[:count]:
                    if (
                        far != near
                        and seen.distances[near] <= seen.distances[far] < shortest
                        and fits(space, row, near, far)
                        and not is_coincidence(space, row, near, far)
                    ):
                        shortest, absent[row] = seen.distances[far], True
                        parents[row, 0], parents[row, 1] = near, far
                near = seen.shell_next[near]


@kernel
def prefer_real_parents(space: Space, parents: Integers) -> None:
    """Seen from afar, a row near a parent can pass for the end of the parent's other segments."""
    for turn in range(4):
        for row in range(len(parents)):
            end, other = parents[row, turn % 2], parents[row, 1 - turn % 2]
            if end == NO_PARENT:
                continue
            for older in parents[end]:
                if older != NO_PARENT and older != row and older != other and fits(space, row, older, other):
                    parents[row, turn % 2] = older
                    break


@helper
def _has_time(seen: Directions) -> bool:
    return bool(seen.spent[0] < _EFFORT_PER_ROW * len(seen.distances) + _LEAST_EFFORT)


@helper
def _farthest(space: Space, row: int, end: int, seen: Directions, count: int) -> int:
    """Of the gathered rows that put `row` between themselves and `end`, the farthest."""
    found, reach = NO_PARENT, -1.0
    for other in seen.gathered[:count]:
        if seen.distances[other] > reach and other != end and fits(space, row, end, other):
            found, reach = other, seen.distances[other]
    return found if reach >= seen.distances[end] else NO_PARENT


@helper
def _claim_segment(space: Space, row: int, a: int, b: int, seen: Directions, parents: Integers) -> None:
    """Siblings lie on the segment too, so the parents are its outermost rows."""
    radius, reach = blur(seen, a), seen.distances[a]
    count = gather(seen, b, -1.0, radius)
    for other in seen.gathered[:count]:
        if seen.distances[other] > reach and other != b and fits(space, row, other, b):
            a, reach = other, seen.distances[other]
    parents[row, 0], parents[row, 1] = _nearer_first(space, row, a, b)
    for side in range(2):
        for other in seen.gathered[: gather(seen, b, 1.0, radius) if side else count]:
            if parents[other, 0] == NO_PARENT and other != a and other != b and fits(space, other, a, b):
                near, far = _nearer_first(space, other, a, b)
                if chance(space, other, near) <= _SURE:
                    parents[other, 0], parents[other, 1] = near, far


@helper
def _nearer_first(space: Space, row: int, a: int, b: int) -> tuple[int, int]:
    lead = 0.0
    for j in range(len(space.slack)):
        x = space.values[row, j]
        if x == x:
            lead += abs(x - space.values[b, j]) - abs(x - space.values[a, j])
    return (np.int64(a), np.int64(b)) if lead >= 0 else (np.int64(b), np.int64(a))  # type: ignore[return-value]
