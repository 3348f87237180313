"""`simstudy bias`: how much sampling before the split overstates cross-validation."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from simstudy.cli import reading
from simstudy.cli.output import Format, FormatOption, note, print_frame
from simstudy.cli.reading import given
from simstudy.cli.run import loading_libraries
from simstudy.core.errors import InputError


class Data(StrEnum):
    null = "null"
    clustered = "clustered"


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


_GENERATED, _STUDY, _RUN = "Generated data", "The study", "Running"


def bias(
    file: Annotated[
        Path | None, typer.Argument(help="A CSV, TSV, xlsx, Parquet, .rds or .RData table.")
    ] = None,
    target: reading.Target = None,
    positive: reading.Positive = None,
    group: reading.Group = None,
    no_group: reading.NoGroup = False,
    ignore: reading.Ignore = None,
    keep: reading.Keep = None,
    text: reading.Text = None,
    missing: reading.Missing = None,
    sheet: reading.Sheet = None,
    encoding: reading.Encoding = None,
    separator: reading.Separator = None,
    decimal: reading.Decimal = None,
    data: Annotated[
        Data | None, _option(_GENERATED, "The generator.", show_default="null", case_sensitive=False)
    ] = None,
    # A float, so that 1e5 is understood.
    n: Annotated[
        float | None, _option(_GENERATED, "Rows.", "--n", metavar="<int>", show_default="100; clustered 600")
    ] = None,
    p: Annotated[int | None, _option(_GENERATED, "Columns.", "--p", show_default="10; clustered 4")] = None,
    minority: Annotated[
        float | None, _option(_GENERATED, "The minority's share.", show_default="0.1; clustered 1/9")
    ] = None,
    imbalance: Annotated[
        float | None, _option(_GENERATED, "Clustered: majority rows for each minority row.", show_default="8")
    ] = None,
    minority_clusters: Annotated[
        int | None, _option(_GENERATED, "Clustered: clusters in the minority.", show_default="1")
    ] = None,
    majority_clusters: Annotated[
        int | None, _option(_GENERATED, "Clustered: clusters in the majority.", show_default="1")
    ] = None,
    truth: Annotated[
        int | None, _option(_GENERATED, "Fresh rows for the truth; 0 for none.", show_default="2000")
    ] = None,
    folds: Annotated[
        int | None, _option(_STUDY, "The number of folds.", show_default="2 on null data, else 5")
    ] = None,
    splitter: Annotated[
        str, _option(_STUDY, "scv, dbscv, dobscv or holdout (75:25), with commas between.")
    ] = "scv",
    repeats: Annotated[int, _option(_STUDY, "How often each replication is split afresh.")] = 1,
    samplers: Annotated[
        str, _option(_STUDY, "Names, with commas between.")
    ] = "none,under,over,smote100,smote200,smote500",
    model: Annotated[str, _option(_STUDY, "Names, with commas between.")] = "cart",
    measures: Annotated[
        str, _option(_STUDY, "Names, with commas between.")
    ] = "auc,gm,f1,pa,pa_min,pa_maj,leak",
    pooled: Annotated[
        bool, _option(_STUDY, "Pool the folds' predictions instead of averaging.", "--pooled")
    ] = False,
    reps: Annotated[int, _option(_RUN, "Replications.")] = 1000,
    seed: Annotated[int | None, _option(_RUN, "Fixes every result.", show_default="drawn and shown")] = None,
    workers: Annotated[int, _option(_RUN, "Processes.", show_default="all cores")] = -1,
    store: Annotated[
        Path | None, _option(_RUN, "A folder that keeps the results; repeat the command to resume.")
    ] = None,
    report: Annotated[Path | None, _option(_RUN, "Also write an HTML report to this file.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """Compare sampling inside the folds with sampling before the split. Alone, it runs the headline case of
    Blagus & Lusa (2015): 100 rows of pure noise, 10 columns, 2 folds."""
    with loading_libraries():
        # Deep within other imports this one can take twice as long: Python keeps resizing its stack of frames.
        import sklearn.base  # noqa: F401

        from simstudy import cv_bias
        from simstudy.data import NullGaussian

    how = given(target=target, positive=positive, ignore=ignore, keep=keep, text=text)
    how |= reading.grouping(group, no_group)
    how |= given(missing=missing, sheet=sheet, encoding=encoding, separator=separator, decimal=decimal)
    shape = given(n=n, p=p, minority=minority, imbalance=imbalance)
    shape |= given(minority_clusters=minority_clusters, majority_clusters=majority_clusters)
    source: Any
    if file is None:
        _refuse({"no_group": True} if no_group else how, "needs a file: simstudy bias FILE --target COLUMN")
        source = _generator(data, shape)
    else:
        _refuse(
            shape | given(data=data, truth=truth), "is for generated data. Leave out either it or the file"
        )
        source = reading.read(file, how)
    if report is not None and (
        report.is_dir() or not report.parent.is_dir() or report.suffix.lower() not in (".html", ".htm")
    ):
        raise InputError(f"--report takes a file named *.html in a folder that exists, not {report}.")

    results = cv_bias(
        source,
        _split(samplers),
        model=_split(model),
        cv=_splitters(_split(splitter.lower()), folds, 2 if isinstance(source, NullGaussian) else 5, repeats),
        measures=_split(measures),
        pooled=pooled,
        reps=reps,
        seed=seed,
        workers=workers,
        store=store,
        progress=True,
        **given(truth=truth),
    )
    _show(results, format)
    if report is not None:
        from simstudy.report import write_report

        write_report(results, report)
        note(f"The report is in {report}.")


def _generator(data: Data | None, shape: dict[str, Any]) -> Any:
    from simstudy.data import ClusteredGaussian, NullGaussian

    if data is not Data.clustered:
        _refuse(
            {name: shape[name] for name in shape if name not in ("n", "p", "minority")},
            "needs --data clustered",
        )
        return NullGaussian(**shape)
    if "minority" in shape:
        _refuse(given(imbalance=shape.get("imbalance")), "and --minority set the same thing. Give one")
        if not 0 < (share := shape.pop("minority")) <= 0.5:
            raise InputError(f"--minority must be a share above 0 and at most 0.5, such as 0.1, not {share}.")
        shape["imbalance"] = round(1 / share - 1, 12)
    return ClusteredGaussian(**shape)


def _splitters(names: list[str], folds: int | None, default_folds: int, repeats: int) -> list[Any]:
    from simstudy import splitters

    if names == ["holdout"]:
        _refuse(
            given(folds=folds), "does not apply to holdout, which makes one split. Use --repeats for more"
        )
    folded = {"n_splits": default_folds if folds is None else folds}
    return [splitters.get(name, n_repeats=repeats, **({} if name == "holdout" else folded)) for name in names]


def _show(results: Any, format: Format) -> None:
    from simstudy.cli.bias_table import print_bias

    if format is Format.table:
        print_bias(results)
    else:
        print_frame(results.summary(), format)
        for text in (f"The seed is {results.seed}.", results.finding(), *results.caveats()):
            note(text)
    if len(results.failures) and results.table["estimate"].isna().all():
        raise InputError(f"Every arm failed, first with {results.failures['error'].iloc[0]}")


def _refuse(options: dict[str, Any], reason: str) -> None:
    if options:
        raise InputError(f"--{next(iter(options)).replace('_', '-')} {reason}.")


def _split(names: str) -> list[str]:
    return names.replace(",", " ").split()
