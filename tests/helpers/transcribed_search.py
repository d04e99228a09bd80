"""Compare an optimizer with a plain NumPy transcription of its equations, under the same draws."""

from contextlib import suppress

import numpy as np

from qseg_bench.core.seeds import generator
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem

# The ranges differ and are not centred on 0, so that a missing scale or offset shows.
LOWER, UPPER = np.array([-4.0, 1.0, -2.0]), np.array([6.0, 4.0, 5.0])
RANGE, DIMENSIONS = UPPER - LOWER, LOWER.size


def rugged(x):
    """A cost with many local minima, and with values of both signs."""
    offset = x - [1.0, 3.5, -1.0]
    return float(np.sum(offset**2 - 2 * np.cos(3 * offset)))


def terraced(x):
    """A cost on which many points tie, as they do in thresholding."""
    return float(np.floor(rugged(x) / 3))


def clipped(x):
    return np.clip(x, LOWER, UPPER)


class _BudgetSpent(Exception):
    pass


class Search:
    """The problem as a transcription sees it. It shares no code with qseg's `Problem`."""

    def __init__(self, cost, budget, seed):
        self.cost, self.budget, self.rng = cost, budget, generator(seed)
        self.points, self.costs = [], []
        self.branches = set()  # the transcription names here each branch that it takes

    def evaluate(self, x):
        if len(self.points) == self.budget:
            raise _BudgetSpent
        self.points.append(x.copy())
        self.costs.append(self.cost(x))
        return self.costs[-1]

    def evaluate_all(self, points):
        return np.array([self.evaluate(x) for x in points])

    def random_points(self, *count):
        return LOWER + self.rng.random((*count, DIMENSIONS)) * RANGE

    def random_index(self, count):
        return int(self.rng.random() * count)

    def roulette(self, weights):
        return int(np.argmax(self.rng.random() < np.cumsum(weights / weights.sum())))

    @property
    def best(self):
        return self.points[np.argmin(self.costs)]

    @property
    def progress(self):
        return len(self.points) / self.budget


def compare(optimizer, transcription, *settings, budget, costs=(rugged, terraced), seeds=(0, 1, 2)):
    """Assert that both evaluate the same points. Returns the branches that the runs took."""
    branches = set()
    for cost in costs:
        for seed in seeds:
            expected, actual = Search(cost, budget, seed), Search(cost, budget, seed)
            with suppress(_BudgetSpent):
                transcription(expected, *settings)
            problem = new_problem(PythonCost(actual.evaluate), LOWER, UPPER, budget)
            minimize(optimizer, problem, actual.rng, *settings)
            np.testing.assert_allclose(actual.points, expected.points, rtol=0, atol=1e-7)
            branches |= expected.branches
    return branches
