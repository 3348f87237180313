"""Every sampler, the modular ones too, on the 100 KEEL sets. It needs the `datasets` extra.

python benchmarks/check_samplers.py [SAMPLER ...]
"""

import argparse
import sys
import warnings
from collections import Counter

import numpy as np
from threadpoolctl import threadpool_limits

from simstudy import samplers
from simstudy.data import keel, keel_names


def on_keel(names):
    """Return how many runs failed. A run fails if it raises, loses a class or gives a value that is not finite."""
    fallbacks, failures = Counter(), 0
    for data in keel_names():
        print(data, file=sys.stderr)
        X, y = keel(data, one_hot=True)
        X, y = np.asarray(X, np.float64), np.unique(y, return_inverse=True)[1]
        for name in names:
            family = "modular" if name.startswith("modular") else name
            with warnings.catch_warnings(record=True, action="always") as notes:
                warnings.simplefilter("error", RuntimeWarning)
                try:
                    rows, labels = samplers.get(name, random_state=1).fit_resample(X, y)
                    if not np.isfinite(rows).all() or labels.min() == labels.max():
                        raise ValueError("a class is lost, or a value is not finite")
                except Exception as error:
                    failures += 1
                    print(f"FAILED {name} on {data}: {error!r}", flush=True)
            fallbacks[family] += any("fell back" in str(note.message) for note in notes)
    print(f"Runs that fell back to another method: {dict(+fallbacks)}")
    print(f"{failures} of {len(names) * len(keel_names()):,} runs failed.")
    return failures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="SAMPLER", help="all by default")
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        sys.exit(on_keel(parser.parse_args().names or samplers.names() + samplers.modular_names()) > 0)
