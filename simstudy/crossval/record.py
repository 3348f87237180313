"""A block's results: gathered arm by arm, then turned into the engine's columns."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from simstudy.crossval.arms import LEAK, Arm, Arms
from simstudy.crossval.scoring import COUNTS
from simstudy.crossval.summary import CORRECT, ORDERS, TRUTH
from simstudy.engine import Block, Columns


class Record:
    """Whatever is not filled in stays missing."""

    def __init__(self, arms: Arms, reps: range, with_truth: bool) -> None:
        self.reps = reps
        self._measures = list(arms.measures)
        self._levels = [list(names) for names in (arms.models, arms.splitters, arms.samplers, ORDERS)]
        run = arms.all()
        scored = run + [arm._replace(order=TRUTH) for arm in run if with_truth and arm.order == CORRECT]
        scored.sort(
            key=lambda arm: [levels.index(name) for name, levels in zip(arm, self._levels, strict=True)]
        )
        self.estimates = {arm: np.full((len(reps), len(self._measures)), np.nan) for arm in scored}
        self.counts = {arm: np.full((len(reps), len(COUNTS)), np.nan) for arm in run}
        self.failures: list[tuple[int, Arm, str, str]] = []
        self.warnings: list[tuple[int, Arm, str]] = []

    def block(self) -> Block:
        return {
            "table": self._table(),
            "counts": self._counts(),
            "failures": self._events(self.failures, "error", "traceback"),
            "warnings": self._events(self.warnings, "message"),
        }

    def _table(self) -> Columns:
        arms = list(self.estimates)
        wanted = np.array([[arm.order != TRUTH or name != LEAK for name in self._measures] for arm in arms])
        arm_of, measure_of = np.nonzero(wanted)
        columns = self._keys([arms[i] for i in arm_of])
        columns["measure"] = _categorical(np.tile(measure_of, len(self.reps)), self._measures)
        columns["estimate"] = np.stack(list(self.estimates.values()), axis=1)[:, wanted].ravel()
        return columns

    def _counts(self) -> Columns:
        arms = [arm for arm in self.counts if arm.model == self._levels[0][0]]
        counts = np.stack([self.counts[arm] for arm in arms], axis=1).reshape(-1, len(COUNTS))
        columns = self._keys(arms) | dict(zip(COUNTS, counts.T, strict=True))
        del columns["model"]
        return columns

    def _events(self, events: list[Any], *texts: str) -> Columns:
        events = sorted(events, key=lambda event: event[0])
        return {
            "rep": np.array([event[0] for event in events], np.int64),
            **self._arm_columns([event[1] for event in events], 1),
            **{name: np.array([event[2 + j] for event in events], object) for j, name in enumerate(texts)},
        }

    def _keys(self, arms: list[Arm]) -> Columns:
        return {"rep": np.array(self.reps).repeat(len(arms)), **self._arm_columns(arms, len(self.reps))}

    def _arm_columns(self, arms: list[Arm], times: int) -> Columns:
        columns: Columns = {}
        for j, (name, levels) in enumerate(zip(Arm._fields, self._levels, strict=True)):
            code = {level: i for i, level in enumerate(levels)}
            columns[name] = _categorical(
                np.tile(np.array([code[arm[j]] for arm in arms], np.int32), times), levels
            )
        return columns


def _categorical(codes: np.ndarray, levels: list[Any]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_dtype(*levels), validate=False)


@cache
def _dtype(*levels: str) -> pd.CategoricalDtype:
    """pandas takes longer to make one than a small replication takes."""
    return pd.CategoricalDtype(list(levels))
