"""What Numba compiles in the place of the operations in `vectors`, and of a few other functions."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from . import threads, vectors
from .vectors import WIDTH

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("semsim_rdf.vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _stored_as(array: Any) -> Any:
    return _FLOATS if array.dtype == types.float64 else ir.VectorType(ir.IntType(array.dtype.bitwidth), WIDTH)


def _address(context: Any, builder: Any, kind: Any, array: Any, position: Any) -> Any:
    cell = builder.gep(context.make_array(kind)(context, builder, array).data, [position])
    return builder.bitcast(cell, _stored_as(kind).as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order)
    )


@intrinsic
def _load(_: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        address, stored = _address(context, builder, array, *given), _stored_as(array)
        cells = builder.load(address, align=array.dtype.bitwidth // 8, typ=stored)
        return cells if stored == _FLOATS else builder.sitofp(builder.zext(cells, _INTEGERS), _FLOATS)

    return _VECTOR(array, types.intp), emit


@intrinsic
def _store(_: Any, array: Any, position: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        address, stored = _address(context, builder, array, *given[:2]), _stored_as(array)
        cells = given[2]
        if stored != _FLOATS:
            ceil = builder.module.declare_intrinsic(
                f"llvm.ceil.v{WIDTH}f64", fnty=ir.FunctionType(_FLOATS, [_FLOATS])
            )
            cells = builder.trunc(builder.fptosi(builder.call(ceil, [cells]), _INTEGERS), stored)
        builder.store(cells, address, align=array.dtype.bitwidth // 8)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def _spread(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.insert_element(ir.Constant(_FLOATS, None), given[0], ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * WIDTH)

    return _VECTOR(types.float64), emit


@intrinsic
def _where_less(_: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *given[:2]), *given[2:])

    return _VECTOR(_VECTOR, _VECTOR, _VECTOR, _VECTOR), emit


def _cell_by_cell(operation: Callable[..., Any]) -> Any:
    """Make a function that applies the operation to each pair of cells of two vectors."""

    def typed(_: Any, one: Any, other: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda context, builder, signature, given: operation(
            builder, *given
        )

    return intrinsic(typed)


def _across(operation: Callable[..., Any]) -> Any:
    """Make a function that reduces a vector to one float, by applying the operation to its halves."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = given[0]
        while (half := vector.type.count // 2) > 0:
            halves = (_shuffled(builder, vector, list(range(first, first + half))) for first in (0, half))
            vector = operation(builder, *halves)
        return builder.extract_element(vector, ir.IntType(32)(0))

    return intrinsic(lambda _, vector: (types.float64(_VECTOR), emit))


def _choosing(comparison: str) -> Callable[..., Any]:
    return lambda builder, one, other: builder.select(
        builder.fcmp_ordered(comparison, one, other), one, other
    )


@intrinsic
def _stopped(_: Any, stop: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        byte = ir.IntType(8)
        # The compiler would move an ordinary load out of the loop, and the kernel would never see the change.
        value = builder.load_atomic(builder.inttoptr(given[0], byte.as_pointer()), "monotonic", 1, typ=byte)
        return builder.icmp_unsigned("!=", value, byte(0))

    return types.boolean(types.intp), emit


@intrinsic
def _cube_root(_: Any, value: Any) -> Any:
    """The C library's, which Python calls too. NumPy's may differ in the last bit."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
        return builder.call(builder.module.declare_intrinsic("cbrt", fnty=kind), given)

    return types.float64(types.float64), emit


def _of_two(comparison: Callable[..., Any]) -> Any:
    """Make `min` or `max` of two numbers. Numba's own would be compiled anew for each pair of types."""

    def typed(typing: Any, one: Any, other: Any) -> Any:
        kind = typing.unify_types(types.unliteral(one), types.unliteral(other))

        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            compare = context.get_function(comparison, types.boolean(kind, kind))
            return builder.select(compare(builder, given[::-1]), given[1], given[0])

        return kind(kind, kind), emit

    return intrinsic(typed)


INTRINSICS: dict[Callable[..., Any], Any] = {
    min: _of_two(operator.lt),
    max: _of_two(operator.gt),
    math.cbrt: _cube_root,
    threads.stopped: _stopped,
    vectors.load: _load,
    vectors.store: _store,
    vectors.spread: _spread,
    vectors.where_less: _where_less,
    vectors.plus: _cell_by_cell(ir.IRBuilder.fadd),
    vectors.minus: _cell_by_cell(ir.IRBuilder.fsub),
    vectors.times: _cell_by_cell(ir.IRBuilder.fmul),
    vectors.divided: _cell_by_cell(ir.IRBuilder.fdiv),
    vectors.higher: _cell_by_cell(_choosing(">")),
    vectors.lower: _cell_by_cell(_choosing("<")),
    vectors.highest: _across(_choosing(">")),
    vectors.lowest: _across(_choosing("<")),
    vectors.added_up: _across(ir.IRBuilder.fadd),
}
