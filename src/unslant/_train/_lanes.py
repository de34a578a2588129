"""Eight float32s as one Numba value, so that a kernel can keep a block of sums in vector registers.

LLVM turns each operation into the instructions that the processor has. Arrays must be C-contiguous matrices.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 8
_FLOAT, _I32 = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_FLOAT, LANES)

_Lanes = type("_Lanes", (types.Type,), {"__module__": __name__})
_lanes = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(offset, offset.type(LANES - 1)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, *args: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), args)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_I32, len(order)), order))


def _load(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, matrix, *args), align=4)

    return _lanes(matrix, types.int64, types.int64), generate


def _store(typing_context: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[3], _address(context, builder, matrix, *args[:3]), align=4)

    return types.void(matrix, types.int64, types.int64, _lanes), generate


def _prefetch(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start fetching a cache line that will be needed soon."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        line = builder.bitcast(_address(context, builder, matrix, *args), cgutils.voidptr_t)
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [line, _I32(0), _I32(2), _I32(1)]
        )

    return types.void(matrix, types.int64, types.int64), generate


def _spread(typing_context: Any, value: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, builder.insert_element(_VECTOR(None), args[0], _I32(0)), [0] * LANES)

    return _lanes(types.float32), generate


def _total(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (vector,) = args
        while half := vector.type.count // 2:
            low, high = (_shuffle(builder, vector, list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(low, high)
        return builder.extract_element(vector, _I32(0))

    return types.float32(_lanes), generate


def _stepped(typing_context: Any, value: Any, edge: Any, low: Any, high: Any) -> Any:
    """`high` where the size of a value is over `edge` and else `low`, with the value's sign."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, edge, low, high = args
        size = builder.select(builder.fcmp_ordered(">", _call(builder, "fabs", value), edge), high, low)
        return _call(builder, "copysign", size, value)

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate


def _define(symbol: Any, instruction: str) -> None:
    def typed(typing_context: Any, left: Any, right: Any) -> Any:
        # "contract" lets a product and a sum fuse into one instruction.
        return _lanes(left, right), lambda _, builder, __, args: getattr(builder, instruction)(
            *args, flags=["contract"]
        )

    operation = intrinsic(typed)
    overload(symbol)(
        lambda left, right: (lambda left, right: operation(left, right)) if left == right == _lanes else None
    )


for _symbol, _instruction in [(operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul")]:
    _define(_symbol, _instruction)

load, store, prefetch, spread, total, stepped = map(intrinsic, (_load, _store, _prefetch, _spread, _total, _stepped))
