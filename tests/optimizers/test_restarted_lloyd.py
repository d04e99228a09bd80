"""Restarted k-means against Lloyd's iteration on the pixels, in NumPy."""

import numpy as np
from transcriptions import assert_same_points

from qseg_bench.core.histogram import Histogram
from qseg_bench.core.seeds import generator
from qseg_bench.objectives.squared_error import squared_error
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import new_problem
from qseg_bench.optimizers.restarted_lloyd import restarted_lloyd

PIXELS = generator(0).normal([[40], [120], [200]], 25, (3, 100)).clip(0, 255).astype(np.uint8)


def lloyd_iteration(centres):
    centres = np.sort(centres)
    nearest = abs(PIXELS[..., None] - centres).argmin(axis=-1)
    clusters = [PIXELS[nearest == k] for k in range(centres.size)]
    means = [own.mean() if own.size else c for own, c in zip(clusters, centres, strict=True)]
    return np.array(means)


def test_k_means_restarts_from_a_uniform_point_whenever_it_converges():
    lower, upper, budget = np.zeros(4), np.full(4, 255.0), 80
    rng, expected, starts = generator(1), [], 0
    while len(expected) < budget:
        starts += 1
        expected.append(rng.uniform(lower, upper))
        while not np.array_equal(moved := lloyd_iteration(expected[-1]), np.sort(expected[-1])):
            expected.append(moved)
    assert 3 < starts < budget / 3

    k_means, seen = squared_error(Histogram.of(PIXELS), 4).cost, []

    class Recording(PythonCost):
        descend = staticmethod(k_means.descend)

    cost = Recording(lambda x: seen.append(x.copy()) or k_means.value(x))
    restarted_lloyd.py_func(new_problem(cost, lower, upper, budget), generator(1))
    np.testing.assert_allclose(seen, expected[:budget], rtol=1e-9)


def test_without_a_local_step_it_is_random_search():
    assert_same_points(
        restarted_lloyd, lambda search: search.evaluate(search.random_population(search.budget))
    )
