"""Rehearses a borrowed algorithm on a stand-in cost, to fit its schedule and to find its faults.

The stand-in and the seed are fixed, so each result depends on the arguments alone.
"""

import math
import sys
from contextlib import suppress
from functools import lru_cache

import numpy as np

from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.optimizers.borrowed.clock import Clock, Schedule
from qseg_bench.optimizers.borrowed.libraries import LibraryError, Rival, Task, algorithms, search

# A rehearsal is smaller than a large run. The clock makes up for the error that this leaves.
_MOST_DIMENSIONS = 32
_EVALUATIONS = 4000
_SHARE_OF_BUDGET = 0.01
_FIRST_LENGTH = 8
_ROUNDS = 3
_LEAST_LENGTH = 2  # some algorithms divide by the length minus one

_TRIAL_DIMENSIONS = (3, 10, _MOST_DIMENSIONS, 1)
_ROUNDING = 1e-9  # a point that moves by less than this has stayed where it was


def _stand_in(dimensions: int) -> Task:
    """A sphere in the box of 8-bit grey levels."""
    middle = np.linspace(50, 190, dimensions)
    box = np.zeros(dimensions), np.full(dimensions, 255.0)
    return Task(lambda x: float(np.sum((x - middle) ** 2)), *box, np.empty(0))


def given_length(rival: Rival) -> int | None:
    """The schedule's length, if the user chose it."""
    epoch = rival.parameters.get("epoch")
    return int(epoch) if isinstance(epoch, int | float) and math.isfinite(epoch) else None


@lru_cache(maxsize=1024)
def fitted_schedule(rival: Rival, dimensions: int, budget: int) -> Schedule:
    """The schedule whose last step is expected to spend the last of the budget."""
    task = _stand_in(min(dimensions, _MOST_DIMENSIONS))
    allowance = max(_EVALUATIONS, _SHARE_OF_BUDGET * budget)
    length = _FIRST_LENGTH
    first, sizes = rival.population(), np.array([rival.population()])  # if no rehearsal works
    for _ in range(_ROUNDS):
        # Some room beyond the budget lets a schedule that is a little too long reach its end.
        clock = Clock(2 * budget, length, 2 * allowance)
        with off_the_clock(), suppress(LibraryError):  # the real cost may not cause this error
            search(rival, task, clock, 0)
        if not clock.searched:
            break
        first = clock.starts[0]
        sizes = np.diff(clock.starts if len(clock.starts) > 1 else [first, clock.spent])
        if not sizes.any():
            sizes = np.array([clock.searched])
        better = max(math.ceil(min(budget - first, allowance) / sizes.mean()), _LEAST_LENGTH)
        if better == length or sizes.min() == sizes.max():
            break
        length = better
    length = max(math.ceil((budget - first) / sizes.mean()), _LEAST_LENGTH)
    return Schedule(length, np.append(0, sizes.cumsum()) * (length / sizes.size))


def _finds_new_points(rival: Rival, dimensions: int, allowance: int) -> bool:
    """Whether the beginning of a long search leaves the points of the first population."""
    clock = Clock(1_000_000, given_length(rival) or 100, allowance)
    task = _stand_in(dimensions)
    first: list[np.ndarray] = []
    has_moved = False

    def cost(x: np.ndarray) -> float:
        nonlocal has_moved
        if not clock.starts:
            first.append(x)
        elif not has_moved:
            has_moved = not first or np.abs(x - first).max(axis=1).min() > _ROUNDING
        return task.cost(x)

    search(rival, task._replace(cost=cost), clock, 0)
    return has_moved or not clock.starts  # so large a population is for the budget to judge


def _searches(rival: Rival, dimensions: int) -> bool:
    """A short trial is enough for nearly all algorithms. The others get a longer one."""
    return any(_finds_new_points(rival, dimensions, allowance) for allowance in (300, 10_000))


def _works(rival: Rival) -> bool:
    with suppress(LibraryError):
        return _searches(rival, 3)
    return False


def _advice(rival: Rival) -> str:
    """Names the working algorithms that the library defines in the same file."""
    module = rival.kind.__module__
    relatives = [
        name
        for name, kind in vars(sys.modules[module]).items()
        if name in algorithms(rival.library)
        and name != rival.algorithm
        and kind.__module__ == module
    ]
    working = [name for name in relatives if _works(Rival(rival.library, name, {}))]
    example = f", such as {' or '.join(working[:2])}" if working else ""
    return f"Use another algorithm{example}."


def does_not_search(rival: Rival) -> str:
    """The message for an algorithm whose generations evaluate nothing, or only the same points."""
    message = (
        f"{rival} evaluates nothing new after its first population, so its result would be that "
        "of a random search."
    )
    if rival.parameters and _works(Rival(rival.library, rival.algorithm, {})):
        return f"{message} The cause is in its parameters, {rival.parameters}."
    return f"{message} {_advice(rival)}"


def fault(rival: Rival) -> str | None:
    """Why the algorithm cannot run on any problem, or None if it can run on some."""
    errors: list[LibraryError] = []
    for dimensions in _TRIAL_DIMENSIONS:
        try:
            if _searches(rival, dimensions):
                return None
        except LibraryError as error:
            errors.append(error)
    if len(errors) < len(_TRIAL_DIMENSIONS):
        return does_not_search(rival)
    if rival.parameters:
        return f"{rival} cannot run with the parameters {rival.parameters} ({errors[0]})."
    return (
        f"{rival} fails in {rival.library} itself with its default parameters ({errors[0]}). "
        + _advice(rival)
    )
