"""What `cv_bias` gives."""

from functools import cached_property

import pandas as pd

from simstudy.crossval import meaning
from simstudy.crossval.summary import summarize
from simstudy.engine import Results


class BiasResults(Results):
    """The replications of a cross-validation study.

    `table` has the condition's columns, `rep`, `model`, `cv`, `sampler`, `order`, `measure` and `estimate`.
    The estimate of an arm that failed is missing, and `failures` says why.
    """

    kind = "cv_bias"

    @property
    def counts(self) -> pd.DataFrame:
        """Each class's rows before and after sampling; in the correct order, the mean over the folds."""
        return self.tables.get("counts", pd.DataFrame())

    def summary(self) -> pd.DataFrame:
        """The `mean`, its Monte Carlo SE `mcse` and the `reps` behind them, by arm, measure and quantity.

        `quantity` is "correct", "incorrect", "gap" (incorrect minus correct), "truth", "bias_correct" or
        "bias_incorrect" (each minus the truth). Differences are taken within a replication, so their SE is
        the paired one. `failures` and `warnings` count the replications in which an arm behind the figure
        had any.
        """
        return self._summary.copy()

    def finding(self) -> str:
        """One plain sentence on the largest gap in AUC, the only measure that isolates the leak.

        A second says so if rows were kept together by group.
        """
        gap = meaning.finding(self._summary, list(self.conditions.columns), self.settings)
        return f"{gap} {meaning.grouping(self.conditions, self.details)}".rstrip()

    def caveats(self) -> list[str]:
        """What a reader must not get wrong about these figures."""
        return meaning.caveats(self._summary, self.conditions, self.settings, self.details)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return summarize(self.table, self.failures, self.warnings, list(self.conditions.columns))
