"""What every optimizer in the registry must do."""

import numpy as np
import pytest

from qseg_bench.core import registry
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.seeds import generator
from qseg_bench.objectives.exact_kmeans import least_squared_error
from qseg_bench.objectives.objective import over_centres
from qseg_bench.objectives.squared_error import squared_error
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem


@pytest.fixture(params=registry.names("optimizer"))
def name(request):
    needs = registry.resolve("optimizer", request.param).needs
    for module in needs.modules if needs else ():
        pytest.importorskip(module)
    return request.param


IMAGE = generator(0).normal([[40], [120], [200]], 12, (3, 500)).clip(0, 255).astype(np.uint8)
HISTOGRAM = Histogram.of(IMAGE)
COST = squared_error(HISTOGRAM, 3).cost


def solve(name, problem, seed=1):
    optimizer = registry.resolve("optimizer", name)
    defaults = [parameter.default for parameter in optimizer.settings.values()]
    try:
        minimize(optimizer.function, problem, generator(seed), *defaults)
    except RuntimeError as error:
        # A borrowed algorithm refuses a budget that leaves it no generation, once that is spent.
        assert name in ("niapy", "mealpy") and "does not cover the first population" in str(error)
    return problem


def on_image(budget, start=None, cost=COST):
    return over_centres(HISTOGRAM, 3, cost).problem(budget, start)


@pytest.mark.parametrize("budget", [1, 7, 101, 2020])
def test_compiled_run_spends_its_budget_exactly(name, budget):
    assert solve(name, on_image(budget)).trace.size == budget


def test_python_cost_is_called_101_times_within_the_bounds(name):
    seen = []
    cost = PythonCost(lambda x: seen.append(x.copy()) or float(np.sum((x - 0.3) ** 2)) - 5)
    lower, upper = np.array([-1.0, 0.0, -4.0, 2.0]), np.array([1.0, 3.0, -2.0, 2.0])
    problem = solve(name, new_problem(cost, lower, upper, 101))
    assert len(seen) == 101
    assert ((lower <= seen) & (seen <= upper)).all()
    assert problem.trace[-1] == min(np.sum((x - 0.3) ** 2) - 5 for x in seen)


def test_the_seed_decides_the_run(name):
    first, again, other = (solve(name, on_image(300), seed).trace for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_start_is_evaluated_first(name):
    start = np.array([41.0, 119.0, 203.0])
    problem = solve(name, on_image(60, start))
    assert problem.trace[0] == pytest.approx(COST.value(start))
    assert problem.trace[-1] == pytest.approx(COST.value(problem.best))


def test_python_and_compiled_runs_agree(name):
    class Interpreted(PythonCost):
        descend = staticmethod(COST.descend)

    interpreted = solve(name, on_image(150, cost=Interpreted(COST.value)))
    assert interpreted.trace == pytest.approx(solve(name, on_image(150)).trace, rel=1e-6)


def test_some_run_comes_near_the_optimum(name):
    costs = [solve(name, on_image(2020), seed).trace[-1] for seed in range(5)]
    assert min(costs) < 1.25 * least_squared_error(HISTOGRAM, 3)


def test_one_compiled_optimizer_serves_every_cost_with_that_costs_own_values():
    histogram = Histogram.of(np.random.default_rng(0).integers(0, 99, 500).astype(np.uint8))
    optimizer = registry.resolve("optimizer", "pso").function
    settings = [each.default for each in registry.resolve("optimizer", "pso").settings.values()]
    versions = set()
    for name in ("squared_error", "kapur", "fuzzy_error", "squared_error"):
        objective = registry.resolve("cost", name).function(histogram, 4)
        problem = objective.problem(100)
        minimize(optimizer, problem, np.random.default_rng(0), *settings)
        assert problem.trace[-1] == pytest.approx(objective.cost.value(problem.best), rel=1e-12)
        versions.add(len(optimizer.dispatcher.signatures))
    assert len(versions) == 1
