"""Dynamic particle swarm optimization (DPSO), with a switch to k-means.

Li, He and Wen 2015, as described by Singh and Bose 2021, doi:10.1016/j.eswa.2021.115637.

The particles move as in `pso.py`, but w, c1 and c2 change linearly as the budget is spent.
"""

import numpy as np

from qseg_bench.core.compiled import helper, kernel
from qseg_bench.core.components import optimizer
from qseg_bench.core.settings import NonNegative, Population
from qseg_bench.optimizers.cost_calls import descend
from qseg_bench.optimizers.problem import (
    Problem,
    best_cost,
    evaluate,
    evaluate_all,
    evaluate_into,
    exhausted,
    populate,
    progress,
    uniform,
)
from qseg_bench.optimizers.pso import update_personal_bests, update_positions, update_velocities

# Each coefficient at the start and at the end of the budget. They have no unit.
_INERTIA = (0.9, 0.4)
_COGNITIVE = (2.5, 0.5)
_SOCIAL = (0.5, 2.5)


@helper
def _interpolate(start_and_end: tuple[float, float], t: float) -> float:
    start, end = start_and_end
    return start + (end - start) * t


@helper
def _has_converged(costs: np.ndarray, threshold: float) -> bool:
    """Whether the variance of the costs is under `threshold` times their squared mean."""
    mean = mean_square = 0.0
    for cost in costs:
        mean += cost / costs.size
        mean_square += cost * cost / costs.size
    return mean_square < (1 + threshold) * mean * mean


@optimizer
@kernel
def dpso(
    problem: Problem,
    rng: np.random.Generator,
    particles: Population = 20,
    variance_threshold: NonNegative = 1e-3,
) -> None:
    """Particle swarm with time-varying coefficients, whose best point is refined by k-means.

    Over the budget, the inertia weight falls from 0.9 to 0.4, the cognitive coefficient falls from
    2.5 to 0.5, and the social coefficient rises from 0.5 to 2.5. When the swarm has converged and
    has a new global best, k-means runs from that point until it stops. Each of its iterations
    spends one evaluation, and the swarm then goes on. On a cost that has no k-means step, only the
    swarm runs. The schedules and the test of convergence are our choices.

    Parameters
    ----------
    problem
        The problem to minimise.
    rng
        The source of random numbers.
    particles
        Number of particles in the swarm.
    variance_threshold
        The swarm has converged when the variance of its costs is under this fraction of their
        squared mean.

    References
    ----------
    Li, He and Wen 2015.

    Singh and Bose 2021, doi:10.1016/j.eswa.2021.115637.
    """
    x = populate(problem, rng, particles)
    v = np.zeros(x.shape)
    costs = evaluate_all(problem, x)
    pbest, pbest_costs = x.copy(), costs.copy()
    refined_cost = np.inf  # the best cost after the last run of k-means
    while not exhausted(problem):
        t = progress(problem)
        w, c1, c2 = _interpolate(_INERTIA, t), _interpolate(_COGNITIVE, t), _interpolate(_SOCIAL, t)
        r = uniform(rng, (2, problem.lower.size, particles))
        update_velocities(v, x, pbest, problem.best, w, c1, c2, r)
        update_positions(problem, x, v)
        evaluate_into(problem, x, costs)
        update_personal_bests(pbest, pbest_costs, x, costs)

        if best_cost(problem) < refined_cost and _has_converged(costs, variance_threshold):
            centres = problem.best.copy()
            while not exhausted(problem) and descend(problem.cost, centres):
                evaluate(problem, centres)
            refined_cost = best_cost(problem)
