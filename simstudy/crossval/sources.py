"""Where a study's tables come from: a generator, or one fixed table."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simstudy.core.arrays import Floats, Labels
from simstudy.core.errors import InputError
from simstudy.core.parts import Parts
from simstudy.core.streams import Streams
from simstudy.crossval.giveaways import refuse_giveaways
from simstudy.data.clustered import ClusteredGaussian
from simstudy.data.dataset import Dataset
from simstudy.data.labels import encode_labels
from simstudy.data.table import Table, as_table
from simstudy.engine import fingerprint
from simstudy.engine.generators import globals_restored, seed_globals

ROOM = 4  # times a table's rows are set aside for samplers' new rows; memory that is not used costs nothing
_RESULT_COLUMNS = {
    *("source", "positive", "rep", "model", "cv", "sampler", "order", "measure", "estimate"),
    *("quantity", "mean", "mcse", "reps", "failures", "warnings"),
    *("error", "traceback", "message", "finished", "failed", "warned", "state"),
}


class Drawn(NamedTuple):
    """The tables of several replications as parts of one, and likewise their fresh rows."""

    table: Table
    parts: Parts
    fresh: tuple[Floats, Labels, Parts] | None
    room: Floats = np.empty((0, 0))  # starts with the table's rows, if it has any


@dataclass(frozen=True, eq=False)
class Source:
    condition: dict[str, Any]  # its columns in the results
    identity: dict[str, Any]  # what its random streams belong to
    example: Table  # the fixed table, or one draw
    generator: Any = None
    details: dict[str, Any] | None = None  # of a fixed table's groups

    @property
    def batches(self) -> bool:
        """Whether all draws have the example's shape and labels, so that many can be handled as one."""
        return self.generator is None or _is_ours(self.generator)

    def digest(self) -> str:
        table = self.example
        fixed = (table.X, table.y, table.groups, table.columns.n_levels, table.columns.ordered)
        return fingerprint(fixed if self.generator is None else (self.generator, table.classes.positive))

    def draw(self, rngs: Iterable[np.random.Generator], count: int, truth: int) -> Drawn:
        if self.generator is None:
            return Drawn(
                self.example, Parts.runs([len(self.example.y)]).take(np.zeros(count, np.int64)), None
            )
        if not self.batches:
            return self._draw_users(next(iter(rngs)), truth)
        draws = (
            self.generator.draw_with_truth(rng, truth) if truth else self.generator.draw(rng) for rng in rngs
        )
        room, y, *fresh = _stacked(draws, count)
        table, parts = replace(self.example, X=room[: len(y)], y=y), Parts.runs([len(y) // count] * count)
        return Drawn(table, parts, (fresh[0], fresh[1], Parts.runs([truth] * count)) if truth else None, room)

    def _draw_users(self, rng: np.random.Generator, truth: int) -> Drawn:
        own_truth = truth and _has_own_truth(self.generator)
        X, y, *fresh = self.generator.draw_with_truth(rng, truth) if own_truth else self.generator.draw(rng)
        table = as_table(X, y, positive=self.example.classes.positive)
        if not truth:
            return Drawn(table, Parts.runs([len(table.y)]), None)
        pieces = (
            [fresh] if own_truth else [self.generator.draw(rng) for _ in range(-(-truth // len(table.y)))]
        )
        fresh_X = np.concatenate([table.columns.encode(X) for X, _ in pieces])
        fresh_y, _ = encode_labels(np.concatenate([np.asarray(y) for _, y in pieces]), table.classes.positive)
        return Drawn(table, Parts.runs([len(table.y)]), (fresh_X, fresh_y, Parts.runs([len(fresh_y)])))


def _stacked(draws: Iterator[tuple[NDArray[Any], ...]], count: int) -> Sequence[NDArray[Any]]:
    """Each array of all draws, end to end, and the first with room below it. A draw is copied while in the cache."""
    first = next(draws)
    if count == 1:
        return first
    stacks = [
        np.empty((count * len(array) * (1 if j else ROOM), *array.shape[1:]), array.dtype)
        for j, array in enumerate(first)
    ]
    for i, draw in enumerate(chain([first], draws)):
        for stack, array in zip(stacks, draw, strict=True):
            stack[i * len(array) : (i + 1) * len(array)] = array
    return stacks


def _is_ours(generator: Any) -> bool:
    return type(generator).__module__.startswith("simstudy.")


def _has_own_truth(generator: Any) -> bool:
    """Not if a subclass changed `draw` and left `draw_with_truth` as it was."""
    defining = (
        names for kind in type(generator).__mro__ if {"draw", "draw_with_truth"} & set(names := vars(kind))
    )
    return "draw_with_truth" in next(defining, dir(generator))


def as_sources(data: Any, positive: Any, groups: Any) -> list[Source]:
    """One source, a list of them, or a dictionary of them by name."""
    if isinstance(data, Mapping):
        given = [(str(name), item) for name, item in data.items()]
    elif isinstance(data, list | tuple) and not _is_pair(data):
        given = [(f"table {i}" if _is_pair(item) else "", item) for i, item in enumerate(data, 1)]
    else:
        given = [("", data)]
    if not given:
        raise InputError("The list of sources is empty. Give at least one.")
    sources = [_as_source(name, item, positive, groups) for name, item in given]
    for i, source in enumerate(sources):
        if any(source.condition == earlier.condition for earlier in sources[:i]):
            raise InputError(
                f"Two sources would both be {source.condition}. Name them, as in {{'a': ..., 'b': ...}}."
            )
    return sources


def _is_pair(data: Any) -> bool:
    """Whether it is (X, y) rather than two sources."""
    if not isinstance(data, Sequence) or len(data) != 2 or hasattr(data[1], "draw"):
        return False
    return not (isinstance(data[1], list | tuple) and len(data[1]) and np.ndim(data[1][0]) > 1)


def _as_source(name: str, data: Any, positive: Any, groups: Any) -> Source:
    if isinstance(groups, str):
        raise InputError(
            f"groups takes a value for each row, such as X.pop({groups!r}). To name a column of a file, use "
            f"read_table(..., group={groups!r})."
        )
    independent, groups = groups is False, None if groups is False else groups
    if isinstance(data, Dataset):
        data = replace(data, groups=None) if independent else data
        told = {
            key: value for key, value in (("positive", positive), ("groups", groups)) if value is not None
        }
        data = replace(data, **told)
        return _fixed(name or data.name, data.table(), data.groups)
    if _is_pair(data):
        table = as_table(*data, positive=positive, groups=groups)
        refuse_giveaways(*data, groups_settled=independent or groups is not None)
        return _fixed(name or "table", table, groups)
    if isinstance(data, type) or not hasattr(data, "draw"):
        raise InputError(
            f"A {type(data).__name__} is no source of data. Give NullGaussian(...), the pair (X, y) in brackets, "
            "read_table(path, target=...), or an object with draw(rng)."
        )
    if groups is not None:
        raise InputError("groups belong to the rows of a fixed table, so generated data cannot have them.")
    values = {
        f"{key}_" if key in _RESULT_COLUMNS else key: value
        for key, value in getattr(data, "__dict__", {}).items()
        if not key.startswith("_") and isinstance(value, str | int | float | np.number)
    }
    identity = {"source": type(data).__name__, **values}
    if _is_ours(data) and positive not in (None, 1, "1"):
        raise InputError(
            f"In {identity['source']} the positive class is the minority, 1. Leave positive out."
        )
    if not _has_own_truth(data) and isinstance(data, ClusteredGaussian):
        raise InputError(
            "Each draw has new clusters, so a subclass with its own draw needs its own draw_with_truth."
        )
    example = _example(data, 1 if _is_ours(data) else positive)
    return Source(identity | {"source": name or identity["source"]}, identity, example, data)


def _example(generator: Any, positive: Any) -> Table:
    """One draw. Class counts may be random, so the rarer class is judged from several."""
    streams = Streams(0, {})
    with globals_restored():
        seed_globals(streams, 0)
        X, y = generator.draw(rng := streams.generator(0, "example"))
        if positive is None:
            labels = [y, *(generator.draw(rng)[1] for _ in range(min(5000 // max(len(y), 1), 20)))]
            positive = encode_labels(np.concatenate(labels))[1].positive
    return as_table(X, y, positive=positive)


def _fixed(name: str, table: Table, groups: Any) -> Source:
    column = getattr(groups, "name", None)
    n, p = table.X.shape
    n_positive = int(np.count_nonzero(table.y))
    condition = {"source": name, "n": n, "p": p, "minority": min(n_positive, n - n_positive) / n}
    # Not the name or the exact values: the same table, however it was saved, gets the same folds.
    return Source(
        condition | {"positive": str(table.classes.positive)},
        {"labels": hashlib.sha256(table.y.tobytes()).hexdigest()},
        table,
        details={
            "groups": None if table.groups is None else len(np.unique(table.groups)),
            "group_column": column if isinstance(column, str) else None,
        },
    )
