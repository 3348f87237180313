"""Each command, warm, from Python's start to its exit."""

from harness import FULL, QUICK, Case, about, as_frame, command, drawn_table, estimates, r_has, write_csv
from imblearn.over_sampling import SMOTE


def cases(rng, size):
    def case(*arguments, input="", **options):
        return Case(
            f"{options.get('module', 'simstudy')} {arguments[0]}",
            "command",
            input,
            command(*arguments, **options),
        )

    command("--help")()  # writes any missing bytecode
    yield case("--help")
    if size > QUICK:
        command("bias", "--reps", 2, "--store", "warm", "--report", "warm.html")()
    yield case("bias", "--workers", 1, input="the headline case, 1,000 replications")
    if size == QUICK:
        return
    yield case("leak", input="100 rows")

    name, X, y = drawn_table(rng, 1000, 10)
    options = ("--target", "y", "--workers", 1)
    path = write_csv(as_frame(X, y), "table.csv")
    yield case("bias", path, *options, "--reps", 100, input=f"CSV, {name}, 100 replications")
    yield case("summarize", "warm", input="a store")
    yield case("report", "warm", input="a store")
    table = estimates(rng, 12, about(rng, 10_000))
    yield case("summarize", write_csv(table, "runs.csv"), "--true", 1, input=f"CSV, {len(table):,} rows")

    for n, decimals in [(2000, 15), (55_000, 15), (55_000, 2)][: 3 if size == FULL else 1]:
        X, y = SMOTE(random_state=1).fit_resample(*drawn_table(rng, n, 20)[1:])
        path = write_csv(as_frame(X.round(decimals), y), "sampled.csv")
        name = f"CSV, {len(y):,} x {X.shape[1]} after SMOTE, {decimals} decimals"
        yield case("audit", path, *options, input=name, status=1)
    if size == FULL and r_has("rpart", "DMwR"):
        yield case("check", module="r_compat")
