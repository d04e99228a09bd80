"""Lloyd's k-means on a histogram."""

import numpy as np

from qseg_bench.core.compiled import kernel
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.seeds import generator, seed_from
from qseg_bench.objectives.squared_error import squared_error
from qseg_bench.optimizers.cost_calls import addressed, descend
from qseg_bench.optimizers.problem import Problem, evaluate, exhausted

_MOST_ITERATIONS = 10_000


@kernel
def _lloyd(problem: Problem, centres: np.ndarray) -> None:
    moving = True
    while moving and not exhausted(problem):
        evaluate(problem, centres)
        moving = descend(problem.cost, centres)


def _draw_levels(weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Draw bins without replacement, each with a chance in proportion to its pixel count."""
    left, bins = weights.copy(), np.zeros(draws.size, np.int64)
    for k, draw in enumerate(draws[: weights.size]):
        cumulative = left.cumsum()
        bins[k] = cumulative.searchsorted(draw * cumulative[-1], "right")
        left[bins[k]] = 0
    return bins


def random_centres(histogram: Histogram, clusters: int, rng: np.random.Generator) -> np.ndarray:
    """The grey levels of random pixels, all different as far as the image allows."""
    return histogram.values[_draw_levels(histogram.weights, rng.random(clusters))]


def lloyd_kmeans(histogram: Histogram, clusters: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The centres at convergence from a random start, and the cost at each iteration."""
    centres = random_centres(histogram, clusters, generator(seed_from(seed, "kmeans")))
    problem = squared_error(histogram, clusters).problem(_MOST_ITERATIONS)
    kept = addressed(problem.cost)
    _lloyd(problem._replace(cost=kept.any_cost), centres)
    return centres, problem.trace.copy()
