"""Any scikit-learn splitter as the splitter of a study."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.core.arrays import Integers
from simstudy.core.draws import Draws
from simstudy.core.errors import InputError
from simstudy.core.foreign import inherits, seeded_copy
from simstudy.core.parts import Parts, offsets
from simstudy.splitters.base import Folds, Labelled, Splitter


def as_splitter(thing: Any) -> "Splitter | ForeignSplitter":
    if inherits(thing, Splitter, "split"):
        return thing  # type: ignore[no-any-return]
    if isinstance(thing, type | str) or not hasattr(thing, "split"):
        raise InputError(
            f"{thing!r} is no splitter. Give a number of folds, or an object with split(X, y, groups)."
        )
    return ForeignSplitter(thing)


def require_whole_groups(splitter: object, groups: Integers, folds: Iterable[tuple[Any, Any]]) -> None:
    if any(np.isin(groups[tested], groups[trained]).any() for trained, tested in folds):
        raise InputError(
            f"{type(splitter).__name__} puts rows of one group in both training and test, which leaks. "
            "Give cv a number of folds, or a splitter that keeps groups whole."
        )


@dataclass(frozen=True)
class ForeignSplitter:
    wrapped: Any

    def split_parts(self, rows: Labelled, sets: Parts, draws: Draws) -> Folds:
        train, test, counts = [], [], []
        for part, rng in zip(sets, draws.generators(), strict=True):
            groups = None if rows.groups is None else rows.groups[part]
            folds = list(
                seeded_copy(self.wrapped, rng).split(rows.X[part], rows.y[part].astype(np.int64), groups)
            )
            if groups is not None:
                require_whole_groups(self.wrapped, groups, folds)
            train += [part[trained] for trained, _ in folds]
            test += [part[tested] for _, tested in folds]
            counts.append(len(folds))
        return Folds(Parts.of(train), Parts.of(test), offsets(counts))
