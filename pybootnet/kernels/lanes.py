"""A 64-byte vector type for kernels that advance several problems in step, one in each lane.

numba does not vectorise short loops over lanes, so this maps straight onto LLVM's generic vectors, which
every processor supports. A packed array has the shape (rows, columns, lanes), with 8 float64 or 16 float32
lanes. Vectors take + - * / and abs, also with plain numbers. Comparing them gives a mask, which takes & and |.
No operation mixes lanes or reorders sums, so a problem's result does not depend on its neighbours.

Storing `where(mask, new, old)` over `old` becomes a masked store, which is very slow on AMD processors.
Store `old + where(mask, step, 0)` instead.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike

BYTES = 64


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.width = dtype, BYTES * 8 // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


class Mask(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Mask({width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


@register_model(Mask)
class _MaskModel(models.PrimitiveModel):
    def __init__(self, manager: Any, mask: Mask) -> None:
        super().__init__(manager, mask, ir.VectorType(ir.IntType(1), mask.width))


def _vector_among(*operands: Any) -> Vector | None:
    return next((operand for operand in operands if isinstance(operand, Vector)), None)


def _spread(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    """Copy a plain number into every lane; leave a vector as it is."""
    if isinstance(given, Vector):
        return value
    undefined = ir.Constant(context.get_value_type(vector), ir.Undefined)
    number = context.cast(builder, value, given, vector.dtype)
    first = builder.insert_element(undefined, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, undefined, ir.Constant(ir.VectorType(ir.IntType(32), vector.width), None))


def _call_llvm(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    suffix = f"v{kind.count}f{BYTES * 8 // kind.count}"
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), vectors)


def _define_operator(symbol: Any, emit: Callable[..., Any], compares: bool = False) -> None:
    @type_callable(symbol)
    def infer(_: Any) -> Any:
        def result(left: Any, right: Any) -> Any:
            vector = _vector_among(left, right)
            return Mask(vector.width) if vector and compares else vector

        return result

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _vector_among(*signature.args)
        assert vector is not None
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, value, given, vector) for value, given in pairs))

    for operands in product((Vector, types.Number), repeat=2):
        if Vector in operands:
            lower_builtin(symbol, *operands)(lower)


def _define_mask_operator(symbol: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: left if isinstance(left, Mask) else None)
    lower_builtin(symbol, Mask, Mask)(lambda context, builder, signature, values: emit(builder, *values))


for _name, _emit in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _define_operator(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _emit))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define_operator(getattr(operator, _name), lambda b, x, y, sign=_sign: b.fcmp_ordered(sign, x, y), True)
_define_operator(max, lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
_define_operator(min, lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
_define_mask_operator(operator.and_, ir.IRBuilder.and_)
_define_mask_operator(operator.or_, ir.IRBuilder.or_)
type_callable(abs)(lambda _: lambda value: _vector_among(value))
lower_builtin(abs, Vector)(lambda context, builder, signature, values: _call_llvm(builder, "fabs", *values))


def _address(context: Any, builder: Any, array_type: Any, array: Any, row: Any, column: Any) -> Any:
    fields = context.make_array(array_type)(context, builder, array)
    position = builder.add(builder.mul(row, builder.extract_value(fields.shape, 1)), column)
    vectors = builder.bitcast(fields.data, context.get_value_type(Vector(array_type.dtype)).as_pointer())
    return builder.gep(vectors, [position], inbounds=True)


def _is_packed(array: Any) -> bool:
    return array.ndim == 3 and array.layout == "C"


@intrinsic
def load(_: Any, array: Any, row: Any, column: Any) -> Any:
    """The vector array[row, column, :]."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return (Vector(array.dtype)(array, types.intp, types.intp), emit) if _is_packed(array) else None


@intrinsic
def store(_: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    """Set array[row, column, :] to a vector or a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _spread(context, builder, values[3], value, Vector(array.dtype))
        builder.store(vector, _address(context, builder, array, *values[:3]), align=4)

    return (types.none(array, types.intp, types.intp, value), emit) if _is_packed(array) else None


@intrinsic
def filled(_: Any, like: Any, number: Any) -> Any:
    """A vector with the precision of an array and one number in every lane."""
    vector = Vector(like.dtype)
    return vector(like, number), lambda context, builder, _, values: _spread(
        context, builder, values[1], number, vector
    )


@intrinsic
def multiply_add(_: Any, factor: Any, other: Any, total: Any) -> Any:
    """factor * other + total, fused where the processor can. The factor may be a number."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call_llvm(builder, "fmuladd", _spread(context, builder, values[0], factor, total), *values[1:])

    return total(factor, other, total), emit


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """Choose lane by lane. One of the two choices may be a number."""
    vector: Any = _vector_among(chosen, otherwise)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _spread(context, builder, values[1], chosen, vector)
        return builder.select(values[0], first, _spread(context, builder, values[2], otherwise, vector))

    return vector(mask, chosen, otherwise), emit


@intrinsic
def any_lane(_: Any, mask: Any) -> Any:
    """Whether a mask holds in at least one lane."""
    bits = ir.IntType(mask.width)
    return types.boolean(mask), lambda context, builder, _, values: builder.icmp_unsigned(
        "!=", builder.bitcast(values[0], bits), bits(0)
    )


def width(dtype: DTypeLike) -> int:
    """The number of lanes."""
    return BYTES // np.dtype(dtype).itemsize


def allocate(*shape: int, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Zeros of shape (*shape, lanes), aligned so that no vector straddles two cache lines."""
    memory = np.zeros((int(np.prod(shape)) + 1) * BYTES, np.uint8)
    start = -memory.ctypes.data % BYTES
    return memory[start : start - BYTES].view(dtype).reshape(*shape, width(dtype))


def pack(stack: np.ndarray, dtype: DTypeLike = np.float64) -> np.ndarray:
    """Turn (problems, rows, columns) into (groups, rows, columns, lanes). Spare lanes repeat the last problem."""
    lanes = width(dtype)
    whole, rest = divmod(len(stack), lanes)
    packed = allocate(whole + bool(rest), *stack.shape[1:], dtype=dtype)
    by_problem = np.moveaxis(packed, -1, 1)
    by_problem[:whole] = stack[: whole * lanes].reshape(whole, lanes, *stack.shape[1:])
    if rest:
        by_problem[whole, :rest], by_problem[whole, rest:] = stack[-rest:], stack[-1]
    return packed


def unpack(packed: np.ndarray, count: int) -> np.ndarray:
    """Undo `pack` for the first `count` problems."""
    return np.ascontiguousarray(np.moveaxis(packed, -1, 1)).reshape(-1, *packed.shape[1:-1])[:count]
