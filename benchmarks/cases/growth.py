"""Time and memory on ten times the rows, at 10 columns. Exact neighbour search grows faster than the rest."""

from functools import partial

from harness import FULL, Case, about, as_frame, estimates, labelled_table, write_csv

import simstudy
from simstudy import audit, data, measures, models, samplers, splitters, stats


def cases(rng, size):
    n = 100_000 if size == FULL else about(rng, (500, 10_000)[size])

    def case(feature, job, rows, interface="function"):
        return Case(feature, interface, f"{10 * rows:,} rows", job(10 * rows), tenth=job(rows))

    def on_table(work):
        return lambda rows: partial(work, *labelled_table(rng, rows, 10))

    def study(rows, **options):
        return partial(simstudy.cv_bias, data.NullGaussian(rows, 10), truth=0, reps=1, seed=1, **options)

    def reading(rows):
        return partial(
            data.read_table, write_csv(as_frame(*labelled_table(rng, rows, 10)), f"{rows}.csv"), "y"
        )

    def simulation(rows):
        return partial(simstudy.simulate, lambda rng: {"estimate": rng.random()}, reps=rows, seed=1)

    def performance(rows):
        return partial(stats.performance, estimates(rng, 10, rows // 40), 1, by=["n", "sd"])

    yield case("null study, one replication (neighbour search)", study, n)
    yield case("the same without SMOTE", partial(study, samplers=["none", "under", "over"]), n)
    yield case("CART.fit", on_table(models.CART(cp=0.001).fit), n, "class")
    yield case("SCV", on_table(lambda X, y: list(splitters.SCV(5).split(X, y))), 3 * n, "class")
    yield case("over", on_table(samplers.Oversample().fit_resample), 3 * n, "class")
    yield case("measures.score", on_table(lambda X, y: measures.score(y, y, X[:, 0])), 3 * n)
    yield case("read_table, CSV", reading, 3 * n)
    yield case("simulate", simulation, 3 * n)
    yield case("stats.performance", performance, 10 * n)
    yield case("smote (neighbour search)", on_table(samplers.SMOTE().fit_resample), n, "class")
    for feature, work, share, interface in (
        ("KNN", lambda X, y: models.KNN().fit(X, y).predict_proba(X), 4, "class"),
        ("DOBSCV", lambda X, y: list(splitters.DOBSCV(5).split(X, y)), 4, "class"),
        ("find_derived", audit.find_derived, 10, "function"),
    ):
        yield case(f"{feature} (neighbour search)", on_table(work), n // share, interface)
