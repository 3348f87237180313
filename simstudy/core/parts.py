"""Many lists of row numbers in two arrays, so that one call serves every fold of every replication."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from simstudy.core.arrays import Flags, Floats, Integers, Labels, Rows
from simstudy.core.jit import kernel


def offsets(sizes: ArrayLike) -> Integers:
    """Where consecutive runs of these sizes start, and last where they end."""
    sizes = np.asarray(sizes)
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


@dataclass(frozen=True, eq=False)
class Parts:
    """Part `i` is `rows[starts[i]:starts[i + 1]]`. A row that is listed twice is a replica."""

    rows: Rows
    starts: Integers

    @classmethod
    def of(cls, lists: Sequence[NDArray[Any]]) -> "Parts":
        return cls(np.concatenate(lists).astype(np.uint32), offsets([len(rows) for rows in lists]))

    @classmethod
    def runs(cls, sizes: ArrayLike, first: int = 0) -> "Parts":
        """Consecutive rows from `first` on, cut into parts of these sizes."""
        starts = offsets(sizes)
        return cls(np.arange(first, first + starts[-1], dtype=np.uint32), starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, part: int) -> Rows:
        return self.rows[self.starts[part] : self.starts[part + 1]]

    def __iter__(self) -> Iterator[Rows]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def sizes(self) -> Integers:
        return self.starts[1:] - self.starts[:-1]

    def per_row(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each part's value, once for each of its rows."""
        return values.repeat(self.sizes, axis=0)

    def take(self, parts: Integers) -> "Parts":
        """These parts, in this order; one may be taken several times."""
        starts = offsets(self.sizes[parts])
        taken = Parts(np.empty(starts[-1], np.uint32), starts)
        _copy_runs(self.rows, self.starts[parts], self.sizes[parts], taken.rows, starts)
        return taken

    def followed_by(self, other: "Parts") -> "Parts":
        """Each part with the same part of `other` appended."""
        starts = self.starts + other.starts
        rows = np.empty(starts[-1], np.uint32)
        _copy_runs(self.rows, self.starts, self.sizes, rows, starts)
        _copy_runs(other.rows, other.starts, other.sizes, rows, starts[:-1] + self.sizes)
        return Parts(rows, starts)

    def labelled(self, y: Labels, label: int) -> "Parts":
        """The rows for which `y[row] == label`."""
        rows, starts = np.empty(len(self.rows) + 1, np.uint32), np.zeros_like(self.starts)
        _select(self.rows, self.starts, y, label, rows, starts)
        return Parts(rows[: starts[-1]], starts)

    def count(self, y: Labels) -> Integers:
        """How many rows of each part have `y[row] == 1`."""
        counts = np.empty(len(self), np.int64)
        _sum(self.rows, self.starts, y, counts)
        return counts

    def flagged(self, flags: Flags) -> "Parts":
        """The rows for which `flags[row]` holds."""
        return self.labelled(flags.view(np.uint8), 1)

    def choose(self, counts: Integers, uniforms: Floats, *, replace: bool) -> "Parts":
        """Draw `counts[i]` rows of part `i`, with one uniform for each."""
        starts = offsets(counts)
        chosen = np.empty(starts[-1], np.uint32)
        _choose(self.rows if replace else self.rows.copy(), self.starts, uniforms, replace, chosen, starts)
        return Parts(chosen, starts)


@kernel
def _copy_runs(source: Rows, firsts: Integers, sizes: Integers, target: Rows, destinations: Integers) -> None:
    for run in range(len(sizes)):
        read, write = source[firsts[run] :], target[destinations[run] :]
        for i in range(sizes[run]):
            write[i] = read[i]


@kernel
def _select(rows: Rows, starts: Integers, y: Labels, label: int, kept: Rows, kept_starts: Integers) -> None:
    count = 0
    for part in range(len(starts) - 1):
        for row in rows[starts[part] : starts[part + 1]]:
            kept[count] = row
            count += 1 if y[row] == label else 0
        kept_starts[part + 1] = count


@kernel
def _sum(rows: Rows, starts: Integers, y: Labels, sums: Integers) -> None:
    for part in range(len(sums)):
        total = 0
        for row in rows[starts[part] : starts[part + 1]]:
            total += y[row]
        sums[part] = total


@kernel
def _choose(
    rows: Rows, starts: Integers, uniforms: Floats, replace: bool, chosen: Rows, chosen_starts: Integers
) -> None:
    for part in range(len(starts) - 1):
        urn = rows[starts[part] : starts[part + 1]]
        left = len(urn)
        for i in range(chosen_starts[part], chosen_starts[part + 1]):
            pick = int(uniforms[i] * left)
            chosen[i] = urn[pick]
            if not replace:
                left -= 1
                urn[pick] = urn[left]
