"""The move that PSO, dynamic PSO and FFQOA share."""

from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import allocating_helper, helper
from qseg_bench.optimizers.problem import Problem, assign, clip, evaluate, evaluate_all


class Swarm(NamedTuple):
    position: np.ndarray
    velocity: np.ndarray
    cost: np.ndarray
    own_best: np.ndarray
    own_best_cost: np.ndarray


@allocating_helper
def new_swarm(problem: Problem, position: np.ndarray, velocity: np.ndarray) -> Swarm:
    cost = evaluate_all(problem, position)
    return Swarm(position, velocity, cost, position.copy(), cost.copy())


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
    position, velocity = swarm.position, swarm.velocity
    for i in range(len(position)):
        for d in range(position.shape[1]):
            x = position[i, d]
            to_own_best = cognitive * rng.random() * (swarm.own_best[i, d] - x)
            to_leader = social * rng.random() * (problem.best[d] - x)
            velocity[i, d] = inertia * velocity[i, d] + to_own_best + to_leader
            position[i, d] = clip(problem, d, x + velocity[i, d])
    for i in range(len(position)):
        swarm.cost[i] = evaluate(problem, position[i])
        if swarm.cost[i] < swarm.own_best_cost[i]:
            swarm.own_best_cost[i] = swarm.cost[i]
            assign(swarm.own_best[i], position[i])
