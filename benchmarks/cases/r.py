"""r_compat beside R itself, and the bridge beside rpy2's own converter."""

from functools import partial
from importlib.util import find_spec

import pandas as pd
from harness import QUICK, Case, about, as_frame, drawn_table, r_has, r_job, with_factors

import r_compat


def cases(rng, size):
    def in_r(packages, prepare, call):
        return (
            {packages[-1].replace("base", "R"): r_job("call.R", prepare, call)}
            if size > QUICK and r_has(*packages)
            else {}
        )

    for n in (100, 1_000_000)[: 1 if size == QUICK else 2]:
        n = about(rng, n)
        for name, *arguments in (("runif", n), ("rnorm", n), ("sample", n), ("sample", 1000, n, True)):
            call = f"{name}({', '.join(str(argument).upper() for argument in arguments)})"
            ours = partial(getattr(r_compat.RRandom(1), name), *arguments)
            yield Case(f"RRandom.{name}", "function", call, ours, in_r(["base"], "NULL", call))

    for shape in [(100, 10), (2000, 100), (20_000, 10)][: 1 if size == QUICK else 3]:
        name, X, y = drawn_table(rng, *shape)
        r_compat.write_rds("table.rds", as_frame(X, pd.Categorical(y.astype(str))))
        peer = in_r(["DMwR"], "library(DMwR); d <- readRDS('table.rds')", "SMOTE(y ~ ., d)")
        yield Case(
            "r_compat.smote", "function", name, partial(r_compat.smote, X, y, rng=r_compat.RRandom(1)), peer
        )

    if size > QUICK and find_spec("rpy2") and r_has("rpart"):
        yield from bridge(rng)


def bridge(rng):
    identity = r_compat.RFunction("identity")
    for shape in [(100, 10), (200, 500), (20_000, 10)]:
        name, X, y = drawn_table(rng, *shape)
        frame = as_frame(X, pd.Categorical(y.astype(str)))
        peer = {"rpy2": partial(through_rpy2, frame)}
        yield Case("RFunction, a table there and back", "function", name, partial(identity, frame), peer)
    name, X, y = drawn_table(rng, 1000, 10)
    yield Case("Rpart.fit", "class", f"{name}, factors", partial(r_compat.Rpart().fit, with_factors(X), y))
    if r_has("DMwR"):
        yield Case("RSmote", "class", name, partial(r_compat.RSmote(random_state=1).fit_resample, X, y))
    trial = r_compat.RTrial("function() c(estimate = runif(1))")
    yield Case("RTrial", "function", "one replication", partial(trial, rng))


def through_rpy2(frame):
    from rpy2 import robjects
    from rpy2.robjects import pandas2ri

    with (robjects.default_converter + pandas2ri.converter).context():
        return robjects.baseenv["identity"](frame)
