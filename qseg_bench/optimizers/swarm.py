"""The move that PSO, dynamic PSO and FFQOA share, and the swarm that QPSO has too."""

from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import allocating_helper, helper
from qseg_bench.optimizers.draws import fill_uniform
from qseg_bench.optimizers.problem import Problem, assign, evaluate, evaluate_all


class Swarm(NamedTuple):
    position: np.ndarray
    velocity: np.ndarray
    cost: np.ndarray
    own_best: np.ndarray
    own_best_cost: np.ndarray
    draws: np.ndarray  # scratch space: two random numbers a coordinate


@allocating_helper
def new_swarm(problem: Problem, position: np.ndarray, velocity: np.ndarray) -> Swarm:
    cost = evaluate_all(problem, position)
    return Swarm(
        position, velocity, cost, position.copy(), cost.copy(), np.empty(2 * position.size)
    )


@allocating_helper
def resting_swarm(problem: Problem, position: np.ndarray) -> Swarm:
    return new_swarm(problem, position, np.zeros(position.shape))


@helper
def fly(
    problem: Problem,
    rng: np.random.Generator,
    swarm: Swarm,
    inertia: float,
    cognitive: float,
    social: float,
) -> None:
    """One generation. All particles move before any is evaluated, so all follow one leader."""
    position, velocity, draws = swarm.position, swarm.velocity, swarm.draws
    fill_uniform(rng, draws)
    for d in range(position.shape[1]):  # the long loop goes inside
        leader, lower, upper = problem.best[d], problem.lower[d], problem.upper[d]
        for i in range(len(position)):
            x, at = position[i, d], d * len(position) + i
            to_own_best = cognitive * draws[np.uint64(at)] * (swarm.own_best[i, d] - x)
            to_leader = social * draws[np.uint64(at + position.size)] * (leader - x)
            velocity[i, d] = step = inertia * velocity[i, d] + to_own_best + to_leader
            position[i, d] = min(max(x + step, lower), upper)
    land(problem, swarm)


@helper
def land(problem: Problem, swarm: Swarm) -> None:
    """Evaluate each particle, which remembers its own best."""
    for i in range(len(swarm.position)):
        swarm.cost[i] = evaluate(problem, swarm.position[i])
        if swarm.cost[i] < swarm.own_best_cost[i]:
            swarm.own_best_cost[i] = swarm.cost[i]
            assign(swarm.own_best[i], swarm.position[i])
