"""Decide which replications to run next, and when a condition is done.

Timing decides only how replications are cut into blocks. Whether a condition goes on is decided at fixed
counts, and nothing past such a count starts before the decision, so any number of workers gives one result.
"""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from simstudy.engine.study import Columns
from simstudy.engine.tables import Batch, failed_reps, join

GIVE_UP_AFTER = 50  # a condition stops when its first replications, this many, all fail
FIRST_CHECK = 200  # of precision; fewer replications estimate their own variance too poorly
LARGEST_BLOCK = 50_000
FASTEST_GROWTH = 16  # of blocks, in case the replications timed so far were unusually quick

# Whether one condition's table so far is precise enough.
StopRule: TypeAlias = Callable[[Columns], bool]


class Task(NamedTuple):
    """A block to run."""

    condition: int
    reps: range


@dataclass
class _Track:
    """The state of one condition."""

    waiting: list[range]
    check_at: int
    batches: list[Batch] = field(default_factory=list)
    finished: int = 0
    has_succeeded: bool = False
    stopped: str | None = None
    seconds_per_rep: float | None = None
    largest_timed: int = 0

    @property
    def limit(self) -> int:
        return self.check_at if self.has_succeeded else min(self.check_at, GIVE_UP_AFTER)


class Plan:
    """The replications of a run: finished, under way and waiting."""

    def __init__(self, conditions: int, reps: int, stored: Iterable[Batch], rule: StopRule | None) -> None:
        self._reps, self._rule = reps, rule
        self._tracks = [_Track([], min(reps, FIRST_CHECK) if rule else reps) for _ in range(conditions)]
        self._ready = deque(range(conditions))
        self._queued = set(self._ready)
        self.finished, self.total = 0, conditions * reps
        for batch in sorted(stored, key=lambda batch: batch.reps.start):
            self._keep(batch)
        for track in self._tracks:
            starts = [1, *(batch.reps.stop for batch in track.batches)]
            stops = [*(batch.reps.start for batch in track.batches), reps + 1]
            track.waiting = [gap for gap in map(range, starts, stops) if gap]
            self._decide(track)

    @property
    def batches(self) -> list[Batch]:
        return [batch for track in self._tracks for batch in track.batches]

    @property
    def stopped(self) -> dict[int, str]:
        """Why conditions ended early: "failed" or "precise"."""
        return {index: track.stopped for index, track in enumerate(self._tracks) if track.stopped}

    def next_task(self, seconds: float) -> Task | None:
        """A block of about `seconds`, if any may start. Conditions take turns, so all make progress."""
        while self._ready:
            index = self._ready.popleft()
            track = self._tracks[index]
            if not track.waiting or track.waiting[0].start > track.limit:
                self._queued.remove(index)
                continue
            size, gap = 1, track.waiting[0]
            if track.seconds_per_rep is not None:
                affordable = int(seconds / track.seconds_per_rep)
                # Among many conditions, even a misjudged block is a small part of the run.
                trusted = max(FASTEST_GROWTH * track.largest_timed, len(self._tracks))
                if len(gap) <= 2 * trusted:  # a small last block would cost more to start than to run
                    trusted = len(gap)
                size = max(1, min(affordable, trusted, LARGEST_BLOCK))
            size = min(size, track.limit + 1 - gap.start)
            track.waiting[:1] = [gap[size:]] if gap[size:] else []
            self._ready.append(index)
            return Task(index, gap[:size])
        return None

    def record(self, batch: Batch, seconds: float | None) -> None:
        """Take in a finished block, with its running time if that can be trusted."""
        track = self._keep(batch)
        if seconds is not None:
            track.seconds_per_rep = max(seconds / len(batch.reps), 1e-9)
            track.largest_timed = max(track.largest_timed, len(batch.reps))
        self._decide(track)
        if batch.condition not in self._queued:
            self._queued.add(batch.condition)
            self._ready.append(batch.condition)

    def seconds_left(self) -> float:
        """An estimate for one core. A condition not yet timed counts as the mean of the others."""
        timed = [track.seconds_per_rep for track in self._tracks if track.seconds_per_rep]
        usual = sum(timed) / max(len(timed), 1)
        going = (track for track in self._tracks if not track.stopped)
        return sum((track.check_at - track.finished) * (track.seconds_per_rep or usual) for track in going)

    def certain_reps(self) -> int:
        """The replications that will be run whatever the stop rule says, unless conditions fail."""
        return sum(track.check_at for track in self._tracks)

    def slowest_rep(self) -> float:
        """Seconds for one replication of the slowest condition timed so far."""
        return max(track.seconds_per_rep or 0 for track in self._tracks)

    def _keep(self, batch: Batch) -> _Track:
        track = self._tracks[batch.condition]
        track.batches.append(batch)
        track.finished += len(batch.reps)
        self.finished += len(batch.reps)
        track.has_succeeded = track.has_succeeded or len(failed_reps(batch.block)) < len(batch.reps)
        return track

    def _decide(self, track: _Track) -> None:
        if not track.has_succeeded and GIVE_UP_AFTER <= track.finished < self._reps:
            self._stop(track, "failed")
        while self._rule and not track.stopped and track.check_at <= track.finished < self._reps:
            # Stored replications beyond a check show that an earlier call went on from there.
            last = max(batch.reps[-1] for batch in track.batches)
            if last == track.check_at and self._rule(_table(track.batches)):
                self._stop(track, "precise")
            else:
                track.check_at = min(self._reps, track.check_at + max(50, track.check_at // 500 * 50))

    def _stop(self, track: _Track, reason: str) -> None:
        track.stopped, track.waiting = reason, []
        self.total -= self._reps - track.finished


def _table(batches: list[Batch]) -> Columns:
    return join([batch.block["table"] for batch in sorted(batches, key=lambda batch: batch.reps.start)])
