"""Sums of float32 rows in SIMD lanes, for kernels only.

Numba vectorises a sum only under `fastmath`, and then in an order that depends on the processor.
A search amplifies such rounding, so here the order is fixed. Rows are contiguous, and their
length is a multiple of `LANES`. Those given together in a tuple share one pass over the memory.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FIRST = ir.IntType(32)(0)


def _fused(builder: Any, a: Any, b: Any, c: Any) -> Any:
    name = f"llvm.fma.v{LANES}f32" if a.type == _VECTOR else "llvm.fma.f32"
    kind = ir.FunctionType(a.type, [a.type] * 3)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a, b, c])


def _arrays(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """Each value as an array, or as a list of them if it is a tuple."""
    arrays = []
    for kind, value in zip(kinds, values, strict=True):
        if isinstance(kind, types.UniTuple):
            arrays.append(_arrays(context, builder, kind, cgutils.unpack_tuple(builder, value)))
        else:
            assert kind.dtype == types.float32 and kind.layout == "C"
            arrays.append(context.make_array(kind)(context, builder, value))
    return arrays


def _blocks(builder: Any, size: Any) -> Any:
    return cgutils.for_range_slice(builder, size.type(0), size, size.type(LANES))


def _lanes_at(builder: Any, array: Any, offset: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    indices = ir.Constant(ir.VectorType(_FIRST.type, len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, indices)


def _sum_of_lanes(builder: Any, vector: Any) -> Any:
    while half := vector.type.count // 2:
        vector = builder.fadd(*(_pick(builder, vector, [*range(k, k + half)]) for k in (0, half)))
    return builder.extract_element(vector, _FIRST)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` in float32, rounded once."""
    single = types.float32
    return single(single, single, single), lambda _, builder, __, abc: _fused(builder, *abc)


@intrinsic
def dots(_: Any, rows: Any, other: Any) -> Any:
    """`tuple(row @ other[: row.size] for row in rows)`, for rows of one size."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        several, shared = _arrays(context, builder, signature.args, values)
        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in several]
        with _blocks(builder, several[0].nitems) as (offset, _):
            common = builder.load(_lanes_at(builder, shared, offset), align=4)
            for row, total in zip(several, totals, strict=True):
                part = builder.load(_lanes_at(builder, row, offset), align=4)
                builder.store(_fused(builder, part, common, builder.load(total)), total)
        sums = [_sum_of_lanes(builder, builder.load(total)) for total in totals]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, len(rows))(rows, other), build


@intrinsic
def mix(_: Any, weights: Any, matrix: Any, results: Any) -> Any:
    """`result[:] = factors @ matrix` for the factors in `weights` and each of the `results`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        several, rows, targets = _arrays(context, builder, signature.args, values)
        width = targets[0].nitems
        with _blocks(builder, width) as (offset, _):
            totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in several]
            with cgutils.for_range(builder, several[0].nitems) as row:
                start = builder.add(builder.mul(row.index, width), offset)
                part = builder.load(_lanes_at(builder, rows, start), align=4)
                for factors, total in zip(several, totals, strict=True):
                    factor = builder.load(builder.gep(factors.data, [row.index]))
                    alone = builder.insert_element(_VECTOR(None), factor, _FIRST)
                    spread = _pick(builder, alone, [0] * LANES)
                    builder.store(_fused(builder, spread, part, builder.load(total)), total)
            for target, total in zip(targets, totals, strict=True):
                builder.store(builder.load(total), _lanes_at(builder, target, offset), align=4)

    return types.void(weights, matrix, results), build
