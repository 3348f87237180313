"""Runs the search for segments in short rounds, on threads, with a progress bar."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.audit.directions import Directions
from simstudy.audit.segments import NO_PARENT, find_doubtful, find_sure
from simstudy.audit.space import Space
from simstudy.core.arrays import Flags, Integers
from simstudy.core.errors import whole_number

# A round is dealt to a fixed number of lanes, so that the result does not depend on the threads.
_LANES, _ROWS_PER_LANE = 8, 48
_SMALL = 2000  # rows, which one lane searches in no time


@dataclass(frozen=True)
class Search:
    """The default searches on this thread, in silence."""

    map: Callable[..., Iterator[Any]] = map
    show: Callable[[str, int, int], None] = lambda stage, done, total: None

    def sure(self, space: Space, rows: Integers, stage: str) -> tuple[Integers, Flags]:
        """For all rows of the space, the parents found while searching `rows`, and which rows are doubtful."""
        n = len(space.values)
        parents, doubtful = np.full((n, 2), NO_PARENT), np.zeros(n, np.bool_)
        absent = np.zeros(n, np.bool_)
        lanes = [Directions.for_space(space) for _ in range(_LANES if n > _SMALL else 1)]

        def search(seen: Directions, dealt: Integers) -> Integers:
            own = parents.copy()
            find_sure(space, dealt, absent, seen, own, doubtful)
            return own

        waiting = rows
        while len(waiting):
            self.show(stage, len(rows) - len(waiting), len(rows))
            now, waiting = waiting[: _LANES * _ROWS_PER_LANE], waiting[_LANES * _ROWS_PER_LANE :]
            for own in list(self.map(search, lanes, np.array_split(now, len(lanes)))):
                new = np.flatnonzero((parents[:, 0] == NO_PARENT) & (own[:, 0] != NO_PARENT))
                parents[new] = own[new]
            waiting = waiting[parents[waiting, 0] == NO_PARENT]
        return parents, doubtful & (parents[:, 0] == NO_PARENT)

    def doubtful(self, space: Space, rows: Integers, children: Integers) -> Integers:
        """For all rows of the space, the parents of those among `rows` that fit at all. The childless go first."""
        n = len(space.values)
        parents, absent = np.full((n, 2), NO_PARENT), np.zeros(n, np.bool_)
        seen, rows = Directions.for_space(space), rows[np.argsort(children[rows], kind="stable")]
        for done in range(0, len(rows), _ROWS_PER_LANE):
            self.show("Settling doubtful rows", done, len(rows))
            find_doubtful(space, rows[done : done + _ROWS_PER_LANE], children, absent, seen, parents)
        return parents


@contextmanager
def searching(workers: int, progress: bool) -> Iterator[Search]:
    if workers == -1:
        from joblib import cpu_count

        workers = cpu_count()
    threads = min(whole_number("workers (or -1 for all cores)", workers, 1), _LANES)
    with ExitStack() as stack:
        mapper = stack.enter_context(ThreadPoolExecutor(threads)).map if threads > 1 else map
        yield Search(mapper, stack.enter_context(_progress_bar())) if progress else Search(mapper)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4) as bar:
        task = bar.add_task("Auditing", total=None)

        def show(stage: str, done: int, total: int) -> None:
            if done == 0:
                bar.reset(task)
            bar.update(task, description=stage, completed=done, total=total)

        yield show
        bar.update(task, description="Audited", completed=1, total=1)
