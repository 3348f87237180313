"""460 samplers composed of a grouping, a weight for the base and a rule for the partner.

Szeghalmy & Fazekas (2023) ran a family of this size and kind, but do not list it. This one is a reconstruction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from simstudy.core.arrays import Flags, Floats, Integers
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts, offsets
from simstudy.neighbours import nearest_in_parts
from simstudy.samplers.clustering import core_distances, dbscan
from simstudy.samplers.geometry import distances_to, nearest_others
from simstudy.samplers.oversampling import USUAL_K, DeadEnd, NewRows, Oversampler, Task
from simstudy.samplers.parameters import one_of
from simstudy.samplers.weighted import group_mates

PREFIX = "modular-"
_TINY = 1e-12  # keeps the inverse of a distance finite

# Each minority row's group, with 0 for the unused, and whether the row may be a base.
Grouping = tuple[Integers, Flags]


def _single(task: Task) -> Grouping:
    return np.ones(len(task.minority), np.int64), np.ones(len(task.minority), bool)


def _dense_clusters(task: Task, size: int, percent: int) -> Grouping:
    if len(task.minority) < size:
        raise DeadEnd(f"DBSCAN needs {size} minority rows")
    radius = float(np.quantile(core_distances(task.minority, size), percent / 100))
    groups = dbscan(task.minority, radius, size) + 1
    return groups, groups > 0


def _border_safe_noise(task: Task, k: int, half: bool, split: bool) -> Grouping:
    hostile = (task.y[nearest_others(task.X, task.minority_rows, k)] == 0).mean(axis=1)
    used, border = hostile < 1, hostile >= 0.5 if half else hostile > 0
    return (used * (1 + border), used) if split else (used.astype(np.int64), used & border)


def _sparseness(task: Task) -> Floats:
    return distances_to(task.minority, USUAL_K).mean(axis=1) + _TINY  # type: ignore[no-any-return]


def _safety(task: Task) -> Floats:
    return distances_to(task.majority, 1, task.minority)[:, 0] + _TINY


GROUPINGS: dict[str, Callable[[Task], Grouping]] = {
    "all": _single,
    **{
        f"dbscan{size}q{percent}": partial(_dense_clusters, size=size, percent=percent)
        for size, percent in product((3, 5), (10, 25, 50, 75, 90))
    },
    **{
        f"{use}{k}{rule}": partial(_border_safe_noise, k=k, half=rule == "half", split=use == "split")
        for use, k, rule in product(("split", "border"), (3, 5, 7), ("any", "half"))
    },
}
WEIGHTS: dict[str, Callable[[Task], Floats]] = {
    "uniform": lambda task: np.ones(len(task.minority)),
    "sparse": _sparseness,
    "dense": lambda task: 1 / _sparseness(task),
    "safe": _safety,
    "exposed": lambda task: 1 / _safety(task),
}
PARTNERS = ("near", "nearer", "safer", "any")


@dataclass(eq=False, repr=False, kw_only=True)
class ModularSMOTE(Oversampler):
    """Interpolation within groups of the minority; a reconstruction of Szeghalmy & Fazekas's (2023) family.

    Parameters
    ----------
    proportion : as in `SMOTE`.
    grouping : "all" is one group. "dbscan3q50" is DBSCAN with minimum size 3 (or 5) and the radius at
        percentile 50 (10, 25, 75, 90) of the core distances. "split5any" has a border and a safe group: a row
        is on the border if "any" (or "half") of its 5 (3, 7) nearest rows are majority, and unused if all are.
        "border5any" joins those two groups, and takes its bases from the border.
    weights : a base is drawn "uniform"ly, or by its mean distance to the 5 nearest minority rows ("sparse") or
        its inverse ("dense"), or by its distance to the majority ("safe") or its inverse ("exposed").
    partner : among the base's 5 nearest in its group, uniformly ("near"), by inverse distance ("nearer") or by
        distance to the majority ("safer"); or "any" row of the group.
    """

    grouping: str = one_of(*GROUPINGS)
    weights: str = one_of(*WEIGHTS)
    partner: str = one_of(*PARTNERS)

    def new_rows(self, task: Task) -> NewRows:
        groups, may_start = GROUPINGS[self.grouping](task)
        may_start = may_start & (np.bincount(groups)[groups] > 1)
        bases = task.draw_bases(task.wanted, may_start * WEIGHTS[self.weights](task))
        if self.partner == "any":
            return task.between(bases, group_mates(groups, bases, task.rng))
        candidates, distances = _nearest_in_group(task.minority, groups, task.usable_k(USUAL_K))
        if self.partner == "near":
            return task.between(bases, task.draw_partners(bases, candidates))
        odds = 1 / (distances + _TINY) if self.partner == "nearer" else _safety(task)[candidates]
        limits = (odds * (candidates >= 0)).cumsum(axis=1)[bases]
        picks = (limits < task.rng.random((len(bases), 1)) * limits[:, -1:]).sum(axis=1)
        return task.between(bases, candidates[bases, picks])


def modular_names() -> list[str]:
    """The names of the 460 modular samplers, each "modular-GROUPING-WEIGHTS-PARTNER"; see `ModularSMOTE`."""
    return [PREFIX + "-".join(pieces) for pieces in product(GROUPINGS, WEIGHTS, PARTNERS)]


def modular_builder(name: str) -> Callable[..., ModularSMOTE]:
    """What builds the modular sampler of this name."""
    pieces = name.removeprefix(PREFIX).split("-")
    if (
        len(pieces) != 3
        or pieces[0] not in GROUPINGS
        or pieces[1] not in WEIGHTS
        or pieces[2] not in PARTNERS
    ):
        raise InputError(
            f"There is no sampler named {name!r}. A modular one is {PREFIX}GROUPING-WEIGHTS-PARTNER, with a grouping "
            f"of {', '.join(GROUPINGS)}; weights of {', '.join(WEIGHTS)}; and a partner of {', '.join(PARTNERS)}."
        )
    return partial(ModularSMOTE, grouping=pieces[0], weights=pieces[1], partner=pieces[2])


def _nearest_in_group(X: Floats, groups: Integers, k: int) -> tuple[Integers, Floats]:
    members = groups.argsort(kind="stable")
    parts = Parts(members.astype(np.uint32), offsets(np.bincount(groups)))
    found, back = nearest_in_parts(X, parts, k, distances=True), members.argsort()
    rows = members[parts.per_row(parts.starts[:-1])[:, None] + found.positions]
    return np.where(found.positions < 0, -1, rows)[back], np.sqrt(found.squared_distances)[back]
