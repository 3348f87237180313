"""Random streams. The scheme fixes every result, so a change here changes every stored study."""

import hashlib
import json
import math
from collections.abc import Mapping

import numpy as np


class Streams:
    """The streams of one condition: one for each replication and purpose.

    A stream is Philox with a key hashed from (seed, the condition's values, purpose) and the replication in
    the top word of its counter, so nothing depends on workers, order or the rest of the design.
    """

    def __init__(self, seed: int, identity: Mapping[str, object]) -> None:
        values = {name: _canonical(value) for name, value in identity.items()}
        self._identity = [seed, {name: value for name, value in values.items() if value is not None}]
        self._keys: dict[str, tuple[int, int]] = {}
        self._bits = np.random.Philox(0)
        self._generator = np.random.Generator(self._bits)

    def generator(self, rep: int, purpose: str) -> np.random.Generator:
        """Rewind the one shared generator to the start of a stream; it is valid until the next call.

        Rewinding is over ten times cheaper than making a generator.
        """
        self._bits.state = {
            "bit_generator": "Philox",
            "state": {"counter": (0, 0, 0, rep), "key": self._keys.get(purpose) or self._key(purpose)},  # type: ignore[typeddict-item]
            "buffer": (0, 0, 0, 0),  # type: ignore[typeddict-item]
            "buffer_pos": 4,
            "has_uint32": 0,
            "uinteger": 0,
        }
        return self._generator

    def _key(self, purpose: str) -> tuple[int, int]:
        text = json.dumps([*self._identity, purpose], sort_keys=True)
        digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
        self._keys[purpose] = int.from_bytes(digest[:8], "little"), int.from_bytes(digest[8:], "little")
        return self._keys[purpose]


def _canonical(value: object) -> object:
    """Spell equal values alike: a design's column turns 10 into 10.0 as soon as it also holds 0.5."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        if math.isnan(value):
            return None
        return int(value) if value.is_integer() else value
    return value
