"""What a careful user writes in place of the engine: a stream for each replication, but no store or failures."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed


def joblib_loop(trial, reps, workers=1):
    return pd.DataFrame(Parallel(workers)(delayed(_replicate)(trial, rep) for rep in range(reps)))


def _replicate(trial, rep):
    return {"k": 0, "rep": rep, **trial(np.random.default_rng([1, rep]), k=0)}
