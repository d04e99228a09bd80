"""Ant colony clustering of grey levels, the rival ACOK of FFQOAK.

Saatchi and Hung 2005. It needs the histogram and not only a cost, so it is a clustering method
and not an optimizer.
"""

import numpy as np

from qseg_bench.core.compiled import allocating_helper, kernel
from qseg_bench.optimizers.problem import Problem, evaluate, exhausted, scatter, uniform

_MIN_PHEROMONE = 0.01  # in deposits of one ant; it keeps every choice possible
_DISTANCE_OFFSET = 1e-9  # as a fraction of the grey range; a level may lie exactly on a centre


@kernel
def ant_colony(
    problem: Problem,
    rng: np.random.Generator,
    values: np.ndarray,
    weights: np.ndarray,
    ants: int,
    evaporation: float,
) -> None:
    """Search for cluster centres with ants that assign grey levels to clusters.

    In each iteration, every ant assigns each grey level to a cluster, with a probability
    proportional to pheromone^2 / distance^5. The distance is to the best centres so far. The means
    of an ant's clusters are its centres, and cost one evaluation; an empty cluster keeps the best
    centre so far. Then the pheromone evaporates, and the best ant of the iteration adds 1 to each
    of its choices.

    The exponents are recalled from the paper, which we do not have. We cluster grey levels and not
    pixels, so the paper's spatial term is left out. The lower limit of 0.01 on the pheromone is
    our choice.

    Parameters
    ----------
    problem
        The search for the centres. It holds the best centres afterwards.
    rng
        The source of random numbers.
    values, weights
        The grey levels in rising order, and the number of pixels at each.
    ants
        Number of ants in each iteration.
    evaporation
        Share of the pheromone that is lost in each iteration.

    References
    ----------
    Saatchi and Hung 2005.
    """
    clusters, levels = problem.lower.size, values.size
    centres = problem.start.copy() if problem.start.size else problem.best.copy()
    if not problem.start.size:
        scatter(problem, rng, centres)
    evaluate(problem, centres)

    pheromone = np.ones((clusters, levels))
    while not exhausted(problem):
        assignments, pixels, sums = _draw_clusterings(
            rng, values, weights, problem.best, pheromone, ants
        )

        best_ant, lowest_cost = 0, np.inf
        for ant in range(ants):
            for k in range(clusters):
                centres[k] = sums[ant, k] / pixels[ant, k] if pixels[ant, k] else problem.best[k]
            cost = evaluate(problem, centres)
            if cost < lowest_cost:
                best_ant, lowest_cost = ant, cost

        for k in range(clusters):
            for i in range(levels):
                deposit = 1.0 if assignments[best_ant, i] == k else 0.0
                pheromone[k, i] = max((1 - evaporation) * pheromone[k, i] + deposit, _MIN_PHEROMONE)


@allocating_helper
def _draw_clusterings(
    rng: np.random.Generator,
    values: np.ndarray,
    weights: np.ndarray,
    centres: np.ndarray,
    pheromone: np.ndarray,
    ants: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Let each ant draw a cluster for each grey level, by roulette wheel.

    The results have one row for each ant: the cluster of each grey level, the number of pixels in
    each cluster, and the sum of those pixels' grey levels.
    """
    clusters, levels = pheromone.shape
    offset = _DISTANCE_OFFSET * (values[-1] - values[0]) + 1e-30  # the range may be 0
    cumulative = np.empty((clusters + 1, levels))  # row k has the odds of the first k clusters
    for i in range(levels):
        cumulative[0, i] = 0.0
    for k in range(clusters):
        centre = centres[k]
        for i in range(levels):
            distance = abs(values[i] - centre) + offset
            square = distance * distance
            odds = pheromone[k, i] * pheromone[k, i] / (square * square * distance)
            cumulative[k + 1, i] = cumulative[k, i] + odds

    draws, assignments = uniform(rng, (ants, levels)), np.zeros((ants, levels), np.uint8)
    pixels, sums = np.zeros((ants, clusters)), np.zeros((ants, clusters))
    for ant in range(ants):
        for k in range(1, clusters):
            for i in range(levels):
                assignments[ant, i] += cumulative[k, i] <= draws[ant, i] * cumulative[clusters, i]
    for i in range(levels):
        weight, weighted = weights[i], weights[i] * values[i]
        for ant in range(ants):
            pixels[ant, assignments[ant, i]] += weight
            sums[ant, assignments[ant, i]] += weighted
    return assignments, pixels, sums
