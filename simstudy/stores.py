"""Opening a store as the kind of results that filled it."""

from os import PathLike

from simstudy import engine
from simstudy.crossval.results import BiasResults


def load(path: str | PathLike[str]) -> engine.Results:
    """The results in a store, finished or not, even while it is being written. No stored code is run."""
    return engine.load(path, [BiasResults])
