"""Test functions with known optima. Their cost is the error: the value minus the least value."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.objectives.callback import population_callback

REACH = 100.0  # each coordinate lies between minus this and this
_GOLDEN = (5**0.5 - 1) / 2


class Sphere(NamedTuple):
    middle: np.ndarray

    def value(self, x: np.ndarray) -> float:
        total = 0.0
        for d in range(x.size):
            total += (x[d] - self.middle[d]) ** 2
        return total


def sphere(dimensions: int, shifted: bool) -> Sphere:
    """The squared distance to the origin, or to a point that is 30 to 70 from it on each axis."""
    # The golden ratio spreads the shifts, so that the optimum lies on no diagonal of the box.
    axes = np.arange(dimensions)
    return Sphere((-1) ** axes * (30 + 40 * ((axes + 1) * _GOLDEN % 1)) * shifted)


@dataclass(frozen=True)
class BenchmarkFunction:
    """A case that is a function to minimise, and not an image.

    Parameters
    ----------
    suite
        "sphere", "shifted_sphere", "cec2017" or "cec2022".
    number
        The function's number in a CEC suite.
    dimensions
        The number of coordinates.
    """

    suite: str
    number: int
    dimensions: int

    @property
    def digest(self) -> str:
        """Stands in for the hash of an image."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    @contextmanager
    def opened(self) -> Iterator[tuple[Any, float]]:
        """Gives the error as a cost that optimizers can use, and the function's least value."""
        if self.suite.endswith("sphere"):
            yield sphere(self.dimensions, self.suite != "sphere"), 0.0
            return
        with off_the_clock():
            import minionpy

        function = getattr(minionpy, f"{self.suite.upper()}Functions")(self.number, self.dimensions)
        least = function.f_opt

        def errors(points: np.ndarray) -> np.ndarray:
            return np.subtract(function(points.tolist()), least)

        with population_callback(self.dimensions, errors) as cost:
            yield cost, least
