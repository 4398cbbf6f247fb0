"""A vector of eight floats, as one value inside kernels. LLVM maps it to the processor's SIMD instructions.

We write vector code ourselves for two reasons. Our loops run over a few dozen cells, which is too few
for the compiler's own vectorizer. And that vectorizer will not take a maximum of floats.

Rows are padded to a multiple of `WIDTH`. A position counts cells from the start of a C-contiguous
array, whatever its shape. Nothing here checks bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .compiling import step

WIDTH = 8
_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("semsim_rdf.vector")
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


@step
def padded(count: int) -> int:
    """The count, rounded up to a whole number of vectors."""
    return (count + WIDTH - 1) & -WIDTH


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
        cells = given[2] if stored == _FLOATS else builder.trunc(builder.fptosi(given[2], _INTEGERS), stored)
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


# `load(array, position)` and `store(array, position, vector)` move a vector from and to an array.
# That holds float64, or else uint8 or uint16, for which `store` drops the fraction and the rest must fit.
load: Any = _load
store: Any = _store
# `spread(value)` has the value in every cell.
spread: Any = _spread
# `where_less(a, b, x, y)` is NumPy's `where(a < b, x, y)`.
where_less: Any = _where_less
plus, minus = _cell_by_cell(ir.IRBuilder.fadd), _cell_by_cell(ir.IRBuilder.fsub)
times, divided = _cell_by_cell(ir.IRBuilder.fmul), _cell_by_cell(ir.IRBuilder.fdiv)
higher, lower = _cell_by_cell(_choosing(">")), _cell_by_cell(_choosing("<"))
highest, lowest, added_up = _across(_choosing(">")), _across(_choosing("<")), _across(ir.IRBuilder.fadd)
