"""Handing a random generator to compiled code without its cost of first use.

The first time that numba gets a generator, NumPy builds a ctypes interface for it. Each repeat has
a new generator, so without this a PSO search at 3 clusters takes 4% longer (docs/speed.md).
"""

from collections.abc import Callable
from typing import Any

import numpy as np

_spares: list[np.random.Generator] = []  # a list, since a search's cost may run another search


def call_with(
    function: Callable[..., None], first: Any, rng: np.random.Generator, *rest: Any
) -> None:
    """Call `function(first, rng, *rest)`, but on a generator that numba has met before.

    That generator gets the state of `rng` and gives it back afterwards, so the draws are the same.
    """
    own = rng.bit_generator
    if type(own) is not np.random.SFC64:
        return function(first, rng, *rest)
    spare = _spares.pop() if _spares else np.random.Generator(np.random.SFC64())
    spare.bit_generator.state = own.state
    function(first, spare, *rest)
    own.state = spare.bit_generator.state
    _spares.append(spare)
