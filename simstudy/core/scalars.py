"""Single instructions that Numba has no spelling for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from simstudy.core.lowering import INT32, INT64, call, compiles_to


def _prefetch(builder: Any, data: Any, at: Any) -> None:
    address = builder.bitcast(builder.gep(data, [at]), cgutils.voidptr_t)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))


@compiles_to(_prefetch, types.none, types.float64[::1], types.int64)
@compiles_to(_prefetch, types.none, types.int64[::1], types.int64)
@compiles_to(_prefetch, types.none, types.uint32[::1], types.int64)
@compiles_to(_prefetch, types.none, types.uint16[::1], types.int64)
def prefetch(array: NDArray[Any], at: int) -> None:
    """A hint to bring this place into the cache. It may lie outside the array."""


def _unpredictable(builder: Any, flag: Any, value: Any) -> Any:
    chosen = builder.select(flag, value, INT64(0))
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@compiles_to(_unpredictable, types.int64, types.boolean, types.int64)
def only_if(flag: bool, value: int) -> int:
    """Without a branch, which LLVM would otherwise put in to save loading the value."""
    return value if flag else 0


@compiles_to(lambda b, bits: b.cttz(bits, cgutils.true_bit), types.int64, types.int64)
def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


@compiles_to(lambda b, bits: b.ctpop(bits), types.int64, types.int64)
def count_bits(bits: int) -> int:
    return bits.bit_count()
