"""The protocol that every objective follows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from qseg_bench.core.clustering import Clustering
from qseg_bench.core.errors import UnsuitableImage
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.runtime.clock import add_to_clock, working_clock
from qseg_bench.objectives.optimum import relative_excess
from qseg_bench.optimizers.cost_calls import cost_of
from qseg_bench.optimizers.problem import Problem, new_problem

# The cost of a point whose value is undefined. Optimizers add and divide costs, so it is finite.
INFEASIBLE = 1e100


@dataclass(frozen=True, eq=False)
class Objective:
    """An objective on one histogram, for one number of clusters.

    Its direction is declared with `@cost("higher")` or `@cost("lower")`. Optimizers always
    minimise, so `cost` falls as the objective gets better, whichever the direction.

    Parameters
    ----------
    cost
        A named tuple whose `value(x)` method numba can compile. Optimizers are compiled with it.
    lower, upper
        The bounds of a point.
    encode
        Gives the point for some cluster centres, so that a search can start from k-means.
    decode
        Gives the clustering for a point.
    value
        Turns a cost into the objective's value, with the sign and units that papers print.
    solve
        The exact solver, if there is one. It gives an optimal point.
    is_kmeans
        Whether the cost is the clustering's own squared error.
    """

    cost: Any
    lower: np.ndarray
    upper: np.ndarray
    encode: Callable[[np.ndarray], np.ndarray]
    decode: Callable[[np.ndarray], Clustering]
    value: Callable[[float], float] = float
    solve: Callable[[], np.ndarray] | None = None
    is_kmeans: bool = False

    @cached_property
    def timed_solution(self) -> tuple[np.ndarray, float]:
        """An optimal point, and the solver's seconds, which the step that asks first is spared."""
        if self.solve is None:
            raise ValueError("the cost has no exact solver, and so no certified optimum")
        started = working_clock()
        point, seconds = self.solve(), working_clock() - started
        add_to_clock(-seconds)
        return point, seconds

    @property
    def solution(self) -> np.ndarray:
        """An optimal point."""
        return self.timed_solution[0]

    @cached_property
    def optimum(self) -> float:
        """The cost of `solution`."""
        if (least := cost_of(self.cost, self.solution)) >= INFEASIBLE:
            raise UnsuitableImage(
                "with these settings, the objective is undefined at every point on this image"
            )
        return least

    def problem(self, budget: int, start: np.ndarray | None = None) -> Problem:
        """A search of `budget` evaluations. `start` holds cluster centres to try first."""
        if not self.lower.size:
            raise ValueError("one cluster has no threshold to search for")
        first = None if start is None else self.encode(start)
        return new_problem(self.cost, self.lower, self.upper, budget, first)

    def result(self, x: np.ndarray, cost: float, trace: np.ndarray | None = None) -> Clustering:
        """The clustering at the point `x`, which has this cost and was found by this search."""
        clustering = self.decode(x)
        clustering.trace = trace
        if not self.is_kmeans:  # the clustering knows that cost, and its optimum is found on demand
            clustering.fitness, clustering.is_kmeans = cost, False
            if self.solve is not None:
                clustering.optimum = self.optimum
                clustering.optimal_value = self.value(self.optimum)
                relative_excess(cost, self.optimum)  # raises if the cost is under the optimum
            if cost >= INFEASIBLE:
                raise ValueError("the objective was undefined at every point that was tried")
        clustering.objective_value = self.value(clustering.fitness)
        return clustering


def over_centres(histogram: Histogram, clusters: int, cost: Any, **rest: Any) -> Objective:
    """An objective whose points are cluster centres within the histogram's range.

    `rest` holds any of the optional fields of `Objective`.
    """
    lower, upper = np.full(clusters, histogram.values[0]), np.full(clusters, histogram.values[-1])
    return Objective(cost, lower, upper, np.asarray, partial(Clustering, histogram), **rest)
