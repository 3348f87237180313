"""What was run, and whether another call may add to it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from simstudy.engine.study import Condition


@dataclass
class Manifest:
    """All that results hold besides their tables."""

    kind: str
    seed: int
    reps: int
    conditions: list[dict[str, Any]]
    settings: dict[str, Any]
    versions: dict[str, str]
    fingerprints: list[str] = field(default_factory=list)
    stopped: dict[int, str] = field(default_factory=dict)
    # By condition, what a reader should know of it. Never compared, so a later release may say more.
    details: dict[int, dict[str, Any]] = field(default_factory=dict)


def describe_condition(condition: Condition) -> str:
    """Such as "n=10, sd=2"."""
    return ", ".join(f"{name}={value!r}" for name, value in condition.items()) or "the study"


def condition_key(condition: Condition) -> frozenset[tuple[str, Any, bool]]:
    """Equal for conditions that share their random streams: 10 is 10.0, but True is not 1."""
    return frozenset(
        (name, value, isinstance(value, bool)) for name, value in condition.items() if value is not None
    )


def differences(stored: Manifest, asked: Manifest, reached: int) -> list[str]:
    """The first few reasons why `asked` neither repeats nor extends `stored`, which has `reached` a rep."""
    return list(islice(_differences(stored, asked, reached), 6))


def _differences(stored: Manifest, asked: Manifest, reached: int) -> Iterator[str]:
    if stored.kind != asked.kind:
        yield f"it was made by {stored.kind}, not {asked.kind}"
        return
    if stored.seed != asked.seed:
        yield f"seed was {stored.seed} and is now {asked.seed}"
    if reached > asked.reps:
        yield f"reps was {stored.reps} and is now {asked.reps}, but replication {reached} has already been run"
    yield from _changed_settings(stored.settings, asked.settings, "")
    fingerprints = dict(zip(map(condition_key, asked.conditions), asked.fingerprints, strict=True))
    known = set(map(condition_key, stored.conditions))
    new = next((row for row in asked.conditions if condition_key(row) not in known), None)
    for condition, fingerprint in zip(stored.conditions, stored.fingerprints, strict=True):
        now = fingerprints.get(condition_key(condition))
        if now is None:
            instead = "" if new is None else f" (new in the design: {describe_condition(new)})"
            yield f"the condition {describe_condition(condition)} is no longer in the design{instead}"
        elif now != fingerprint:
            yield f"the data or objects of {describe_condition(condition)} changed"


def _changed_settings(stored: Mapping[str, Any], asked: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for name in {**stored, **asked}:
        old, new = stored.get(name), asked.get(name)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _changed_settings(old, new, f"{prefix}{name}.")
        elif json.dumps(old, sort_keys=True) != json.dumps(new, sort_keys=True):  # so that NaN equals NaN
            yield f"{prefix}{name} changed from {_brief(old)} to {_brief(new)}"


def _brief(value: Any) -> str:
    text = repr(value)
    return text if len(text) <= 200 else f"{text[:197]}..."


def merged_versions(stored: Mapping[str, str], current: Mapping[str, str]) -> dict[str, str]:
    """Every version that has added to a store, such as {"numpy": "2.1.0, 2.2.1"}."""
    merged = dict(stored)
    for name, version in current.items():
        merged[name] = ", ".join(dict.fromkeys([*merged.get(name, version).split(", "), version]))
    return merged
