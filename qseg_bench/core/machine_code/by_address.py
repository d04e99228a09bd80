"""Calling a compiled cost through its address, so that one compiled optimizer serves every cost.

numba compiles a function anew for each type of its arguments. Without this module, each optimizer
is compiled once for each type of cost, and the first run of `arena` takes about twice as long
(docs/low-level-code.md). Here a cost's fields are copied into plain memory, and its methods are
reached through function pointers, as with a virtual call in C++.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

MOST_BYTES = 2048  # of a cost's fields; an array takes 56 to 100 bytes, whatever its length
_MEMORY = types.intp


def _without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """The value with no reference counts in its arrays, since those end with the present call."""
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo, array.parent = array.meminfo.type(None), array.parent.type(None)
        return array._getvalue()
    for place, member in enumerate(kind if isinstance(kind, types.BaseTuple) else ()):
        field = _without_owners(context, builder, member, builder.extract_value(value, place))
        value = builder.insert_value(value, field, place)
    return value


@intrinsic
def store_fields(_: Any, cost: Any, memory: Any) -> Any:
    """Copy a named tuple to an address. The caller must keep its arrays alive."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        fields = _without_owners(context, builder, cost, arguments[0])
        assert context.get_abi_sizeof(fields.type) <= MOST_BYTES
        builder.store(fields, builder.inttoptr(arguments[1], fields.type.as_pointer()), align=1)

    return types.void(cost, _MEMORY), generate


def virtual(method: Callable[..., Any], result: Any, *parameters: Any) -> tuple[Any, Any]:
    """Make the two compiled functions that call `method(cost, ...)` for a cost of any type.

    Parameters
    ----------
    method
        A function that numba can compile. Its first parameter is the cost.
    result, *parameters
        The numba types of its result and of its other parameters.

    Returns
    -------
    address_of
        `address_of(cost)` gives the address of the method for that type of cost.
    call
        `call(address, memory, (...))` runs it on the cost that `store_fields` put into `memory`.
    """
    erased = (_MEMORY, *parameters)

    @intrinsic
    def address_of(_: Any, cost: Any) -> Any:
        def generate(context: Any, builder: Any, *_: Any) -> Any:
            convention, module = context.call_conv, builder.module
            name = f"{builder.function.name}.{method.__name__}"
            entry = ir.Function(module, convention.get_function_type(result, erased), name)
            entry.linkage = "internal"
            body = ir.IRBuilder(entry.append_basic_block())
            memory, *others = convention.decode_arguments(body, erased, entry)
            place = body.inttoptr(memory, context.get_value_type(cost).as_pointer())
            given = [body.load(place, align=1), *others]
            value = context.compile_internal(body, method, result(cost, *parameters), given)
            convention.return_value(body, context.get_return_value(body, result, value))
            return builder.ptrtoint(entry, cgutils.intp_t)

        return types.intp(cost), generate

    @intrinsic
    def call(_: Any, address: Any, memory: Any, others: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            convention = context.call_conv
            pointer = convention.get_function_type(result, erased).as_pointer()
            given = [arguments[1], *cgutils.unpack_tuple(builder, arguments[2])]
            entry = builder.inttoptr(arguments[0], pointer)
            status, value = convention.call_function(builder, entry, result, erased, given)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        if tuple(others) != parameters:
            return None
        return result(types.intp, _MEMORY, others), generate

    return address_of, call
