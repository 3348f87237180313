"""r_compat beside its peers, in CPU milliseconds per call: python benchmarks/against_r.py

R times itself, so its figures do not include the bridge. The bridge's peer is rpy2's own pandas converter.
"""

import time
from functools import partial

import numpy as np
import pandas as pd

from r_compat import RFunction, RMissingError, RRandom, smote
from simstudy.cli.output import print_table

SECONDS = 0.3
DRAWS = [
    ("runif", 100),
    ("runif", 10**6),
    ("rnorm", 100),
    ("rnorm", 10**6),
    ("sample", 100),
    ("sample", 10**6),
    ("sample", 1000, 10**6, True),
]
TIMED_IN_R = """function(f, seconds, ...) {
  call <- function() f(...)
  call()
  for (count in 2^(0:30)) {
    used <- sum(system.time(for (i in seq_len(count)) call(), gcFirst = FALSE)[1:2])
    if (used >= seconds) return(1000 * used / count)
  }
}"""


def timed(call):
    call()
    for count in 2 ** np.arange(31):
        start = time.process_time()
        for _ in range(count):
            call()
        if (used := time.process_time() - start) >= SECONDS:
            break
    return 1000 * used / count


def timed_in_r(function, *arguments):
    return RFunction(TIMED_IN_R)(RFunction(f"function() {function}")(), SECONDS, *arguments)


def table(n, p):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(n, p))).add_prefix("x")


def generator():
    for name, *arguments in DRAWS:
        ours = timed(partial(getattr(RRandom(1), name), *arguments))
        yield f"{name}({', '.join(map(str, arguments))})", "R", ours, timed_in_r(name, *arguments)


def sampling():
    for n, p in [(100, 10), (2000, 100), (20_000, 10)]:
        X, y = table(n, p), np.arange(n) < n // 10
        theirs = timed_in_r("function(data) DMwR::SMOTE(y ~ ., data)", X.assign(y=pd.Categorical(y)))
        yield f"smote, {n} x {p}", "DMwR", timed(partial(smote, X, y, rng=RRandom(1))), theirs


def crossing():
    ours = RFunction("identity")
    from rpy2 import robjects
    from rpy2.robjects import pandas2ri

    theirs = robjects.r["identity"]
    for n, p in [(100, 10), (200, 1000), (100_000, 10)]:
        frame = table(n, p).assign(site=pd.Categorical(np.resize(["N", "S", "E"], n)))
        with (robjects.default_converter + pandas2ri.converter).context():
            peer = timed(partial(theirs, frame))
        yield f"to R and back, {n} x {p + 1}", "rpy2", timed(partial(ours, frame)), peer


def main():
    rows = []
    for group in (generator, sampling, crossing):
        try:
            for job, peer, ours, theirs in group():
                rows.append([job, peer, f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}x"])
        except RMissingError as error:
            print(f"Not timed: {error}")
    print_table(["job", "peer", "ours", "theirs", "ratio"], rows, labels=2)


if __name__ == "__main__":
    main()
