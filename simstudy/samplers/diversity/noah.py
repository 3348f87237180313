"""NOAH's settings, and a request for any number of points as runs of a size that stays fast."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Floats
from simstudy.core.draws import Draws, RandomState
from simstudy.core.errors import InputError, whole_number
from simstudy.core.naming import look_up
from simstudy.data.null import check_size
from simstudy.samplers.diversity.checks import as_points
from simstudy.samplers.diversity.distances import DISTANCES
from simstudy.samplers.diversity.evolution import Population, Problem, Schedule, evolve
from simstudy.samplers.diversity.lapack import one_thread
from simstudy.samplers.diversity.thinning import Thinning
from simstudy.samplers.parameters import checked, number, whole
from simstudy.samplers.ranges import positive


class Found(NamedTuple):
    """What a search gives."""

    points: Floats
    bound: float  # no point's objective is above it
    repeated: int  # points that repeat another, because too few members were left
    histories: list[Floats]  # for each run, a row for each cycle: the bound, then each full round's diversity


@dataclass(eq=False, repr=False, kw_only=True)
class Search:
    """The parameters that `NOAH` documents, which the samplers built on it take too."""

    generations: int = whole(5, 1, 1000)
    survivors: float = number(0.5, 0, 1, above=True)
    progress: float = number(0.01, 0, 1)
    patience: int = whole(3)
    rounds: int = whole(10, 1, 1000)
    cycles: int = whole(20, 1, 1000)
    theta: float = number(1.0, above=True)
    min_population: int = whole(20, 2, 2000)
    run_size: int = whole(100, 1, 2000)

    def _solve(self, problem: Problem, count: int, rng: np.random.Generator) -> Found:
        schedule = Schedule(*(getattr(self, name) for name in Schedule._fields))
        points, runs = np.empty((count, len(problem.low))), -(-count // self.run_size)
        worst, repeated, histories = 0.0, 0, []
        for run, seed in enumerate(rng.integers(2**63, size=runs).tolist()):
            share = points[run * count // runs : (run + 1) * count // runs]
            size = max(len(share) + 1, self.min_population)
            pool, space = Population.for_size(size, problem, schedule), Thinning.for_size(2 * size, size)
            found, bound = evolve(problem, schedule, len(share), np.random.default_rng(seed), pool, space)
            share[:] = pool.points.T[np.arange(len(share)) % found]
            worst, repeated = max(worst, bound), repeated + len(share) - found
            histories.append(pool.history[~np.isnan(pool.history[:, 0])])
        return Found(points, worst, repeated, histories)


@dataclass(kw_only=True)
class NOAH(Search):
    """A genetic search for points that are near given anchors and far from one another (Ulrich & Thiele 2011).

    Each cycle lowers the objective, moves a bound to the worst of the best members, and then raises the
    Solow-Polasky diversity under that bound.

    Parameters
    ----------
    generations : of the objective stage, in each cycle.
    survivors : the share of the population that a new bound keeps.
    progress : the relative fall of the bound that counts as progress.
    patience : how many rounds, or cycles, without progress end the diversity stage, or the search.
    rounds : the most rounds of the diversity stage, in each cycle.
    cycles : the most cycles.
    theta : as in `solow_polasky`.
    min_population : a run's population is one more than its points, and at least this.
    run_size : more points than this come from independent runs, and are made diverse within each run only.
        The time for each point grows with up to its square.
    """

    def search(
        self,
        anchors: Any,
        low: Any,
        high: Any,
        count: int,
        *,
        floor: float,
        distance: str = "euclidean",
        random_state: RandomState = None,
    ) -> Found:
        """`count` diverse points between `low` and `high` whose mean distance to the rows `anchors` is small.

        The bound on that distance falls no further than `floor`. With 0, the points close in on the minimum.
        """
        rows, count = as_points("anchors", anchors), whole_number("count", count, 1)
        low, high = (as_points("The box", np.ravel(wall)).flatten() for wall in (low, high))
        if not len(low) == len(high) == rows.shape[1] or (low > high).any():
            raise InputError(
                f"low and high must each have a value for the anchors' {rows.shape[1]} columns, with low <= high."
            )
        check_size(count, len(low))
        floor = 0.0 if floor == 0 else positive("floor, unless it is 0,", floor)
        problem = Problem(
            np.array(rows.T, order="C"), low, high, floor, look_up("distance", distance, DISTANCES)
        )
        with one_thread():
            return checked(self)._solve(problem, count, next(Draws.single(random_state).generators()))
