"""The move that PSO, dynamic PSO and FFQOA share, and the swarm that QPSO has too."""

from typing import NamedTuple

import numpy as np

from qseg_bench.compiled import allocating_helper, helper
from qseg_bench.optimizers.draws import fill_uniform
from qseg_bench.optimizers.problem import Problem, assign, evaluate_all, evaluate_into


class Swarm(NamedTuple):
    position: np.ndarray
    cost: np.ndarray
    own_best: np.ndarray
    own_best_cost: np.ndarray


class Flight(NamedTuple):
    """One entry for each coordinate of each particle, so that a generation is one SIMD loop."""

    position: np.ndarray  # these two are views of the swarm's
    own_best: np.ndarray
    velocity: np.ndarray
    leader: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    draws: np.ndarray  # two an entry
    places: np.ndarray  # the stream runs axis by axis


@allocating_helper
def new_swarm(problem: Problem, position: np.ndarray) -> Swarm:
    cost = evaluate_all(problem, position)
    return Swarm(position, cost, position.copy(), cost.copy())


@allocating_helper
def take_off(problem: Problem, swarm: Swarm, velocity: np.ndarray) -> Flight:
    (particles, axes), size = swarm.position.shape, velocity.size
    lower, upper, places = np.empty(size), np.empty(size), np.empty(2 * size, np.uint64)
    for i in range(particles):
        for d in range(axes):
            at = i * axes + d
            lower[at], upper[at] = problem.lower[d], problem.upper[d]
            places[at], places[size + at] = d * particles + i, size + d * particles + i
    position, own_best = swarm.position.reshape(size), swarm.own_best.reshape(size)
    leader, draws = np.full(size, np.nan), np.empty(2 * size)
    return Flight(position, own_best, velocity.reshape(size), leader, lower, upper, draws, places)


@helper
def fly(
    problem: Problem,
    rng: np.random.Generator,
    swarm: Swarm,
    flight: Flight,
    inertia: float,
    cognitive: float,
    social: float,
) -> None:
    """One generation. All particles move before any is evaluated, so all follow one leader."""
    position, own_best, velocity, leader, lower, upper, draws, places = flight
    fill_uniform(rng, draws, places)
    for d in range(problem.best.size):
        best = problem.best[d]
        if best != leader[d]:
            for at in range(d, leader.size, problem.best.size):
                leader[np.uint64(at)] = best
    for at in range(position.size):
        x = position[at]
        to_own_best = cognitive * draws[at] * (own_best[at] - x)
        to_leader = social * draws[np.uint64(at + position.size)] * (leader[at] - x)
        velocity[at] = step = inertia * velocity[at] + to_own_best + to_leader
        position[at] = min(max(x + step, lower[at]), upper[at])
    land(problem, swarm)


@helper
def land(problem: Problem, swarm: Swarm) -> None:
    """Evaluate each particle, which remembers its own best."""
    evaluate_into(problem, swarm.position, swarm.cost)
    for i in range(len(swarm.position)):
        if swarm.cost[i] < swarm.own_best_cost[i]:
            swarm.own_best_cost[i] = swarm.cost[i]
            assign(swarm.own_best[i], swarm.position[i])
