"""Parameters that carry their own limits, so that a sampler states each one once."""

from collections.abc import Callable
from dataclasses import field, fields
from functools import cache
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
    return _field(default, lambda name, value: finite_number(name, value, least, most, above=above))


def finite_number(
    name: str, value: Any, least: float = 0, most: float = inf, *, above: bool = False
) -> float:
    """`value` as a float within the limits, or an error that names the argument."""
    real = isinstance(value, float | Real) and not isinstance(value, bool) and isfinite(value)
    if not real or not least <= value <= most or (above and value == least):
        limits = f"{'above' if above else 'of at least'} {least:g}" + f" and at most {most:g}" * (most < inf)
        raise InputError(f"{name} must be a number {limits}, not {value!r}.")
    return float(value)


def one_of(*choices: Any) -> Any:
    """A field for one of these values; the first is the default."""

    def check(name: str, value: Any) -> Any:
        if value not in choices:
            raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
        return value

    return _field(choices[0], check)


def checked(owner: Owner) -> Owner:
    """A copy of a dataclass whose parameters are within their limits and of their plain types."""
    result = object.__new__(type(owner))
    vars(result).update(vars(owner))
    for name, check in _checks(type(owner)):  # type: ignore[arg-type]
        setattr(result, name, check(name, getattr(owner, name)))
    return result


@cache
def _checks(owner: Any) -> list[tuple[str, Callable[[str, Any], Any]]]:
    return [(one.name, one.metadata["check"]) for one in fields(owner) if "check" in one.metadata]


def _field(default: Any, check: Callable[[str, Any], Any]) -> Any:
    return field(default=default, metadata={"check": check})
