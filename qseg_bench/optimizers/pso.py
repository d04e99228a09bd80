"""Particle swarm optimization (PSO), and the updates that `dpso` and `qpso` share with it.

van der Merwe and Engelbrecht 2003, doi:10.1109/CEC.2003.1299577.

    v = w v + c1 r1 (pbest - x) + c2 r2 (gbest - x)
    x = x + v

r1 and r2 are uniform in (0, 1), and are drawn anew for each coordinate of each particle. The
global best, gbest, is `problem.best`.
"""

import numpy as np

from qseg_bench.core.compiled import helper, kernel
from qseg_bench.core.components import optimizer
from qseg_bench.core.settings import NonNegative, Population
from qseg_bench.optimizers.problem import (
    Problem,
    assign,
    clip,
    evaluate_all,
    evaluate_into,
    exhausted,
    populate,
    uniform,
)


@helper
def update_velocities(
    v: np.ndarray,
    x: np.ndarray,
    pbest: np.ndarray,
    gbest: np.ndarray,
    w: float,
    c1: float,
    c2: float,
    r: np.ndarray,
) -> None:
    """Accelerate each particle toward its personal best and toward the global best.

    Parameters
    ----------
    v, x, pbest
        Velocities, positions and personal bests, one particle in each row. `v` is updated in place.
    gbest
        The best position of the whole swarm.
    w, c1, c2
        The inertia weight, and the cognitive and social coefficients.
    r
        The uniform numbers r1 and r2, with shape (2, coordinates, particles).
    """
    particles, dimensions = x.shape
    for d in range(dimensions):
        for i in range(particles):
            cognitive = c1 * r[0, d, i] * (pbest[i, d] - x[i, d])
            social = c2 * r[1, d, i] * (gbest[d] - x[i, d])
            v[i, d] = w * v[i, d] + cognitive + social


@helper
def update_positions(problem: Problem, x: np.ndarray, v: np.ndarray) -> None:
    """Move each particle by its velocity.

    Parameters
    ----------
    problem
        Gives the bounds, to which the positions are clipped.
    x, v
        Positions and velocities, one particle in each row. `x` is updated in place.
    """
    particles, dimensions = x.shape
    for d in range(dimensions):
        for i in range(particles):
            x[i, d] = clip(problem, d, x[i, d] + v[i, d])


@helper
def update_personal_bests(
    pbest: np.ndarray, pbest_costs: np.ndarray, x: np.ndarray, costs: np.ndarray
) -> None:
    """Make each particle's position its personal best, if the cost there is strictly lower.

    Parameters
    ----------
    pbest, pbest_costs
        The personal bests, one particle in each row, and their costs. Both are updated in place.
    x, costs
        The current positions and their costs.
    """
    for i in range(len(x)):
        if costs[i] < pbest_costs[i]:
            pbest_costs[i] = costs[i]
            assign(pbest[i], x[i])


@optimizer
@kernel
def pso(
    problem: Problem,
    rng: np.random.Generator,
    particles: Population = 20,
    inertia: NonNegative = 0.72,
    cognitive: NonNegative = 1.49,
    social: NonNegative = 1.49,
) -> None:
    """Particle swarm optimization with a global best and a constant inertia weight.

    Particles start at rest. Positions are clipped to the bounds, and velocities have no limit.
    All particles move before any is evaluated, so they all follow the same global best.

    Parameters
    ----------
    problem
        The problem to minimise.
    rng
        The source of random numbers.
    particles
        Number of particles in the swarm.
    inertia
        Inertia weight w: the fraction of its velocity that a particle keeps in each iteration.
    cognitive
        Coefficient c1 of the attraction to a particle's personal best. It has no unit.
    social
        Coefficient c2 of the attraction to the global best. It has no unit.

    References
    ----------
    van der Merwe and Engelbrecht 2003, doi:10.1109/CEC.2003.1299577.
    """
    x = populate(problem, rng, particles)
    v = np.zeros(x.shape)
    costs = evaluate_all(problem, x)
    pbest, pbest_costs = x.copy(), costs.copy()
    while not exhausted(problem):
        r = uniform(rng, (2, problem.lower.size, particles))
        update_velocities(v, x, pbest, problem.best, inertia, cognitive, social, r)
        update_positions(problem, x, v)
        evaluate_into(problem, x, costs)
        update_personal_bests(pbest, pbest_costs, x, costs)
