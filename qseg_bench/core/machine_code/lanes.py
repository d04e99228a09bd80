"""SIMD vectors as values in compiled code, for two loops that numba does not vectorise.

A vector holds a fixed number of numbers, which are called its lanes. Vectors can be added,
subtracted and multiplied, and have `min` and `max`, with each other and with single numbers. The
number of lanes does not depend on the processor, and so neither does the rounding.

`SquaredError.score_together` and `classifiers/products.py` use them, and each states what that is
worth. Arrays must be contiguous, and no index is checked.
"""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from qseg_bench.core.compiled import HELPER_OPTIONS

SINGLES, DOUBLES = 32, 8  # lanes of float32, and of float64
_INDEX, _WIDE = ir.IntType(32), ir.IntType(64)


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, {types.float32: SINGLES, types.float64: DOUBLES}[dtype]
        super().__init__(f"lanes({dtype})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        number = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(number, kind.count))


def _pick(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(chosen))(chosen))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, at: Any, count: int) -> Any:
    assert kind.layout == "C"
    start = builder.gep(context.make_array(kind)(context, builder, array).data, [at])
    return builder.bitcast(
        start, ir.VectorType(context.get_value_type(kind.dtype), count).as_pointer()
    )


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]


@intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    """The lanes that start at `array.flat[at]`."""
    lanes = _Lanes(array.dtype)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = _pointer(context, builder, array, values[0], values[1], lanes.count)
        return builder.load(pointer, align=4)

    return lanes(array, types.int64), build


@intrinsic
def store(_: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Write the lanes to `array.flat[at]` and the entries after it."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        pointer = _pointer(context, builder, array, values[0], values[1], lanes.count)
        builder.store(values[2], pointer, align=4)

    return types.void(array, types.int64, _Lanes(array.dtype)), build


@intrinsic
def column(_: Any, matrix: Any, first: Any, d: Any) -> Any:
    """`matrix[first:, d]`, with the last row's number again in the lanes that lie past it."""
    lanes = _Lanes(matrix.dtype)

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        shape = context.make_array(matrix)(context, builder, values[0]).shape
        height, width = builder.extract_value(shape, 0), builder.extract_value(shape, 1)
        last, parts = builder.sub(height, height.type(1)), []
        for lane in range(lanes.count):
            row = builder.add(values[1], last.type(lane))
            row = builder.select(builder.icmp_signed("<", row, last), row, last)
            at = builder.add(builder.mul(row, width), values[2])
            parts.append(
                builder.load(_pointer(context, builder, matrix, values[0], at, 1), align=4)
            )
        return _joined(builder, parts)

    return lanes(matrix, types.int64, types.int64), build


@intrinsic
def pairs_at(_: Any, table: Any, rows: Any) -> Any:
    """Look up a table of two columns at the whole part of each lane. It gives two vectors."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        whole = builder.fptosi(values[1], ir.VectorType(_INDEX, rows.count))
        # Taking a number out of a vector is slow, so two rows go at a time.
        twos = builder.bitcast(builder.add(whole, whole), ir.VectorType(_WIDE, rows.count // 2))
        places = []
        for lane in range(twos.type.count):
            two = builder.extract_element(twos, _INDEX(lane))
            places += [builder.urem(two, _WIDE(2**32)), builder.udiv(two, _WIDE(2**32))]
        pointers = [_pointer(context, builder, table, values[0], at, 2) for at in places]
        pairs = _joined(builder, [builder.load(each, align=4) for each in pointers])
        both = [_pick(builder, pairs, pairs, range(k, 2 * rows.count, 2)) for k in (0, 1)]
        return context.make_tuple(builder, signature.return_type, both)

    return types.UniTuple(rows, 2)(table, rows), build


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes. The two halves of the vector are added until one number is left."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        [vector] = values
        while half := vector.type.count // 2:
            halves = (_pick(builder, vector, vector, range(k, k + half)) for k in (0, half))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, _INDEX(0))

    return lanes.dtype(lanes), build


def _lane_by_lane(operation: Callable[..., Any], *kinds: Any) -> Any:
    """An intrinsic's signature and code. A single number is first copied to every lane."""
    result = next((kind for kind in kinds if isinstance(kind, _Lanes)), kinds[0])

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def spread(kind: Any, value: Any) -> Any:
            if kind == result:
                return value
            number = context.cast(builder, value, kind, result.dtype)
            alone = builder.insert_element(context.get_constant_null(result), number, _INDEX(0))
            return _pick(builder, alone, alone, [0] * result.count)

        return operation(builder, *map(spread, kinds, values))

    return result(*kinds), build


def _llvm(name: str, builder: Any, *values: Any) -> Any:
    kind = values[0].type
    lanes = f"v{kind.count}" if isinstance(kind, ir.VectorType) else ""
    name = f"llvm.{name}.{lanes}{getattr(kind, 'element', kind).intrinsic_name}"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(builder.module.declare_intrinsic(name, fnty=signature), values)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once; of lanes, or of three numbers of one type."""
    return _lane_by_lane(partial(_llvm, "fma"), a, b, c)


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Lanes of 0, of the array's type."""
    lanes = _Lanes(array.dtype)
    return lanes(array), lambda context, *_: context.get_constant_null(lanes)


def _extend(function: Callable[..., Any], operation: Callable[..., Any]) -> None:
    apply = intrinsic(lambda _, a, b: _lane_by_lane(operation, a, b))

    @overload(function, jit_options=HELPER_OPTIONS, strict=False)
    def on_lanes(a: Any, b: Any) -> Any:
        if isinstance(a, _Lanes) or isinstance(b, _Lanes):
            return lambda a, b: apply(a, b)
        return None


_extend(operator.add, ir.IRBuilder.fadd)
_extend(operator.sub, ir.IRBuilder.fsub)
_extend(operator.mul, ir.IRBuilder.fmul)
_extend(min, partial(_llvm, "minnum"))
_extend(max, partial(_llvm, "maxnum"))
