"""The problem that an optimizer is given, and the functions through which it works on it.

An optimizer is a function of (problem, rng, settings...) that calls `evaluate` until the problem is
`exhausted`. It returns nothing, since the problem keeps the best point. The same source runs
compiled if the cost is a named tuple whose `value` method numba can compile, and as plain Python if
the cost is a `PythonCost`.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.core.compiled import allocating_helper, helper
from qseg_bench.core.components import component_of
from qseg_bench.core.machine_code.generator_address import AddressedGenerator
from qseg_bench.core.machine_code.splitmix import fill_splitmix
from qseg_bench.optimizers.cost_calls import (
    AnyCost,
    PythonCost,
    addressed,
    cost_of,
    costs_of,
    score_together,
    value_of,
)


class Problem(NamedTuple):
    """A minimisation within a box, which counts its evaluations and keeps its best point.

    Parameters
    ----------
    cost
        What is minimised. Use it through `evaluate`.
    lower, upper
        The bounds of each coordinate.
    start
        A point to try first; empty if the config gives no start.
    best
        The best point so far.
    history
        The best cost after 0, 1, 2 ... evaluations. Its length sets the budget.
    spent
        One integer: the number of evaluations so far.
    """

    cost: Any
    lower: np.ndarray
    upper: np.ndarray
    start: np.ndarray
    best: np.ndarray
    history: np.ndarray
    spent: np.ndarray

    @property
    def trace(self) -> np.ndarray:
        """The best cost after each evaluation."""
        return self.history[1 : self.spent[0] + 1]


def new_problem(
    cost: Any, lower: np.ndarray, upper: np.ndarray, budget: int, start: np.ndarray | None = None
) -> Problem:
    """A problem on which no evaluation has been spent yet."""
    history = np.empty(budget + 1)
    history[0] = np.inf
    first = np.empty(0) if start is None else start
    return Problem(cost, lower, upper, first, lower.copy(), history, np.zeros(1, np.int64))


class _Referee(NamedTuple):
    """The cost of a plugin's own problem. It passes each point on to the real problem."""

    problem: Problem

    def value(self, x: np.ndarray) -> float:
        for d in range(x.size):
            if not self.problem.lower[d] <= x[d] <= self.problem.upper[d]:
                raise ValueError(
                    "a point is NaN or out of bounds: clip it to problem.lower and .upper"
                )
        return evaluate(self.problem, x)


def _own_problem(problem: Problem) -> Problem:
    """A copy that a plugin may write to. The real bounds, budget and best point stay out of it."""
    lower, upper, start = problem.lower.copy(), problem.upper.copy(), problem.start.copy()
    return new_problem(_Referee(problem), lower, upper, budget(problem), start)


def minimize(optimizer: Any, problem: Problem, rng: np.random.Generator, *settings: Any) -> None:
    """Run an optimizer: compiled if its cost is, else as Python."""
    described = component_of(optimizer)
    is_plugin, is_compiled = described and described.is_plugin, hasattr(optimizer, "py_func")
    given = _own_problem(problem) if is_plugin else problem
    if isinstance(problem.cost, PythonCost):
        getattr(optimizer, "py_func", optimizer)(given, rng, *settings)
    elif not is_compiled:  # plain Python: the cost at least runs compiled
        one, many = partial(cost_of, given.cost), partial(costs_of, given.cost)
        optimizer(given._replace(cost=PythonCost(one, many)), rng, *settings)
    elif is_plugin or problem.lower.dtype != np.float64:  # its points may be of any type
        optimizer(given, rng, *settings)
    else:
        kept = addressed(problem.cost)
        optimizer(Problem(kept.any_cost, *problem[1:]), AddressedGenerator(rng), *settings)
    if not problem.spent[0]:
        raise RuntimeError("the optimizer never called evaluate")
    if not math.isfinite(best_cost(problem)):
        raise ValueError("no point that the optimizer tried had a finite cost")
    if given.best is not problem.best and not np.isfinite(given.best).all():
        raise ValueError("the optimizer left NaN or infinity in problem.best")


def compiled_arguments() -> tuple[Problem, AddressedGenerator]:
    """A problem and a generator of the types for which `minimize` compiles qseg's optimizers."""
    nowhere = new_problem(AnyCost(0, 0, 0, 0), np.zeros(0), np.zeros(0), 0)
    return nowhere, AddressedGenerator(np.random.default_rng(0))


@helper
def budget(problem: Problem) -> int:
    """The number of evaluations that the problem allows."""
    return problem.history.size - 1


@helper
def exhausted(problem: Problem) -> bool:
    """Whether the whole budget of evaluations is spent.

    Parameters
    ----------
    problem
        The problem that the optimizer was given.
    """
    return problem.spent[0] >= budget(problem)


@helper
def progress(problem: Problem) -> float:
    """The fraction of the budget that is spent, from 0 to 1. It stands for the papers' t / T.

    Parameters
    ----------
    problem
        The problem that the optimizer was given.
    """
    return problem.spent[0] / budget(problem)


@helper
def best_cost(problem: Problem) -> float:
    """The cost of `problem.best`. It is infinite before the first evaluation.

    Parameters
    ----------
    problem
        The problem that the optimizer was given.
    """
    return problem.history[problem.spent[0]]


