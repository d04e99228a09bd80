"""Steps that cluster the grey levels."""

from typing import Literal

import numpy as np

from qseg_bench.clustering import ant_colony as ants_module
from qseg_bench.clustering import exact
from qseg_bench.clustering import kmeans as lloyd
from qseg_bench.clustering.landscape import Landscape
from qseg_bench.clustering.result import Clustering
from qseg_bench.clustering.squared_error import SquaredError, squared_error
from qseg_bench.imaging.histogram import Histogram
from qseg_bench.optimizers.problem import Problem, minimize, new_problem
from qseg_bench.registry import Choice
from qseg_bench.settings import (
    Budget,
    Clusters,
    CostChoice,
    Marked,
    OptimizerChoice,
    Population,
    Share,
)

__all__ = ["ant_colony", "certified_optimum", "cluster", "exact_kmeans", "kmeans", "one_cluster"]

Start = Literal["kmeans", "random"]
_KMEANS_COST = Choice("cost", "squared_error", {})


def _minimises_squared_error(step: Marked) -> Marked:
    """Mark a step without a `cost` setting, so that its curve joins those of the same cost."""
    vars(step)["minimises"] = _KMEANS_COST.name
    return step


def _kmeans(histogram: Histogram, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return histogram.once(
        ("kmeans", clusters, seed), lambda: lloyd.kmeans(histogram, clusters, seed)
    )


def _problem(
    histogram: Histogram, cost: object, clusters: int, budget: int, start: Start, seed: int
) -> Problem:
    first = _kmeans(histogram, clusters, seed)[0] if start == "kmeans" else None
    if isinstance(cost, Landscape):
        if not cost.lower.size:
            raise ValueError("one cluster has no threshold to search for")
        first = None if first is None else cost.encode(first)
        return new_problem(cost.cost, cost.lower, cost.upper, budget, first)
    return lloyd.centres_problem(histogram, cost, clusters, budget, first)


@_minimises_squared_error
def kmeans(histogram: Histogram, shared_seed: int, *, clusters: Clusters = 3) -> Clustering:
    """Lloyd's k-means from random pixels, to convergence; also the repeat's `start: kmeans`."""
    return Clustering(histogram, *_kmeans(histogram, clusters, shared_seed))


def cluster(
    histogram: Histogram,
    rng: np.random.Generator,
    shared_seed: int,
    *,
    optimizer: OptimizerChoice,
    clusters: Clusters = 3,
    cost: CostChoice = _KMEANS_COST,
    budget: Budget = 2020,
    start: Start = "random",
) -> Clustering:
    """Minimise a cost of centres or thresholds, with any optimizer, in `budget` evaluations."""
    objective = cost.component(histogram, clusters, **cost.settings)
    problem = _problem(histogram, objective, clusters, budget, start, shared_seed)
    minimize(optimizer.component, problem, rng, *optimizer.settings.values())
    trace = problem.trace
    if isinstance(objective, Landscape):
        return objective.result(problem.best, float(trace[-1]), trace)
    fitness = None if isinstance(objective, SquaredError) else float(trace[-1])
    return Clustering(histogram, problem.best, trace, fitness)


@_minimises_squared_error
def ant_colony(
    histogram: Histogram,
    rng: np.random.Generator,
    shared_seed: int,
    *,
    clusters: Clusters = 3,
    budget: Budget = 2020,
    start: Start = "random",
    ants: Population = 10,
    evaporation: Share = 0.8,
) -> Clustering:
    """Ants assign grey levels to clusters by pheromone and distance; one ant is one evaluation."""
    cost = squared_error(histogram, clusters)
    problem = _problem(histogram, cost, clusters, budget, start, shared_seed)
    ants_module.ant_colony(problem, rng, histogram.values, histogram.weights, ants, evaporation)
    return Clustering(histogram, problem.best, problem.trace)


def exact_kmeans(histogram: Histogram, *, clusters: Clusters = 3) -> Clustering:
    """The certified optimum of the k-means cost: the ceiling."""
    return Clustering(histogram, exact.exact_kmeans(histogram, clusters))


def certified_optimum(
    histogram: Histogram, *, clusters: Clusters = 3, cost: CostChoice = _KMEANS_COST
) -> Clustering:
    """The optimum of a cost that has a certified one: k-means, Otsu, Kapur or a test function."""
    objective = cost.component(histogram, clusters, **cost.settings)
    if isinstance(objective, Landscape):
        return objective.result(objective.solution, objective.optimum)
    if not isinstance(objective, SquaredError):
        raise ValueError(f"the cost '{cost.name}' has no certified optimum")
    return exact_kmeans(histogram, clusters=clusters)


def one_cluster(histogram: Histogram, *, clusters: Clusters = 3) -> Clustering:
    """All centres at the mean: the floor. Its gap is to the optimum for `clusters`."""
    mean = np.average(histogram.values, weights=histogram.weights)
    return Clustering(histogram, np.full(clusters, mean))
