"""Random generators other than a replication's own: the process's global ones, and those a trial holds."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simstudy.core.streams import Streams

GENERATOR_TYPES = (np.random.Generator, np.random.RandomState, random.Random)
_GLOBALS: dict[str, Any] = {"numpy.random": np.random.mtrand._rand, "random": random._inst}
GLOBAL_NAMES = {id(generator): name for name, generator in _GLOBALS.items()}


def global_generator(name: str) -> Any:
    """The generator behind the functions of "numpy.random" or "random"."""
    return _GLOBALS[name]


def seed_globals(streams: Streams, rep: int, purpose: str = "global") -> None:
    """Give the global generators streams of their own in this replication."""
    words = streams.generator(rep, purpose).bit_generator.random_raw(4)
    _GLOBALS["numpy.random"].seed(words[:2].astype("<u8").view("<u4"))
    random.seed(int(words[2]) << 64 | int(words[3]))


def state_of(generator: Any) -> Any:
    """A value that changes when the generator is drawn from or spawns."""
    if isinstance(generator, random.SystemRandom):
        return None
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return _listed(generator.get_state(legacy=False))
    bits = generator.bit_generator
    return _listed(bits.state), getattr(bits.seed_seq, "n_children_spawned", 0)


def _listed(state: Any) -> Any:
    """With lists for arrays a state can be compared, and NumPy takes it back ten times faster."""
    if isinstance(state, dict):
        return {name: _listed(part) for name, part in state.items()}
    return state.tolist() if isinstance(state, np.ndarray) else state


@contextmanager
def globals_restored() -> Iterator[Callable[[], bool]]:
    """Leave the global generators as the user had them. Gives a test of whether they have moved meanwhile."""
    python, numpy = random.getstate(), state_of(_GLOBALS["numpy.random"])
    try:
        yield lambda: random.getstate() != python or state_of(_GLOBALS["numpy.random"]) != numpy
    finally:
        random.setstate(python)
        _GLOBALS["numpy.random"].set_state(numpy)
