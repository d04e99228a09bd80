"""Uniform random search: the floor that an optimizer must beat."""

import numpy as np

from qseg_bench.compiled import kernel
from qseg_bench.optimizers.problem import Problem, evaluate, exhausted, populate, scatter

__all__ = ["random_search"]


@kernel
def random_search(problem: Problem, rng: np.random.Generator) -> None:
    """Independent uniform points."""
    x = populate(problem, rng, 1)[0]
    while not exhausted(problem):
        evaluate(problem, x)
        scatter(problem, rng, x)
