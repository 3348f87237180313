"""The cross-validation study as the engine runs it: blocks of replications in, columns out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simstudy.core.streams import Streams
from simstudy.crossval.arms import Arms
from simstudy.crossval.batch import Batch
from simstudy.crossval.checks import bytes_per_replication
from simstudy.crossval.orders import Replications
from simstudy.crossval.record import Record
from simstudy.crossval.sources import Source
from simstudy.crossval.steps import Step
from simstudy.engine import Block, Condition, fingerprint
from simstudy.engine.generators import globals_restored
from simstudy.measures.own import OwnMeasure

# Raise this whenever a change alters any result for a given seed, so that old stores are not extended.
ALGORITHM = 1
_BATCH_BYTES = 100e6


@dataclass(frozen=True, eq=False)
class BiasStudy:
    sources: list[Source]
    arms: Arms
    truth: int
    pooled: bool
    most_folds: list[int]  # for each source

    kind = "cv_bias"

    @property
    def conditions(self) -> list[Condition]:
        return [source.condition for source in self.sources]

    def settings(self) -> dict[str, Any]:
        own = {
            name: item.function for name, item in self.arms.measures.items() if isinstance(item, OwnMeasure)
        }
        return {
            "algorithm": ALGORITHM,
            "model": _describe(self.arms.models),
            "cv": _describe(self.arms.splitters),
            "samplers": _describe(self.arms.samplers),
            "measures": list(self.arms.measures),
            **({"own_measures": _describe(own)} if own else {}),
            **({} if len(self.arms.orders) > 1 else {"incorrect": False}),
            "truth": self.truth,
            "pooled": self.pooled,
        }

    def fingerprint(self, condition: int) -> str:
        return self.sources[condition].digest()

    def run_block(self, condition: int, reps: range, seed: int) -> Block:
        source = self.sources[condition]
        streams, truth = Streams(seed, source.identity), 0 if source.generator is None else self.truth
        record = Record(self.arms, reps, truth > 0)
        size = int(_BATCH_BYTES / bytes_per_replication(source.example, self.most_folds[condition], truth))
        size = max(size, 1) if source.batches else 1
        size = math.ceil(len(reps) / math.ceil(len(reps) / size))  # no small batch at the end
        with globals_restored():
            for start in range(0, len(reps), size):
                batch = Batch(
                    Replications(source, self.arms, streams, reps[start : start + size], truth), self.pooled
                )
                for arm in self.arms.all():
                    batch.run(arm, record)
        return record.block()


def _describe(named: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """Readable for the methods paragraph, and exact for the store."""
    given = {name: getattr(item, "wrapped", item) for name, item in named.items()}
    return {
        name: {"class": "none" if item is None else type(item).__name__, "fingerprint": fingerprint(item)}
        | ({"role": "step"} if isinstance(named[name], Step) else {})
        for name, item in given.items()
    }
