"""One PSO search beside the fastest compiled libraries, on k-means and on Kapur's entropy.

All sides have the same swarm and the same number of evaluations, and pay for setting up a search.
None pays for compiling or for the histogram. pygmo and minionpy call qseg's compiled cost on the
whole swarm; evosax needs the cost written in JAX. Times are CPU time, because JAX may use several
threads.
"""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product

import numba
import numpy as np

from benchmarks.harness import Row, beside_target
from benchmarks.peers import pso as peers
from qseg_bench.core import registry
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.seeds import generator
from qseg_bench.datasets.phantoms.chest import chest_slice
from qseg_bench.imaging.filters.intensity import equalize, to_bytes
from qseg_bench.optimizers.cost_calls import addressed, score_together
from qseg_bench.optimizers.problem import minimize

COSTS, CLUSTERS = {"squared_error": "k-means", "kapur": "Kapur"}, (3, 16)
BUDGET, TARGET, TURNS = 2020, 5, 7
SEARCHES = 100  # of each side in each turn
MOST_AHEAD = 0.05  # a peer's median cost may not be so much under ours; its PSO differs in details
HISTOGRAM = Histogram.of(equalize(Histogram.of(to_bytes(chest_slice(1, 0.5, 256)[0], -1250, 250))))


def swarm_cost(any_cost):
    """A compiled function of the swarm alone, which is the quickest kind to call from Python."""

    @numba.njit
    def costs_of(points):
        costs = np.empty(len(points))
        score_together(any_cost, points, costs)
        return costs

    return costs_of


def our_search(objective):
    pso = registry.resolve("optimizer", "pso")
    settings = [each.default for each in pso.settings.values()]

    def search(seed):
        problem = objective.problem(BUDGET)
        minimize(pso.function, problem, generator(seed), *settings)
        return problem.trace[-1]

    return search


def _each_seed(search):
    return [search(seed) for seed in range(SEARCHES)]


def _race(name: str, clusters: int) -> Row:
    objective = registry.resolve("cost", name).function(HISTOGRAM, clusters)
    kept, bounds = addressed(objective.cost), (objective.lower, objective.upper)
    costs_of, in_jax = swarm_cost(kept.any_cost), peers.in_jax(name, objective.cost)
    points = generator(0).uniform(*bounds, (50, objective.lower.size))
    assert np.allclose(in_jax(points), costs_of(points), rtol=1e-9), "the costs differ"
    sides = {
        "qseg": partial(_each_seed, our_search(objective)),
        "evosax": peers.evosax_searches(in_jax, *bounds, SEARCHES),
        "pygmo": partial(_each_seed, peers.pygmo_search(costs_of, *bounds)),
        "minionpy": partial(_each_seed, peers.minionpy_search(costs_of, *bounds)),
    }
    medians = {side: np.median(searches()) for side, searches in sides.items()}  # this compiles
    times = dict.fromkeys(sides, np.inf)
    for _, (side, searches) in product(range(TURNS), sides.items()):
        started = time.process_time()
        searches()
        times[side] = min(times[side], 1000 * (time.process_time() - started) / SEARCHES)
    fastest = min(list(sides)[1:], key=times.get)
    apart = (medians[fastest] - medians["qseg"]) / abs(medians["qseg"])
    assert apart > -MOST_AHEAD, medians
    ratio = beside_target(times[fastest] / times["qseg"], TARGET)
    return [
        f"{COSTS[name]}, {clusters}",
        *(f"{t:.2f}" for t in times.values()),
        ratio,
        f"{apart:+.2%}",
    ]


def rows() -> Iterator[Row]:
    peer_columns = ["evosax", "pygmo", "minionpy", "Fastest peer over qseg", "Its median cost"]
    yield ["Cost, clusters", "qseg, ms", *peer_columns]
    yield from (_race(name, clusters) for name, clusters in product(COSTS, CLUSTERS))
