"""SciPy's Cholesky inverse, callable from kernels."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address, overload
from numpy.typing import NDArray
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

from simstudy.core.arrays import Floats
from simstudy.core.jit import helper
from simstudy.core.threads import single_threaded

_TRIANGLE = np.frombuffer(b"U", np.uint8)  # Fortran's upper triangle is our lower one


def _routine(name: str) -> Any:
    # Linked by name: a kernel that held the address itself could not be cached.
    binding.add_symbol(f"simstudy_{name}", get_cython_function_address("scipy.linalg.cython_lapack", name))
    return types.ExternalFunction(f"simstudy_{name}", types.void(*[types.uintp] * 5))


_factorise, _invert = _routine("dpotrf"), _routine("dpotri")


def invert_lower(matrix: Floats, size: int, integers: NDArray[np.int32]) -> bool:
    """Invert the leading block in its lower triangle. False unless it is positive definite."""
    block = matrix[:size, :size].T
    factor, status = lapack.dpotrf(block, clean=False)
    if status == 0:
        block[:], status = lapack.dpotri(factor)
    return bool(status == 0)


@overload(invert_lower, jit_options={"_nrt": False})
def _compiles_to(matrix, size, integers):  # type: ignore[no-untyped-def]
    return lambda matrix, size, integers: _invert_in_place(matrix, size, integers)


@helper
def _invert_in_place(matrix: Floats, size: int, integers: NDArray[np.int32]) -> bool:
    integers[0], integers[1] = size, matrix.shape[1]
    at = integers.ctypes.data
    order, stride, status = at, integers[1:].ctypes.data, integers[2:].ctypes.data
    _factorise(_TRIANGLE.ctypes.data, order, matrix.ctypes.data, stride, status)
    if integers[2] == 0:
        _invert(_TRIANGLE.ctypes.data, order, matrix.ctypes.data, stride, status)
    return bool(integers[2] == 0)


def one_thread() -> AbstractContextManager[None]:
    """Threads only slow matrices this small, and their number would change the rounding."""
    return single_threaded(_libraries())


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
