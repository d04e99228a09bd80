"""Steps that cluster the grey levels: by a search, by k-means, or exactly."""

from contextlib import AbstractContextManager, nullcontext
from typing import Literal

import numpy as np

from qseg_bench.clustering import ant_colony as ant_clustering
from qseg_bench.clustering.kmeans import lloyd_kmeans
from qseg_bench.core.clustering import Clustering
from qseg_bench.core.components import step
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.registry import Choice
from qseg_bench.core.runtime.clock import add_to_clock, off_the_clock
from qseg_bench.core.settings import (
    Budget,
    Clusters,
    CostChoice,
    OptimizerChoice,
    Population,
    Share,
)
from qseg_bench.objectives.exact_kmeans import optimal_centres
from qseg_bench.objectives.objective import Objective
from qseg_bench.objectives.squared_error import squared_error
from qseg_bench.optimizers.problem import minimize

Start = Literal["kmeans", "random"]
_KMEANS_COST = Choice("cost", "squared_error", {})


def _kmeans(histogram: Histogram, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return histogram.once(
        ("kmeans", clusters, seed), lambda: lloyd_kmeans(histogram, clusters, seed)
    )


def _first_centres(
    histogram: Histogram, clusters: int, start: Start, seed: int
) -> np.ndarray | None:
    return _kmeans(histogram, clusters, seed)[0] if start == "kmeans" else None


def _objective(
    cost: Choice, histogram: Histogram, clusters: int
) -> AbstractContextManager[Objective]:
    if not cost.component.is_plugin:
        with off_the_clock():  # all methods share its tables
            return nullcontext(cost.function(histogram, clusters, **cost.settings))
    from qseg_bench.objectives.user_defined import user_objective

    return user_objective(cost.component, cost.settings, histogram, clusters)


@step(minimises=_KMEANS_COST.name)
def kmeans(histogram: Histogram, shared_seed: int, *, clusters: Clusters = 3) -> Clustering:
    """Lloyd's k-means from random pixels, run until no centre moves.

    Its result is also what `start: kmeans` gives the searches of the same repeat.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    shared_seed
        Picks the pixels whose grey levels are the first centres.
    clusters
        The number of clusters.

    Returns
    -------
    Clustering
        The centres, and the cost at each iteration.

    References
    ----------
    Lloyd 1982, doi:10.1109/TIT.1982.1056489.
    """
    return Clustering(histogram, *_kmeans(histogram, clusters, shared_seed))


@step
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
    """Search for the best cluster centres or thresholds, with any optimizer and any cost.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    rng
        The optimizer's random generator.
    shared_seed
        The seed of the k-means start, which all methods of a repeat share.
    optimizer
        The optimizer, with its own settings.
    clusters
        The number of clusters. In its place, you can give `thresholds`, which is one fewer.
    cost
        The objective, with its own settings.
    budget
        The number of evaluations of the cost that the search may spend.
    start
        With `kmeans`, the first point tried is the k-means result of the same repeat. With
        `random`, the optimizer draws all its first points.

    Returns
    -------
    Clustering
        The best point that was evaluated, and the best cost after each evaluation.
    """
    with _objective(cost, histogram, clusters) as objective:
        problem = objective.problem(budget, _first_centres(histogram, clusters, start, shared_seed))
        minimize(optimizer.function, problem, rng, *optimizer.settings.values())
        trace = problem.trace
        return objective.result(problem.best, float(trace[-1]), trace)


@step(minimises=_KMEANS_COST.name)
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
    """Ant colony clustering, in which ants assign grey levels by pheromone and distance.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    rng
        The ants' random generator.
    shared_seed
        The seed of the k-means start, which all methods of a repeat share.
    clusters
        The number of clusters.
    budget
        The number of evaluations of the k-means cost. Each ant's assignment takes one.
    start
        The first centres: `kmeans` for the k-means result of the same repeat, or `random`.
    ants
        The number of ants in each round.
    evaporation
        The fraction of the pheromone that is lost in each round.

    Returns
    -------
    Clustering
        The best ant's centres, and the best cost after each evaluation.

    References
    ----------
    Saatchi and Hung 2005.
    """
    first = _first_centres(histogram, clusters, start, shared_seed)
    problem = squared_error(histogram, clusters).problem(budget, first)
    settings = histogram.values, histogram.weights, ants, evaporation
    minimize(ant_clustering.ant_colony, problem, rng, *settings)
    return Clustering(histogram, problem.best, problem.trace)


@step
def exact_kmeans(histogram: Histogram, *, clusters: Clusters = 3) -> Clustering:
    """The optimal k-means clustering, by dynamic programming. No method has a lower MSE.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    clusters
        The number of clusters.

    Returns
    -------
    Clustering
        The optimal centres.

    References
    ----------
    Wang and Song 2011, doi:10.32614/RJ-2011-015.
    """
    return Clustering(histogram, optimal_centres(histogram, clusters))


@step
def certified_optimum(
    histogram: Histogram, *, clusters: Clusters = 3, cost: CostChoice = _KMEANS_COST
) -> Clustering:
    """The optimum of any cost that has an exact solver, such as k-means, Otsu's or Kapur's.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    clusters
        The number of clusters. In its place, you can give `thresholds`, which is one fewer.
    cost
        The objective, with its own settings.

    Returns
    -------
    Clustering
        The clustering at the optimum.
    """
    with _objective(cost, histogram, clusters) as objective:
        if objective.solve is None:
            raise ValueError(f"the cost '{cost.name}' has no certified optimum")
        solution, seconds = objective.timed_solution
        add_to_clock(seconds)
        return objective.result(solution, objective.optimum)


@step
def one_cluster(histogram: Histogram, *, clusters: Clusters = 3) -> Clustering:
    """The trivial baseline, with every centre at the mean grey level.

    Parameters
    ----------
    histogram
        The grey levels to cluster.
    clusters
        The number of clusters whose optimum the `gap` metric compares it with.

    Returns
    -------
    Clustering
        One cluster that holds all the pixels.
    """
    mean = np.average(histogram.values, weights=histogram.weights)
    return Clustering(histogram, np.full(clusters, mean))
