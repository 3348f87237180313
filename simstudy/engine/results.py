"""What a run gives."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from simstudy.engine import display
from simstudy.engine.manifest import Manifest
from simstudy.engine.summary import summarize
from simstudy.engine.tables import STANDARD_TABLES, Batch, assemble, beside_conditions, condition_frame


class Results:
    """The replications of a study, in (condition, replication) order.

    Attributes
    ----------
    tables : every table by name, among them `table`, `failures` and `warnings`.
    conditions : the design, one row for each condition.
    status : the design with the replications `finished`, those of them that `failed` (in any arm) or
        `warned`, and the `state`: "complete", "unfinished", "failed" (stopped early) or "precise".
    seed : repeats the study.
    reps : replications asked for in each condition.
    finished : replications run, failed ones included, over all conditions.
    complete : whether nothing is left to run.
    elapsed : seconds on the clock, over all the calls that filled a store.
    settings : what else fixed the results; for `simulate`, `settings["trial"]` is the trial's name.
    details : what else is known of a condition, by its row in `conditions`; for a fixed table, its groups.
    versions : of Python and the packages used.
    kind : the function that made the study.
    """

    kind = "simulate"

    def __init__(self, manifest: Manifest, batches: Iterable[Batch], elapsed: float) -> None:
        self.kind, self.seed, self.reps = manifest.kind, manifest.seed, manifest.reps
        self.settings, self.versions, self.elapsed = manifest.settings, manifest.versions, elapsed
        self.conditions, self.details = condition_frame(manifest.conditions), manifest.details
        ordered = sorted(batches, key=lambda batch: (batch.condition, batch.reps.start))
        others = {name for batch in ordered for name in batch.block} - STANDARD_TABLES.keys()
        names = [*STANDARD_TABLES, *sorted(others)]
        self.tables = {name: assemble(name, ordered, self.conditions) for name in names}
        self.status = self._status(ordered, manifest.stopped)
        self.finished = int(self.status["finished"].sum())
        self.complete = bool((self.status["state"] != "unfinished").all())

    @property
    def table(self) -> pd.DataFrame:
        """The condition's columns, `rep`, and what each replication gave."""
        return self.tables["table"]

    @property
    def failures(self) -> pd.DataFrame:
        """The condition's columns, `rep`, any arm columns, `error` and `traceback`."""
        return self.tables["failures"]

    @property
    def warnings(self) -> pd.DataFrame:
        """The condition's columns, `rep`, any arm columns and `message`."""
        return self.tables["warnings"]

    def summary(self) -> pd.DataFrame:
        """The mean of each numeric output, with its Monte Carlo SE, by condition and text outputs.

        `reps` counts the replications that gave a value. `failures` and `warnings` count the condition's
        replications that failed or warned.
        """
        return summarize(self.table, self.conditions, self.status)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _status(self, batches: list[Batch], stopped: Mapping[int, str]) -> pd.DataFrame:
        counts = {name: np.zeros(len(self.conditions), np.int64) for name in ("finished", "failed", "warned")}
        for batch in batches:
            counts["finished"][batch.condition] += len(batch.reps)
            for count, name in (("failed", "failures"), ("warned", "warnings")):
                if name in batch.block:
                    counts[count][batch.condition] += len(np.unique(batch.block[name]["rep"]))
        state = [
            "complete" if finished == self.reps else stopped.get(index, "unfinished")
            for index, finished in enumerate(counts["finished"])
        ]
        return beside_conditions(self.conditions, np.arange(len(state)), {**counts, "state": state})
