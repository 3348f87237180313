"""Keep errors and warnings as data."""

import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


def describe_error(error: BaseException) -> dict[str, str]:
    """The `error` and `traceback` columns of a failure row."""
    return {
        "error": _printable(f"{type(error).__name__}: {error}".removesuffix(": ")),
        "traceback": _printable("".join(traceback.format_exception(error))),
    }


@contextmanager
def catch_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Collect warnings in a list, whatever the process's filters. Empty it with `take_messages`."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        # These come when a process first imports or collects garbage, so they belong to no replication.
        warnings.simplefilter("ignore", ImportWarning)
        warnings.simplefilter("ignore", ResourceWarning)
        yield caught


def take_messages(caught: list[warnings.WarningMessage]) -> list[str]:
    """Empty `caught`, and return its distinct messages for the `message` column."""
    messages = dict.fromkeys(_printable(f"{item.category.__name__}: {item.message}") for item in caught)
    caught.clear()
    return list(messages)


def _printable(text: str) -> str:
    """Parquet refuses the lone surrogates that stand for undecodable bytes in file names."""
    return text.encode(errors="backslashreplace").decode()
