"""Parameters that carry their own limits, so that a sampler states each one once."""

import copy
from collections.abc import Callable
from dataclasses import field, fields
from math import inf, isfinite
from numbers import Real
from typing import Any, TypeVar

from simstudy.core.errors import InputError, whole_number

Owner = TypeVar("Owner")


def whole(default: int, least: int = 1, most: int | None = None) -> Any:
    """A field for a whole number."""
    return _field(default, lambda name, value: whole_number(name, value, least, most))


def number(default: float, least: float = 0, most: float = inf, *, above: bool = False) -> Any:
    """A field for a finite number from `least`, or strictly `above` it, up to `most`."""
    limits = f"{'above' if above else 'of at least'} {least:g}" + f" and at most {most:g}" * (most < inf)

    def check(name: str, value: Any) -> float:
        real = isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
        if not real or not least <= value <= most or (above and value == least):
            raise InputError(f"{name} must be a number {limits}, not {value!r}.")
        return float(value)

    return _field(default, check)


def one_of(*choices: Any) -> Any:
    """A field for one of these values; the first is the default."""

    def check(name: str, value: Any) -> Any:
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
        return value

    return _field(choices[0], check)


def checked(owner: Owner) -> Owner:
    """A copy of a dataclass whose parameters are within their limits and of their plain types."""
    result = copy.copy(owner)
    for parameter in fields(owner):  # type: ignore[arg-type]
        if check := parameter.metadata.get("check"):
            setattr(result, parameter.name, check(parameter.name, getattr(owner, parameter.name)))
    return result


def _field(default: Any, check: Callable[[str, Any], Any]) -> Any:
    return field(default=default, metadata={"check": check})
