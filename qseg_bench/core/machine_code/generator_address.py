"""Handing a random generator to compiled code through NumPy's C interface.

numba's own way goes through ctypes, which is slow to set up, and each repeat has a new generator.
Without this module, a PSO search at 3 clusters is under five times as fast as the fastest peer
(docs/low-level-code.md). The random numbers are the same either way.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, register_model, unbox
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

# The first members of NumPy's `bitgen_t`, under the names that numba has for them.
_MEMBERS = ("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")


class _GeneratorType(types.NumPyRandomGeneratorType):
    pass


register_model(_GeneratorType)(NumPyRandomGeneratorTypeModel)


class AddressedGenerator:
    """An argument that compiled code receives as `rng` itself. It may not be returned or kept."""

    _numba_type_ = _GeneratorType("AddressedGenerator")

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.capsule = rng, rng.bit_generator.capsule


@unbox(_GeneratorType)
def _unbox(kind: Any, given: Any, c: Any) -> Any:
    python, builder = c.pyapi, c.builder
    signature = ir.FunctionType(cgutils.intp_t.as_pointer(), [python.pyobj, python.cstring])
    get_pointer = cgutils.get_or_insert_function(builder.module, signature, "PyCapsule_GetPointer")
    capsule = python.object_getattr_string(given, "capsule")
    name = c.context.insert_const_string(builder.module, "BitGenerator")
    members = builder.call(get_pointer, [capsule, name])
    python.decref(capsule)

    bits = c.context.make_helper(builder, types.NumPyRandomBitGeneratorType("bit_generator"))
    for place, member in enumerate(_MEMBERS):
        setattr(bits, member, builder.load(builder.gep(members, [cgutils.intp_t(place)])))
    generator = c.context.make_helper(builder, kind)
    generator.bit_generator = bits._getvalue()
    return NativeValue(generator._getvalue())
