"""A user's one-replication trial, as a study that runs in blocks."""

import copy
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from types import FunctionType
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError
from simstudy.core.streams import Streams
from simstudy.engine import generators
from simstudy.engine.capture import catch_warnings, describe_error, take_messages
from simstudy.engine.design import SCALARS, Design, Named, design_rows, labelled
from simstudy.engine.execute import Interrupted
from simstudy.engine.fingerprints import Fingerprinter, captured, fingerprint
from simstudy.engine.outputs import Row, as_columns, as_rows, is_clean
from simstudy.engine.source import is_installed, meaning
from simstudy.engine.study import Block
from simstudy.engine.tables import CONDITION_ID, Batch

Trial: TypeAlias = Callable[..., Any]

_CONTAINERS = (list, dict, set, np.ndarray, pd.DataFrame, pd.Series)


class TrialStudy:
    """Calls `trial(rng, **condition)` once for each replication."""

    kind = "simulate"

    def __init__(self, trial: Trial, design: Design, target_mcse: Mapping[str, float] | None = None) -> None:
        rows = design_rows(design)
        _check_signature(trial, rows)
        self.conditions = labelled(rows)
        self._trial = trial
        self._arguments = [
            {name: value.value if isinstance(value, Named) else value for name, value in row.items()}
            for row in rows
        ]
        self._taken = {name for row in rows for name in row} | {"rep", CONDITION_ID}
        self._uses_globals = False
        self._held_generators: list[Any] = []
        self._settings = {**self._describe_trial(), "target_mcse": target_mcse}
        self._fingerprints = self._mark_objects()

    def settings(self) -> dict[str, Any]:
        return self._settings

    def fingerprint(self, condition: int) -> str:
        return self._fingerprints[condition]

    def run_block(self, condition: int, reps: range, seed: int) -> Block:
        # Seeding the global generators costs several times the rest of a replication's overhead. So a block
        # of quick ones goes without until one turns out to have used them; that block is run again.
        seeded = self._uses_globals or len(reps) == 1
        held = list(map(generators.state_of, self._held_generators))
        with generators.globals_restored() as have_moved:
            block, done = self._run(condition, reps, seed, seeded)
            spoiled = not seeded and have_moved()
        if held != list(map(generators.state_of, self._held_generators)):
            raise InputError(
                "The trial draws from a random generator that was made outside it, so every worker would "
                "repeat the same numbers. Draw from the trial's first argument instead, and give models a "
                "whole number as random_state."
            )
        self._uses_globals |= spoiled
        if done != reps:
            raise KeyboardInterrupt if spoiled or not done else Interrupted(Batch(condition, done, block))
        return self.run_block(condition, reps, seed) if spoiled else block

    def call(self, condition: int, rep: int, seed: int) -> Any:
        """One replication's return value, with its errors and warnings left alone."""
        streams = Streams(seed, self.conditions[condition])
        with generators.globals_restored():
            generators.seed_globals(streams, rep)
            return self._bound(condition)(streams.generator(rep, "trial"))

    def _run(self, condition: int, reps: range, seed: int, seeded: bool) -> tuple[Block, range]:
        """The block, and the replications in it: fewer than `reps` after Ctrl-C."""
        streams, trial = Streams(seed, self.conditions[condition]), self._bound(condition)
        rows: list[Row] = []
        failures: list[Row] = []
        warnings: list[Row] = []
        tables = {"table": rows, "failures": failures, "warnings": warnings}
        taken, arguments, last = self._taken, self._arguments[condition], reps.start - 1
        try:
            with catch_warnings() as caught:
                for rep in reps:
                    if seeded:
                        generators.seed_globals(streams, rep)
                    try:
                        output = trial(streams.generator(rep, "trial"))
                        if is_clean(output, taken):
                            rows.append({"rep": rep, **output})
                        else:
                            rows += [{"rep": rep, **row} for row in as_rows(output, taken, arguments)]
                    except (Exception, SystemExit) as error:
                        inside = error.__traceback__ and error.__traceback__.tb_next  # the user's frames
                        failures.append({"rep": rep, **describe_error(error.with_traceback(inside))})
                    if caught:
                        warnings += [{"rep": rep, "message": text} for text in take_messages(caught)]
                    last = rep
        except KeyboardInterrupt:
            tables = {name: [row for row in table if row["rep"] <= last] for name, table in tables.items()}
        block = {name: as_columns(table) for name, table in tables.items() if table or name == "table"}
        return block, range(reps.start, last + 1)

    def _bound(self, condition: int) -> Trial:
        arguments = self._arguments[condition]
        trial = partial(self._trial, **arguments)
        changeable = {
            name: value
            for name, value in arguments.items()
            if isinstance(value, _CONTAINERS) or hasattr(type(value), "get_params")
        }
        if not changeable:
            return trial
        # A trial that shuffles an array or fits a model in place must not change the next replication's.
        uncopied = {key: generators.global_generator(name) for key, name in generators.GLOBAL_NAMES.items()}
        return lambda rng: trial(rng, **copy.deepcopy(changeable, dict(uncopied)))

    def _describe_trial(self) -> dict[str, Any]:
        trial = self._trial
        code: Any = trial
        uses = {}
        if isinstance(trial, FunctionType) and not is_installed(trial.__code__.co_filename):
            # Listed one by one, so that a refusal can say which of them changed.
            code, uses = meaning(trial.__code__), captured(trial)
        named = trial.func if isinstance(trial, partial) else trial
        return {
            "trial": getattr(named, "__name__", type(named).__name__),
            "trial_source": self._mark(code),
            "trial_uses": {name: use if _is_brief(use) else self._mark(use) for name, use in uses.items()},
        }

    def _mark_objects(self) -> list[str]:
        """For each condition, a fingerprint of the values that its labels only stand for."""
        hidden = [
            {name: value for name, value in sorted(arguments.items()) if value is not labels[name]}
            for arguments, labels in zip(self._arguments, self.conditions, strict=True)
        ]
        objects = {id(value): value for row in hidden for value in row.values()}
        marks = {key: self._mark(value) for key, value in objects.items()}
        return [
            fingerprint({name: marks[id(value)] for name, value in row.items()}) if row else ""
            for row in hidden
        ]

    def _mark(self, obj: Any) -> str:
        walker = Fingerprinter()
        mark = walker.digest(obj)
        self._held_generators += walker.generators
        return mark


def _is_brief(value: Any) -> bool:
    return type(value) in SCALARS and len(repr(value)) <= 32


def _check_signature(trial: Trial, rows: list[Row]) -> None:
    if not callable(trial):
        raise InputError(f"The trial must be a function, not {type(trial).__name__}.")
    try:
        signature = inspect.signature(trial)
    except ValueError:  # compiled code need not have one
        return
    for names in {tuple(row) for row in rows}:
        try:
            signature.bind(None, **dict.fromkeys(names))
        except TypeError as error:
            call = ", ".join(["rng", *(f"{name}=..." for name in names)])
            raise InputError(
                f"The trial is called as trial({call}), but its arguments are {signature}: {error}. "
                "It takes the generator and then the design's columns; `**_` takes those that it ignores."
            ) from None
