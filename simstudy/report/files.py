"""Check where a report or table is to go, and write it there."""

import os
from collections.abc import Collection
from pathlib import Path

from simstudy.core.errors import InputError
from simstudy.core.files import replacing


def check_target(path: str | os.PathLike[str], suffixes: Collection[str]) -> Path:
    """Refuse a path that cannot take the file. The suffix also guards data files against a slip of the hand."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {target}: its name must end in {' or '.join(suffixes)}.")
    if target.is_dir():
        raise InputError(f"Cannot write {target}: it is a folder. Name a file.")
    folder = next(parent for parent in target.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {target}: {folder} is not a folder that you may write to.")
    return target


def write_whole(target: Path, text: str) -> None:
    target.resolve().parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
