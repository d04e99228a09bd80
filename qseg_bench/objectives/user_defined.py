"""Objectives that users write as a function of one point or class, in Python or under `@njit`."""

import operator
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numba
import numpy as np

from qseg_bench.core.clustering import Clustering
from qseg_bench.core.components import Component, Settings
from qseg_bench.core.histogram import Histogram
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.objectives.callback import callback
from qseg_bench.objectives.objective import INFEASIBLE, Objective, over_centres
from qseg_bench.objectives.ordering import sort_into
from qseg_bench.objectives.thresholding.class_sums import over_classes
from qseg_bench.objectives.thresholding.points import last_bins, over_thresholds
from qseg_bench.optimizers.cost_calls import cost_of

_MOST_LEVELS = 4096  # for a cost of one class; its table then takes 134 MB and 8 million calls
_SIGNATURE = "float64(float64[::1], float64[::1], float64[::1], boolean[::1])"


class UserCost(NamedTuple):
    """One type serves all users' functions, so each optimizer is compiled for it only once."""

    function: Any
    sign: float  # -1 for an objective that is maximised
    levels: np.ndarray  # for thresholds, the grey level of each bin; empty for centres
    point: np.ndarray  # what the function is given; these three are its own copies
    values: np.ndarray
    weights: np.ndarray
    has_raised: np.ndarray  # one flag, since an exception cannot leave a C function

    def value(self, x: np.ndarray) -> float:
        if self.has_raised[0]:  # keep the point, to raise the exception again from Python
            return INFEASIBLE
        if self.levels.size:
            last_bins(self.point, x, self.levels.size)
            for k in range(x.size):
                self.point[k] = self.levels[int(self.point[k])]
        else:
            sort_into(self.point, x)
        cost = self.sign * self.function(self.point, self.values, self.weights, self.has_raised)
        return cost if abs(cost) < INFEASIBLE else INFEASIBLE


@lru_cache(maxsize=64)
def _c_function(component: Component, settings: tuple[Any, ...]) -> Any:
    # As in NumPy, dividing by an empty class then gives NaN, and does not raise.
    function = numba.njit(error_model="numpy")(component.function.py_func)

    @numba.cfunc(_SIGNATURE)
    def call(point: Any, values: Any, weights: Any, has_raised: Any) -> float:
        arguments = (point, values, weights) + settings  # noqa: RUF005 (numba needs this form)
        try:
            return function(*arguments)
        except Exception:
            has_raised[0] = True
            return np.nan

    return call


def _callable(component: Component, settings: Settings) -> Any:
    if component.is_compiled:
        return _c_function(component, tuple(settings.values()))
    return lambda point, values, weights, _: component.function(point, values, weights, **settings)


def _checked_solution(found: Any, size: int, histogram: Histogram) -> np.ndarray:
    point = np.array(found, float).ravel()
    if (
        point.size != size
        or not ((histogram.values[0] <= point) & (point <= histogram.values[-1])).all()
    ):
        raise ValueError(f"the solver should give {size} grey levels within the image's range")
    return point


def _class_table(
    component: Component, settings: Settings, histogram: Histogram, sign: float
) -> np.ndarray:
    """[first, last]: the cost of the class of the bins from `first` up to `last`."""
    values, weights, levels = histogram.values, histogram.weights, histogram.values.size
    if levels > _MOST_LEVELS:
        raise ValueError(
            f"the cost '{component.name}' is called for every possible class, so it takes up to "
            f"{_MOST_LEVELS:,} grey levels. The image has {levels:,}; put the step 'window' first"
        )
    # A compiled function takes positional arguments much faster than named ones.
    rest = [histogram.pixels] * ("pixels" in component.inputs)
    rest, named = ([*rest, *settings.values()], {}) if component.is_compiled else (rest, settings)
    table = np.full((levels + 1, levels + 1), np.inf)
    for first in range(levels):
        parts = (slice(first, last) for last in range(first + 1, levels + 1))
        terms = [
            component.function(values[part].copy(), weights[part].copy(), *rest, **named)
            for part in parts
        ]
        costs = sign * np.array(terms, float)
        table[first, first + 1 :] = np.where(abs(costs) < INFEASIBLE, costs, INFEASIBLE)
    return table


def _sum_over_classes(
    component: Component, settings: Settings, histogram: Histogram, clusters: int, sign: float
) -> Objective:
    key = (component, repr(settings))
    with np.errstate(all="ignore"), off_the_clock():
        table = histogram.once(key, lambda: _class_table(component, settings, histogram, sign))
    value = partial(operator.mul, sign)
    return histogram.once((*key, clusters), lambda: over_classes(histogram, clusters, table, value))


@contextmanager
def user_objective(
    component: Component, settings: Settings, histogram: Histogram, clusters: int
) -> Iterator[Objective]:
    """The objective of a plugin's cost. It can be used until the `with` block ends."""
    sign = -1.0 if component.better == "higher" else 1.0
    if component.inputs[0] == "levels":
        yield _sum_over_classes(component, settings, histogram, clusters, sign)
        return
    of_thresholds = component.inputs[0] == "thresholds"
    size, values = clusters - of_thresholds, histogram.values
    user = UserCost(
        _callable(component, settings),
        sign,
        values if of_thresholds else np.empty(0),
        np.empty(size),
        values.copy(),
        histogram.weights.copy(),
        np.zeros(1, bool),
    )

    def solve(solver: Callable[..., Any]) -> np.ndarray:
        found = solver(values.copy(), histogram.weights.copy(), clusters, **settings)
        point = _checked_solution(found, size, histogram)
        return np.searchsorted(values, point, "right") - 1.0 if of_thresholds else point

    def decode(plain: Objective, x: np.ndarray) -> Clustering:
        if user.has_raised[0]:
            component.function(user.point, user.values, user.weights, *settings.values())
            raise RuntimeError(f"the cost '{component.name}' raised an exception")
        if cost_of(plain.cost, x) == INFEASIBLE:
            raise ValueError(f"the cost '{component.name}' was not finite at any point tried")
        return plain.decode(x)

    tried = np.empty(size)
    in_python = callback(tried, partial(user.value, tried))
    with (
        nullcontext(user) if component.is_compiled else in_python as cost,
        np.errstate(all="ignore"),
        warnings.catch_warnings(action="ignore", category=numba.NumbaExperimentalFeatureWarning),
    ):
        plain = (over_thresholds if of_thresholds else over_centres)(histogram, clusters, cost)
        yield replace(
            plain,
            decode=partial(decode, plain),
            value=partial(operator.mul, sign),
            solve=partial(solve, component.solver) if component.solver else None,
        )
