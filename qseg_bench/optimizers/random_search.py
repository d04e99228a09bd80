"""Uniform random search: the floor that an optimizer must beat."""

import numpy as np

from qseg_bench.compiled import kernel
from qseg_bench.lanes import DOUBLES
from qseg_bench.optimizers.problem import Problem, evaluate_into, exhausted, populate, scatter

__all__ = ["random_search"]


@kernel
def random_search(problem: Problem, rng: np.random.Generator) -> None:
    """Independent uniform points."""
    points, costs = populate(problem, rng, DOUBLES), np.empty(DOUBLES)
    while not exhausted(problem):
        evaluate_into(problem, points, costs)
        for i in range(DOUBLES):
            scatter(problem, rng, points[i])
