"""One run of NOAH (Ulrich & Thiele 2011), compiled: optimise, tighten the bound, diversify, and again."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Flags, Floats
from simstudy.core.jit import helper, kernel
from simstudy.samplers.diversity.distances import mean_distance
from simstudy.samplers.diversity.thinning import RIDGE, Thinning, thin

_SAME = 1e-9  # points this close in every coordinate, as a share of the box, are duplicates
_OVERSHOOT = 0.25  # how far past its parents a child may lie, as a share of their difference
_MUTATION = 0.1  # its standard deviation, as a share of the box
_LEAST_GAIN = 1e-3  # in diversity, for a round to count as progress


class Problem(NamedTuple):
    """Minimise, within the box, the mean distance to the anchors (columns), but no further than the floor."""

    anchors: Floats
    low: Floats
    high: Floats
    floor: float
    canberra: bool


class Schedule(NamedTuple):
    generations: int
    survivors: float
    progress: float
    patience: int
    rounds: int
    cycles: int
    theta: float


class Population(NamedTuple):
    """Members come first and their children after them, as columns of `points`."""

    points: Floats
    values: Floats  # of the objective, raised to the floor
    to_anchors: Floats
    ordered: Floats
    history: Floats  # for each cycle the bound, then the diversity after each round at full size

    @classmethod
    def for_size(cls, size: int, problem: Problem, schedule: Schedule) -> "Population":
        columns, anchors = problem.anchors.shape
        history = np.full((schedule.cycles, 1 + schedule.rounds), np.nan)
        return cls(
            np.empty((columns, 2 * size)), np.empty(2 * size), np.empty(anchors), np.empty(2 * size), history
        )


@kernel
def evolve(
    problem: Problem,
    schedule: Schedule,
    wanted: int,
    rng: np.random.Generator,
    pool: Population,
    space: Thinning,
) -> tuple[int, float]:
    """Leave up to `wanted` points at the front of the pool. Return their number and the last bound."""
    full, size = len(pool.values) // 2, 0
    for _ in range(full):
        for j in range(len(problem.low)):
            pool.points[j, size] = problem.low[j] + rng.random() * (problem.high[j] - problem.low[j])
        size = _admit(problem, pool, size, np.inf)
    bound, stalled = np.inf, 0
    for cycle in range(schedule.cycles):
        for _ in range(schedule.generations):
            if size == full and _kth_smallest(pool, size, size) <= problem.floor:
                break
            size = _keep_best(pool, _breed(problem, pool, size, np.inf, rng), full, space.kept)
        rank = min(size, max(1, int(np.ceil(schedule.survivors * full))))
        previous, bound = bound, min(bound, _kth_smallest(pool, size, rank))
        for i in range(size):
            space.kept[i] = pool.values[i] <= bound
        size = _compact(pool, size, space.kept)
        pool.history[cycle, 0] = bound
        size = _diversify(problem, schedule, pool, size, bound, rng, space, pool.history[cycle][1:])
        stalled = 0 if bound <= (1 - schedule.progress) * previous else stalled + 1
        if (bound == problem.floor and size == full) or stalled == schedule.patience:
            break
    if size > wanted:
        thin(pool.points, size, wanted, problem.canberra, schedule.theta, RIDGE, space)
        size = _compact(pool, size, space.kept)
    return size, bound


@helper
def _diversify(
    problem: Problem,
    schedule: Schedule,
    pool: Population,
    size: int,
    bound: float,
    rng: np.random.Generator,
    space: Thinning,
    history: Floats,
) -> int:
    full, idle, diversity = len(pool.values) // 2, 0, 0.0
    if size == full:
        diversity = thin(pool.points, size, full, problem.canberra, schedule.theta, RIDGE, space)
    for round_ in range(schedule.rounds):
        pooled = _breed(problem, pool, size, bound, rng)
        if pooled < full:
            size = pooled
            continue
        thinned = thin(pool.points, pooled, full, problem.canberra, schedule.theta, RIDGE, space)
        idle = idle + 1 if thinned < (1 + _LEAST_GAIN) * diversity else 0
        if thinned > diversity:
            size, diversity = _compact(pool, pooled, space.kept), thinned
        history[round_] = diversity
        if idle == schedule.patience:
            break
    return size


@helper
def _breed(problem: Problem, pool: Population, size: int, bound: float, rng: np.random.Generator) -> int:
    """Breed a full population of children, and add those that are new and within the bound."""
    points, columns, end = pool.points, len(problem.low), size
    for _ in range(len(pool.values) // 2):
        mother, father = int(rng.random() * size), int(rng.random() * size)
        for j in range(columns):
            low, high = problem.low[j], problem.high[j]
            step = rng.random() * (1 + 2 * _OVERSHOOT) - _OVERSHOOT
            x = points[j, mother] + step * (points[j, father] - points[j, mother])
            if rng.random() * columns < 1:
                x += rng.standard_normal() * _MUTATION * (high - low)
            x = 2 * low - x if x < low else 2 * high - x if x > high else x
            points[j, end] = min(max(x, low), high)
        end = _admit(problem, pool, end, bound)
    return end


@helper
def _admit(problem: Problem, pool: Population, at: int, bound: float) -> int:
    """The pool's size once the point at its end has joined, if that is new and within the bound."""
    if _is_duplicate(problem, pool.points, at):
        return at
    objective = mean_distance(pool.points, at, problem.anchors, problem.canberra, pool.to_anchors)
    pool.values[at] = max(problem.floor, objective)
    return at + 1 if pool.values[at] <= bound else at


@helper
def _is_duplicate(problem: Problem, points: Floats, at: int) -> bool:
    for other in range(at):
        for j in range(len(points)):
            if abs(points[j, other] - points[j, at]) > _SAME * (problem.high[j] - problem.low[j]):
                break
        else:
            return True
    return False


@helper
def _kth_smallest(pool: Population, size: int, k: int) -> float:
    ordered = pool.ordered
    for i in range(size):
        j = i
        while j > 0 and pool.values[i] < ordered[j - 1]:
            ordered[j] = ordered[j - 1]
            j -= 1
        ordered[j] = pool.values[i]
    return float(ordered[k - 1])


@helper
def _keep_best(pool: Population, size: int, count: int, kept: Flags) -> int:
    """Among equals the earlier stay, so parents go before their children."""
    count = min(count, size)
    limit, ties = _kth_smallest(pool, size, count), count
    for i in range(size):
        ties -= 1 if pool.values[i] < limit else 0
    for i in range(size):
        kept[i] = pool.values[i] < limit or (pool.values[i] == limit and ties > 0)
        ties -= 1 if pool.values[i] == limit else 0
    return _compact(pool, size, kept)


@helper
def _compact(pool: Population, size: int, kept: Flags) -> int:
    count = 0
    for i in range(size):
        if kept[i]:
            for j in range(len(pool.points)):
                pool.points[j, count] = pool.points[j, i]
            pool.values[count] = pool.values[i]
            count += 1
    return count
