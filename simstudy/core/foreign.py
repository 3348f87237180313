"""Copies of users' estimators, samplers and splitters, made ready for one replication."""

import copy
from typing import Any

import numpy as np
from sklearn.base import clone

_KEYED_BY_LABEL = ("class_weight", "sampling_strategy")


def seeded_copy(original: Any, rng: np.random.Generator, labels: tuple[Any, Any] | None = None) -> Any:
    """An unfitted copy in which every `random_state`, however nested, comes from `rng`.

    The copy will see the two `labels` as 0 and 1, so parameters that name them are translated.
    """
    if not hasattr(original, "get_params"):
        return _seed_attribute(copy.deepcopy(original), rng)
    fresh = clone(original)
    changes: dict[str, Any] = {}
    for name, value in sorted(fresh.get_params().items()):
        own_name = name.rpartition("__")[2]
        if own_name == "random_state":
            changes[name] = int(rng.integers(2**31))
        elif own_name == "cv":
            _seed_attribute(value, rng)
        elif own_name in _KEYED_BY_LABEL and labels and isinstance(value, dict) and set(value) <= set(labels):
            changes[name] = {labels.index(label): item for label, item in value.items()}
    return fresh.set_params(**changes)


def _seed_attribute(thing: Any, rng: np.random.Generator) -> Any:
    if hasattr(thing, "random_state") and getattr(thing, "shuffle", True):
        thing.random_state = int(rng.integers(2**31))
    return thing


def inherits(thing: object, base: type, *methods: str) -> bool:
    """Whether `thing` is a `base` that keeps these methods, so that a study may go past them to the batch."""
    return isinstance(thing, base) and all(
        getattr(type(thing), name) is getattr(base, name) for name in methods
    )
