"""Quantum-behaved particle swarm optimization. Sun, Feng and Xu 2004."""

import numpy as np

from qseg_bench.compiled import kernel
from qseg_bench.optimizers.problem import (
    Problem,
    assign,
    clip,
    evaluate,
    evaluate_all,
    exhausted,
    populate,
    progress,
)
from qseg_bench.settings import NonNegative, Population

__all__ = ["qpso"]


@kernel
def qpso(
    problem: Problem,
    rng: np.random.Generator,
    particles: Population = 20,
    alpha_start: NonNegative = 1.0,
    alpha_end: NonNegative = 0.5,
) -> None:
    """Quantum-behaved particle swarm: each particle is drawn around its own attractor."""
    position = populate(problem, rng, particles)
    own_best, own_best_cost = position.copy(), evaluate_all(problem, position)
    while not exhausted(problem):
        alpha = alpha_start + (alpha_end - alpha_start) * progress(problem)
        for d in range(problem.lower.size):
            mean_best = 0.0
            for i in range(particles):
                mean_best += own_best[i, d]
            mean_best /= particles
            for i in range(particles):
                attractor = problem.best[d] + rng.random() * (own_best[i, d] - problem.best[d])
                reach = alpha * abs(mean_best - position[i, d]) * rng.standard_exponential()
                side = 2 * (rng.random() < 0.5) - 1
                position[i, d] = clip(problem, d, attractor + side * reach)
        for i in range(particles):
            cost = evaluate(problem, position[i])
            if cost < own_best_cost[i]:
                own_best_cost[i] = cost
                assign(own_best[i], position[i])
