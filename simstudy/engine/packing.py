"""Send a study to workers. These bytes are never stored with results."""

import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from simstudy.core.errors import InputError
from simstudy.engine.generators import GLOBAL_NAMES, global_generator
from simstudy.engine.source import is_installed
from simstudy.engine.study import Study

_UNPICKLABLE = (pickle.PicklingError, TypeError, ValueError, AttributeError, RuntimeError)


def pack(study: Study) -> bytes:
    """The study as a pickle, with the user's lambdas, notebook functions and one-file modules inside it."""
    # A worker may lack such a module's file, or find that it was edited after this process imported it.
    with suppress(*_UNPICKLABLE), _own_modules_by_value():
        return _dumps(study)
    try:
        return _dumps(study)  # a module that holds a lock or a connection can still be imported there
    except _UNPICKLABLE as error:
        raise InputError(
            f"The study cannot be sent to workers ({error}). Create open files, connections and locks "
            "inside the function that uses them, or use workers=1."
        ) from error


def _dumps(study: Study) -> bytes:
    buffer = io.BytesIO()
    _StudyPickler(buffer).dump(study)
    return buffer.getvalue()


@contextmanager
def _own_modules_by_value() -> Iterator[None]:
    registered = cloudpickle.list_registry_pickle_by_value()
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if "." in name or name in registered or type(module) is not ModuleType or module.__name__ != name:
                continue
            file = vars(module).get("__file__") or ""
            if file.endswith(f"{name}.py") and not is_installed(file):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


class _StudyPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: object) -> Any:
        # SciPy's distributions hold the global generator. A copy would repeat its numbers in every worker.
        if id(obj) in GLOBAL_NAMES:
            return global_generator, (GLOBAL_NAMES[id(obj)],)
        # cloudpickle drops the file's name, and a worker may lack the file; tracebacks need both.
        if isinstance(obj, CodeType):
            return _restore_code, (marshal.dumps(obj), linecache.getlines(obj.co_filename))
        return super().reducer_override(obj)


def _restore_code(data: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(data)
    linecache.cache[code.co_filename] = (0, None, lines, code.co_filename)
    return code
