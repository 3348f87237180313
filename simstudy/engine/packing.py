"""Send a study to workers. These bytes are never stored with results."""

import io
import linecache
import marshal
import pickle
from types import CodeType
from typing import Any

import cloudpickle

from simstudy.core.errors import InputError
from simstudy.engine.generators import GLOBAL_NAMES, global_generator
from simstudy.engine.study import Study


def pack(study: Study) -> bytes:
    """The study as a pickle, lambdas and notebook functions included."""
    buffer = io.BytesIO()
    try:
        _StudyPickler(buffer).dump(study)
    except (pickle.PicklingError, TypeError, ValueError, AttributeError, NotImplementedError) as error:
        raise InputError(
            f"The study cannot be sent to workers ({error}). Create open files, connections and locks "
            "inside the function that uses them, or use workers=1."
        ) from error
    return buffer.getvalue()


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
