"""Many uniform random numbers from one draw of a NumPy generator.

Compiled code pays a function call for each number that it draws from NumPy. Each number of
SplitMix64 depends only on the seed and on its index, so the compiler computes several at once.
With NumPy's generator, a PSO search takes 1.3 to 1.7 times as long, and cannot stay five times as
fast as the fastest peer (docs/low-level-code.md).

Steele et al. 2014, doi:10.1145/2660193.2660195.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from qseg_bench.core.compiled import HELPER_OPTIONS, helper

# The constants of SplitMix64.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)

# Most processors cannot convert several integers to floats at once, so a float is built from bits.
_BITS_OF_ONE = np.float64(1).view(np.uint64)
_JUST_UNDER_ONE = 1 - 2.0**-53


@helper
def _bits_at(seed: np.uint64, index: Any) -> Any:
    """The output at an index, or at an array of them, as the bits of a float from 1 up to 2."""
    z = seed + index * _INCREMENT
    z = (z ^ (z >> np.uint64(30))) * _FIRST_MULTIPLIER
    z = (z ^ (z >> np.uint64(27))) * _SECOND_MULTIPLIER
    z = z ^ (z >> np.uint64(31))
    return (z >> np.uint64(12)) | _BITS_OF_ONE


def fill_splitmix(seed: np.uint64, out: np.ndarray) -> None:
    """Fill an array with uniform numbers that lie strictly between 0 and 1.

    Python and compiled code get the same numbers.

    Parameters
    ----------
    seed
        Selects the sequence.
    out
        The one-dimensional array to fill.
    """
    out[:] = _bits_at(seed, np.arange(out.size, dtype=np.uint64)).view(np.float64) - _JUST_UNDER_ONE


@overload(fill_splitmix, jit_options=HELPER_OPTIONS, strict=False)
def _compiled_fill_splitmix(seed: Any, out: Any) -> Any:
    def fill(seed: Any, out: Any) -> None:
        for index in range(out.size):
            bits = np.uint64(_bits_at(seed, np.uint64(index)))
            out[index] = bits.view(np.float64) - _JUST_UNDER_ONE

    return fill
