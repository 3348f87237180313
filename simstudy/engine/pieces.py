"""The pieces of a store: folders of Parquet files that give back exactly the blocks that were written."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from simstudy.engine.study import Columns
from simstudy.engine.tables import CONDITION_ID, Batch, Column, join


@contextmanager
def durable_file(path: Path) -> Iterator[BinaryIO]:
    """A new file whose bytes have reached the disk by the time that it is renamed."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def write_piece(folder: Path, batches: Sequence[Batch], ids: Sequence[int], seconds: float) -> None:
    """Fill a new folder. Blocks share a file only where a table has the same columns and types in each."""
    import pyarrow.parquet as pq  # workers, and runs without a store, never need it

    groups: dict[tuple[str, Any], list[int]] = {}
    for index, batch in enumerate(batches):
        for name, columns in batch.block.items():
            groups.setdefault((name, _layout(columns)), []).append(index)
    folder.mkdir()
    files = []
    for number, ((name, _), members) in enumerate(groups.items()):
        parts = [batches[index].block[name] for index in members]
        rows = [len(part["rep"]) for part in parts]
        owners = np.array([ids[batches[index].condition] for index in members], dtype=np.int32)
        columns = {CONDITION_ID: np.repeat(owners, rows), **join(parts)}
        file_name = f"{name}-{number}.parquet"
        with durable_file(folder / file_name) as file:
            table = pa.table({key: _to_arrow(column) for key, column in columns.items()})
            pq.write_table(table, file, write_page_checksum=True)
        categories = {
            key: {"levels": column.categories.tolist(), "ordered": bool(column.ordered)}
            for key, column in columns.items()
            if isinstance(column, pd.Categorical)
        }
        files.append(
            {"file": file_name, "table": name, "blocks": members, "rows": rows, "categories": categories}
        )
    blocks = [[ids[batch.condition], batch.reps[0], batch.reps[-1]] for batch in batches]
    with durable_file(folder / "piece.json") as file:
        file.write(json.dumps({"seconds": seconds, "blocks": blocks, "files": files}).encode())


def read_piece(folder: Path, positions: Mapping[int, int]) -> tuple[list[Batch], float]:
    """A piece's batches and seconds. `positions` gives each condition's place in the design by its id."""
    import pyarrow.parquet as pq

    index = json.loads((folder / "piece.json").read_bytes())
    batches = [Batch(positions[id_], range(first, last + 1), {}) for id_, first, last in index["blocks"]]
    for entry in index["files"]:
        with (folder / entry["file"]).open("rb") as file:
            source = pq.ParquetFile(file, page_checksum_verification=True)
            names = [name for name in source.schema_arrow.names if name != CONDITION_ID]
            table = source.read(names, use_threads=False)
        if table.num_rows != sum(entry["rows"]):
            raise ValueError(f"{entry['file']} has {table.num_rows} rows instead of {sum(entry['rows'])}")
        columns = {name: _from_arrow(table[name], entry["categories"].get(name)) for name in names}
        start = 0
        for member, rows in zip(entry["blocks"], entry["rows"], strict=True):
            part = {name: column[start : start + rows] for name, column in columns.items()}
            batches[member].block[entry["table"]] = part
            start += rows
    return batches, index["seconds"]


def _layout(columns: Columns) -> Any:
    return tuple(
        (name, tuple(column.categories.tolist()), column.ordered)
        if isinstance(column, pd.Categorical)
        else (name, column.dtype)
        for name, column in columns.items()
    )


def _to_arrow(column: Column) -> Any:
    if isinstance(column, pd.Categorical):
        return pa.array(column)
    return pa.array(column, pa.string(), from_pandas=True) if column.dtype == object else pa.array(column)


def _from_arrow(column: Any, categories: Mapping[str, Any] | None) -> Column:
    if categories is None:
        is_text = pa.types.is_string(column.type)
        return column.cast(pa.large_string()) if is_text else np.asarray(column.to_numpy())
    coded = column.dictionary_encode().combine_chunks()
    levels = coded.dictionary.to_pylist()
    codes = coded.indices.fill_null(-1).to_numpy()
    # Parquet keeps neither unused categories nor their order.
    position = {level: code for code, level in enumerate(categories["levels"])}
    codes = np.array([*(position[level] for level in levels), -1], dtype=np.int32)[codes]
    return pd.Categorical.from_codes(codes, categories["levels"], ordered=categories["ordered"])
