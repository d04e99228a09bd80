"""Compare an optimizer with a NumPy transcription of its equations, under the same draws."""

import numpy as np

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import new_problem

LOWER, UPPER = np.array([1.0, 0.5, 2.0]), np.array([9.0, 4.0, 30.0])
TARGET = np.array([8.0, 0.8, 12.0])  # near two of the bounds, so that clipping takes place
START = np.array([6.0, 2.0, 15.0])


def smooth(x):
    return 1 + float(np.sum((x - TARGET) ** 2))


def stepped(x):
    """A cost with plateaus, on which the rules for equal costs matter."""
    return 1 + smooth(x) // 8


def halve_distance(x):
    """A local step for the optimizers that use one. It stops within 1 of the target."""
    moves = np.abs(x - TARGET).max() > 1
    if moves:
        x[:] = (x + TARGET) / 2
    return moves


class Search:
    """What a transcription works with: the draws, and a record of the points that it evaluates."""

    def __init__(self, cost, budget, start, seed):
        self.cost, self.budget, self.start, self.rng = cost, budget, start, generator(seed)
        self.points = []

    @property
    def running(self):
        return len(self.points) < self.budget

    @property
    def t(self):
        """The fraction of the budget that is spent."""
        return len(self.points) / self.budget

    @property
    def best(self):
        """The earliest of the points with the lowest cost."""
        return min(self.points, key=self.cost)

    def evaluate(self, points):
        self.points.extend(np.array(points))
        return np.array([self.cost(x) for x in points])

    def with_start(self, points):
        return points if self.start is None else np.vstack([self.start, points[1:]])

    def random_population(self, size):
        return self.with_start(self.rng.uniform(LOWER, UPPER, (size, LOWER.size)))

    def index(self, count):
        return int(self.rng.random() * count)


def assert_same_points(optimizer, transcription, *, budget=123, descend=None, **settings):
    """Both must evaluate the same points in the same order, for several costs and starts."""

    class Cost(PythonCost):
        pass

    if descend:
        Cost.descend = staticmethod(descend)
    for seed, (cost, start) in enumerate([(smooth, None), (smooth, START), (stepped, None)]):
        expected, seen = Search(cost, budget, start, seed), Search(cost, budget, start, seed)
        transcription(expected, **settings)
        recording = Cost(lambda x, seen=seen: seen.evaluate([x])[0])
        optimizer.py_func(new_problem(recording, LOWER, UPPER, budget, start), seen.rng, **settings)
        assert len(seen.points) == budget
        np.testing.assert_allclose(seen.points, expected.points[:budget], rtol=1e-9)


class Scripted:
    """A generator that gives the listed numbers, for examples that are worked by hand."""

    def __init__(self, *draws):
        self.random = iter(draws).__next__


def points_on_a_line(optimizer, rng, budget, target, **settings):
    """The points that are evaluated in a search for `target` between 0 and 10."""
    seen = []
    cost = PythonCost(lambda x: seen.append(x[0]) or (x[0] - target) ** 2)
    optimizer.py_func(new_problem(cost, np.zeros(1), np.full(1, 10.0), budget), rng, **settings)
    return seen
