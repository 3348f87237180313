"""What the engine asks of a study."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
import pandas as pd

# One condition's columns in the results: text, numbers or booleans.
Condition: TypeAlias = Mapping[str, Any]
# Equally long columns, `rep` among them. The engine puts the condition's columns in front.
Columns: TypeAlias = dict[str, np.ndarray | pd.Categorical]
# What a block of replications gives, by table name: "table" always; "failures" (rep, any arm columns, error,
# traceback) and "warnings" (rep, any arm columns, message) where there are some; any others of its own.
Block: TypeAlias = dict[str, Columns]


class Study(Protocol):
    """A design and the work to do in each of its conditions. It is sent to workers, so it must pickle."""

    @property
    def kind(self) -> str:
        """Which function made the study, so that a store opens as the right kind of results."""

    @property
    def conditions(self) -> Sequence[Condition]: ...

    def settings(self) -> dict[str, Any]:
        """All else that fixes the results, as JSON values. A store refuses to resume if any differs."""

    def fingerprint(self, condition: int) -> str:
        """What fixes a condition's results beyond its columns, such as a hash of its data; else ""."""

    def run_block(self, condition: int, reps: range, seed: int) -> Block:
        """Run replications, which count from 1. Rows come in their order, and never depend on the others."""
