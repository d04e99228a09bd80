"""Runs one search of a NiaPy or mealpy algorithm, on a cost and a clock that the caller gives."""

import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from qseg_bench.core.global_generators import seeded
from qseg_bench.core.runtime.clock import off_the_clock
from qseg_bench.optimizers.borrowed.clock import Clock, Stop

POPULATION_PARAMETER = {"niapy": "population_size", "mealpy": "pop_size"}
PLANS_IN_CONSTRUCTOR = {"OriginalILA"}  # mealpy algorithms that divide `epoch` into phases there


class LibraryError(RuntimeError):
    """The library's own code raised an exception, which is the cause of this one."""


class Task(NamedTuple):
    """A cost to minimise within a box."""

    cost: Callable[[np.ndarray], float]
    lower: np.ndarray
    upper: np.ndarray
    start: np.ndarray  # empty if no start is given


@cache
def algorithms(library: str) -> dict[str, type]:
    """A library's algorithms, by the names of their classes."""
    with off_the_clock():
        if library == "mealpy":
            from mealpy import get_all_optimizers

            return get_all_optimizers(verbose=False)
        from niapy.algorithms import Algorithm, basic, modified, other
    every = (each for part in (basic, modified, other) for each in vars(part).values())
    return {a.__name__: a for a in every if isinstance(a, type) and issubclass(a, Algorithm)}


@dataclass(frozen=True, eq=False)
class Rival:
    """An algorithm with its parameters. It can be the key of a cache."""

    library: str
    algorithm: str
    parameters: dict[str, Any]

    def __eq__(self, other: object) -> bool:
        return repr(self) == repr(other)  # as text, because a library may tell 10 from 10.0

    def __hash__(self) -> int:
        return hash(repr(self))

    def __str__(self) -> str:
        return f"{self.library}'s {self.algorithm}"

    @property
    def kind(self) -> type:
        return algorithms(self.library)[self.algorithm]

    def population(self) -> int:
        """The number of members, or 1 if the algorithm chooses that itself."""
        solver = self.kind(**deepcopy(self.parameters))
        return int(getattr(solver, POPULATION_PARAMETER[self.library]) or 1)


def search(rival: Rival, task: Task, clock: Clock, seed: int) -> None:
    """Run the algorithm once, until the clock stops it."""
    cost_errors: list[Exception] = []

    def cost(x: np.ndarray) -> float:
        clock.begin_evaluation()
        if task.start.size and clock.spent == 1:
            x[:] = task.start  # in place, so that the first individual is the start
        inside = np.clip(np.nan_to_num(x, nan=0), task.lower, task.upper)
        try:
            return task.cost(inside)
        except Exception as error:  # not the library's fault, so it must not get the blame
            cost_errors.append(error)
            raise Stop from error

    run = _run_niapy if rival.library == "niapy" else _run_mealpy
    kind = rival.kind
    try:
        # Some algorithms draw from the global generators, directly or through SciPy.
        with suppress(Stop), seeded(seed), np.errstate(all="ignore"):
            run(kind, deepcopy(rival.parameters), task._replace(cost=cost), clock, seed)
    except Exception as error:
        if clock.spent < clock.budget:  # after the last evaluation, nothing is lost
            raise LibraryError(f"{type(error).__name__}: {error}".rstrip(". ")) from error
    if cost_errors:
        raise cost_errors[0]


def _run_niapy(kind: type, parameters: dict[str, Any], task: Task, clock: Clock, seed: int) -> None:
    from niapy.problems import Problem as TheirProblem
    from niapy.task import Task as TheirTask

    class Cost(TheirProblem):
        def _evaluate(self, x: np.ndarray) -> float:
            return task.cost(x)

    class ClockedTask(TheirTask):
        max_iters = property(lambda self: clock.length(), lambda self, value: None)

        def stopping_condition(self) -> bool:
            return False  # the clock raises Stop

    theirs = ClockedTask(Cost(task.lower.size, task.lower, task.upper), max_evals=clock.budget)
    solver = kind(seed=seed, **parameters)
    run_iteration = solver.run_iteration

    def clocked_iteration(*args: Any, **kwargs: Any) -> Any:
        theirs.iters = clock.begin_generation()
        return run_iteration(*args, **kwargs)

    solver.run_iteration = clocked_iteration
    solver.run(theirs)
    if solver.bad_run():  # in a worker, NiaPy keeps an exception to itself
        raise solver.exception


def _run_mealpy(kind: Any, parameters: dict[str, Any], task: Task, clock: Clock, seed: int) -> None:
    from mealpy import FloatVar
    from mealpy import Problem as TheirProblem

    starts = [task.start.astype(float)] if task.start.size else []

    class Cost(TheirProblem):
        n_objs = 1  # or mealpy would spend an evaluation to find out

        def obj_func(self, x: np.ndarray) -> float:
            return task.cost(x)

        def generate_solution(self, encoded: bool = True) -> np.ndarray:
            # A swarm copies this point as a personal best before it evaluates the point.
            drawn = super().generate_solution(encoded)
            return starts.pop() if starts else drawn

    class Clocked(kind):
        is_entering_loop = False

        @property
        def epoch(self) -> int:
            """The schedule's length. Only mealpy's loop is told that there is no end."""
            return sys.maxsize if self.is_entering_loop else clock.length()

        def before_main_loop(self) -> None:
            super().before_main_loop()
            # mealpy 3.2 draws a progress bar for any other value. Its logger is silent by now.
            self.problem.log_to = "console"
            self.is_entering_loop = True

        def evolve(self, epoch: int) -> None:
            self.is_entering_loop = False
            super().evolve(clock.begin_generation() + 1)

    # The clock is attached afterwards, because a constructor checks other parameters against
    # `epoch`, and would reject its own defaults for a short schedule.
    if kind.__name__ in PLANS_IN_CONSTRUCTOR:
        parameters = {"epoch": clock.length()} | parameters
    solver = kind(**parameters)
    solver.__class__ = Clocked
    Clocked.__name__ = kind.__name__  # for error messages
    bounds = FloatVar(lb=task.lower, ub=task.upper)
    solver.solve(Cost(bounds, log_to=None, obj_weights=[1]), seed=seed)
