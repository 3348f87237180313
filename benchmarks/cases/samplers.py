"""Every named sampler's `fit_resample`, beside imbalanced-learn and smote-variants where they have the method."""

import logging
from functools import partial
from importlib.util import find_spec

from harness import FULL, QUICK, Case, drawn_table, usual_tables, with_factors
from imblearn import combine, over_sampling, under_sampling

from simstudy import samplers

IMBLEARN = {
    "under": under_sampling.RandomUnderSampler(random_state=1),
    "over": over_sampling.RandomOverSampler(random_state=1),
    "smote": over_sampling.SMOTE(random_state=1),
    "smote-tomek": combine.SMOTETomek(random_state=1),
    "nearmiss": under_sampling.NearMiss(),
}
SMOTE_VARIANTS = {
    "smote": "SMOTE",
    "smote-ipf": "SMOTE_IPF",
    "lee": "Lee",
    "ccr": "CCR",
    "assembled": "Assembled_SMOTE",
    "prowsyn": "ProWSyn",
    "smobd": "SMOBD",
    "lvq": "LVQ_SMOTE",
    "polyfit": "polynom_fit_SMOTE_star",
}
MOST_VARIANTS_CELLS = 20_000  # some of its samplers take minutes on larger tables


def cases(rng, size):
    # DMwR's SMOTE stands beside DMwR in the group r, and its percentages share their code.
    names = [name for name in samplers.names() if name not in ("smote100", "smote500")]
    for table in usual_tables(rng, size, (0, 4000, 20_000)[size]):
        for name in names:
            yield sampling(name, *table)
    table = drawn_table(rng, 1000, 10)
    for name in rng.choice(samplers.modular_names(), (2, 5, 20)[size], replace=False).tolist():
        yield sampling(name, *table)
    name, X, y = table
    yield Case("ThinMinority", "class", name, partial(samplers.ThinMinority().fit_resample, X, y))
    search = partial(
        samplers.NOAH().search, X[:20], X.min(axis=0), X.max(axis=0), 100, floor=0, random_state=1
    )
    yield Case("NOAH.search", "class", f"100 points in {X.shape[1]} columns", search)
    if size > QUICK:
        for sampler in (samplers.DADO(run_size=25), samplers.DADO(run_size=400), samplers.CDO(proportion=8)):
            yield Case(
                repr(sampler), "class", name, partial(sampler.set_params(random_state=1).fit_resample, X, y)
            )

    factors = with_factors(X)
    peer = {
        "imbalanced-learn": partial(over_sampling.SMOTENC("auto", random_state=1).fit_resample, factors, y)
    }
    yield Case("smote", "class", f"{name}, factors", partial(samplers.SMOTE().fit_resample, factors, y), peer)

    name, X, y = drawn_table(rng, (1000, 30_000, 200_000)[size], 20 if size == FULL else 10)
    if size > QUICK:
        for sampler in ("under", "over", "smote", "nearmiss"):
            yield sampling(sampler, name, X, y)
    # The peer refuses a table in which the minority leads no cluster.
    pair = (
        samplers.KMeansSMOTE(random_state=1),
        over_sampling.KMeansSMOTE(kmeans_estimator=10, random_state=1),
    )
    ours, peer = (partial(sampler.fit_resample, X + 3 * y[:, None], y) for sampler in pair)
    yield Case("kmeans-smote", "class", f"{name}, classes apart", ours, {"imbalanced-learn": peer})


def sampling(sampler, name, X, y):
    peers = {}
    if sampler in IMBLEARN:
        peers["imbalanced-learn"] = partial(IMBLEARN[sampler].fit_resample, X, y)
    if sampler in SMOTE_VARIANTS and X.size <= MOST_VARIANTS_CELLS and find_spec("smote_variants"):
        import smote_variants

        logging.getLogger("smote_variants").setLevel(logging.ERROR)
        peers["smote-variants"] = partial(
            getattr(smote_variants, SMOTE_VARIANTS[sampler])(random_state=1).sample, X, y
        )
    return Case(
        sampler, "class", name, partial(samplers.get(sampler, random_state=1).fit_resample, X, y), peers
    )
