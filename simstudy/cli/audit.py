"""`simstudy audit`: whether a table, or its folds, leaks."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from simstudy.cli import reading
from simstudy.cli.output import Format, FormatOption, note, print_frame, print_json, say
from simstudy.cli.reading import given
from simstudy.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from simstudy.audit import Audit, Repair

_ROWS_SHOWN = 10
_NUMBERING = "Rows count from 1 below the header"


def audit(
    file: Annotated[Path, typer.Argument(help="A CSV, TSV, xlsx, Parquet, .rds or .RData table.")],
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
    fold: Annotated[
        str | None, typer.Option(help="The column with each row's fold, or with 'train' and 'test'.")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="The test rows; FILE is then the training part.")] = None,
    repair: Annotated[
        Path | None, typer.Option(help="Write the table without derived rows to this new file.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML report to this file.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Fixes the AUCs of --repair.", show_default="drawn and shown", min=0)
    ] = None,
    workers: Annotated[int, typer.Option(help="Threads.", show_default="all cores")] = -1,
    format: FormatOption = Format.table,
) -> None:
    """Find rows that oversampling made, and test rows with a relative in training. The exit status is 1 if
    any are found."""
    from simstudy import audit as auditing
    from simstudy.cli.audit_files import check_outputs, check_rds_columns, read_parts, write_repair

    how = given(target=target, positive=positive, ignore=ignore, keep=keep, text=text)
    how |= reading.grouping(group, no_group)
    how |= given(missing=missing, sheet=sheet, encoding=encoding, separator=separator, decimal=decimal)
    if test is not None and (fold is not None or repair is not None):
        raise InputError(
            f"--test cannot go with --{'repair' if fold is None else 'fold'}. "
            "Put both parts in one table, with a column of 'train' and 'test' for --fold."
        )
    check_outputs(file, repair, report)
    parts = read_parts(file, test, fold, how)
    if repair is not None:
        check_rds_columns(file, how)
    found = auditing.audit_table(**parts, workers=workers, progress=True)
    mended = None if repair is None else auditing.repair(found, seed=seed, progress=len(found.derived) > 0)
    if repair is not None and mended is not None and mended.accepted:
        lineage = write_repair(file, how, mended, repair)
        note(f"The repaired table is in {repair}, and the lineage of the removed rows in {lineage}.")
    if report is not None:
        from simstudy.report.audit_report import build_audit_report

        build_audit_report(found, mended, name=file.name).write(report)
        note(f"The report is in {report}.")
    _show(found, mended, format, " and go on in the test file" * (test is not None))
    if found.verdict == "found":
        raise typer.Exit(1)


def _show(found: "Audit", mended: "Repair | None", format: Format, onward: str) -> None:
    from simstudy.audit.findings import renumbered

    numbering = f"{_NUMBERING}{onward}."
    closing = [*found.caveats(), *([mended.finding()] if mended else []), found.finding()]
    if format is Format.json:
        content: dict[str, Any] = found.to_dict(first_row=1)
        print_json(content | {"repair": mended and mended.to_dict()})
    elif format is Format.csv:
        print_frame(renumbered(found.derived if found.leaks is None else found.leaks, 1), format)
        for sentence in (numbering, *closing):
            note(sentence)
    else:
        print_frame(found.counts, format)
        for title, frame in (("Derived rows", found.derived), ("Test rows that leak", found.leaks)):
            if frame is not None and len(frame):
                _print_first(f"{title}. {numbering}", renumbered(frame, 1))
        for sentence in closing:
            say()
            say(sentence)


def _print_first(title: str, frame: "pd.DataFrame") -> None:
    say()
    say(title)
    shown = frame.head(_ROWS_SHOWN).astype(object)
    print_frame(shown.where(shown.notna(), "").astype(str), Format.table)
    if len(frame) > _ROWS_SHOWN:
        say(f"... and {len(frame) - _ROWS_SHOWN:,} more, which --format json lists.")
