"""Cuckoo search, with flights drawn by McCulloch's method.

Yang and Deb 2009, doi:10.1109/NABIC.2009.5393690.
"""

import math
from typing import Annotated

import numpy as np
from annotated_types import Interval

from qseg_bench.compiled import helper, kernel
from qseg_bench.optimizers.problem import (
    Problem,
    clip,
    evaluate_all,
    exhausted,
    keep_better,
    pick,
    populate,
)
from qseg_bench.settings import Population, Positive, Share

__all__ = ["cuckoo"]


@helper
def stable_variate(rng: np.random.Generator, alpha: float) -> float:
    """A draw from the standard symmetric alpha-stable law."""
    angle, wait = math.pi * (rng.random() - 0.5), rng.standard_exponential()
    if alpha == 1.5:  # the usual case needs one sine, of half the angle
        s = math.sin(angle / 2)
        sine, cosine, rest = s * (3 - 4 * s * s), abs(1 - 2 * s * s), math.sqrt(1 - s * s)
    else:
        sine, cosine, rest = math.sin(alpha * angle), math.cos(angle), math.cos((1 - alpha) * angle)
    return sine * wait / rest * (rest / (wait * cosine)) ** (1 / alpha)


@kernel
def cuckoo(
    problem: Problem,
    rng: np.random.Generator,
    nests: Population = 20,
    discovery: Share = 0.25,
    alpha: Annotated[float, Interval(ge=0.5, le=2)] = 1.5,
    step: Positive = 0.01,
) -> None:
    """Cuckoo search with McCulloch's stable flights; a nest keeps only a better egg."""
    position = populate(problem, rng, nests)
    costs = evaluate_all(problem, position)
    eggs, flying = np.empty(position.shape), True
    while not exhausted(problem):
        for i in range(nests):
            if flying:
                for d in range(problem.lower.size):
                    flight = step * stable_variate(rng, alpha) * (position[i, d] - problem.best[d])
                    eggs[i, d] = clip(problem, d, position[i, d] + flight)
            else:
                first, second, share = pick(rng, nests), pick(rng, nests), rng.random()
                for d in range(problem.lower.size):
                    # As in Yang's code, `discovery` is the chance that a coordinate stays.
                    move = share * (position[first, d] - position[second, d])
                    move *= rng.random() > discovery
                    eggs[i, d] = clip(problem, d, position[i, d] + move)
        keep_better(problem, eggs, position, costs)
        flying = not flying
