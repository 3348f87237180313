"""Read a store: the folder that keeps a study as it runs."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from simstudy.core.errors import InputError
from simstudy.engine.manifest import Manifest
from simstudy.engine.pieces import read_piece
from simstudy.engine.results import Results
from simstudy.engine.tables import Batch

FORMAT = 1
MANIFEST = "manifest.json"


def load(path: str | os.PathLike[str], kinds: Iterable[type[Results]] = ()) -> Results:
    """Open a store, finished or not, even while it is being written. No stored code is run.

    `kinds` are subclasses of `Results`; the one whose `kind` is the store's is returned.
    """
    folder = Path(path).expanduser()
    while True:
        pieces = list_pieces(folder)  # before the manifest, which then knows all their conditions
        manifest, ids = read_manifest(folder)
        try:
            batches, seconds = read_pieces(pieces.values(), ids)
        except InputError:
            if set(pieces) <= set(list_pieces(folder)):
                raise
            continue  # the writer merged pieces meanwhile
        chosen = next((kind for kind in kinds if kind.kind == manifest.kind), Results)
        return chosen(manifest, batches, seconds)


def read_manifest(folder: Path) -> tuple[Manifest, list[int]]:
    """The manifest, and the id by which pieces know each of its conditions."""
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a simstudy store: {cause}.")
    try:
        data = json.loads((folder / MANIFEST).read_bytes())
        version = data["simstudy_store"]
        if version == FORMAT:
            rows = data["conditions"]
            return Manifest(
                **{name: data[name] for name in ("kind", "seed", "reps", "settings", "versions")},
                conditions=[row["values"] for row in rows],
                fingerprints=[row["fingerprint"] for row in rows],
                stopped={index: row["stopped"] for index, row in enumerate(rows) if row["stopped"]},
                details={index: row["details"] for index, row in enumerate(rows) if "details" in row},
            ), [row["id"] for row in rows]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} is not a simstudy store, or its {MANIFEST} is damaged ({error!r}). "
            "Name another folder."
        ) from error
    raise InputError(
        f"{folder} has store format {version!r}, and this release reads {FORMAT}. Upgrade simstudy."
    )


def list_pieces(folder: Path) -> dict[tuple[int, int], Path]:
    """The pieces by their first and last save, without those that a merged piece has replaced."""
    found = {}
    for path in (folder / "pieces").glob("*"):
        if match := re.fullmatch(r"(\d+)-(\d+)", path.name):
            found[int(match[1]), int(match[2])] = path
    current, covered = {}, 0
    for first, last in sorted(found, key=lambda span: (span[0], -span[1])):
        if last > covered:
            current[first, last], covered = found[first, last], last
    return current


def read_pieces(paths: Iterable[Path], ids: Sequence[int]) -> tuple[list[Batch], float]:
    positions = {id_: position for position, id_ in enumerate(ids)}
    batches, total = [], 0.0
    for path in paths:
        try:
            found, seconds = read_piece(path, positions)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"The piece {path} is damaged ({error}). Delete that folder; repeating the study's call "
                "then runs its replications again."
            ) from error
        batches += found
        total += seconds
    _refuse_overlap(batches)
    return batches, total


def _refuse_overlap(batches: Iterable[Batch]) -> None:
    reached: dict[int, int] = {}
    for batch in sorted(batches, key=lambda batch: batch.reps.start):
        if batch.reps.start < reached.get(batch.condition, 1):
            raise InputError(
                f"The store holds replication {batch.reps.start} of a condition twice. Remove the pieces "
                "that were copied into it from another store."
            )
        reached[batch.condition] = batch.reps.stop