@helper
def evaluate(problem: Problem, x: np.ndarray) -> float:
    """Spend one evaluation on a point, which becomes `problem.best` if its cost is the lowest yet.

    Parameters
    ----------
    problem
        The problem to minimise.
    x
        A point within the problem's bounds.

    Returns
    -------
    float
        The point's cost. Once the budget is spent, nothing is computed and the cost is infinite.
    """
    spent = problem.spent[0]
    if spent >= budget(problem):
        return np.inf
    cost = value_of(problem.cost, x)
    lowest = problem.history[spent]
    if cost < lowest:
        lowest = cost
        assign(problem.best, x)
    problem.history[spent + 1] = lowest
    problem.spent[0] = spent + 1
    return cost


@helper
def evaluate_into(problem: Problem, points: np.ndarray, costs: np.ndarray) -> None:
    """Evaluate a population, with the same results as `evaluate` on each point in turn.

    A cost that can score a whole population in one call is asked to do so.

    Parameters
    ----------
    problem
        The problem to minimise.
    points
        One point in each row.
    costs
        Receives the cost of each point. Points beyond the budget get an infinite cost.
    """
    spent = problem.spent[0]
    if spent + len(points) > budget(problem) or not score_together(problem.cost, points, costs):
        for i in range(len(points)):
            costs[i] = evaluate(problem, points[i])
        return
    lowest, best_row = problem.history[spent], -1
    for i in range(len(points)):
        best_row = i if costs[i] < lowest else best_row
        lowest = costs[i] if costs[i] < lowest else lowest
        problem.history[spent + 1 + i] = lowest
    problem.spent[0] = spent + len(points)
    if best_row >= 0:
        assign(problem.best, points[best_row])


@helper
def assign(target: np.ndarray, source: np.ndarray) -> None:
    """Copy the vector `source` into `target`. An empty `source` leaves `target` as it is."""
    # This loop compiles far faster than `target[:] = source`.
    for d in range(source.size):
        target[d] = source[d]


@helper
def clip(problem: Problem, d: int, value: float) -> float:
    """The number nearest to `value` that lies within the bounds of coordinate `d`."""
    return min(max(value, problem.lower[d]), problem.upper[d])


@helper
def span(problem: Problem, d: int) -> float:
    """The upper bound of coordinate `d` minus its lower bound."""
    return problem.upper[d] - problem.lower[d]


@helper
def pick(rng: np.random.Generator, count: int) -> int:
    """A random index from 0 to `count - 1`. Unlike `rng.integers`, it allocates no array."""
    return int(rng.random() * count)


@helper
def rank_into(order: np.ndarray, costs: np.ndarray) -> None:
    """Sort the indices in `order` by their costs. Those of equal cost keep their order."""
    # An insertion sort compiles far faster than `np.argsort`, and populations are small.
    for i in range(1, order.size):
        index, place = order[i], i
        while place and costs[order[place - 1]] > costs[index]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = index


@allocating_helper
def uniform(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Independent uniform random numbers for a whole generation.

    In compiled code this is faster than `rng.random(shape)`: see `core/machine_code/splitmix.py`.

    Parameters
    ----------
    rng
        The run's generator. One number is drawn from it.
    shape
        The shape of the result.

    Returns
    -------
    numpy.ndarray
        Numbers that lie strictly between 0 and 1, so that their logarithms are finite.
    """
    numbers = np.empty(shape)
    fill_splitmix(np.uint64(rng.random() * 2.0**53), numbers.ravel())
    return numbers


@helper
def scatter(problem: Problem, rng: np.random.Generator, x: np.ndarray) -> None:
    """Replace the point `x` by one that is drawn uniformly within the bounds."""
    for d in range(x.size):
        x[d] = problem.lower[d] + rng.random() * span(problem, d)


@allocating_helper
def populate(problem: Problem, rng: np.random.Generator, size: int) -> np.ndarray:
    """Draw an initial population uniformly within the bounds. It is not evaluated yet.

    Parameters
    ----------
    problem
        The problem to minimise. If it has a start, that is the first point.
    rng
        The run's generator.
    size
        The number of points.

    Returns
    -------
    numpy.ndarray
        One point in each row.
    """
    points = np.empty((size, problem.lower.size), problem.lower.dtype)
    for i in range(size):
        scatter(problem, rng, points[i])
    assign(points[0], problem.start)
    return points


@allocating_helper
def evaluate_all(problem: Problem, points: np.ndarray) -> np.ndarray:
    """Evaluate a population, as `evaluate_into` does, and return the costs.

    Parameters
    ----------
    problem
        The problem to minimise.
    points
        One point in each row.

    Returns
    -------
    numpy.ndarray
        The cost of each point. Points beyond the budget get an infinite cost.
    """
    costs = np.empty(len(points))
    evaluate_into(problem, points, costs)
    return costs


@helper
def keep_better(
    problem: Problem, trials: np.ndarray, kept: np.ndarray, costs: np.ndarray, spare: np.ndarray
) -> None:
    """Greedy selection: evaluate each trial, which replaces its member unless it costs more.

    Parameters
    ----------
    problem
        The problem to minimise.
    trials
        One new point for each member of the population.
    kept, costs
        The population and its costs. Both are updated in place.
    spare
        Receives the costs of the trials.
    """
    evaluate_into(problem, trials, spare)
    for i in range(len(trials)):
        if spare[i] <= costs[i]:
            costs[i] = spare[i]
            assign(kept[i], trials[i])
