"""Eight single-precision numbers, or eight unsigned keys, at a time, for kernels.

LLVM does not vectorise a running sum or a short loop by itself. Each function below says in NumPy what it
means, and beside it stands the vector instruction that it compiles to, on any processor. `+ - * /` work on
lanes too. Lanes only ever screen candidates: close calls are decided in double precision.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from simstudy.core.arrays import Floats, Singles
from simstudy.core.jit import inline
from simstudy.core.lowering import (
    ARRAY,
    INT32,
    INT64,
    KEY_ARRAY,
    KEY_VECTOR,
    KEYS,
    LANES,
    VECTOR,
    address,
    broadcast,
    call,
    compiles_to,
)
from simstudy.core.lowering import WIDTH as WIDTH

Lanes: TypeAlias = NDArray[Any]


def aligned(size: int) -> Singles:
    """An empty array that starts on a cache line. Lanes that straddle two lines are half as fast."""
    room = np.empty(size + 15, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size]


def _load(kind: Any) -> Callable[..., Any]:
    return lambda builder, data, at: builder.load(address(builder, data, at, kind), align=4)


def _store(builder: Any, data: Any, at: Any, x: Any) -> None:
    builder.store(x, address(builder, data, at, x.type), align=4)


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), INT64)


def _reduce_max(builder: Any, lanes: Any) -> Any:
    return builder.fpext(
        call(builder, "llvm.vector.reduce.fmax.v8f32", ir.FloatType(), lanes), ir.DoubleType()
    )


for _operator, _instruction in [
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
]:
    compiles_to(_instruction, LANES, LANES, LANES)(_operator)


@compiles_to(_load(VECTOR), LANES, ARRAY, types.int64)
@compiles_to(_load(KEY_VECTOR), KEYS, KEY_ARRAY, types.int64)
def load(array: NDArray[Any], at: int) -> Lanes:
    return array[at : at + WIDTH].copy()


@compiles_to(_store, types.none, ARRAY, types.int64, LANES)
@compiles_to(_store, types.none, KEY_ARRAY, types.int64, KEYS)
def store(array: NDArray[Any], at: int, x: Lanes) -> None:
    array[at : at + WIDTH] = x


def _transpose(builder: Any, source: Any, at: Any, stride: Any, target: Any, to: Any, step: Any) -> None:
    def place(data: Any, first: Any, apart: Any, i: int) -> Any:
        return address(builder, data, builder.add(first, builder.mul(apart, INT64(i))), VECTOR)

    lanes = range(WIDTH)
    rows = [builder.load(place(source, at, stride, i), align=4) for i in lanes]
    for bit in (4, 2, 1):  # swap this bit of the row's number with that of the lane's
        rows = [
            builder.shuffle_vector(
                rows[i & ~bit],
                rows[i | bit],
                KEY_VECTOR([WIDTH * bool(j & bit) + (j & ~bit | i & bit) for j in lanes]),
            )
            for i in lanes
        ]
    for i in lanes:
        builder.store(rows[i], place(target, to, step, i), align=4)


@compiles_to(_transpose, types.none, *[ARRAY, types.int64, types.int64] * 2)
def transpose(source: Singles, at: int, stride: int, target: Singles, to: int, step: int) -> None:
    """Copy a square of lanes, `stride` apart, so that its columns become lanes, `step` apart."""
    i, j = np.indices((WIDTH, WIDTH))
    target[to + j * step + i] = source[at + i * stride + j]


def _narrow(builder: Any, data: Any, at: Any, count: Any) -> Any:
    doubles = ir.VectorType(ir.DoubleType(), WIDTH)
    counts = _spread_key(builder, count)
    wanted = builder.icmp_signed("<", KEY_VECTOR(list(range(WIDTH))), counts)
    given = address(builder, data, at, doubles), INT32(8), wanted, doubles(None)
    return builder.fptrunc(call(builder, "llvm.masked.load.v8f64.p0", doubles, *given), VECTOR)


@compiles_to(_narrow, LANES, types.float64[::1], types.int64, types.int64)
def load_doubles(array: Floats, at: int, count: int) -> Lanes:
    """The first `count` from `at` on, rounded, and zeros in the other lanes."""
    lanes = np.zeros(WIDTH, np.float32)
    lanes[:count] = array[at : at + count]
    return lanes


@compiles_to(lambda b, value: broadcast(b, b.fptrunc(value, ir.FloatType())), LANES, types.float64)
def spread(value: float) -> Lanes:
    return np.full(WIDTH, value, np.float32)


@compiles_to(lambda b, data, at: broadcast(b, b.load(b.gep(data, [at]))), LANES, ARRAY, types.int64)
def load_spread(array: Singles, at: int) -> Lanes:
    return np.full(WIDTH, array[at])


@compiles_to(lambda b, *xyz: call(b, "llvm.fmuladd.v8f32", VECTOR, *xyz), LANES, LANES, LANES, LANES)
def multiply_add(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return np.asarray(x * y + z)


@compiles_to(lambda b, x: call(b, "llvm.fabs.v8f32", VECTOR, x), LANES, LANES)
def magnitude(x: Lanes) -> Lanes:
    return np.abs(x)


@compiles_to(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y), LANES, LANES, LANES)
@compiles_to(lambda b, *xy: call(b, "llvm.umax.v8i32", KEY_VECTOR, *xy), KEYS, KEYS, KEYS)
def larger(x: Lanes, y: Lanes) -> Lanes:
    """`y` where either is NaN."""
    return np.where(x > y, x, y)


def _minimum(builder: Any, x: Any, y: Any) -> Any:
    # Adding zero stops LLVM from turning a minimum that is stored back into a masked store, ten times slower.
    return builder.fadd(builder.select(builder.fcmp_ordered("<", x, y), x, y), VECTOR(None))


@compiles_to(_minimum, LANES, LANES, LANES)
@compiles_to(lambda b, *xy: call(b, "llvm.umin.v8i32", KEY_VECTOR, *xy), KEYS, KEYS, KEYS)
def smaller(x: Lanes, y: Lanes) -> Lanes:
    """`y` where either is NaN."""
    return np.where(x < y, x, y)


@compiles_to(
    lambda b, x, y, z: b.select(b.fcmp_ordered(">=", y, z), x, VECTOR(None)), LANES, LANES, LANES, LANES
)
def zero_unless_at_least(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return np.where(y >= z, x, np.float32(0))


@compiles_to(_reduce_max, types.float64, LANES)
def largest(x: Lanes) -> float:
    return float(np.fmax.reduce(x))


@compiles_to(lambda b, x, y: _bits(b, b.fcmp_unordered(">=", x, y)), types.int64, LANES, LANES)
def not_below(x: Lanes, y: Lanes) -> int:
    """A bit for each lane in which `x < y` is false, as it is for NaN."""
    return int(np.packbits(~(x < y), bitorder="little")[0])


def _spread_key(builder: Any, value: Any) -> Any:
    return broadcast(builder, builder.trunc(value, INT32))


def _keys(builder: Any, levels: Any, bits: Any, place: Any) -> Any:
    high = builder.shl(builder.fptosi(levels, KEY_VECTOR), _spread_key(builder, bits))
    return builder.or_(high, _spread_key(builder, place))


@compiles_to(_keys, KEYS, LANES, types.int64, types.int64)
def as_keys(levels: Lanes, bits: int, place: int) -> Lanes:
    """The whole part of each level, and then `place` in so many low bits."""
    return levels.astype(np.uint32) << np.uint32(bits) | np.uint32(place)


def _same_level(builder: Any, x: Any, y: Any, bits: Any) -> Any:
    differences = builder.lshr(builder.xor(x, y), _spread_key(builder, bits))
    return _bits(builder, builder.icmp_unsigned("==", differences, KEY_VECTOR(None)))


@compiles_to(_same_level, types.int64, KEYS, KEYS, types.int64)
def same_level(x: Lanes, y: Lanes, bits: int) -> int:
    """A bit for each lane in which the keys differ only in so many low bits."""
    return int(np.packbits(x >> bits == y >> bits, bitorder="little")[0])


@inline
def each_lane(array: NDArray[Any], row: int) -> tuple[Any, ...]:
    """Read all before any is used as an address: many processors let no load pass a store to an unknown place."""
    at, of = np.int64(row) * WIDTH, np.uint64
    return (
        array[of(at)], array[of(at + 1)], array[of(at + 2)], array[of(at + 3)],
        array[of(at + 4)], array[of(at + 5)], array[of(at + 6)], array[of(at + 7)],
    )  # fmt: skip
