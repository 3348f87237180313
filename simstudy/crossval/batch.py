"""Running arms for many replications at once, while each error and warning stays with its own replication."""

from dataclasses import replace
from functools import cached_property

from simstudy.crossval.arms import Arm
from simstudy.crossval.orders import Replications
from simstudy.crossval.record import Record
from simstudy.crossval.scoring import Prepared, estimate, prepare
from simstudy.crossval.summary import TRUTH
from simstudy.engine import catch_warnings, describe_error, take_messages
from simstudy.engine.generators import seed_globals


class Batch:
    """An arm that raises or warns is run again one replication at a time. Foreign code runs so from the start."""

    def __init__(self, replications: Replications, pooled: bool) -> None:
        self._replications, self._pooled = replications, pooled
        self._prepared: dict[tuple[str, ...], Prepared] = {}

    def run(self, arm: Arm, record: Record) -> None:
        together = len(self._replications.reps) == 1 or self._replications.arms.is_ours(arm)
        if not (together and self._run_together(arm, record)):
            for single in self._singles:
                single.run(arm, record)

    @cached_property
    def _singles(self) -> list["Batch"]:
        whole = self._replications
        return [Batch(replace(whole, reps=range(rep, rep + 1)), self._pooled) for rep in whole.reps]

    def _run_together(self, arm: Arm, record: Record) -> bool:
        reps, prepared, failure = self._replications.reps, None, None
        with catch_warnings() as caught:
            try:
                self._seed_globals(arm, "sample")
                prepared = self._prepare(arm)
                self._seed_globals(arm, "model")
                estimates = estimate(self._replications, arm, prepared, self._pooled)
            except Exception as error:
                failure = describe_error(error)
        messages = [*(prepared.warnings if prepared else ()), *take_messages(caught)]
        if len(reps) > 1 and (failure or messages):
            return False
        rows = slice(reps.start - record.reps.start, reps.stop - record.reps.start)
        if prepared:
            record.counts[arm][rows] = prepared.counts.T
            record.warnings.extend((reps[i], arm, note) for i, note in prepared.notes)
        record.warnings.extend((reps[0], arm, text.removeprefix("StudyWarning: ")) for text in messages)
        if failure:
            record.failures.append((reps[0], arm, failure["error"], failure["traceback"]))
            return True
        record.warnings.extend((reps[i], arm, note) for i, note in estimates.notes)
        record.estimates[arm][rows] = estimates.cross_validated
        if estimates.truth is not None:
            record.estimates[arm._replace(order=TRUTH)][rows] = estimates.truth
        return True

    def _seed_globals(self, arm: Arm, stage: str) -> None:
        """Foreign code may draw from `numpy.random` or `random` instead of taking a `random_state`."""
        batch = self._replications
        if not batch.arms.is_ours(arm):
            seed_globals(batch.streams, batch.reps[0], f"global/{stage}/{arm.order}/{arm.sampler}")

    def _prepare(self, arm: Arm) -> Prepared:
        if arm[1:] not in self._prepared:
            self._prepared = {}  # frees the last sample before the next is made
            self._prepared[arm[1:]] = prepare(self._replications, arm, self._pooled)
        return self._prepared[arm[1:]]
