"""Eight single-precision numbers at a time, for kernels.

LLVM does not vectorise a running sum or a short loop by itself. Each function below says in NumPy what it
means, and beside it stands the vector instruction that it compiles to, on any processor. `+ - * /` work on
lanes too. Lanes only ever screen candidates: every result is decided in double precision.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray

from simstudy.core.arrays import Singles

WIDTH = 8
Lanes: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType("Lanes")
_ARRAY = types.float32[::1]


def aligned(size: int) -> Singles:
    """An empty array that starts on a cache line. Lanes that straddle two lines are half as fast."""
    room = np.empty(size + 15, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size]


def _compiles_to(emit: Callable[..., Any], result: Any, *arguments: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        typing = type(
            "Typing", (ConcreteTemplate,), {"key": function, "cases": [signature(result, *arguments)]}
        )
        infer_global(function, types.Function(typing))

        @lower_builtin(function, *arguments)  # type: ignore[untyped-decorator]
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data if kind == _ARRAY else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            emitted = emit(builder, *values)
            return context.get_dummy_value() if result == types.none else emitted

        return function

    return register


def _address(builder: Any, data: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, WIDTH)(None))


def _bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _INT64)


def _reduce_max(builder: Any, lanes: Any) -> Any:
    return builder.fpext(
        _call(builder, "llvm.vector.reduce.fmax.v8f32", ir.FloatType(), lanes), ir.DoubleType()
    )


for _operator, _instruction in [
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
]:
    _compiles_to(_instruction, _LANES, _LANES, _LANES)(_operator)


@_compiles_to(lambda b, data, at: b.load(_address(b, data, at), align=4), _LANES, _ARRAY, types.int64)
def load(array: Singles, at: int) -> Lanes:
    return array[at : at + WIDTH].copy()


@_compiles_to(
    lambda b, data, at, x: b.store(x, _address(b, data, at), align=4), types.none, _ARRAY, types.int64, _LANES
)
def store(array: Singles, at: int, x: Lanes) -> None:
    array[at : at + WIDTH] = x


def _transpose(builder: Any, source: Any, at: Any, stride: Any, target: Any, to: Any, step: Any) -> None:
    def address(data: Any, first: Any, apart: Any, i: int) -> Any:
        return _address(builder, data, builder.add(first, builder.mul(apart, _INT64(i))))

    lanes, mask = range(WIDTH), ir.VectorType(_INT32, WIDTH)
    rows = [builder.load(address(source, at, stride, i), align=4) for i in lanes]
    for bit in (4, 2, 1):  # swap this bit of the row's number with that of the lane's
        rows = [
            builder.shuffle_vector(
                rows[i & ~bit],
                rows[i | bit],
                mask([WIDTH * bool(j & bit) + (j & ~bit | i & bit) for j in lanes]),
            )
            for i in lanes
        ]
    for i in lanes:
        builder.store(rows[i], address(target, to, step, i), align=4)


@_compiles_to(_transpose, types.none, *[_ARRAY, types.int64, types.int64] * 2)
def transpose(source: Singles, at: int, stride: int, target: Singles, to: int, step: int) -> None:
    """Copy a square of lanes, `stride` apart, so that its columns become lanes, `step` apart."""
    i, j = np.indices((WIDTH, WIDTH))
    target[to + j * step + i] = source[at + i * stride + j]


@_compiles_to(lambda b, value: _broadcast(b, b.fptrunc(value, ir.FloatType())), _LANES, types.float64)
def spread(value: float) -> Lanes:
    return np.full(WIDTH, value, np.float32)


@_compiles_to(lambda b, data, at: _broadcast(b, b.load(b.gep(data, [at]))), _LANES, _ARRAY, types.int64)
def load_spread(array: Singles, at: int) -> Lanes:
    return np.full(WIDTH, array[at])


@_compiles_to(lambda b, *xyz: _call(b, "llvm.fmuladd.v8f32", _VECTOR, *xyz), _LANES, _LANES, _LANES, _LANES)
def multiply_add(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return np.asarray(x * y + z)


@_compiles_to(lambda b, x: _call(b, "llvm.fabs.v8f32", _VECTOR, x), _LANES, _LANES)
def magnitude(x: Lanes) -> Lanes:
    return np.abs(x)


@_compiles_to(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y), _LANES, _LANES, _LANES)
def larger(x: Lanes, y: Lanes) -> Lanes:
    """`y` where either is NaN."""
    return np.where(x > y, x, y)


def _minimum(builder: Any, x: Any, y: Any) -> Any:
    # Adding zero stops LLVM from turning a minimum that is stored back into a masked store, ten times slower.
    return builder.fadd(builder.select(builder.fcmp_ordered("<", x, y), x, y), _VECTOR(None))


@_compiles_to(_minimum, _LANES, _LANES, _LANES)
def smaller(x: Lanes, y: Lanes) -> Lanes:
    """`y` where either is NaN."""
    return np.where(x < y, x, y)


@_compiles_to(
    lambda b, x, y, z: b.select(b.fcmp_ordered(">=", y, z), x, _VECTOR(None)), _LANES, _LANES, _LANES, _LANES
)
def zero_unless_at_least(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    return np.where(y >= z, x, np.float32(0))


@_compiles_to(_reduce_max, types.float64, _LANES)
def largest(x: Lanes) -> float:
    return float(np.fmax.reduce(x))


@_compiles_to(lambda b, x, y: _bits(b, b.fcmp_unordered(">=", x, y)), types.int64, _LANES, _LANES)
def not_below(x: Lanes, y: Lanes) -> int:
    """A bit for each lane in which `x < y` is false, as it is for NaN."""
    return int(np.packbits(~(x < y), bitorder="little")[0])


@_compiles_to(lambda b, bits: b.cttz(bits, cgutils.true_bit), types.int64, types.int64)
def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


@_compiles_to(lambda b, bits: b.ctpop(bits), types.int64, types.int64)
def count_bits(bits: int) -> int:
    return bits.bit_count()
