import numpy as np
import pytest

from qseg_bench.clustering.ant_colony import ant_colony
from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import new_problem, uniform

VALUES = np.linspace(0, 100, 41)
WEIGHTS = generator(0).integers(1, 9, VALUES.size).astype(float)
CLUSTERS, ANTS, ITERATIONS, EVAPORATION = 4, 5, 12, 0.8


def squared_error(centres):
    return float(WEIGHTS @ ((VALUES - centres[:, None]) ** 2).min(axis=0))


def transcribed_colony(rng, start):
    """All the centres that are evaluated, and how many of their clusters were empty."""
    points = [rng.uniform(0, 100, CLUSTERS) if start is None else start]
    pheromone, empty_clusters = np.ones((CLUSTERS, VALUES.size)), 0
    for _ in range(ITERATIONS):
        distances = abs(VALUES - min(points, key=squared_error)[:, None]) + 1e-7
        odds = pheromone**2 / distances**5
        cumulative = np.cumsum(odds / odds.sum(axis=0), axis=0)
        memberships = [
            np.argmax(draws < cumulative, axis=0) == np.arange(CLUSTERS)[:, None]
            for draws in uniform(rng, (ANTS, VALUES.size))
        ]
        for membership in memberships:
            centres = min(points, key=squared_error).copy()
            for k in np.flatnonzero(membership.any(axis=1)):
                centres[k] = np.average(VALUES, weights=WEIGHTS * membership[k])
            empty_clusters += np.sum(~membership.any(axis=1))
            points.append(centres)
        best_ant = np.argmin([squared_error(centres) for centres in points[-ANTS:]])
        pheromone = np.maximum((1 - EVAPORATION) * pheromone + memberships[best_ant], 0.01)
    return points, empty_clusters


# From the second start, the centre at -200 is too far away to get any grey level.
@pytest.mark.parametrize("start", [None, np.array([-200.0, 10, 20, 50])])
def test_the_colony_follows_its_equations(start):
    seen = []
    recording = PythonCost(lambda x: seen.append(x.copy()) or squared_error(x))
    lower, upper = np.zeros(CLUSTERS), np.full(CLUSTERS, 100.0)
    problem = new_problem(recording, lower, upper, 1 + ITERATIONS * ANTS, start)
    ant_colony.py_func(problem, generator(1), VALUES, WEIGHTS, ANTS, EVAPORATION)
    expected, empty_clusters = transcribed_colony(generator(1), start)
    np.testing.assert_allclose(seen, expected)
    assert start is None or empty_clusters > 0
