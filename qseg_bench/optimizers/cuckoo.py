"""Cuckoo search, with flights drawn by McCulloch's method.

Yang and Deb 2009, doi:10.1109/NABIC.2009.5393690.
"""

from typing import Annotated

import numpy as np
from annotated_types import Interval

from qseg_bench.compiled import kernel
from qseg_bench.optimizers.draws import fill_stable, fill_uniform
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
    draws, spare, axes = np.empty(eggs.size), np.empty(eggs.size), problem.lower.size
    while not exhausted(problem):
        if flying:
            fill_stable(rng, alpha, draws, spare)
            for i in range(nests):
                for d in range(axes):
                    flight = step * draws[np.uint64(i * axes + d)]
                    x = position[i, d]
                    eggs[i, d] = clip(problem, d, x + flight * (x - problem.best[d]))
        else:
            fill_uniform(rng, draws)
            for i in range(nests):
                first, second, share = pick(rng, nests), pick(rng, nests), rng.random()
                for d in range(axes):
                    # As in Yang's code, `discovery` is the chance that a coordinate stays.
                    move = share * (position[first, d] - position[second, d])
                    move *= draws[np.uint64(i * axes + d)] > discovery
                    eggs[i, d] = clip(problem, d, position[i, d] + move)
        keep_better(problem, eggs, position, costs, spare)
        flying = not flying
