"""Hashes of code and data that are the same in every process."""

import hashlib
import inspect
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from simstudy.engine.generators import GENERATOR_TYPES, GLOBAL_NAMES
from simstudy.engine.source import global_names, is_installed, meaning, nested_code, own_imports

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range, type(...))


def fingerprint(obj: object) -> str:
    """A hash of what `obj` holds and does, the same in every process.

    A user's function counts with its source, defaults, closure and the globals that it reads, and so on
    through the functions that it calls. Installed code counts by name. A scikit-learn estimator counts by
    its parameters, and by what it has learned if it is fitted. Files that the code opens are not seen.
    """
    return Fingerprinter().digest(obj)


def captured(function: FunctionType) -> dict[str, Any]:
    """The values that a function takes from outside its body, by name."""
    code = function.__code__
    positional = code.co_varnames[: code.co_argcount]
    values = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
    values |= function.__kwdefaults__ or {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that is not assigned yet
            values[name] = cell.cell_contents
    if not is_installed(code.co_filename):
        scope = function.__globals__
        values |= {name: scope[name] for name in global_names(code) if name in scope} | own_imports(code)
    mentioned = {name for inner in nested_code(code) for name in inner.co_names}
    return {name: _used_part(values[name], mentioned) for name in sorted(values)}


def _used_part(value: Any, mentioned: set[str]) -> Any:
    """Of a user's own module, the attributes that the code mentions."""
    if not (isinstance(value, ModuleType) and _is_users(value)):
        return value
    return {
        name: _used_part(vars(value)[name], mentioned - {name})
        for name in sorted(mentioned & vars(value).keys())
    }


def _is_users(module: ModuleType | None) -> bool:
    file = getattr(module, "__file__", None)
    return not is_installed(file) if file else module is None or module.__name__ == "__main__"


class Fingerprinter:
    """Walks objects, and notes the random generators that it meets."""

    def __init__(self) -> None:
        self.generators: list[Any] = []
        self._open: list[int] = []
        self._code: dict[Any, str] = {}

    def digest(self, obj: Any) -> str:
        if type(obj) in _ATOMS:
            return _hash(repr(obj).encode())
        if id(obj) in self._open:
            return f"cycle {self._open[::-1].index(id(obj))}"
        is_code = isinstance(obj, FunctionType | type)
        if is_code and obj in self._code:
            return self._code[obj]
        self._open.append(id(obj))
        parts = [repr(part) if type(part) in _ATOMS else self.digest(part) for part in self._parts(obj)]
        self._open.pop()
        digest = _hash("\0".join(parts).encode())
        if is_code:
            self._code[obj] = digest
        return digest

    def _parts(self, obj: Any) -> Iterable[Any]:
        if type(obj) in (list, tuple):
            return [type(obj).__name__, *obj]
        if isinstance(obj, set | frozenset):
            return ["set", *sorted(map(self.digest, obj))]
        if type(obj) is dict:
            return ["dict", *obj.items()]
        if isinstance(obj, np.generic):
            return [obj.dtype.str, obj.tobytes()]
        if isinstance(obj, np.ndarray | pd.DataFrame | pd.Series | pd.Index):
            return _data_parts(obj)
        if isinstance(obj, FunctionType | MethodType | ModuleType | type):
            return _code_parts(obj)
        if id(obj) in GLOBAL_NAMES:
            return [GLOBAL_NAMES[id(obj)]]
        if isinstance(obj, GENERATOR_TYPES):
            self.generators.append(obj)
        return [type(obj), *_state(obj)]


def _hash(data: Any) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _data_parts(data: Any) -> list[Any]:
    if isinstance(data, pd.DataFrame):
        return ["frame", data.columns, data.index, *(_values(column) for _, column in data.items())]
    if isinstance(data, pd.Series):
        return ["series", data.name, data.index, _values(data)]
    if isinstance(data, pd.Index):
        return ["index", list(data.names), _values(data)]
    if isinstance(data, np.ma.MaskedArray):
        return ["masked", data.data, np.ma.getmaskarray(data)]
    if data.dtype.hasobject or data.dtype.kind == "T":
        return ["objects", data.shape, *data.ravel().tolist()]
    flat = np.ascontiguousarray(data).reshape(-1)
    return ["array", str(data.dtype), data.shape, _hash(flat.view(np.uint8))]


def _values(column: Any) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.array.categories, column.array.ordered
    return column.to_numpy()


def _code_parts(obj: Any) -> list[Any]:
    if isinstance(obj, MethodType):
        return ["method", obj.__func__, obj.__self__]
    if isinstance(obj, ModuleType):
        return ["module", obj.__name__]
    # Installed code goes by its package, since private modules are renamed between releases.
    name = [str(obj.__module__).partition(".")[0], obj.__qualname__]
    if isinstance(obj, type):
        if not _is_users(sys.modules.get(obj.__module__)):
            return name
        members = {key: _member(value) for key, value in vars(obj).items() if _is_behaviour(key, value)}
        return ["class", obj.__name__, obj.__bases__, dict(sorted(members.items()))]
    if not is_installed(obj.__code__.co_filename):
        return ["function", meaning(obj.__code__), captured(obj)]
    if "<locals>" in obj.__qualname__:  # made by an installed factory from its arguments
        return [*name, captured(obj)]
    return [*name, getattr(obj, "__wrapped__", None)]


def _is_behaviour(key: str, value: Any) -> bool:
    """Leave out what Python, dataclasses and scikit-learn add to a class."""
    if isinstance(value, FunctionType):
        return inspect.unwrap(value).__code__.co_filename != "<string>" or not key.startswith("__")
    added = key.startswith(("__", "_abc_", "_sklearn_")) or key.endswith("_request")
    return not (added or inspect.ismemberdescriptor(value))


def _member(value: Any) -> Any:
    if isinstance(value, property):
        return value.fget
    return value.func if isinstance(value, cached_property) else value


def _state(obj: Any) -> list[Any]:
    """What an object of any other class holds."""
    attributes = getattr(obj, "__dict__", {})
    if "__wrapped__" in attributes or isinstance(obj, staticmethod | classmethod):  # Numba, lru_cache
        return [obj.__wrapped__]
    if hasattr(type(obj), "get_params"):
        learned = {name: value for name, value in attributes.items() if name.endswith("_")}
        return [dict(sorted(obj.get_params(deep=False).items())), dict(sorted(learned.items()))]
    if isinstance(obj, Mapping):
        return [*obj.items(), attributes]
    try:
        # The values that would rebuild the object, which we walk: pickle's bytes vary between processes.
        recipe = obj.__reduce_ex__(4)
    except Exception:  # locks, open files and the like hold nothing to compare
        return [getattr(obj, "__name__", None)]
    if isinstance(recipe, str):
        return [recipe]
    return [*recipe[1:3], *(list(items or ()) for items in recipe[3:5])]
