"""Looking things up by the name that a user typed."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from simstudy.core.errors import InputError

Thing = TypeVar("Thing")


def look_up(kind: str, name: str, known: Mapping[str, Thing]) -> Thing:
    """Letter case does not matter, and an unknown name gets the nearest and the list."""
    key = str(name).strip().lower()
    if key not in known:
        guess = "".join(f" Did you mean {close!r}?" for close in get_close_matches(key, known, 1))
        raise InputError(f"There is no {kind} named {name!r}.{guess} The {kind}s are: {', '.join(known)}.")
    return known[key]


def build_named(
    kind: str, name: str, known: Mapping[str, Callable[..., Thing]], params: dict[str, Any]
) -> Thing:
    build = look_up(kind, name, known)
    try:
        return build(**params)
    except TypeError as error:
        raise InputError(f"The {kind} {name!r} does not take these parameters: {error}.") from None
