"""How a plain Python function gets a compiled form in a few LLVM instructions, and the vector types for that."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import ConcreteTemplate, infer_global, signature
from numba.extending import lower_builtin, models, register_model

WIDTH = 8
Function = TypeVar("Function", bound=Callable[..., Any])

INT32, INT64 = ir.IntType(32), ir.IntType(64)
VECTOR, KEY_VECTOR = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(INT32, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, VECTOR if numba_type == LANES else KEY_VECTOR)


LANES, KEYS = _LanesType("Lanes"), _LanesType("Keys")
ARRAY, KEY_ARRAY = types.float32[::1], types.uint32[::1]


@cache
def _signatures(function: Callable[..., Any]) -> list[Any]:
    cases: list[Any] = []
    infer_global(
        function, types.Function(type("Typing", (ConcreteTemplate,), {"key": function, "cases": cases}))
    )
    return cases


def compiles_to(emit: Callable[..., Any], result: Any, *arguments: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        _signatures(function).append(signature(result, *arguments))

        @lower_builtin(function, *arguments)  # type: ignore[untyped-decorator]
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            values = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(arguments, values, strict=True)
            ]
            emitted = emit(builder, *values)
            return context.get_dummy_value() if result == types.none else emitted

        return function

    return register


def address(builder: Any, data: Any, at: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(data, [at]), kind.as_pointer())


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, INT32(0))
    return builder.shuffle_vector(first, first, KEY_VECTOR(None))
