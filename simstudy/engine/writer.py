"""Add to a store. Nothing is ever changed in place: files are renamed into it."""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from simstudy.core.errors import InputError
from simstudy.core.text import inert
from simstudy.engine.manifest import Manifest, condition_key, differences, merged_versions
from simstudy.engine.pieces import durable_file, write_piece
from simstudy.engine.store import FORMAT, MANIFEST, list_pieces, read_manifest, read_pieces
from simstudy.engine.tables import Batch

SAVE_SECONDS = 2.0
MERGE_EVERY = 64  # saves, so that a night's run leaves hundreds of pieces rather than tens of thousands

_LOCK, _DRAFT = "simstudy.lock", "simstudy.draft"


@contextmanager
def open_store(path: str | os.PathLike[str], asked: Manifest, keep_seed: bool) -> Iterator["Writer"]:
    """Lock a new or matching store, and save what is pending on the way out, whatever ends the run."""
    if not isinstance(path, str | os.PathLike) or not str(path):
        raise InputError(f"store must be the path of a folder, not {path!r}.")
    folder = Path(path).expanduser().absolute()  # a trial may change the working folder
    lock = FileLock(folder / _LOCK, timeout=0)
    with _writing(folder):
        if (folder / MANIFEST).exists():
            read_manifest(folder)  # another program's folder does not even get a lock file
        elif folder.exists() and (folder.is_file() or {p.name for p in folder.iterdir()} - {_LOCK, _DRAFT}):
            raise InputError(f"{folder} exists and is not a simstudy store. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another run is writing to {folder}. Wait for it, or name another folder; "
                "simstudy.load reads it meanwhile."
            ) from None
    try:
        writer = Writer(folder, asked, keep_seed)
        try:
            yield writer
        finally:
            writer.save()
            writer.write_manifest()
    finally:
        lock.release()


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The store {folder} cannot be written: {error.strerror or error}. What it holds is safe; "
            "mend the cause and repeat the call."
        ) from error


class Writer:
    """Adds batches to a locked store. `manifest`, `batches` and `seconds` include what it already held."""

    def __init__(self, folder: Path, asked: Manifest, keep_seed: bool) -> None:
        self._folder, self.manifest = folder, asked
        self._ids = list(range(len(asked.conditions)))
        self.batches: list[Batch] = []
        self.seconds, self._saves = 0.0, 0
        if (folder / MANIFEST).exists():
            self._extend(keep_seed)
        self._pending: list[Batch] = []
        self._unmerged: list[tuple[int, list[Batch], float]] = []
        self._saved_at = time.monotonic()
        self.write_manifest()
        self._remove_leftovers()

    def _extend(self, keep_seed: bool) -> None:
        stored, stored_ids = read_manifest(self._folder)
        pieces = list_pieces(self._folder)
        batches, self.seconds = read_pieces(pieces.values(), stored_ids)
        self._saves = max((last for _, last in pieces), default=0)
        reached = max((batch.reps[-1] for batch in batches), default=0)
        asked = replace(self.manifest, seed=stored.seed) if keep_seed else self.manifest
        if reasons := differences(stored, asked, reached):
            listed = "".join(f"\n- {reason}" for reason in reasons)
            cure = "Restore the earlier call, or name a new folder. simstudy.load opens this one as it is."
            raise InputError(inert(f"{self._folder} holds a different study:{listed}\n{cure}"))
        known = dict(zip(map(condition_key, stored.conditions), stored_ids, strict=True))
        fresh = count(max(stored_ids) + 1)
        self._ids = [
            known[key] if key in known else next(fresh) for key in map(condition_key, asked.conditions)
        ]
        positions = {id_: position for position, id_ in enumerate(self._ids)}
        self.batches = [replace(batch, condition=positions[stored_ids[batch.condition]]) for batch in batches]
        self.manifest = replace(asked, versions=merged_versions(stored.versions, asked.versions))

    def add(self, batch: Batch | None) -> None:
        """Take a batch, or only look at the clock; save every few seconds."""
        if batch is not None:
            self._pending.append(batch)
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        # Taken first: an interruption may lose these batches, but must never write them twice.
        batches, self._pending = self._pending, []
        if not batches:
            return
        now = time.monotonic()
        seconds, self._saved_at = now - self._saved_at, now
        self.seconds += seconds
        self._saves += 1
        first = self._saves
        self._unmerged.append((first, batches, seconds))
        if len(self._unmerged) >= MERGE_EVERY:
            saves, self._unmerged = self._unmerged, []
            first = saves[0][0]
            batches = [batch for _, part, _ in saves for batch in part]
            seconds = sum(part for _, _, part in saves)
        pieces = self._folder / "pieces"
        draft = pieces / f"{_DRAFT}-{self._saves}"
        try:
            with _writing(self._folder):
                pieces.mkdir(exist_ok=True)
                write_piece(draft, batches, self._ids, seconds)
                draft.rename(pieces / f"{first:08}-{self._saves:08}")
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        if first < self._saves:
            self._remove_leftovers()

    def write_manifest(self) -> None:
        manifest = self.manifest
        rows = zip(self._ids, manifest.conditions, manifest.fingerprints, strict=True)
        data: dict[str, Any] = {
            "simstudy_store": FORMAT,
            **{name: getattr(manifest, name) for name in ("kind", "seed", "reps", "settings", "versions")},
            "conditions": [
                {"id": id_, "values": values, "fingerprint": mark, "stopped": manifest.stopped.get(index)}
                | ({"details": manifest.details[index]} if index in manifest.details else {})
                for index, (id_, values, mark) in enumerate(rows)
            ],
        }
        with _writing(self._folder):
            with durable_file(self._folder / _DRAFT) as file:
                file.write(json.dumps(data, indent=1).encode())
            (self._folder / _DRAFT).replace(self._folder / MANIFEST)

    def _remove_leftovers(self) -> None:
        """Drafts of a killed run, and pieces that a merged one has replaced."""
        current = set(list_pieces(self._folder).values())
        for path in list((self._folder / "pieces").glob("*")):
            if path not in current and re.fullmatch(rf"(\d+|{_DRAFT})-\d+", path.name):
                shutil.rmtree(path, ignore_errors=True)
