"""Exact nearest neighbours. A fast screen ranks most rows, and close calls are measured in double precision."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers, Rows
from simstudy.core.jit import kernel
from simstudy.core.parts import Parts
from simstudy.core.sorting import sort_with_rows
from simstudy.neighbours.batch import Batch, Part, search_batch
from simstudy.neighbours.leaves import Leaves, arrange, measure_boxes, nearer_child
from simstudy.neighbours.metric import NUMERIC
from simstudy.neighbours.screen import BATCH, GAIN, SCALE, Screen, pack, survey
from simstudy.neighbours.shortlists import Shortlists


class Neighbours(NamedTuple):
    """For each query, nearest first. Where there are fewer than k rows, -1 and infinity fill the rest."""

    positions: Integers  # among the references of the query's part
    squared_distances: Floats  # empty unless they were asked for


def nearest(
    X: Floats,
    k: int,
    queries: Floats | None = None,
    *,
    kinds: Integers | None = None,
    by_range: bool = False,
    skip_self: bool = True,
    distances: bool = False,
) -> Neighbours:
    """The `k` rows of `X` nearest to each query, or to each row of `X`. See `nearest_in_parts`."""
    X, asked = (
        _kernel_floats(X),
        None if queries is None else (_kernel_floats(queries), Parts.runs([len(queries)])),
    )
    return nearest_in_parts(
        X,
        Parts.runs([len(X)]),
        k,
        asked,
        kinds=kinds,
        by_range=by_range,
        skip_self=skip_self,
        distances=distances,
    )


def _kernel_floats(X: Floats) -> Floats:
    X = np.ascontiguousarray(X, np.float64)
    return X if X.flags.writeable else X.copy()


def nearest_in_parts(
    X: Floats,
    references: Parts,
    k: int,
    queries: tuple[Floats, Parts] | None = None,
    *,
    kinds: Integers | None = None,
    by_range: bool = False,
    skip_self: bool = True,
    distances: bool = False,
) -> Neighbours:
    """Search each part of `references` for the same part of `queries`, by Euclidean distance.

    Without queries the references are the queries, and `skip_self` keeps each out of its own list.
    `by_range` divides each difference by the column's range among the part's references; a constant column
    then adds nothing. Squares are summed left to right, as in R. Two rows are compared on the columns that
    both have, scaled up to the full number of columns. `distances` asks for them besides the positions.
    """
    Q, asked = queries or (X, references)
    k, p, total = int(k), X.shape[1], len(asked.rows)
    most, most_asked = max(references.sizes.tolist()), max(asked.sizes.tolist())
    kinds, leaves = np.zeros(p, np.int64) if kinds is None else kinds, Leaves.for_size(most, most_asked, p, k)
    found = Neighbours(np.empty((total, k), np.int64), np.empty((total * distances, k)))
    found.positions.fill(-1)
    found.squared_distances.fill(np.inf)
    _search(
        (X, references.rows, references.starts),
        (Q, asked.rows, asked.starts),
        _Job(kinds, kinds == NUMERIC, by_range, queries is None, skip_self and queries is None),
        np.empty((5, p)),
        np.empty(most_asked, np.uint32),
        Screen.for_size(most, most_asked, p, leaves.size),
        leaves,
        Shortlists.for_size(most_asked, leaves.size, k),
        Batch.for_size(most_asked, k),
        found,
    )
    return found


class _Job(NamedTuple):
    kinds: Integers
    numeric: Flags
    by_range: bool
    own: bool  # whether the references are the queries
    skip_self: bool


@kernel
def _search(
    references: tuple[Floats, Rows, Integers],
    queries: tuple[Floats, Rows, Integers],
    job: _Job,
    columns: Floats,
    query_order: Rows,
    screen: Screen,
    leaves: Leaves,
    lists: Shortlists,
    batch: Batch,
    found: Neighbours,
) -> None:
    (X, all_rows, starts), (Q, all_asked, asked_starts) = references, queries
    for at in range(len(starts) - 1 if found.positions.shape[1] else 0):
        rows, asked = (
            all_rows[starts[at] : starts[at + 1]],
            all_asked[asked_starts[at] : asked_starts[at + 1]],
        )
        if len(rows) == 0:
            continue
        plain, unit = survey(
            X, rows, Q, asked[: 0 if job.own else len(asked)], job.numeric, job.by_range, columns
        )
        order, count = leaves.order[: len(rows)], arrange(X, rows, columns[GAIN], leaves)
        pack(X, rows, order, 1.0, columns, screen.query_rows, screen.references, screen.norms)
        measure_boxes(len(rows), count, screen.references, leaves)
        largest_norm = 0.0
        for i in range(len(rows)):
            largest_norm = max(largest_norm, screen.norms[i])

        # Queries go in the order of the leaves in which they are at home.
        turns = order if job.own else query_order[: len(asked)]
        for i in range(0 if job.own else len(asked)):
            turns[i] = i
            if leaves.width:
                node = 1
                while node < count:
                    node = nearer_child(Q[asked[i]], node, leaves.cuts)
                leaves.values[i] = node
        if leaves.width and not job.own:
            sort_with_rows(leaves.values[: len(asked)], turns, leaves.sort_space)

        part = Part(
            X,
            rows,
            Q,
            asked,
            columns[SCALE][: X.shape[1] if job.by_range else 0],
            job.kinds[: 0 if plain else X.shape[1]],
            unit,
            largest_norm,
            count,
            found.positions[asked_starts[at] :],
            found.squared_distances[asked_starts[at] :],
        )
        for first in range(0, len(asked), BATCH):
            now = turns[first : first + BATCH]
            pack(Q, asked, now, -1.0, columns, screen.query_rows, screen.queries, screen.query_norms)
            for t in range(len(now)):
                batch.homes[t] = (
                    count
                    if not leaves.width
                    else count + (first + t) // leaves.size
                    if job.own
                    else int(leaves.values[first + t])
                )
            search_batch(part, now, first if job.skip_self else -BATCH, screen, leaves, lists, batch)
