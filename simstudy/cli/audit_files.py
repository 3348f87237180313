"""The files of `simstudy audit`: the parts that it reads, and the repaired table in the user's own cells."""

import csv
import tempfile
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from pandas.api.types import is_numeric_dtype

from simstudy.audit import Repair
from simstudy.audit.findings import renumbered, spelling
from simstudy.cli import reading
from simstudy.cli.output import note
from simstudy.core.arrays import Integers
from simstudy.core.errors import InputError
from simstudy.data import Dataset, write_rds
from simstudy.data.files import grouping
from simstudy.data.files.formats import choose_frame, naming_file, read_raw
from simstudy.data.files.raw import Options, Raw, listing, matching
from simstudy.data.files.rfiles import load_r_file
from simstudy.report.files import check_target

# The repaired table has the format of the input, in which its cells mean what they meant.
_WRITTEN_AS = {
    **dict.fromkeys((".xlsx", ".xlsm"), (".xlsx",)),
    **dict.fromkeys((".parquet", ".pq"), (".parquet", ".pq")),
    **dict.fromkeys((".rds", ".rdata", ".rda"), (".rds",)),
}
_TEXT = (".csv", ".tsv", ".txt", ".dat")


def read_parts(file: Path, test: Path | None, fold: str | None, how: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `audit_table`."""
    is_group = fold is not None and bool(matching(fold, [how.get("group") or ""]))
    seek_group = "group" not in how
    # Without a split no patient can straddle one, and two files must be judged together.
    how = {"group": False} | how if fold is None else how
    as_text = {} if fold is None or is_group else {"text": [*how.get("text", ()), fold]}
    data = reading.read(file, how | as_text)
    parts = {"X": data.X, "y": data.y, "groups": data.groups, "positive": data.positive}
    if is_group:
        return parts | {"folds": data.groups}
    if fold is not None:
        names = data.X.columns[matching(fold, list(data.X.columns))]
        if len(names) != 1 or data.X.shape[1] == 1:
            raise InputError(f"--fold {fold} must name a filled column beside the target and the predictors.")
        return parts | {"X": data.X.drop(columns=names), "folds": data.X[names[0]]}
    if test is None:
        return parts
    held = reading.read(test, {name: value for name, value in how.items() if name != "positive"})
    shared = data.X.columns.intersection(held.X.columns)
    if shared.empty:
        raise InputError(f"{file} and {test} have no predictor in common. Give their columns the same names.")
    if odd := data.X.columns.symmetric_difference(held.X.columns).tolist():
        note(f"Only one of the two files has {listing(odd)}, so the audit leaves that out.")
    for name in shared:
        if (in_first := is_numeric_dtype(data.X[name])) != is_numeric_dtype(held.X[name]):
            numbers, words = (file, test) if in_first else (test, file)
            raise InputError(
                f"Column {name!r} holds numbers in {numbers} and text in {words}. Name it with --text to read it "
                "as text in both, or name a word that stands for a missing value with --missing."
            )
    groups, held_groups = _groups_of_both(data, held) if seek_group else (data.groups, held.groups)
    tested = (held.X[shared], held.y) if held_groups is None else (held.X[shared], held.y, held_groups)
    return parts | {"X": data.X[shared], "groups": groups, "test": tested}


def _groups_of_both(train: Dataset, test: Dataset) -> tuple[Any, Any]:
    """An identifier that repeats, if only from one file to the other."""
    with naming_file(Path(f"{train.name} and {test.name}")):
        both = grouping.joined(train.identifiers, test.identifiers, spelling)
        name = grouping.find_group(both)
    if name is None:
        return None, None
    note(grouping.note(name))
    return both[name][: len(train.y)], both[name][len(train.y) :]


def check_outputs(file: Path, repair: Path | None, report: Path | None) -> None:
    """Refuse before the audit what could not be written after it."""
    if report is not None:
        check_target(report, (".html", ".htm"))
    if repair is not None:
        for path in (repair.expanduser(), _lineage_path(repair)):
            if path.exists() or path.is_symlink():
                raise InputError(f"{path} exists, and --repair never writes over a file. Name a new one.")
        check_target(repair, _WRITTEN_AS.get(file.suffix.lower(), _TEXT))


def check_rds_columns(file: Path, how: dict[str, Any]) -> None:
    """Refuse before the audit a column that .rds output cannot hold, by writing a value of each."""
    if _WRITTEN_AS.get(file.suffix.lower()) != (".rds",):
        return
    with naming_file(file):
        frame = choose_frame(load_r_file(file.expanduser()), _options(how))
    with tempfile.TemporaryDirectory() as folder:
        try:
            write_rds(
                Path(folder, "trial.rds"), frame.take(np.unique(frame.notna().to_numpy().argmax(axis=0)))
            )
        except InputError as error:
            cause = str(error).partition("for R: ")[2]
            raise InputError(f"--repair cannot write {file} back as .rds: {cause}") from None


def _options(how: dict[str, Any]) -> Options:
    return Options(**{field.name: how[field.name] for field in fields(Options) if field.name in how})


def write_repair(file: Path, how: dict[str, Any], mended: Repair, target: Path) -> Path:
    """Write the rows to keep, with all their columns, and return the path of the lineage beside them."""
    options = _options(how)
    file, target = file.expanduser(), target.expanduser()
    with naming_file(file):
        raw = read_raw(file, options)
    if len(raw.columns[0]) != len(mended.audit.table.y):
        raise InputError(f"{file} changed during the audit. Run it again.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        if draft.suffix.lower() == ".xlsx":
            _write_workbook(file, raw, mended.rows, draft)
        elif draft.suffix.lower() in _TEXT:
            _write_text(raw, mended.rows, draft, options.encoding)
        elif draft.suffix.lower() == ".rds":
            write_rds(draft, choose_frame(load_r_file(file), options).take(mended.rows))
        else:
            _write_parquet(file, mended.rows, draft)
        renumbered(mended.audit.derived, 1).to_csv(_lineage_path(draft), index=False, lineterminator="\n")
        check_outputs(file, target, None)
        _lineage_path(draft).rename(_lineage_path(target))
        draft.rename(target)
    return _lineage_path(target)


def _lineage_path(table: Path) -> Path:
    return table.expanduser().parent / f"{table.stem}-lineage.csv"


def _write_parquet(file: Path, rows: Integers, path: Path) -> None:
    """Arrow keeps every column's type, and the row names."""
    import pyarrow.parquet

    with pyarrow.parquet.ParquetFile(file) as source:
        pyarrow.parquet.write_table(source.read().take(rows), path)


def _write_text(raw: Raw, rows: Integers, path: Path, encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=raw.separator or ",")
        writer.writerow(raw.names)
        for some in np.array_split(rows, len(rows) // 10_000 + 1):
            writer.writerows(zip(*(column.take(some).to_pylist() for column in raw.columns), strict=True))


def _write_workbook(file: Path, raw: Raw, rows: Integers, path: Path) -> None:
    """The reader has turned the cells into text, so they are taken from the sheet again."""
    from contextlib import closing

    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    numbers = {raw.sheet_rows[row] for row in rows.tolist()}
    repaired = openpyxl.Workbook(write_only=True)
    with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
        source = book[raw.sheet]
        source.reset_dimensions()
        sheet = repaired.create_sheet(source.title)
        kept = (
            values for number, values in enumerate(source.iter_rows(values_only=True), 1) if number in numbers
        )
        for values in (raw.names, *kept):
            cells = [WriteOnlyCell(sheet, value) for value in values]
            for cell, value in zip(cells, values, strict=True):
                cell.data_type = "s" if isinstance(value, str) else cell.data_type  # never a formula
            sheet.append(cells)
    repaired.save(path)
