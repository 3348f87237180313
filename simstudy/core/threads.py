"""Holding BLAS and OpenMP to one thread."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any


@contextmanager
def single_threaded(libraries: Sequence[Any]) -> Iterator[None]:
    """threadpoolctl's own `limit` first describes each library in full, which takes longer than a small job."""
    before = [(library, threads) for library in libraries if (threads := library.num_threads) != 1]
    try:
        for library, _ in before:
            library.set_num_threads(1)
        yield
    finally:
        for library, threads in before:
            library.set_num_threads(threads)
