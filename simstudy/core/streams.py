"""Random streams. The scheme fixes every result, so a change here changes every stored study."""

import hashlib
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

_EMPTY_BUFFER = {"buffer": (0, 0, 0, 0), "buffer_pos": 4, "has_uint32": 0, "uinteger": 0}


class Streams:
    """The streams of one condition: one for each replication and purpose.

    A stream is Philox with a key hashed from (seed, the condition's values, purpose) and the replication in
    the top word of its counter, so nothing depends on workers, order or the rest of the design.
    """

    def __init__(self, seed: int, identity: Mapping[str, object]) -> None:
        values = {name: _canonical(value) for name, value in identity.items()}
        self._identity = [seed, {name: value for name, value in values.items() if value is not None}]
        self._keys: dict[str, tuple[int, int]] = {}
        self._seeds = _StreamSeeds()
        self._bits = np.random.Philox(self._seeds)
        self._generator = np.random.Generator(self._bits)
        self._place: dict[str, Any] = {"counter": [0, 0, 0, 0]}
        self._state: Any = {"bit_generator": "Philox", "state": self._place, **_EMPTY_BUFFER}

    def generator(self, rep: int, purpose: str) -> np.random.Generator:
        """Rewind the one shared generator to the start of a stream; it is valid until the next call.

        Rewinding is over ten times cheaper than making a generator.
        """
        place = self._place
        key = place["key"] = self._keys.get(purpose) or self._key(purpose)
        place["counter"][3] = rep
        self._seeds.stream, self._seeds.made = (key, rep), None
        self._bits.state = self._state
        return self._generator

    def _key(self, purpose: str) -> tuple[int, int]:
        text = json.dumps([*self._identity, purpose], sort_keys=True)
        digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
        self._keys[purpose] = int.from_bytes(digest[:8], "little"), int.from_bytes(digest[8:], "little")
        return self._keys[purpose]


class _StreamSeeds(ISpawnableSeedSequence):
    """Stands in for the shared generator's `seed_seq`, so that `rng.spawn()` belongs to the current stream.

    The real SeedSequence is slow to make, and so is made only when it is asked for.
    """

    def __init__(self) -> None:
        self.stream = ((0, 0), 0)
        self.made: np.random.SeedSequence | None = None

    def _sequence(self) -> np.random.SeedSequence:
        if self.made is None:
            (low, high), rep = self.stream
            self.made = np.random.SeedSequence(rep << 128 | high << 64 | low)
        return self.made

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return self._sequence().generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._sequence().spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._sequence(), name)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._sequence().__reduce_ex__(protocol)


def _canonical(value: object) -> object:
    """Spell equal values alike: a design's column turns 10 into 10.0 as soon as it also holds 0.5."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return int(value) if value.is_integer() else value
    return value
